// The one rule for the files that the user tells Gridlens to write. An output never replaces an input. It replaces only
// an empty file, an earlier output of its own kind, or a file with that kind's extension that holds no code or scene.
// A link is judged by the file that it leads to.
#pragma once

#include <span>

#include "app/scene/scene.h"
#include "gpu/base/error.h"

namespace gridlens::native {

enum class FileKind : u8 { Report, Grades, Capture, Figure, Scene, Source, Page };

/// How every page starts. An HTML file that does not is someone's work, whatever its extension.
inline constexpr std::string_view page_start =
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"generator\" "
    "content=\"Gridlens\">\n";

struct OutputFile {
    std::filesystem::path path;
    FileKind kind = FileKind::Report;
};

/// The files that some work reads. A folder stands for all that is in it, except earlier outputs.
using InputFiles = std::vector<std::filesystem::path>;

/// A scene would replace another scene, or code other code. Only a user who has been told so may go on.
struct ReplacesWork : BadInput {
    using BadInput::BadInput;
};

/// Call this before the work. Throws BadInput, with the cause, if an output breaks the rule, cannot be written, or is
/// the same file as another output.
void check_outputs(std::span<const OutputFile> outputs, const InputFiles& inputs);

/// The source at `path`, and the headers that it includes from its own folder or from `include_folders`.
InputFiles source_files(const std::filesystem::path& path, std::span<const std::string> include_folders = {});

InputFiles header_files(const scene::Scene& scene);
/// The scene's headers, the file that the scene was read from, and its source file.
InputFiles scene_files(const scene::Scene& scene);

/// The text, below a comment that holds its checksum. An output may replace such a scene until somebody changes it.
std::string with_stamp(std::string_view scene_text);

}  // namespace gridlens::native
