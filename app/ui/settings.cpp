#include "app/ui/settings.h"

#include <fmt/format.h>

#include "app/scene/toml/reader.h"
#include "gpu/base/error.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {

Settings load_settings(const std::filesystem::path& file) {
    Settings settings;
    if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return settings;
    const scene::Field root = scene::parse_toml(read_file(file), file.string(), "the settings");
    if (const auto format = root.find("format"); format && format->integer(1) > 1) {
        throw Unsupported(fmt::format("{}: these settings have format {}, and this Gridlens reads up to 1",
                                      format->place(), format->integer()));
    }
    if (const auto theme = root.find("theme"))
        settings.theme = static_cast<picture::ThemeKind>(theme->choice(picture::theme_words));
    if (const auto safe = root.find("colour_blind")) settings.colour_blind = safe->boolean();
    if (const auto zoom = root.find("zoom")) {
        settings.zoom = std::clamp(static_cast<float>(zoom->real()), Settings::smallest_zoom, Settings::largest_zoom);
    }
    return settings;
}

void save_settings(const Settings& settings, const std::filesystem::path& file) {
    std::error_code reported_by_the_write;
    std::filesystem::create_directories(file.parent_path(), reported_by_the_write);
    write_file(file, fmt::format("format = 1\ntheme = \"{}\"\ncolour_blind = {}\nzoom = {:.2f}\n",
                                 picture::theme_words.at(static_cast<std::size_t>(settings.theme)),
                                 settings.colour_blind, settings.zoom));
}

}  // namespace gridlens::ui
