#include "app/ui/work/display.h"

#include <fmt/format.h>

#include <cmath>

#include "app/scene/toml/reader.h"
#include "gpu/base/error.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {

// The interface is designed for 1280 x 720 up to 1600 x 900, and grows with a larger window.
void Display::begin_frame(Canvas& canvas, const render::Surface& surface, float content_scale) {
    const float width = static_cast<float>(surface.width) / surface.density,
                height = static_cast<float>(surface.height) / surface.density;
    const picture::Theme theme = theme_of(settings.theme, settings.colour_blind);
    if (presenting) {
        most_zoom_ = 1.3F;
        const float size = std::max(height / 1080, 0.3F) * std::min(settings.zoom, most_zoom_);
        slide_scale_ = 2 * size;
        return canvas.begin_frame(surface, theme, 1.55F * size, 20.4F * size);  // 20 px at 1080p, once rounded
    }
    const float usual = std::max(content_scale, std::min(width / 1536, height / 864));
    most_zoom_ = std::max(std::min(width / 640, height / 440), 0.9F) / usual;
    const float scale = usual * std::min(settings.zoom, most_zoom_);
    canvas.begin_frame(surface, theme, scale, std::round(9 * scale));
}

void Display::zoom(int direction) {
    const float most = std::clamp(std::ceil(most_zoom_ * 10) / 10, 1.0F, Settings::largest_zoom);
    const float now = std::min(settings.zoom, most);
    if (direction > 0 && now == most) notices_.tell("Nothing larger would fit.");
    const float wanted = direction == 0 ? 1 : std::round(now * 10 + static_cast<float>(direction)) / 10;
    settings.zoom = std::clamp(wanted, Settings::smallest_zoom, most);
}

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
    if (const auto zoom = root.find("zoom"))
        settings.zoom = std::clamp(static_cast<float>(zoom->real()), Settings::smallest_zoom, Settings::largest_zoom);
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
