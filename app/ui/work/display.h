// How the window is shown: its theme and size, and whether it is presenting.
#pragma once

#include <filesystem>

#include "app/figure/figure.h"
#include "app/ui/widgets/canvas.h"
#include "app/ui/widgets/notices.h"

namespace gridlens::ui {

/// The user's preferences, which belong to the computer rather than to a scene.
struct Settings {
    static constexpr float smallest_zoom = 0.7F, largest_zoom = 3;

    picture::ThemeKind theme = picture::ThemeKind::Light;
    bool colour_blind = false;
    float zoom = 1;  ///< of the whole interface, on top of the monitor's own scale
    bool operator==(const Settings&) const = default;
};

/// The defaults where there is no file. Throws BadInput for one that cannot be understood.
Settings load_settings(const std::filesystem::path& file);
void save_settings(const Settings& settings, const std::filesystem::path& file);

class Display {
public:
    explicit Display(Notices& notices) : notices_(notices) {}

    /// Call it between frames. It gives the canvas the theme and the scale that suit the surface.
    void begin_frame(Canvas& canvas, const render::Surface& surface, float content_scale);
    /// A step larger or smaller, or for 0 the usual size.
    void zoom(int direction);

    /// While presenting: the style of the slide, given the one that dialogs have.
    picture::Style slide_style(const picture::Style& usual) const { return figure::for_slide(usual, slide_scale_); }

    Settings settings;
    bool presenting = false;
    bool presents_code = true;

private:
    Notices& notices_;
    float most_zoom_ = Settings::largest_zoom;  ///< at which the panels still fit the window
    float slide_scale_ = 2;
};

/// Moves on to the next of an enum's `count` values, and round.
template <class Enum>
void cycle(Enum& value, std::size_t count) {
    value = static_cast<Enum>((static_cast<std::size_t>(value) + 1) % count);
}

}  // namespace gridlens::ui
