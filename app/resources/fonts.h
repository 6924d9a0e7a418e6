// The four faces that all text is set in, and the widths of their glyphs.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::resources {

enum class Font : u8 { Text, TextBold, Code, CodeBold };
inline constexpr int font_count = 4;

/// A TrueType file, for as long as the program runs.
std::string_view font_bytes(Font font);

struct Glyph {
    u32 face = 0;       ///< a Font's number; from font_count on, one of a fallback's own faces
    u32 index = 0;      ///< within the face
    float advance = 0;  ///< at size 1
    char32_t character = 0;
};

/// Turns text into glyphs with unhinted widths, so that a text's width is in proportion to its size. A character that
/// neither the embedded fonts nor the fallback has is spelled out: "[U+1F600]". Any thread may call.
class GlyphTable {
public:
    using Fallback = std::function<std::optional<Glyph>(char32_t)>;
    explicit GlyphTable(Fallback fallback = {}) : fallback_(std::move(fallback)) {}

    std::vector<Glyph> glyphs_of(std::string_view text, Font font);
    /// At size 1.
    float text_width(std::string_view text, Font font);

private:
    const std::vector<Glyph>& known_glyphs(char32_t character, Font font);
    std::vector<Glyph> look_up(char32_t character, Font font) const;

    Fallback fallback_;
    std::mutex mutex_;
    std::unordered_map<u32, std::vector<Glyph>> known_;
};

/// The width at size 1 of text that is set in the embedded fonts alone.
float embedded_text_width(std::string_view text, Font font);

/// A font's ascent plus its descent, at size 1.
float line_height(Font font);

}  // namespace gridlens::resources
