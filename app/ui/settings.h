// The user's preferences, which belong to the computer rather than to a scene.
#pragma once

#include <filesystem>

#include "app/picture/theme.h"

namespace gridlens::ui {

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

}  // namespace gridlens::ui
