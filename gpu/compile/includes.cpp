#include "gpu/compile/includes.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"
#include "gpu/source/directives.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

/// Links can give a folder endless depth.
constexpr std::size_t most_header_places = 1000;

/// The includes outside the branches that a condition of a plain 0 or 1 rules out.
std::vector<source::Include> live_includes(std::string_view text) {
    struct Conditional {
        bool is_dead = false;     ///< the present branch
        bool is_decided = false;  ///< a branch so far is certainly taken
    };
    std::vector<Conditional> open;
    std::vector<source::Include> includes = source::includes_in(text);
    for (const source::Directive& line : source::directives_in(text)) {
        if (line.opens_conditional()) open.emplace_back();
        if (open.empty()) continue;
        if (line.word() == "endif") {
            open.pop_back();
        } else if (line.is_conditional()) {
            const std::string_view condition = line.word().ends_with("if") ? source::text_of(line.operands()) : "";
            open.back().is_dead = open.back().is_decided || condition == "0";
            open.back().is_decided |= condition == "1";
        } else if (std::ranges::any_of(open, &Conditional::is_dead)) {
            std::erase_if(includes, [&line](const source::Include& each) { return each.line == line.tokens[0].line; });
        }
    }
    return includes;
}

void add_headers(std::string_view text, const fs::path& within, std::span<const fs::path> folders,
                 const std::optional<FileAccess>& access, Headers& found) {
    std::vector<fs::path> places(folders.begin(), folders.end());
    if (!within.empty()) places.push_back(within);
    for (const source::Include& include : live_includes(text)) {
        for (const fs::path& folder : places) {
            const fs::path path = (folder / include.name).lexically_normal();
            if (found.size() == most_header_places || found.contains(path)) continue;
            const auto bytes = header_bytes(path, access);
            if (bytes || include.quoted) found[path] = bytes;
            if (bytes) add_headers(decode_text(*bytes), path.parent_path(), folders, access, found);
        }
    }
}

}  // namespace

std::optional<std::string> header_bytes(const fs::path& path, const std::optional<FileAccess>& access) {
    return !access || access->allows(path) ? read_if_regular(path, most_text_bytes) : std::nullopt;
}

Headers header_bytes_of(std::string_view text, std::span<const fs::path> folders,
                        const std::optional<FileAccess>& access) {
    Headers found;
    add_headers(text, {}, folders, access, found);
    return found;
}

Headers headers_of(std::string_view text, std::span<const fs::path> folders) {
    Headers headers = header_bytes_of(text, folders, std::nullopt);
    for (auto& [path, content] : headers) {
        try {
            if (content) content = decode_source(*content, path.filename().string());
        } catch (const BadInput& refusal) {
            content = fmt::format("{}\n\n#error {:?}\n", decode_text(content.value_or("")), refusal.what());
        }
    }
    return headers;
}

std::set<fs::path> header_places(std::string_view text, const fs::path& folder) {
    std::set<fs::path> places;
    if (folder.empty()) return places;
    for (const auto& header : header_bytes_of(text, {&folder, 1}, std::nullopt)) places.insert(header.first);
    return places;
}

}  // namespace gridlens::compile
