#include "gpu/compile/workshop.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "gpu/base/encoding.h"
#include "gpu/base/text.h"
#include "gpu/compile/nvcc.h"
#include "gpu/platform/files.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view prelude_name = "gridlens_defines.h";
constexpr std::string_view header_list_name = "gridlens_headers.d";
constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string link_name(std::size_t number) { return fmt::format("gridlens_include_{}", number); }

/// nvcc also hands the shell the source's full path, so an oddly named $TMPDIR is passed over.
fs::path make_root() {
    std::error_code ignored;
    const std::string plain = std::string(name_characters) + "/.-";
    for (const fs::path& parent : {fs::canonical(environment("TMPDIR"), ignored), fs::canonical("/tmp", ignored)}) {
        if (parent.empty() || parent.native().find_first_not_of(plain) != std::string::npos) continue;
        std::string name = parent / "gridlens-XXXXXX";
        if (::mkdtemp(name.data()) != nullptr) return name;
    }
    throw Unsupported(fmt::format("cannot make a folder in /tmp for nvcc: {}", std::generic_category().message(errno)));
}

std::string prelude_for(const Source& source) {
    std::string text = "#include <stdio.h>\n";
    for (const auto& [name, value] : source.defines) {
        if (name.empty() || name.find_first_not_of(name_characters) != std::string::npos ||
            (name[0] >= '0' && name[0] <= '9')) {
            throw BadInput(fmt::format("{:?} cannot be the name of a define.", name));
        }
        if (value.find_first_of("\r\n") != std::string::npos || trimmed(value).ends_with('\\')) {
            throw BadInput(fmt::format("The value of the define {} must be one line.", name));
        }
        text += fmt::format("#define {} {}\n", name, value);
    }
    return text + "#include <assert.h>\n";  // last, so that it sees NDEBUG
}

/// Unlike write_file(), this does not wait for the disk.
void write_scratch(const fs::path& path, std::string_view bytes) {
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
        throw Unsupported(fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(errno)));
    }
}

/// One pass, so that a replacement is never replaced itself. The first pair that matches wins.
std::string replaced(std::string_view text, const std::vector<std::pair<std::string, std::string>>& pairs) {
    std::string result;
    while (!text.empty()) {
        const auto pair = std::ranges::find_if(
            pairs, [&](const auto& each) { return text[0] == each.first[0] && text.starts_with(each.first); });
        result += pair == pairs.end() ? text.substr(0, 1) : pair->second;
        text.remove_prefix(pair == pairs.end() ? 1 : pair->first.size());
    }
    return result;
}

/// Text as nvcc spells it in a DWARF section.
std::string as_data(std::string_view text) {
    std::string data;
    for (const char character : text) data += fmt::format("{}{}", data.empty() ? "" : ",", int{character});
    return data;
}

/// nvcc wraps a long string of data over several lines.
std::string with_strings_unwrapped(std::string_view ptx) {
    constexpr std::string_view data = ".b8 ";
    std::string text;
    bool in_string = false;
    for (const std::string& line : split(ptx, '\n')) {
        const bool continues = in_string && line.starts_with(data);
        if (continues) text.back() = ',';
        text.append(line, continues ? data.size() : 0).append("\n");
        in_string = line.starts_with(data) && line.find(',') != std::string::npos;
    }
    return text;
}

}  // namespace

// The source lies deep, so that an #include "../x.h" cannot pick up what someone left in /tmp.
Workshop::Workshop(const Source& source, std::optional<FileAccess> access)
    : root_(make_root()), folder_(root_ / "a/b/c/d"), name_(source.name), access_(std::move(access)) {
    try {
        for (const fs::path& folder : source.include_folders) {
            include_folders_.push_back(fs::absolute(folder.empty() ? "." : folder));
        }
        prelude_ = prelude_for(source);
        headers_ = headers_of(source.text, include_folders_, access_);
        fill(source);
        link_folders();
    } catch (...) {
        std::error_code ignored;
        fs::remove_all(root_, ignored);
        throw;
    }
}

Workshop::~Workshop() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
}

void Workshop::add(const std::string& name, std::string_view text) const {
    write_scratch(folder_ / name, replaced(text, {{"\r\n", "\n"}}) + "\n");
}

void Workshop::fill(const Source& source) const {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::string_view text = source.text;
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    fs::create_directories(folder_);
    add(std::string(source_file_name), text);
    write_scratch(folder_ / prelude_name, prelude_);
}

// nvcc cannot read UTF-16. Where a header is in that, the links lead to a tree with copies of all the headers.
void Workshop::link_folders() const {
    bool copies = false;
    for (const auto& [path, bytes] : headers_) {
        if (std::error_code ignored; !bytes && fs::is_other(path, ignored) && path != "/dev/null")
            throw BadInput(fmt::format("cannot include {}: it is a pipe or a device", path.string()));
        copies |= bytes && is_utf16(*bytes);
    }
    const auto copy_of = [this](const fs::path& path) {
        return root_ / "copies" / path.lexically_normal().relative_path();
    };
    for (const auto& [path, bytes] : headers_) {
        if (!copies || !bytes) continue;
        fs::create_directories(copy_of(path).parent_path());
        write_scratch(copy_of(path), utf8_text(*bytes));
    }
    for (std::size_t number = 0; number < include_folders_.size(); ++number) {
        const fs::path& folder = include_folders_[number];
        if (copies) fs::create_directories(copy_of(folder));
        fs::create_directory_symlink(copies ? copy_of(folder) : folder, folder_ / link_name(number));
    }
}

