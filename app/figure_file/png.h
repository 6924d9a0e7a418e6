// PNG files, and the chunk in which one carries a scene.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens::figure_file {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// `pixels` are 0xAARRGGBB with the colours multiplied by alpha, top row first.
/// If `scene_text` is not empty, the file carries it.
std::string encode_png(std::span<const u32> pixels, u32 width, u32 height, std::string_view scene_text);

/// The scene's zlib stream; none if the PNG carries no scene. Every chunk's checksum is checked, and no pixel is
/// decoded. Throws Error for a file that is damaged or cut short.
std::optional<std::string> packed_scene_in_png(std::string_view file_bytes);

}  // namespace gridlens::figure_file
