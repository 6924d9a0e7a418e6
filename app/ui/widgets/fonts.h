// The faces in Dear ImGui's atlas, sized by their em as the picture sizes text.
#pragma once

#include <imgui.h>

#include <array>
#include <list>
#include <string>
#include <unordered_map>

#include "app/cairo/fonts.h"
#include "app/resources/fonts.h"

namespace gridlens::ui {

class Fonts {
public:
    /// Call this between frames. It loads the faces, with the system's fonts for any characters that were missed.
    void update();
    /// Whether a character has been missed, so that another frame is needed.
    bool stale() const { return stale_; }

    ImFont* face(resources::Font font) const { return faces_.at(static_cast<std::size_t>(font)).font; }
    /// Dear ImGui's size, which is the height of a line, for this em. The size is whole, since only then are glyphs
    /// sharp.
    float line_size(resources::Font font, float em) const;
    /// The em that line_size() really gives.
    float painted_em(resources::Font font, float em) const;

    /// The width at an em of 1. Text that is not otherwise measured must pass through here to get its fallback fonts.
    float measure(std::string_view text, resources::Font font);

private:
    struct Face {
        ImFont* font = nullptr;
        float lines_per_em = 1;
        std::unordered_map<char32_t, float> advances;
        std::array<float, 128> ascii{};  ///< the advances of ASCII characters; 0 until one is known
    };
    float advance(Face& face, char32_t character);

    std::array<Face, resources::font_count> faces_;
    std::list<std::pair<cairo::SystemFont, std::string>> fallbacks_;  ///< with their files' bytes
    bool stale_ = true;
};

}  // namespace gridlens::ui
