#include "gpu/source/compile_input.h"

#include <fmt/format.h>

#include <cstdlib>

#include "gpu/base/hash.h"

namespace gridlens::source {
namespace {

constexpr std::string_view omission_mark = "// omitted ";

}  // namespace

std::string ptx_comments(const Omissions& omissions) {
    std::string text;
    const auto add = [&text](char kind, const auto& items) {
        for (const auto& item : items) text += fmt::format("{}{} {}\n", omission_mark, kind, item);
    };
    add('m', omissions.missing);
    add('i', omissions.include_lines);
    add('l', omissions.host_lines);
    add('h', omissions.cut_headers);
    return text;
}

Omissions omissions_in(std::string_view ptx) {
    constexpr std::size_t item_start = omission_mark.size() + 2;
    Omissions omissions;
    for (std::size_t end = 0; ptx.starts_with(omission_mark); ptx.remove_prefix(end + 1)) {
        end = ptx.find('\n', item_start);
        if (end == std::string_view::npos) break;
        const char kind = ptx[omission_mark.size()];
        const std::string item(ptx.substr(item_start, end - item_start));
        if (kind == 'm' || kind == 'h') {
            (kind == 'm' ? omissions.missing : omissions.cut_headers).insert(item);
        } else {
            const auto line = static_cast<u32>(std::strtoul(item.c_str(), nullptr, 10));
            (kind == 'i' ? omissions.include_lines : omissions.host_lines).insert(line);
        }
    }
    return omissions;
}

std::string content_key(const CompileInput& input) {
    // Each text has its length in front, so that no two inputs run together into the same key.
    std::string key = fmt::format("{}:{}", input.text.size(), input.text);
    for (const auto& [name, value] : input.defines)
        key += fmt::format("{}:{}{}:{}", name.size(), name, value.size(), value);
    return digest(key);
}

std::string optimised_key(const CompileInput& input) { return content_key(input) + "-optimised"; }

std::string usage_key(std::string_view ptx, int capability) { return fmt::format("{}-sm_{}", digest(ptx), capability); }

}  // namespace gridlens::source
