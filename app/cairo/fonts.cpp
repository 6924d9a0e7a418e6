#include "app/cairo/fonts.h"

#include <cairo-ft.h>
#include <fontconfig/fontconfig.h>
#include <freetype/ftadvanc.h>

#include <map>
#include <memory>

#include "gpu/base/error.h"

namespace gridlens::cairo {
namespace {

using resources::Font;
using resources::Glyph;

using FontSet = std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)>;

/// The system's fonts, the most like a regular sans-serif first.
FontSet sorted_fonts() {
    const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> pattern(
        FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif:outline=true:color=false")), FcPatternDestroy);
    FcConfigSubstitute(nullptr, pattern.get(), FcMatchPattern);
    FcDefaultSubstitute(pattern.get());
    FcResult result = FcResultNoMatch;
    return {FcFontSort(nullptr, pattern.get(), FcFalse, nullptr, &result), FcFontSetDestroy};
}

/// The faces are never closed, since Cairo's caches hold them until the program ends.
class FontFaces {
public:
    FontFaces() {
        if (FT_Init_FreeType(&library_) != 0) throw Error("FreeType could not start");
        for (int font = 0; font < resources::font_count; ++font) {
            const std::string_view bytes = resources::font_bytes(static_cast<Font>(font));
            FT_Face face = nullptr;
            if (FT_New_Memory_Face(library_, reinterpret_cast<const FT_Byte*>(bytes.data()), std::ssize(bytes), 0,
                                   &face) != 0)
                throw Error("FreeType could not read an embedded font");
            add(face);
        }
    }

    cairo_font_face_t* at(u32 face) {
        const std::scoped_lock lock(mutex_);
        return painted_.at(face);
    }

    resources::GlyphTable table{[this](char32_t character) { return system_glyph(character); }};

private:
    /// Cairo uses its face under a lock of its own, so look-ups go to a second copy, which is null for a bad file.
    struct SystemFace {
        FT_Face metrics = nullptr;
        u32 number = 0;
    };

    u32 add(FT_Face face) {
        painted_.push_back(cairo_ft_font_face_create_for_ft_face(face, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP));
        return static_cast<u32>(painted_.size() - 1);
    }

    SystemFace open(const SystemFont& font) {
        FT_Face metrics = nullptr, painted = nullptr;
        // Colour glyphs would be rasters in an SVG or a PDF.
        if (FT_New_Face(library_, font.path.c_str(), font.face, &metrics) != 0 || FT_HAS_COLOR(metrics)) return {};
        if (FT_New_Face(library_, font.path.c_str(), font.face, &painted) != 0) return {};
        return {metrics, add(painted)};
    }

    std::optional<Glyph> system_glyph(char32_t character) {
        const std::optional<SystemFont> font = system_font_for(character);
        if (!font) return std::nullopt;
        const std::scoped_lock lock(mutex_);
        const auto [entry, is_new] = system_.try_emplace({font->path, font->face});
        if (is_new) entry->second = open(*font);
        const auto [metrics, number] = entry->second;
        const FT_UInt index = metrics != nullptr ? FT_Get_Char_Index(metrics, character) : 0;
        FT_Fixed advance = 0;
        if (index == 0 || FT_Get_Advance(metrics, index, FT_LOAD_NO_SCALE, &advance) != 0) return std::nullopt;
        return Glyph{number, index, static_cast<float>(advance) / static_cast<float>(metrics->units_per_EM), character};
    }

    std::mutex mutex_;
    FT_Library library_ = nullptr;
    std::vector<cairo_font_face_t*> painted_;  ///< by Glyph::face
    std::map<std::pair<std::filesystem::path, int>, SystemFace> system_;
};

FontFaces& font_faces() {
    static FontFaces only;
    return only;
}

}  // namespace

std::optional<SystemFont> system_font_for(char32_t character) {
    static const FontSet fonts = sorted_fonts();
    for (int i = 0; fonts && i < fonts->nfont; ++i) {
        const FcPattern* font = fonts->fonts[i];
        FcCharSet* characters = nullptr;
        FcChar8* file = nullptr;
        FcBool outline = FcFalse;
        int face = 0;
        FcPatternGetCharSet(font, FC_CHARSET, 0, &characters);
        FcPatternGetString(font, FC_FILE, 0, &file);
        FcPatternGetBool(font, FC_OUTLINE, 0, &outline);
        FcPatternGetInteger(font, FC_INDEX, 0, &face);
        if (file == nullptr || outline == FcFalse || FcCharSetHasChar(characters, character) == FcFalse) continue;
        SystemFont found = {reinterpret_cast<const char*>(file), face & 0xFFFF};
        // Dear ImGui reads plain OpenType only, not the web's compressed kind.
        if (!found.path.extension().string().starts_with(".woff")) return found;
    }
    return std::nullopt;
}

std::vector<Glyph> glyphs_of(std::string_view text, Font font) { return font_faces().table.glyphs_of(text, font); }

float text_width(std::string_view text, Font font) { return font_faces().table.text_width(text, font); }

cairo_font_face_t* font_face(u32 face) { return font_faces().at(face); }

}  // namespace gridlens::cairo
