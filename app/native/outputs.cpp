#include "app/native/outputs.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "app/figure_file/png.h"
#include "app/scene_file/parts.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/file.h"
#include "gpu/compile/includes.h"
#include "gpu/platform/confinement.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens::native {
namespace {

namespace fs = std::filesystem;

bool has_valid_stamp(std::string_view text) { return text == with_stamp(text.substr(text.find('\n') + 1)); }

struct KindText {
    std::string_view noun, extensions;
};

/// In the order of FileKind.
constexpr std::array<KindText, 7> kind_texts = {{{"a report", ".json"},
                                                 {"a table of grades", ".csv"},
                                                 {"a capture", ".glcap"},
                                                 {"a figure", ".png .svg .pdf .gif"},
                                                 {"a scene", ".toml"},
                                                 {"source code", ".cu .cuh .c .cc .cpp .cxx .h .hpp .inl .py .ipynb"},
                                                 {"a Gridlens page", ""}}};

std::string_view noun_of(FileKind kind) { return kind_texts.at(static_cast<std::size_t>(kind)).noun; }

std::optional<FileKind> kind_by_extension(const fs::path& file) {
    const auto found = std::ranges::find_if(kind_texts, [&](const KindText& text) {
        return std::ranges::count(split(text.extensions, ' '), extension_of(file)) > 0;
    });
    return found == kind_texts.end() ? std::nullopt : std::optional(static_cast<FileKind>(found - kind_texts.begin()));
}

std::string start_of(const fs::path& file) {
    std::string bytes(std::size_t{1} << 16, '\0');
    bytes.resize(std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
    return bytes;
}

std::optional<FileKind> kind_by_content(const fs::path& file) {
    const std::string start = start_of(file);
    if (start.starts_with("{\n  \"format\": ")) return FileKind::Report;
    if (start.starts_with("submission,result,")) return FileKind::Grades;
    if (start.starts_with(page_start)) return FileKind::Page;
    if (capture::is_capture_file(start)) return FileKind::Capture;
    if (start.starts_with(figure_file::png_signature) || start.starts_with("%PDF-") || start.starts_with("GIF89a"))
        return FileKind::Figure;
    const std::string text = decode_text(start);
    const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
    if (text.starts_with('<') && has("<svg")) return FileKind::Figure;
    if (has("[[launch]]") || has("\ncapture = ") || has("\ncode = ")) return FileKind::Scene;
    if (has("__global__") || has("#include")) return FileKind::Source;
    return std::nullopt;
}

/// `output.path` leads to a regular file.
void check_replacing(const OutputFile& output, const InputFiles& inputs) {
    const fs::path file = fs::canonical(output.path);
    const auto refusal = [&](std::string_view what) {
        return fmt::format("{} {}, and would be written over. Choose another name.", output.path.string(), what);
    };
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return is_same_file(file, input); }))
        throw BadInput(refusal("is an input"));
    if (fs::is_empty(file)) return;

    const std::optional<FileKind> held = kind_by_content(file);
    const bool holds_work = output.kind == FileKind::Scene || output.kind == FileKind::Source;
    if (held == output.kind && (!holds_work || has_valid_stamp(read_file(file)))) return;
    for (const fs::path& input : inputs) {
        if (std::error_code missing; is_within(file, fs::canonical(input, missing)))
            throw BadInput(refusal("is in the input folder " + input.string()));
    }
    const std::optional<FileKind> kind = held ? held : kind_by_extension(file);
    if (kind == output.kind && !holds_work) return;
    if (kind == output.kind)
        throw ReplacesWork(refusal(fmt::format("holds {} that may be someone's work", noun_of(*kind))));
    throw BadInput(refusal(kind ? fmt::format("holds {}", noun_of(*kind))
                                : fmt::format("holds something other than {}", noun_of(output.kind))));
}

void add_headers(std::string_view code, std::span<const fs::path> folders, InputFiles& files) {
    for (const auto& [path, bytes] : compile::headers_of(code, folders)) {
        if (bytes) files.push_back(path);
    }
}

}  // namespace

void check_outputs(std::span<const OutputFile> outputs, const InputFiles& inputs) {
    std::set<fs::path> taken;
    for (const OutputFile& output : outputs) {
        std::error_code ignored;
        const std::string name = output.path.string();
        const fs::file_status status = fs::status(output.path, ignored);
        if (fs::is_directory(status)) throw BadInput(fmt::format("cannot write {}: it is a folder", name));
        if (fs::is_other(status)) continue;  // a device or a pipe is written to, and never replaced
        if (fs::exists(status)) check_replacing(output, inputs);
        require_writable(output.path);
        if (!taken.insert(fs::weakly_canonical(fs::absolute(output.path))).second)
            throw BadInput(fmt::format("Two outputs would both be written to {}. Give each its own name.", name));
    }
}

InputFiles source_files(const fs::path& path, std::span<const std::string> include_folders) {
    InputFiles files = {path};
    // A pipe can be read only once, and a capture has no headers.
    if (std::error_code ignored; !fs::is_regular_file(path, ignored) || kind_by_content(path) == FileKind::Capture)
        return files;
    std::vector<fs::path> folders(include_folders.begin(), include_folders.end());
    folders.push_back(fs::absolute(path).parent_path());
    if (!scene_file::has_parts(path)) {
        add_headers(decode_text(read_file(path, most_text_bytes)), folders, files);
        return files;
    }
    for (const scene_file::Part& part : scene_file::parts_in(path)) add_headers(part.code, folders, files);
    return files;
}

InputFiles header_files(const scene::Scene& scene) {
    InputFiles files;
    add_headers(scene.code, scene.header_folders(), files);
    return files;
}

InputFiles scene_files(const scene::Scene& scene) {
    InputFiles files = header_files(scene);
    std::ranges::copy(scene_file::image_files(scene), std::back_inserter(files));
    for (const fs::path& file : {fs::path(scene.name), scene.source_path}) {
        if (std::error_code ignored; fs::is_regular_file(file, ignored)) files.push_back(file);
    }
    return files;
}

std::string with_stamp(std::string_view scene_text) {
    const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(scene_text.data()), scene_text.size());
    return fmt::format(
        "# Generated by Gridlens (checksum {:08x}). Once you change this file, no command replaces it.\n{}", checksum,
        scene_text);
}

}  // namespace gridlens::native
