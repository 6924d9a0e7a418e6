#include "app/ui/widgets/fonts.h"

#include <algorithm>
#include <cmath>

#include "gpu/base/error.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

ImFont* add_font(std::string_view bytes, int face, bool merge) {
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.FontNo = face;
    config.MergeMode = merge;
    config.RasterizerMultiply = 1.15F;  // unhinted strokes look thin otherwise
    // The atlas only reads the bytes.
    return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                                      16, &config);
}

}  // namespace

void Fonts::update() {
    if (!stale_) return;
    stale_ = false;
    ImGuiIO& io = ImGui::GetIO();
    for (int number = 0; number < resources::font_count; ++number) {
        const std::string_view bytes = resources::font_bytes(static_cast<resources::Font>(number));
        ImFont* old = faces_.at(number).font;
        faces_.at(number) = {add_font(bytes, 0, false), resources::line_height(static_cast<resources::Font>(number))};
        for (const auto& [font, file] : fallbacks_) add_font(file, font.face, true);
        io.FontDefault = faces_[0].font;
        if (old != nullptr) io.Fonts->RemoveFont(old);
    }
}

float Fonts::line_size(resources::Font font, float em) const {
    return std::max(std::round(em * faces_.at(static_cast<std::size_t>(font)).lines_per_em), 1.0F);
}

float Fonts::painted_em(resources::Font font, float em) const {
    return line_size(font, em) / faces_.at(static_cast<std::size_t>(font)).lines_per_em;
}

float Fonts::advance(Face& face, char32_t character) {
    if (const auto known = face.advances.find(character); known != face.advances.end()) return known->second;
    const ImWchar code = character <= IM_UNICODE_CODEPOINT_MAX ? static_cast<ImWchar>(character) : ImWchar{0xFFFD};
    if (character > 0x7F && !face.font->IsGlyphInFont(code)) {
        const auto found = cairo::system_font_for(code);
        if (found && std::ranges::none_of(fallbacks_, [&](const auto& entry) { return entry.first == *found; })) {
            try {
                fallbacks_.emplace_back(*found, read_file(found->path));
                stale_ = true;
            } catch (const BadInput&) {
                return face.advances[character] = 1;  // the font draws its mark for a missing character
            }
        }
    }
    constexpr float large = 128;  // at which Dear ImGui measures a glyph without drawing it
    return face.advances[character] = face.font->GetFontBaked(large)->GetCharAdvance(code) / large * face.lines_per_em;
}

float Fonts::measure(std::string_view text, resources::Font font) {
    Face& face = faces_.at(static_cast<std::size_t>(font));
    float width = 0;
    // Every frame measures thousands of characters, and nearly all are ASCII.
    float* const ascii = face.ascii.data();
    const char *at = text.data(), *const end = at + text.size();
    for (; at != end && static_cast<u8>(*at) < 128; ++at) {
        float& known = ascii[static_cast<u8>(*at)];
        if (known == 0) known = advance(face, static_cast<u8>(*at));
        width += known;
    }
    if (at == end) return width;
    for (const char32_t character : decode_utf8({at, end})) width += advance(face, character);
    return width;
}

}  // namespace gridlens::ui
