#include "gpu/compile/failure.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/lookalikes.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/rewrite.h"

namespace gridlens::compile {
namespace {

std::string lookalike_errors(const std::string& name, const std::string& text) {
    constexpr int most_named = 10;
    const std::vector<std::string> lines = split(text, '\n'), plain = split(source::plain_punctuation(text), '\n');
    std::string errors;
    int named = 0;
    for (std::size_t at = 0; at < std::min(lines.size(), plain.size()) && named < most_named; ++at) {
        const std::string& line = lines[at];
        if (line == plain[at]) continue;
        auto start = static_cast<std::size_t>(std::ranges::mismatch(line, plain[at]).in1 - line.begin());
        while (start > 0 && is_inside_character(line, start)) --start;
        const std::string found = lookalike_in(line.substr(start));
        if (found.empty()) continue;
        errors += fmt::format("{}:{}: error: this line has {}\n", name, at + 1, found);
        ++named;
    }
    return errors;
}

}  // namespace

void throw_compile_error(const std::string& messages, const NamedTexts& files) {
    // The rest of such messages lists every level.
    for (const std::string& line : split(messages, '\n')) {
        const std::string place = line.substr(0, line.find(": error"));
        if (line.find(": error: excessive recursion at instantiation") != std::string::npos) {
            throw NestingError(
                line + "\nTemplates may nest 200 deep, which is nvcc's limit. Does this one reach its last case?");
        }
        if (line.find("nested depth 200 exceeds maximum") != std::string::npos && place != line) {
            throw NestingError(place +
                               ": error: includes nest more than 200 deep, which is nvcc's limit. A header "
                               "that includes itself needs #pragma once.");
        }
    }
    std::string errors;
    for (const auto& [name, text] : files) errors += lookalike_errors(name, text);
    throw source::CompileError(errors + messages);
}

}  // namespace gridlens::compile
