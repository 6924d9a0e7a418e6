// From text to glyphs, with unhinted widths, so that a text's width is in proportion to its size. Any thread may call.
#pragma once

#include <cairo.h>

#include <string>
#include <vector>

#include "app/resources/fonts.h"

namespace gridlens::figure {

struct Glyph {
    cairo_font_face_t* face = nullptr;  ///< lives as long as the program
    u32 index = 0;
    float advance = 0;  ///< at size 1
    char32_t character = 0;
};

/// A character that neither our fonts nor the system's have is spelled out: "[U+1F600]".
std::vector<Glyph> glyphs_of(std::string_view text, resources::Font font);

/// At size 1.
float text_width(std::string_view text, resources::Font font);

}  // namespace gridlens::figure
