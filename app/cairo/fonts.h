// The fonts that Cairo paints with: the embedded ones, and the system's where those lack a character. Any thread may
// call.
#pragma once

#include <cairo.h>

#include <filesystem>

#include "app/resources/fonts.h"

namespace gridlens::cairo {

struct SystemFont {
    std::filesystem::path path;
    int face = 0;  ///< the font's number within the file
    bool operator==(const SystemFont&) const = default;
};

/// An outline font that has the character. The first call reads the system's font list, which can take a while.
std::optional<SystemFont> system_font_for(char32_t character);

std::vector<resources::Glyph> glyphs_of(std::string_view text, resources::Font font);

/// At size 1.
float text_width(std::string_view text, resources::Font font);

/// The face of a Glyph. It lives as long as the program.
cairo_font_face_t* font_face(u32 face);

}  // namespace gridlens::cairo
