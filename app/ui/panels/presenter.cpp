#include "app/ui/panels/presenter.h"

#include <fmt/format.h>

#include "app/picture/block_card.h"
#include "app/picture/code_card.h"
#include "app/picture/finding_card.h"
#include "app/picture/thread_card.h"
#include "app/ui/panels/value_controls.h"

namespace gridlens::ui {

void Presenter::draw_status(Rect area) {
    if (ui_.pointer_live) {  // for whoever presents with a mouse; the first key takes the buttons away
        if (ui_.button_right(area, 4, "Leave", "Stop presenting (Esc)")) {
            display_.presenting = false;
            ui_.wake_in(0);
        }
        if (ui_.button_right(area, 4, "Next", "Reveal, or go on (PgDn)")) step_.walk(1, true);
        if (ui_.button_right(area, 4, "Back", "Go back (PgUp)")) step_.walk(-1, true);
        area.cut_right(ui_.px(6));
    }
    const run::Frame& frame = view_.frame();
    std::string right = frame.outcome ? "Ran on " + run::engine_text(frame.outcome->record) : "";
    if (const auto pin = document_.pin()) right += fmt::format("   {} / {}", *pin + 1, document_.deck().pins.size());
    ui_.label(area.cut_right(ui_.text_width(right, Font::Text, 12) + ui_.px(12)), ui_.muted(right), 12, Align::Right);
    if (!frame.outcome || view_.live.stale()) return;
    if (frame.view.hidden) return ui_.label(area, {"Predict, then reveal.", Font::TextBold, ui_.theme.accent}, 14);
    if (frame.stop) {
        const std::string time = run::time_text(*frame.outcome, frame.moment());
        ui_.label(area.cut_left(ui_.text_width(time, Font::TextBold, 12) + ui_.px(12)), ui_.bold(time), 12);
        ui_.label(area, ui_.muted(run::order_text(frame.cursor.order)), 12);
    } else if (!document_.slide().beside) {
        ui_.label(area, picture::verdict_of(*frame.outcome, ui_.theme), 14);
    }
}

void Presenter::draw_sliders(Rect& area) {
    // Where the lecturer has chosen none, a step that asks the class to try something shows them all.
    std::vector<std::string> names = document_.deck().presented;
    if (names.empty() && !step_.slide().teaching.to_try.empty()) {
        for (const scene::Slider& slider : document_.scene()->sliders) names.push_back(slider.name);
        for (const scene::Switch& option : document_.scene()->switches) names.push_back(option.name);
    }
    const std::vector<views::ViewControl> controls = view_.controls();
    if (names.empty() && controls.empty()) return;
    Rect row = ui_.take_bottom(area, value_control_height(ui_), 4);
    const float width = std::min(row.width() / static_cast<float>(names.size() + controls.size()), ui_.px(300));
    const auto next_cell = [&] { return row.cut_left(width).cut_left(width - ui_.px(24)); };
    for (const std::string& name : names) draw_value_control(ui_, document_, name, next_cell());
    for (const views::ViewControl& control : controls) draw_view_control(ui_, document_.state(), control, next_cell());
}

/// Draws the finding that the lecturer has gone to: in full if there is room, or else its title.
void Presenter::draw_visited_finding(picture::Drawing& drawing, const Rect& area) {
    const std::vector<findings::Finding>& findings = view_.outcome()->verdict.findings;
    if (!navigator_.visited_finding || findings.empty() || view_.frame().view.hidden || view_.live.stale()) return;
    const findings::Finding& finding = findings[*navigator_.visited_finding % findings.size()];
    for (const bool brief : {false, true}) {
        picture::Drawing card;
        if (draw_finding(card, *view_.outcome(), &finding, ui_.style, spot_in(area), brief) > area.height()) continue;
        drawing.insert(drawing.end(), card.begin(), card.end());
        return;
    }
}

/// Draws the code and one card under it, with as many lines of each as the column holds.
void Presenter::draw_column(const Rect& area) {
    const run::Frame frame = view_.code_frame();
    picture::Drawing drawing;
    for (std::size_t lines = 24; lines >= 3; --lines) {
        drawing = {picture::Clip{area.inset(-2)}};
        float y = area.top + draw_code(drawing, frame, ui_.style, {{area.left, area.top}, area.width()}, lines).height +
                  ui_.px(10);
        const picture::Spot spot = {{area.left, std::round(y)}, area.width()};
        y += picture::shows_block(frame) ? draw_block(drawing, frame, ui_.style, spot)
                                         : draw_thread(drawing, frame, ui_.style, spot, lines);
        if (y > area.bottom) continue;
        draw_visited_finding(drawing, {area.left, y + ui_.px(10), area.right, area.bottom});
        break;
    }
    drawing.emplace_back(picture::Unclip{});
    ui_.paint(drawing);
}

void Presenter::draw(Rect& area) {
    Rect foot = area;
    foot.cut_left(ui_.px(6));
    ui_.attempt([&] {
        draw_status(foot.cut_bottom(ui_.text_size(14) * 1.6F));
        draw_sliders(foot);
    });
    area.bottom = foot.bottom;
    if (!display_.presents_code || view_.outcome() == nullptr || document_.slide().beside) return;
    draw_column(ui_.take_right(area, std::round(std::min(area.width() * 0.37F, ui_.style.smallest_text * 35)), 6));
}

}  // namespace gridlens::ui
