#include "app/resources/fonts.h"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <fmt/format.h>
#include <imstb_truetype.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/resources/resources.h"
#include "gpu/base/utf8.h"

namespace gridlens::resources {
namespace {

struct FontTables : stbtt_fontinfo {
    explicit FontTables(Font font) : stbtt_fontinfo() {
        stbtt_InitFont(this, reinterpret_cast<const u8*>(font_bytes(font).data()), 0);
    }
    float in_ems(int units) const {
        return static_cast<float>(units) / std::round(1 / stbtt_ScaleForMappingEmToPixels(this, 1));
    }
};

std::optional<Glyph> embedded_glyph(Font font, char32_t character) {
    const FontTables tables(font);
    const int index = stbtt_FindGlyphIndex(&tables, static_cast<int>(character));
    if (index == 0) return std::nullopt;
    int advance = 0;
    stbtt_GetGlyphHMetrics(&tables, index, &advance, nullptr);
    return Glyph{static_cast<u32>(font), static_cast<u32>(index), tables.in_ems(advance), character};
}

/// Joiners, direction marks and variation selectors, which have no shape of their own.
bool is_invisible(char32_t c) {
    return c == U'\r' || (c >= 0x200B && c <= 0x200F) || (c >= 0xFE00 && c <= 0xFE0F) || c == 0xFEFF;
}

}  // namespace

std::string_view font_bytes(Font font) {
    constexpr std::array<std::string_view, font_count> names = {"fonts/Inter-Regular.ttf", "fonts/Inter-SemiBold.ttf",
                                                                "fonts/SourceCodePro-Regular.ttf",
                                                                "fonts/SourceCodePro-Bold.ttf"};
    return files().at(names.at(static_cast<std::size_t>(font)));
}

std::vector<Glyph> GlyphTable::look_up(char32_t character, Font font) const {
    if (is_invisible(character)) return {};
    if (character == U'\t' || character == U'\n') character = U' ';
    for (const Font face : {font, Font::Text}) {
        if (const auto glyph = embedded_glyph(face, character)) return {*glyph};
    }
    if (const auto glyph = fallback_ ? fallback_(character) : std::nullopt) return {*glyph};
    std::vector<Glyph> spelled;
    for (const char letter : fmt::format("[U+{:04X}]", static_cast<u32>(character))) {
        if (const auto glyph = embedded_glyph(font, letter)) spelled.push_back(*glyph);
    }
    return spelled;
}

const std::vector<Glyph>& GlyphTable::known_glyphs(char32_t character, Font font) {
    const u32 key = character * font_count + static_cast<u32>(font);
    const auto found = known_.find(key);
    return (found != known_.end() ? found : known_.emplace(key, look_up(character, font)).first)->second;
}

std::vector<Glyph> GlyphTable::glyphs_of(std::string_view text, Font font) {
    const std::scoped_lock lock(mutex_);
    std::vector<Glyph> glyphs;
    for (const char32_t character : decode_utf8(text))
        std::ranges::copy(known_glyphs(character, font), std::back_inserter(glyphs));
    return glyphs;
}

float GlyphTable::text_width(std::string_view text, Font font) {
    const std::scoped_lock lock(mutex_);
    float width = 0;
    for (const char32_t character : decode_utf8(text)) {
        for (const Glyph& glyph : known_glyphs(character, font)) width += glyph.advance;
    }
    return width;
}

float embedded_text_width(std::string_view text, Font font) {
    static GlyphTable table;
    return table.text_width(text, font);
}

float line_height(Font font) {
    const FontTables tables(font);
    int ascent = 0, descent = 0;
    stbtt_GetFontVMetrics(&tables, &ascent, &descent, nullptr);
    return tables.in_ems(ascent - descent);
}

}  // namespace gridlens::resources
