#include "app/figure/lettering.h"

#include <cairo-ft.h>
#include <fmt/format.h>
#include <freetype/ftadvanc.h>

#include <map>
#include <mutex>
#include <unordered_map>

#include "gpu/base/encoding.h"
#include "gpu/base/error.h"

namespace gridlens::figure {
namespace {

using resources::Font;

/// Cairo uses its face under a lock of its own, so look-ups go to a second copy. Both are null for a bad file.
struct Face {
    FT_Face metrics = nullptr;
    cairo_font_face_t* drawn = nullptr;
};

/// Joiners, direction marks and variation selectors, which have no shape of their own.
bool is_invisible(char32_t c) {
    return c == U'\r' || (c >= 0x200B && c <= 0x200F) || (c >= 0xFE00 && c <= 0xFE0F) || c == 0xFEFF;
}

class TypeCase {
public:
    TypeCase() {
        if (FT_Init_FreeType(&library_) != 0) throw Error("FreeType could not start");
        for (int font = 0; font < resources::font_count; ++font) {
            const std::string_view bytes = resources::font_bytes(static_cast<Font>(font));
            own_.push_back(open({.flags = FT_OPEN_MEMORY,
                                 .memory_base = reinterpret_cast<const FT_Byte*>(bytes.data()),
                                 .memory_size = static_cast<FT_Long>(bytes.size())},
                                0));
        }
    }

    template <class Visit>
    void each_glyph(std::string_view text, Font font, Visit visit) {
        const std::scoped_lock lock(mutex_);
        for (const char32_t character : decode_utf8(text)) {
            const u32 key = character * resources::font_count + static_cast<u32>(font);
            auto found = known_.find(key);
            if (found == known_.end()) found = known_.emplace(key, look_up(character, font)).first;
            for (const Glyph& glyph : found->second) visit(glyph);
        }
    }

private:
    Face open(const FT_Open_Args& source, int number) {
        FT_Face metrics = nullptr, drawn = nullptr;
        if (FT_Open_Face(library_, &source, number, &metrics) != 0) return {};
        // Colour glyphs would be rasters in an SVG or a PDF.
        if (FT_HAS_COLOR(metrics) && source.pathname != nullptr) return {};
        if (FT_Open_Face(library_, &source, number, &drawn) != 0) return {};
        return {metrics, cairo_ft_font_face_create_for_ft_face(drawn, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP)};
    }

    static std::optional<Glyph> glyph_in(const Face& face, char32_t character) {
        const FT_UInt index = face.metrics != nullptr ? FT_Get_Char_Index(face.metrics, character) : 0;
        FT_Fixed advance = 0;
        if (index == 0 || FT_Get_Advance(face.metrics, index, FT_LOAD_NO_SCALE, &advance) != 0) return std::nullopt;
        return Glyph{face.drawn, index, static_cast<float>(advance) / static_cast<float>(face.metrics->units_per_EM),
                     character};
    }

    std::vector<Glyph> look_up(char32_t character, Font font) {
        if (is_invisible(character)) return {};
        if (character == U'\t' || character == U'\n') character = U' ';
        const Face& own = own_[static_cast<std::size_t>(font)];
        for (const Face& face : {own, own_[static_cast<std::size_t>(Font::Text)]}) {
            if (const auto glyph = glyph_in(face, character)) return {*glyph};
        }
        if (const auto system = resources::system_font_for(character)) {
            std::string path = system->path;
            const auto [entry, added] = system_.try_emplace({path, system->face});
            if (added) entry->second = open({.flags = FT_OPEN_PATHNAME, .pathname = path.data()}, system->face);
            if (const auto glyph = glyph_in(entry->second, character)) return {*glyph};
        }
        std::vector<Glyph> spelled;
        for (const char letter : fmt::format("[U+{:04X}]", static_cast<u32>(character))) {
            if (const auto glyph = glyph_in(own, letter)) spelled.push_back(*glyph);
        }
        return spelled;
    }

    std::mutex mutex_;
    FT_Library library_ = nullptr;
    std::vector<Face> own_;
    std::map<std::pair<std::string, int>, Face> system_;
    std::unordered_map<u32, std::vector<Glyph>> known_;
};

/// Its faces are never closed, since Cairo's caches hold them until the program ends.
TypeCase& type_case() {
    static TypeCase only;
    return only;
}

}  // namespace

std::vector<Glyph> glyphs_of(std::string_view text, Font font) {
    std::vector<Glyph> glyphs;
    type_case().each_glyph(text, font, [&](const Glyph& glyph) { glyphs.push_back(glyph); });
    return glyphs;
}

float text_width(std::string_view text, Font font) {
    float width = 0;
    type_case().each_glyph(text, font, [&](const Glyph& glyph) { width += glyph.advance; });
    return width;
}

}  // namespace gridlens::figure
