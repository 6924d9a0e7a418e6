#include "gpu/compile/includes.h"

#include "gpu/base/encoding.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/platform/input_files.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

/// Links can give a folder endless depth.
constexpr std::size_t most_header_places = 1000;

std::optional<std::string> header_bytes(const fs::path& path) {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return std::nullopt;
    try {
        return read_at_most(path, most_text_bytes);
    } catch (const Error&) {
        return std::nullopt;  // that is left to nvcc
    }
}

void add_headers(std::string_view text, const fs::path& within, std::span<const fs::path> folders,
                 const std::optional<FileAccess>& access, Headers& found) {
    std::vector<fs::path> places(folders.begin(), folders.end());
    if (!within.empty()) places.push_back(within);
    for (const Include& include : includes_in(text)) {
        for (const fs::path& folder : places) {
            const fs::path path = (folder / include.name).lexically_normal();
            if (found.size() == most_header_places || found.contains(path)) continue;
            const auto bytes = !access || access->allows(path) ? header_bytes(path) : std::nullopt;
            if (bytes || include.quoted) found[path] = bytes;
            if (bytes) add_headers(utf8_text(*bytes), path.parent_path(), folders, access, found);
        }
    }
}

}  // namespace

std::vector<Include> includes_in(std::string_view text) {
    std::vector<Include> includes;
    u32 number = 0;
    int conditions = 0;
    for (const std::string& whole : split(text, '\n')) {
        ++number;
        std::string_view line = trimmed(whole);
        if (!line.starts_with('#')) continue;
        line = trimmed(line.substr(1));
        conditions += line.starts_with("if") ? 1 : line.starts_with("endif") ? -1 : 0;
        const std::size_t open = line.find_first_of("\"<");
        if (!line.starts_with("include") || open == std::string_view::npos) continue;
        const bool quoted = line[open] == '"';
        if (const std::size_t close = line.find(quoted ? '"' : '>', open + 1); close != std::string_view::npos)
            includes.push_back({std::string(line.substr(open + 1, close - open - 1)), number, quoted, conditions != 0});
    }
    return includes;
}

Headers headers_of(std::string_view text, std::span<const fs::path> folders, const std::optional<FileAccess>& access) {
    Headers found;
    add_headers(text, {}, folders, access, found);
    return found;
}

}  // namespace gridlens::compile
