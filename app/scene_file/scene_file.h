// A scene and the files around it. app/scene itself works on text, and opens no file.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene_file {

inline constexpr std::string_view capture_extension = ".glcap";

/// Whether the extension is .cu or .cuh, or that of a file with parts.
bool is_cuda_source(const std::filesystem::path& path);

/// What a capture file holds, or the bytes of any other file. A capture file may be far larger than others, and is read
/// a piece at a time.
struct FileContents {
    std::shared_ptr<capture::Capture> run;
    std::string bytes;
};
FileContents read_contents(const std::filesystem::path& path);

/// Opens a scene file, a figure that carries a scene, or a capture file. Throws as scene::parse_scene().
scene::Scene load(const std::filesystem::path& path);

/// As scene::parse_scene(), for a text that may name a source file and pictures in `folder`.
scene::Scene parse(std::string_view text, const std::string& name, const std::filesystem::path& folder);

/// The scene's text for a file in `folder`; without one, for a figure or a recovery file. If the source file is found
/// from the folder, the text names it and the caller saves the code. Otherwise the text holds the code and its headers.
/// It also holds each picture whose file is not found from the folder.
std::string text(const scene::Scene& scene, const scene::Deck& deck, const std::filesystem::path& folder = {});

/// The files of the pictures that the scene does not carry.
std::vector<std::filesystem::path> image_files(const scene::Scene& scene);

/// The scene with those files read again. A picture whose file is gone stays as it is. Throws as load_image().
scene::Scene with_present_images(scene::Scene scene);

/// A picture for a buffer of a scene whose file is in `folder`, which may be empty. The scene will name a file that is
/// at or below that folder, and carry any other. Throws as load_image().
scene::ImageFill image_fill(const std::filesystem::path& file, const std::filesystem::path& folder);

/// The headers that the scene carries, and those at or below its header folders that any #include names.
scene::Headers local_headers(const scene::Scene& scene);

/// Adds the headers that `code` includes from at or below each of the folders, unless `headers` has their names.
void add_headers(scene::Headers& headers, std::string_view code, std::span<const std::filesystem::path> folders);

}  // namespace gridlens::scene_file
