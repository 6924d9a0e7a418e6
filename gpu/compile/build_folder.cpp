#include "gpu/compile/build_folder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <ranges>

#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"
#include "gpu/ptx/program.h"
#include "gpu/source/rewrite.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view prelude_name = "gridlens_defines.h";
constexpr std::string_view header_list_name = "gridlens_headers.d";

std::string link_name(std::size_t number) { return fmt::format("gridlens_include_{}", number); }

/// nvcc also hands the shell the source's full path.
void require_plain_path(const fs::path& folder) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_/.-";
    if (folder.native().find_first_not_of(plain) == std::string::npos) return;
    throw Unsupported(
        fmt::format("nvcc cannot work in the temporary folder {}. Set TMPDIR to a folder whose path has only ASCII "
                    "letters, digits and the characters _ . - /",
                    folder.parent_path().string()));
}

std::string prelude_for(const source::CompileInput& input) {
    std::string text = "#include <stdio.h>\n";
    for (const auto& [name, value] : input.defines) {
        if (!source::is_name(name) || !std::ranges::all_of(name, is_ascii))
            throw BadInput(fmt::format("{:?} cannot be the name of a define.", name));
        if (value.find_first_of("\r\n") != std::string::npos || trimmed(value).ends_with('\\'))
            throw BadInput(fmt::format("The value of the define {} must be one line.", name));
        text += fmt::format("#define {} {}\n", name, value);
    }
    if (input.headers.contains(first_header_name)) text += fmt::format("#include <{}>\n", first_header_name);
    return text + "#include <assert.h>\n";  // last, so that it sees NDEBUG
}

/// cuRAND forces its functions inline, unless this macro says otherwise. The simulator can only take the slowest of
/// them over while it is a call: see gpu/sim/ops/random_jump.h.
std::string_view curand_prelude(std::string_view text, const Headers& headers) {
    const auto mentions = [&](std::string_view word) {
        const auto has_it = [word](const auto& header) {
            return header.second && header.second->find(word) != std::string::npos;
        };
        return text.find(word) != std::string_view::npos || std::ranges::any_of(headers, has_it);
    };
    if (!mentions("curand_kernel.h") || mentions("QUALIFIERS")) return {};
    return "#if defined(__CUDACC_DEBUG__) && !defined(QUALIFIERS)\n#define QUALIFIERS static inline "
           "__device__\n#endif\n";
}

/// Unlike write_file(), this does not wait for the disk.
void write_scratch(const fs::path& path, std::string_view bytes) {
    std::error_code reported_by_the_write;
    fs::create_directories(path.parent_path(), reported_by_the_write);
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
        throw Unsupported(fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(errno)));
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
    return fmt::to_string(fmt::join(std::vector<int>(text.begin(), text.end()), ","));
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
BuildFolder::BuildFolder(const source::CompileInput& input, std::optional<FileAccess> access)
    : folder_(root_.path() / "a/b/c/d"), name_(input.name), prelude_(prelude_for(input)), access_(std::move(access)) {
    require_plain_path(root_.path());
    for (const auto& [name, text] : input.headers) {
        const fs::path path = (carried_folder() / name).lexically_normal();
        if (!is_within(path, carried_folder())) throw BadInput(fmt::format("{} cannot be the name of a header.", name));
        write_scratch(path, text);
    }
    if (!input.headers.empty()) include_folders_.push_back(carried_folder());
    for (const fs::path& folder : input.include_folders)
        include_folders_.push_back(fs::absolute(folder.empty() ? "." : folder));
    headers_ = header_bytes_of(input.text, include_folders_, access_);
    for (const auto& [path, edited] : input.edited_headers) headers_[path] = edited;
    links_copies_ = !input.edited_headers.empty();
    const std::string_view text = input.text;
    add(std::string(ptx::source_file_name), text.substr(text.starts_with(utf8_mark) ? utf8_mark.size() : 0));
    write_scratch(folder_ / prelude_name, prelude_ += curand_prelude(text, headers_));
    link_folders();
}

