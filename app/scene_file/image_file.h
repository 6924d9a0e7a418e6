// PNG and JPEG files as the pictures that fill buffers.
#pragma once

#include <string_view>

#include "app/scene/image.h"

namespace gridlens::scene_file {

/// Whether the bytes start as a PNG's or a JPEG's do.
bool is_image_file(std::string_view bytes);

/// The pixels have the bytes that the file has, whatever its gamma or colour profile. A JPEG is turned as its Exif
/// orientation says. `name` is for messages. Throws BadInput for other bytes, and Unsupported past the limits.
std::shared_ptr<const scene::Image> decode_image(std::string_view bytes, const std::string& name);

/// As decode_image(), for a file.
std::shared_ptr<const scene::Image> load_image(const std::filesystem::path& path);

}  // namespace gridlens::scene_file
