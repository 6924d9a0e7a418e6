#include "gpu/compile/cache.h"

#include <fmt/format.h>

#include <map>

#include "gpu/base/hash.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"

// An entry is the digest of all that follows; a line "c|s FINGERPRINT PATH" for each file; an empty line; the content.

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

constexpr u64 most_cache_bytes = u64{256} << 20;

std::string line_for(const Dependency& file) {
    return fmt::format("{} {} {}", file.by_content ? 'c' : 's', fingerprint(file), file.path.string());
}

}  // namespace

std::string fingerprint(const Dependency& file) {
    if (file.by_content) {
        const auto bytes = read_if_regular(file.path);
        return digest(bytes ? "+" + *bytes : "-");
    }
    std::error_code ignored;
    return digest(fmt::format("{} {}", fs::file_size(file.path, ignored),
                              fs::last_write_time(file.path, ignored).time_since_epoch().count()));
}

std::optional<std::string> read_entry(const fs::path& entry) {
    const auto bytes = read_if_regular(entry);
    if (!bytes || bytes->size() < digest_size) return std::nullopt;
    const std::string_view rest = std::string_view(*bytes).substr(digest_size);
    const std::size_t gap = rest.find("\n\n");
    if (!bytes->starts_with(digest(rest)) || gap == std::string_view::npos) return std::nullopt;
    for (const std::string& line : split(rest.substr(1, gap), '\n')) {
        constexpr std::size_t path_start = digest_size + 3;
        if (line.size() < path_start || line != line_for({line.substr(path_start), line[0] == 'c'}))
            return std::nullopt;
    }
    return std::string(rest.substr(gap + 2));
}

void write_entry(const fs::path& entry, const std::vector<Dependency>& files, std::string_view content) {
    std::string rest = "\n";
    for (const Dependency& file : files) {
        if (file.path.native().find('\n') != std::string::npos) return;
        rest += line_for(file) + "\n";
    }
    rest.append("\n").append(content);
    std::error_code ignored;
    fs::create_directories(entry.parent_path(), ignored);
    try {
        write_file(entry, digest(rest) + rest);
    } catch (const std::runtime_error&) {
        return;
    }
    trim_around(entry, most_cache_bytes);
}

void trim_around(const fs::path& entry, u64 most_bytes) {
    std::error_code error;
    std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
    for (fs::directory_iterator file(entry.parent_path(), error), end; file != end; file.increment(error)) {
        if (file->path().extension() == entry.extension()) newest_first.emplace(file->last_write_time(error), *file);
    }
    u64 total = 0;
    for (const auto& [date, path] : newest_first) {
        const u64 bytes = fs::file_size(path, error);
        total += error ? 0 : bytes;
        if (total > most_bytes && path != entry) fs::remove(path, error);
    }
}

}  // namespace gridlens::compile
