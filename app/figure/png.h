// Pixels as a PNG file.
#pragma once

#include <span>
#include <string>

#include "gpu/base/numbers.h"

namespace gridlens::figure {

/// `pixels` are 0xAARRGGBB with the colours multiplied by alpha, top row first.
/// If `scene_text` is not empty, the file carries it.
std::string encode_png(std::span<const u32> pixels, u32 width, u32 height, std::string_view scene_text);

}  // namespace gridlens::figure
