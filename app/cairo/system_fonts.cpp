#include "app/cairo/system_fonts.h"

#include <fontconfig/fontconfig.h>

#include <memory>

namespace gridlens::cairo {
namespace {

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

}  // namespace gridlens::cairo
