#include "gpu/compile/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "gpu/base/lookalikes.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/ptx/libraries.h"
#include "gpu/ptx/module.h"
#include "gpu/ptx/names.h"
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

constexpr u64 most_constant_bytes = u64{64} << 10, most_static_shared_bytes = u64{48} << 10;

/// The sum, with the most padding, over declarations such as ".const .align 4 .b8 table[80000]". A library's
/// own kernels are known to fit.
u64 declared_bytes(std::string_view ptx, std::string_view space) {
    const std::string start = fmt::format(".{} .align ", space);
    u64 total = 0;
    for (std::size_t at = ptx.find(start); at != std::string_view::npos; at = ptx.find(start, at)) {
        at += start.size();
        const std::vector<std::string> words = split(ptx.substr(at, ptx.find_first_of(";=\n", at) - at), ' ');
        if (words.size() < 3 || words[1].empty() || ptx::is_library_variable(words[2])) continue;
        const std::size_t bracket = words[2].find('[');
        const u64 count = bracket == std::string::npos ? 1 : std::strtoull(&words[2][bracket + 1], nullptr, 10);
        total += std::strtoull(words[0].c_str(), nullptr, 10) + count * ptx::type_bytes(words[1].substr(1));
    }
    return total;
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

bool may_exceed_memory_limits(std::string_view ptx) {
    return declared_bytes(ptx, "const") > most_constant_bytes ||
           declared_bytes(ptx, "shared") > most_static_shared_bytes;
}

void throw_if_past_memory_limits(std::string_view messages, std::string_view source_name) {
    std::string causes, originals;
    // "ptxas error   : Entry function '_Z4tilePf' uses too much shared data (0xcb20 bytes, 0xc000 max)"
    for (const std::string& line : split(messages, '\n')) {
        const std::size_t size = line.find(" data (0x");
        if (line.find("uses too much") == std::string::npos || size == std::string::npos) continue;
        const std::string bytes = grouped(std::strtoull(&line[line.find('(', size) + 1], nullptr, 16));
        const std::vector<std::string> quoted = split(line, '\'');
        if (line.find("shared data") != std::string::npos && quoted.size() > 1) {
            causes += fmt::format(
                "{}: error: the kernel {} has {} bytes of __shared__ variables, and nvcc allows {}. Make them smaller, "
                "or use extern __shared__ memory and raise its limit with cudaFuncSetAttribute.\n",
                source_name, ptx::source_name(quoted[1]), bytes, grouped(most_static_shared_bytes));
        } else if (line.find("constant data") != std::string::npos) {
            causes += fmt::format(
                "{}: error: the __constant__ variables have {} bytes together, and nvcc allows {}. Keep larger data in "
                "global memory.\n",
                source_name, bytes, grouped(most_constant_bytes));
        }
        originals += line + '\n';
    }
    if (!causes.empty()) throw source::CompileError(causes + std::string(trimmed(originals)));
}

}  // namespace gridlens::compile
