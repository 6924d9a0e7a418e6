// The pinned states, in the order of the class. Click one to show it; drag it to move it.
#include <fmt/format.h>

#include <cmath>

#include "app/scene/prose.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

void draw_chips(App& app, Rect area) {
    const picture::Style& style = app.style();
    document::Document& document = app.document;
    const std::size_t count = document.deck().pins.size();
    // Where they do not all fit, those around the current one.
    const auto shown =
        std::clamp<std::size_t>(static_cast<std::size_t>(std::max(area.width(), 0.0F) / style.px(44)), 1, count);
    const std::size_t current = document.pin().value_or(0);
    const std::size_t first = std::min(current - std::min(current, shown / 2), count - shown);
    const float pitch = std::min(area.width() / static_cast<float>(shown), style.px(220));
    const float left = area.left;
    for (std::size_t i = first; i < first + shown; ++i) {
        const scene::Slide& pin = document.deck().pins[i];
        const std::string caption = scene::teaches(pin) ? plain_text(course::rich_text(pin.caption)) : pin.caption;
        Rect rect = area.cut_left(pitch);
        rect.cut_right(style.px(4));
        const Hit hit = hit_area(app, fmt::format("pin {}", i), rect, caption);
        const bool on = document.pin() == i;
        const picture::Theme& theme = style.theme;
        const bool as_pinned = on && pin == document.slide();
        fill(app, rect,
             as_pinned           ? theme.accent
             : hit.hovered || on ? theme.highlight
                                 : theme.card,
             style.px(5), on ? theme.accent : theme.border);
        std::string text = fmt::format("{}  {}", i + 1, caption);
        std::ranges::replace(text, '\n', ' ');
        label(app, rect.inset(style.px(7)), {text, picture::Font::Text, as_pinned ? theme.on_accent : theme.ink},
              12.5F);

        const float over =
            std::clamp(std::floor((ImGui::GetIO().MousePos.x - left) / pitch), 0.0F, static_cast<float>(shown - 1));
        const std::size_t target = first + static_cast<std::size_t>(over);
        if (hit.held && target != i) {
            const float x = left + (over + (target > i ? 1.0F : 0.0F)) * pitch - style.px(2);
            fill(app, {x - style.px(1.5F), rect.top, x + style.px(1.5F), rect.bottom}, theme.accent);
        }
        if (ImGui::IsItemDeactivated() && target != i) return document.move_pin(i, target);
        if (hit.clicked) show_step(app, i);
    }
}

}  // namespace

bool has_pin_strip(const App& app) {
    // A lesson has its own way from step to step.
    const std::vector<scene::Slide>& pins = app.document.deck().pins;
    return !pins.empty() && (app.lesson.shows_pins || !std::ranges::all_of(pins, scene::teaches));
}

void draw_pins(App& app, Rect area) {
    const picture::Style& style = app.style();
    fill(app, area, style.theme.panel);
    fill(app, area.cut_top(1), style.theme.border);
    area = area.inset(style.px(7));
    const auto offer = [&](const std::string& text, const std::string& tip) {
        const bool clicked = button(app, area.cut_right(button_width(app, text)), text, tip);
        area.cut_right(style.px(4));
        return clicked;
    };
    if (offer("Pin", "Keep this state as the next step (P)")) app.open_dialog(Dialog::Pin);
    if (app.document.pin()) {
        if (offer("Remove", "Remove the current pin (Delete)")) app.document.remove_pin();
        if (offer("Update", "Make the current pin what is shown now (U)")) app.document.update_pin();
        if (offer("Caption", "Change its caption (E)")) app.open_dialog(Dialog::Caption, app.document.slide().caption);
    }
    area.cut_right(style.px(6));
    if (!app.document.deck().pins.empty()) draw_chips(app, area);
}

}  // namespace gridlens::ui