std::optional<Confinement> Workshop::confinement(const Nvcc& nvcc) const {
    if (!access_) return std::nullopt;
    std::vector<fs::path> readable = toolchain_folders(nvcc);
    // Landlock cannot close a part of an open folder, so next to a secret each header is opened by itself.
    std::ranges::copy_if(access_->open, std::back_inserter(readable),
                         [this](const fs::path& folder) { return !access_->holds_secret(folder); });
    for (const auto& [path, bytes] : headers_) {
        if (bytes) readable.push_back(path);
    }
    return Confinement{.readable = std::move(readable), .writable = root_, .is_compiler = true};
}

std::vector<std::string> Workshop::include_options(std::size_t first) const {
    std::vector<std::string> options = {"-include", std::string(prelude_name)};
    if (first < include_folders_.size()) options.push_back("-I" + link_name(first));
    for (std::size_t number = 0; number < include_folders_.size(); ++number) {
        if (number != first) options.push_back("-I" + link_name(number));
    }
    return options;
}

std::vector<std::string> Workshop::options() const {
    std::vector<std::string> options = include_options(0);
    options.insert(options.end(), {"-MD", "-MF", std::string(header_list_name), std::string(source_file_name)});
    return options;
}

std::optional<fs::path> Workshop::users_header(std::string_view path) const {
    if (path.starts_with(folder_.native())) path.remove_prefix(std::min(folder_.native().size() + 1, path.size()));
    if (path.starts_with("./")) path.remove_prefix(2);
    for (std::size_t number = 0; number < include_folders_.size(); ++number) {
        const std::string link = link_name(number) + "/";
        if (!path.starts_with(link)) continue;
        fs::path header = include_folders_[number] / path.substr(link.size());
        if (!access_ || access_->allows(header)) return header;
    }
    return std::nullopt;
}

std::vector<Dependency> Workshop::headers() const {
    std::vector<Dependency> files;
    // After the line for the source, nvcc lists one header a line, in make's syntax.
    const std::vector<std::string> lines = split(read_file(folder_ / header_list_name), '\n');
    for (std::size_t line = 1; line < lines.size(); ++line) {
        const std::string path(trimmed(replaced(lines[line] + "\n", {{" \\\n", ""}, {"\\ ", " "}})));
        if (path.starts_with('/')) files.push_back({path, false});
        for (std::size_t number = 0; number < include_folders_.size(); ++number) {
            const std::string link = link_name(number) + "/";
            if (!path.starts_with(link)) continue;
            for (std::size_t earlier = 0; earlier <= number; ++earlier) {
                files.push_back({include_folders_[earlier] / path.substr(link.size()), true});
            }
        }
    }
    return files;
}

bool Workshop::changed_meanwhile(const std::vector<Dependency>& headers) const {
    std::error_code ignored;
    const fs::file_time_type start = fs::last_write_time(folder_ / source_file_name, ignored);
    return std::ranges::any_of(headers, [&](const Dependency& header) {
        const fs::file_time_type written = fs::last_write_time(header.path, ignored);
        return written > start && written <= fs::file_time_type::clock::now();
    });
}

std::string Workshop::in_users_names(std::string_view messages) const {
    std::vector<std::pair<std::string, std::string>> pairs = {
        {folder_.string() + "/", ""}, {std::string(source_file_name), name_}, {std::string(prelude_name), "<defines>"}};
    for (std::size_t number = 0; number < include_folders_.size(); ++number) {
        pairs.emplace_back(link_name(number) + "/", (include_folders_[number] / "").lexically_normal().string());
    }
    return replaced(messages, pairs);
}

void Workshop::refuse(const std::string& messages, Texts sources) const {
    sources.emplace_back("<defines>", prelude_);
    for (const auto& [path, bytes] : headers_) {
        if (bytes) sources.emplace_back(path.string(), utf8_text(*bytes));
    }
    throw_compile_error(messages, sources);
}

std::string Workshop::without_folder(std::string_view ptx) const {
    const std::string& path = folder_.native();
    // DWARF counts in bytes, so there the path gives way to an equally long one: ".////".
    std::vector<std::pair<std::string, std::string>> pairs = {
        {path + "/", ""}, {as_data(path), as_data("." + std::string(path.size() - 1, '/'))}};
    // The names of file-local symbols hold a hash of the path, in front of the file's name.
    constexpr std::size_t hash_size = 8;
    const std::string file = fmt::format("_{}_{}", source_file_name.size(), fs::path(source_file_name).stem().string());
    if (const std::size_t at = ptx.find(file); at != std::string_view::npos && at >= hash_size) {
        const std::string hashed = std::string(ptx.substr(at - hash_size, hash_size)) + file;
        const std::string plain = std::string(hash_size, '0') + file;
        pairs.insert(pairs.end(), {{hashed, plain}, {as_data(hashed), as_data(plain)}});
    }
    return replaced(with_strings_unwrapped(ptx), pairs);
}

}  // namespace gridlens::compile
