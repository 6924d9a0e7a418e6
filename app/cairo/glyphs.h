// The glyphs that Cairo paints: the embedded fonts', and the system's where those lack a character. Any thread may
// call.
#pragma once

#include <cairo.h>

#include "app/resources/fonts.h"

namespace gridlens::cairo {

std::vector<resources::Glyph> glyphs_of(std::string_view text, resources::Font font);

/// At size 1.
float text_width(std::string_view text, resources::Font font);

/// The face of a Glyph. It lives as long as the program.
cairo_font_face_t* font_face(u32 face);

}  // namespace gridlens::cairo