void BuildFolder::add(const std::string& name, std::string_view text) const {
    static const std::vector<std::pair<std::string, std::string>> line_ends = {{"\r\n", "\n"}};
    std::string code = replaced(text, line_ends) + "\n";
    if (code.find("%%") != std::string::npos) code = source::blanked(code, cell_magic_in(source::code_tokens(code)));
    write_scratch(folder_ / name, code);
}

// nvcc reads only UTF-8 rightly. Where that matters for a header, the links lead to a tree with copies of them all.
void BuildFolder::link_folders() {
    for (const auto& [path, bytes] : headers_) {
        if (std::error_code ignored; !bytes && fs::is_other(path, ignored) && path != "/dev/null")
            throw BadInput(fmt::format("cannot include {}: it is a pipe or a device", path.string()));
        links_copies_ |= bytes && needs_decoding(*bytes);
    }
    const auto copy_of = [this](const fs::path& path) {
        return root_.path() / "copies" / path.lexically_normal().relative_path();
    };
    for (const auto& [path, bytes] : headers_) {
        if (links_copies_ && bytes) write_scratch(copy_of(path), decode_text(*bytes));
    }
    for (std::size_t number = 0; number < include_folders_.size(); ++number) {
        const fs::path& folder = include_folders_[number];
        const bool is_copied = links_copies_ && folder != carried_folder();
        if (is_copied) fs::create_directories(copy_of(folder));
        fs::create_directory_symlink(is_copied ? copy_of(folder) : folder, folder_ / link_name(number));
    }
}

ProcessResult BuildFolder::run(const Nvcc& nvcc, const std::vector<std::string>& options, Control& control) const {
    Command command = nvcc_command(nvcc, options);
    command.folder = folder_;
    if (!access_) return run_process(command, control);
    std::vector<fs::path> readable = toolchain_folders(nvcc);
    // Landlock cannot close a part of an open folder, so next to a secret each header is opened by itself.
    std::ranges::copy_if(access_->open, std::back_inserter(readable),
                         [this](const fs::path& folder) { return !access_->holds_secret(folder); });
    for (const auto& [path, bytes] : headers_) {
        if (bytes) readable.push_back(path);
    }
    command.confinement = Confinement{.readable = std::move(readable), .writable = root_.path(), .is_compiler = true};
    return run_process(command, control);
}

std::vector<std::string> BuildFolder::include_options(std::size_t first) const {
    std::vector<std::string> options = {"-include", std::string(prelude_name)};
    const std::size_t carried = !include_folders_.empty() && include_folders_[0] == carried_folder() ? 1 : 0;
    first += carried;
    if (carried != 0) options.push_back("-I" + link_name(0));
    if (first < include_folders_.size()) options.push_back("-I" + link_name(first));
    for (std::size_t number = carried; number < include_folders_.size(); ++number) {
        if (number != first) options.push_back("-I" + link_name(number));
    }
    return options;
}

ProcessResult BuildFolder::compile(const Nvcc& nvcc, std::vector<std::string> options, Control& control,
                                   std::string_view line_name) const {
    write_scratch(folder_ / header_list_name, "");
    options.insert(options.end(), {"-MD", "-MF", std::string(header_list_name)});
    ProcessResult result = run(nvcc, options, control);
    const std::vector<fs::path> toolchain = toolchain_folders(nvcc);
    for (const std::string& listed : listed_headers()) {
        const std::optional<fs::path> linked = users_header(listed);
        const fs::path path = linked.value_or(folder_ / listed);
        const auto holds_it = [&path](const fs::path& folder) { return is_within(path.lexically_normal(), folder); };
        if (!linked && (listed == line_name || std::ranges::any_of(toolchain, holds_it))) continue;
        const std::string bytes = header_bytes(path, access_).value_or("");
        decode_source(bytes, path.string());
        if (needs_decoding(bytes) && !(linked && links_copies_)) {
            throw BadInput(
                fmt::format("{} is in the encoding {}, which nvcc misreads. Save the file as UTF-8, or spell out "
                            "its relative name in the #include, without a macro.",
                            path.string(), encoding_of(bytes).name));
        }
    }
    return result;
}

