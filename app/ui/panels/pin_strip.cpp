#include "app/ui/panels/pin_strip.h"

#include <fmt/format.h>

namespace gridlens::ui {

void PinStrip::draw_chips(Rect area) {
    const std::size_t count = document_.deck().pins.size();
    // Where not all the pins fit, those around the current one are shown.
    const auto shown =
        std::clamp<std::size_t>(static_cast<std::size_t>(std::max(area.width(), 0.0F) / ui_.px(44)), 1, count);
    const std::size_t current = document_.pin().value_or(0);
    const std::size_t first = std::min(current - std::min(current, shown / 2), count - shown);
    const float pitch = std::min(area.width() / static_cast<float>(shown), ui_.px(220));
    const float left = area.left;
    for (std::size_t i = first; i < first + shown; ++i) {
        const scene::Slide& pin = document_.deck().pins[i];
        const std::string caption = plain_caption(pin);
        Rect rect = area.cut_left(pitch);
        rect.cut_right(ui_.px(4));
        const Hit hit = ui_.hit_area(fmt::format("pin {}", i), rect, caption);
        const bool on = document_.pin() == i;
        const picture::Theme& theme = ui_.theme;
        const bool as_pinned = on && pin == document_.slide();
        const Colour plain = hit.hovered || on ? theme.highlight : theme.card;
        ui_.fill(rect, as_pinned ? theme.accent : plain, ui_.px(5), on ? theme.accent : theme.border);
        std::string text = fmt::format("{}  {}", i + 1, caption);
        std::ranges::replace(text, '\n', ' ');
        ui_.label(rect.inset(ui_.px(7)), {text, Font::Text, as_pinned ? theme.on_accent : theme.ink}, 12.5F);

        const float over =
            std::clamp(std::floor((ImGui::GetIO().MousePos.x - left) / pitch), 0.0F, static_cast<float>(shown - 1));
        const std::size_t target = first + static_cast<std::size_t>(over);
        if (hit.held && target != i) {
            const float x = left + (over + (target > i ? 1.0F : 0.0F)) * pitch - ui_.px(2);
            ui_.fill({x - ui_.px(1.5F), rect.top, x + ui_.px(1.5F), rect.bottom}, theme.accent);
        }
        if (ImGui::IsItemDeactivated() && target != i) return document_.move_pin(i, target);
        if (hit.clicked) step_.show(i);
    }
}

bool PinStrip::is_shown() const {
    const std::vector<scene::Slide>& pins = document_.deck().pins;
    return !pins.empty() && (in_lessons_ || !std::ranges::all_of(pins, scene::teaches));
}

void PinStrip::draw(Rect area) {
    ui_.fill(area, ui_.theme.panel);
    ui_.fill(area.cut_top(1), ui_.theme.border);
    area = area.inset(ui_.px(7));
    if (ui_.button_right(area, 4, "Pin", "Keep this state as the next step (P)")) new_pin_.open();
    if (document_.pin()) {
        if (ui_.button_right(area, 4, "Remove", "Remove the current pin (Delete)")) document_.remove_pin();
        if (ui_.button_right(area, 4, "Update", "Make the current pin what is shown now (U)")) document_.update_pin();
        if (ui_.button_right(area, 4, "Caption", "Change its caption (E)")) caption_.open();
    }
    area.cut_right(ui_.px(6));
    if (!document_.deck().pins.empty()) draw_chips(area);
}

}  // namespace gridlens::ui
