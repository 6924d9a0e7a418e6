#include "app/scene_file/scene_file.h"

#include <fmt/format.h>

#include "app/figure_file/carried.h"
#include "app/scene/captured.h"
#include "app/scene_file/image_file.h"
#include "app/scene_file/parts.h"
#include "gpu/base/error.h"
#include "gpu/base/utf8.h"
#include "gpu/capture/format/file.h"
#include "gpu/compile/includes.h"
#include "gpu/platform/file_pieces.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens::scene_file {

namespace fs = std::filesystem;

bool is_cuda_source(const fs::path& path) {
    return extension_of(path) == ".cu" || extension_of(path) == ".cuh" || has_parts(path);
}

FileContents read_contents(const fs::path& path) {
    constexpr u64 most_capture_bytes = u64{4} << 30;
    const PieceSource pieces =
        read_pieces(path, extension_of(path) == capture_extension ? most_capture_bytes : most_file_bytes);
    const std::string start(pieces());
    if (!capture::is_capture_file(start)) return {.bytes = start + all_pieces(pieces)};
    return {std::make_shared<capture::Capture>(capture::read_capture(start, pieces, path.string()))};
}

scene::Scene load(const fs::path& path) {
    const FileContents contents = read_contents(path);
    const std::string &bytes = contents.bytes, name = path.string(), extension = extension_of(path);
    if (contents.run) return scene::scene_of_capture(contents.run, name);
    if (const auto carried = figure_file::carried_scene(bytes, name)) {
        scene::Scene scene = parse(*carried, name, {});
        scene.from_figure = true;
        return scene;
    }
    if (is_image_file(bytes))
        throw BadInput(fmt::format("{} is a picture, and no scene. To use it, make it the fill of a buffer.", name));
    if (extension == ".png" || extension == ".svg" || extension == capture_extension)
        throw BadInput(fmt::format("{} is damaged or cut short, or is no {} file", name, extension));
    if (extension == ".html" || extension == ".htm")
        throw BadInput(fmt::format("{} is a page for a browser. Open the scene that it was made from.", name));
    require_text(decode_text(bytes.substr(0, 64)), name);
    if (extension != ".toml") refuse_python_kernels(decode_text(bytes), name);
    if (extension != ".toml" && bytes.find("__global__") != std::string::npos &&
        bytes.find("code") == std::string::npos)
        throw BadInput(fmt::format("{} is not a scene. CUDA code needs a name that ends in .cu.", name));
    scene::Scene scene = parse(decode_source(bytes, name), name, fs::absolute(path).parent_path());
    // A scene without a title goes by its file's name, which need not be UTF-8.
    if (const std::string stem = path.stem(); scene.title == normalized_text(stem)) scene.title = decode_text(stem);
    return scene;
}

scene::Scene parse(std::string_view text, const std::string& name, const fs::path& folder) {
    const auto read_source = [](const fs::path& file) {
        if (!has_parts(file)) return read_text_file(file);
        throw BadInput("a scene cannot name a notebook or a Python file. Open that file, and save it as a scene.");
    };
    return scene::parse_scene(text, name, folder, read_source, {load_image, decode_image});
}

std::string text(const scene::Scene& scene, const scene::Deck& deck, const fs::path& folder) {
    using enum scene::Destination;
    const bool finds_files = scene.source_path.empty() ? is_same_file(folder, scene.folder)
                                                       : is_same_file(folder / scene.source_name, scene.source_path);
    const scene::Destination destination = folder.empty() ? Embedded : finds_files ? SameFolder : OtherFolder;
    scene::Scene saved = scene;
    for (scene::BufferSpec& buffer : saved.buffers) {
        if (!buffer.image) continue;
        std::error_code ignored;
        if (!fs::equivalent(folder / buffer.image->name, buffer.image->path, ignored)) buffer.image->path.clear();
    }
    const scene::Headers headers = local_headers(scene);
    // The text names no include folder, so it carries what is not found from the scene's own.
    for (const auto& header : scene.include_folders.empty() ? scene::Headers() : headers) {
        if (std::error_code ignored; !fs::exists(scene.folder / header.first, ignored)) saved.headers.insert(header);
    }
    return scene_text(saved, deck, destination, headers);
}

std::vector<fs::path> image_files(const scene::Scene& scene) {
    std::vector<fs::path> files;
    for (const scene::BufferSpec& buffer : scene.buffers) {
        if (buffer.image && !buffer.image->path.empty()) files.push_back(buffer.image->path);
    }
    return files;
}

scene::Scene with_present_images(scene::Scene scene) {
    std::map<fs::path, std::shared_ptr<const scene::Image>> loaded;
    for (scene::BufferSpec& buffer : scene.buffers) {
        if (std::error_code ignored; !buffer.image || !fs::exists(buffer.image->path, ignored)) continue;
        std::shared_ptr<const scene::Image>& image = loaded[buffer.image->path];
        if (!image) image = load_image(buffer.image->path);
        buffer.image->image = image;
    }
    return scene;
}

scene::ImageFill image_fill(const fs::path& file, const fs::path& folder) {
    const fs::path path = fs::absolute(folder / file).lexically_normal();
    const fs::path below =
        folder.empty() ? fs::path() : path.lexically_relative(fs::absolute(folder).lexically_normal());
    const bool is_near = !below.empty() && *below.begin() != ".." && normalized_text(below.string()) == below;
    std::string name = is_near ? below.string() : normalized_text(path.filename().string());
    // A fill without a dot or a slash is a word, such as "ones".
    if (name.find_first_of("./") == std::string::npos) name = is_near ? "./" + name : name + ".picture";
    return {name, is_near ? path : fs::path(), load_image(path)};
}

scene::Headers local_headers(const scene::Scene& scene) {
    scene::Headers headers = scene.headers;
    std::vector<fs::path> folders = scene.header_folders();
    for (fs::path& folder : folders) folder = fs::absolute(folder).lexically_normal();
    add_headers(headers, scene.code, folders);
    return headers;
}

void add_headers(scene::Headers& headers, std::string_view code, std::span<const fs::path> folders) {
    const compile::Headers found = compile::headers_of(code, folders);
    for (const fs::path& folder : folders) {
        for (const auto& [path, header] : found) {
            const fs::path name = path.lexically_relative(folder.lexically_normal());
            if (header && !name.empty() && *name.begin() != "..") headers.try_emplace(name, *header);
        }
    }
}

}  // namespace gridlens::scene_file