std::optional<fs::path> BuildFolder::users_header(std::string_view path) const {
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

std::vector<std::string> BuildFolder::listed_headers() const {
    // After the line for the source, nvcc lists one header a line, in make's syntax.
    std::vector<std::string> paths;
    for (const std::string& line : split(read_file(folder_ / header_list_name), '\n') | std::views::drop(1))
        paths.emplace_back(trimmed(replaced(line + "\n", {{" \\\n", ""}, {"\\ ", " "}})));
    return paths;
}

std::optional<std::vector<Dependency>> BuildFolder::dependencies() const {
    std::vector<Dependency> files;
    for (const std::string& path : listed_headers()) {
        if (path.starts_with('/')) files.push_back({path, false});
        for (std::size_t number = 0; number < include_folders_.size(); ++number) {
            const std::string link = link_name(number) + "/";
            if (!path.starts_with(link)) continue;
            for (const fs::path& folder : std::span(include_folders_).first(number + 1)) {
                if (folder != carried_folder()) files.push_back({folder / path.substr(link.size()), true});
            }
        }
    }
    std::error_code ignored;
    const fs::file_time_type start = fs::last_write_time(folder_ / ptx::source_file_name, ignored);
    const auto has_changed = [&](const Dependency& header) {
        const fs::file_time_type written = fs::last_write_time(header.path, ignored);
        return written > start && written <= fs::file_time_type::clock::now();
    };
    return std::ranges::any_of(files, has_changed) ? std::nullopt : std::optional(std::move(files));
}

std::string BuildFolder::in_users_names(std::string_view messages) const {
    std::vector<std::pair<std::string, std::string>> pairs = {{folder_.string() + "/", ""},
                                                              {std::string(ptx::source_file_name), name_},
                                                              {std::string(prelude_name), "<defines>"}};
    for (std::size_t number = 0; number < include_folders_.size(); ++number) {
        const fs::path& folder = include_folders_[number];
        pairs.emplace_back(link_name(number) + "/", folder == carried_folder() ? "" : (folder / "").lexically_normal());
    }
    return replaced(messages, pairs);
}

void BuildFolder::refuse(const std::string& messages, NamedTexts sources) const {
    sources.emplace_back("<defines>", prelude_);
    for (const auto& [path, bytes] : headers_) {
        const fs::path name = is_within(path, carried_folder()) ? path.lexically_relative(carried_folder()) : path;
        if (bytes) sources.emplace_back(name, decode_text(*bytes));
    }
    throw_compile_error(messages, sources);
}

std::string BuildFolder::without_folder(std::string_view ptx) const {
    const std::string& path = folder_.native();
    // DWARF counts in bytes, so there the path gives way to an equally long one: ".////".
    std::vector<std::pair<std::string, std::string>> pairs = {
        {path + "/", ""}, {as_data(path), as_data("." + std::string(path.size() - 1, '/'))}};
    // The names of file-local symbols hold a hash of the path, in front of the file's name.
    constexpr std::size_t hash_size = 8;
    const std::string file =
        fmt::format("_{}_{}", ptx::source_file_name.size(), fs::path(ptx::source_file_name).stem().string());
    if (const std::size_t at = ptx.find(file); at != std::string_view::npos && at >= hash_size) {
        const std::string hashed = std::string(ptx.substr(at - hash_size, hash_size)) + file;
        const std::string plain = std::string(hash_size, '0') + file;
        pairs.insert(pairs.end(), {{hashed, plain}, {as_data(hashed), as_data(plain)}});
    }
    return replaced(with_strings_unwrapped(ptx), pairs);
}

}  // namespace gridlens::compile
