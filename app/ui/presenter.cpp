// The window on a projector: the picture, the code, the chosen sliders and one line of status.
#include <fmt/format.h>

#include <cmath>

#include "app/picture/block_card.h"
#include "app/picture/code_card.h"
#include "app/picture/finding_card.h"
#include "app/picture/thread_card.h"
#include "app/picture/typeset.h"
#include "app/ui/exhibits.h"
#include "app/ui/panels.h"
#include "app/ui/player.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

using picture::Font;

/// For whoever presents with a mouse. The first key takes them away.
void draw_mouse_buttons(App& app, Rect& area) {
    const auto offer = [&](const std::string& text, const std::string& tip) {
        const bool clicked = button(app, area.cut_right(button_width(app, text)), text, tip);
        area.cut_right(app.style().px(4));
        return clicked;
    };
    if (offer("Leave", "Stop presenting (Esc)")) {
        app.presenting = false;
        app.wake_in(0);
    }
    if (offer("Next", "Reveal, or go on (PgDn)")) walk_class(app, 1);
    if (offer("Back", "Go back (PgUp)")) walk_class(app, -1);
    area.cut_right(app.style().px(6));
}

void draw_status(App& app, Rect area) {
    if (app.pointer_live) draw_mouse_buttons(app, area);
    const picture::Style& style = app.style();
    const run::Frame& frame = app.frame();
    std::string right = frame.outcome ? "Ran on " + run::engine_text(frame.outcome->record) : "";
    if (const auto pin = app.document.pin())
        right += fmt::format("   {} / {}", *pin + 1, app.document.deck().pins.size());
    label(app, area.cut_right(style.width(right, Font::Text, style.text_size(12)) + style.px(12)),
          {right, Font::Text, style.theme.muted}, 12, picture::Align::Right);
    if (!frame.outcome || app.main.live.stale()) return;
    if (frame.view.hidden) return label(app, area, {"Predict, then reveal.", Font::TextBold, style.theme.accent}, 14);
    if (frame.stop) {
        const std::string time = run::time_text(*frame.outcome, frame.moment());
        label(app, area.cut_left(style.width(time, Font::TextBold, style.text_size(12)) + style.px(12)),
              {time, Font::TextBold, style.theme.ink}, 12);
        label(app, area, {run::order_text(frame.cursor.order), Font::Text, style.theme.muted}, 12);
    } else if (!app.document.slide().beside) {
        label(app, area, picture::verdict_of(*frame.outcome, style.theme), 14);
    }
}

/// Those that the lecturer has chosen; or, with none, all of them at a step that asks the class to try something.
std::vector<std::string> presented_controls(App& app) {
    std::vector<std::string> names = app.document.deck().presented;
    if (!names.empty() || app.lesson.step.teaching.to_try.empty()) return names;
    for (const scene::Slider& slider : app.scene().sliders) names.push_back(slider.name);
    for (const scene::Switch& option : app.scene().switches) names.push_back(option.name);
    return names;
}

void draw_sliders(App& app, Rect& area) {
    const std::vector<std::string> names = presented_controls(app);
    const std::vector<views::ViewControl> knobs = knobs_of(app);
    if (names.empty() && knobs.empty()) return;
    Rect row = area.cut_bottom(value_control_height(app));
    const float width = std::min(row.width() / static_cast<float>(names.size() + knobs.size()), app.style().px(300));
    const auto next_cell = [&] { return row.cut_left(width).cut_left(width - app.style().px(24)); };
    for (const std::string& name : names) draw_value_control(app, name, next_cell());
    for (const views::ViewControl& knob : knobs) draw_knob(app, knob, next_cell());
    area.cut_bottom(app.style().px(4));
}

/// The finding that the lecturer has gone to: in full if there is room, or else its title.
void draw_visited_finding(App& app, picture::Drawing& drawing, const Rect& area) {
    const std::vector<findings::Finding>& findings = app.outcome()->verdict.findings;
    if (app.next_finding == 0 || findings.empty() || app.frame().view.hidden || app.main.live.stale()) return;
    for (const bool brief : {false, true}) {
        picture::Drawing card;
        const float height = draw_finding(card, *app.outcome(), &findings[(app.next_finding - 1) % findings.size()],
                                          app.style(), {{area.left, std::round(area.top)}, area.width()}, brief);
        if (height > area.height()) continue;
        drawing.insert(drawing.end(), card.begin(), card.end());
        return;
    }
}

/// The code and one card under it, with as many lines of each as the column holds.
void draw_column(App& app, const Rect& area) {
    const picture::Style& style = app.style();
    const run::Frame frame = code_frame(app);
    picture::Drawing drawing;
    for (std::size_t lines = 24; lines >= 3; --lines) {
        drawing = {picture::Clip{area.inset(-2)}};
        float y = area.top + draw_code(drawing, frame, style, {{area.left, area.top}, area.width()}, lines).height +
                  style.px(10);
        const picture::Spot spot = {{area.left, std::round(y)}, area.width()};
        y += picture::shows_block(frame) ? draw_block(drawing, frame, style, spot)
                                         : draw_thread(drawing, frame, style, spot, lines);
        if (y > area.bottom) continue;
        draw_visited_finding(app, drawing, {area.left, y + style.px(10), area.right, area.bottom});
        break;
    }
    drawing.emplace_back(picture::Unclip{});
    app.canvas.paint(drawing);
}

}  // namespace

void draw_presenter(App& app, Rect area) {
    const picture::Style& style = app.style();
    const Rect whole = area;
    area = area.inset(std::round(style.px(12)));
    attempt(app, [&](App&) { draw_lesson_words(app, area); });
    Rect foot = area;
    foot.cut_left(style.px(6));
    attempt(app, [&](App&) {
        draw_status(app, foot.cut_bottom(style.text_size(14) * 1.6F));
        draw_sliders(app, foot);
    });
    area.bottom = foot.bottom;
    if (app.presents_code && app.outcome() != nullptr && !app.document.slide().beside) {
        const Rect column = area.cut_right(std::round(std::min(area.width() * 0.37F, style.smallest_text * 35)));
        attempt(app, [&](App&) { draw_column(app, column); });
        area.cut_right(style.px(6));
    }
    attempt(app, [&](App&) { draw_stages(app, area); });
    draw_notices(app, whole);
}

}  // namespace gridlens::ui
