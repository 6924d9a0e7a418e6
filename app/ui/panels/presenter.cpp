#include "app/ui/panels/presenter.h"

#include <fmt/format.h>

#include "app/figure/code_excerpt.h"
#include "app/picture/finding_card.h"
#include "app/ui/panels/value_controls.h"

namespace gridlens::ui {

void Presenter::draw_caption(Rect& area) {
    const scene::Slide& slide = document_.slide();
    if (scene::teaches(slide) || slide.caption.empty()) return;
    const std::vector<picture::Run> runs = {ui_.bold(slide.caption)};
    const float size = size_to_fit(ui_.style, runs, ui_.text_size(26), ui_.text_size(20), area.width());
    const Rect room =
        ui_.take_top(area, std::min(flow_height(ui_.style, runs, size, area.width()), area.height() / 3), 4);
    picture::Drawing drawing = {picture::Clip{room}};
    picture::flow(drawing, ui_.style, runs, size, {room.left, room.top}, room.width());
    drawing.emplace_back(picture::Unclip{});
    ui_.paint(drawing);
}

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
    const bool on_gpu = frame.outcome && frame.outcome->record.engine != Engine::Simulator;
    std::string right = on_gpu ? "Ran on " + run::engine_text(frame.outcome->record) : "";
    if (const auto pin = document_.pin()) right += fmt::format("   {} / {}", *pin + 1, document_.deck().pins.size());
    ui_.label(area.cut_right(ui_.text_width(right, Font::Text, 12) + ui_.px(12)), ui_.muted(right), 12, Align::Right);
    if (!frame.outcome || view_.live.stale()) return;
    if (frame.view.hidden) return ui_.label(area, {"Predict, then reveal.", Font::TextBold, ui_.theme.accent}, 14);
    if (frame.stop) {
        const std::string time = run::time_text(frame);
        ui_.label(area.cut_left(ui_.text_width(time, Font::TextBold, 12) + ui_.px(12)), ui_.bold(time), 12);
        ui_.label(area, ui_.muted(views::first_sentence(run::order_text(frame.cursor.order))), 12);
    } else if (!document_.slide().beside && frame.outcome->verdict.level() != findings::Level::Clean) {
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

void Presenter::arrange(std::span<const figure::Side> sides, const figure::CardChoice& choice, const Rect& share) {
    const run::Frame& frame = *sides.back().frame;
    const Situation now = {frame.outcome->scene.get(),
                           document_.pin(),
                           frame.outcome->setup.launch,
                           frame.view.kind,
                           frame.stop ? frame.cursor.grain : scene::Grain::Launch,
                           sides.size() > 1,
                           document_.state().selection != scene::Selection{},
                           choice.allowed,
                           share,
                           ui_.style.scale};
    const auto add_sides = [&](figure::Arrangement& arrangement) {
        for (const figure::Side& side : sides) arrangement.add(side);
    };
    if (std::exchange(situation_, now) == now && arrangement_) {
        // A shelf that grew for the cell under the pointer would move that cell away.
        if (!view_.pointed || arrangement_->placing() == figure::Placing::Column) add_sides(*arrangement_);
        return;
    }
    const float code_width = figure::CodeExcerpt(frame, sides.back().other).width(ui_.style);
    figure::Arrangement column(figure::Placing::Column, share.width(), code_width, true, choice, ui_.style),
        shelf(figure::Placing::Shelf, share.width(), code_width, true, choice, ui_.style);
    add_sides(column);
    add_sides(shelf);
    const bool in_column = ui_.style.sparse && better_placing(column.place(share), shelf.place(share), sides.back(),
                                                              ui_.style) == figure::Placing::Column;
    arrangement_ = in_column ? column : shelf;
}

void Presenter::draw_cards(Rect& area, const figure::CardChoice& choice) {
    const bool paired = document_.slide().beside.has_value();
    const std::array frames = {pictures_.beside.code_frame(), view_.code_frame()};
    const std::array diagrams = {pictures_.beside.shown_diagram(), view_.shown_diagram()};
    std::vector<figure::Side> sides;
    for (std::size_t i = paired ? 0 : 1; i < frames.size(); ++i) {
        if (!frames.at(i).outcome || (frames.at(i).view.kind != scene::ViewKind::Mapping && !diagrams.at(i))) return;
        sides.push_back({&frames.at(i), diagrams.at(i).get(), paired ? &frames.at(1 - i) : nullptr});
    }
    // The line of status has the verdict, and a card is only for the finding that the lecturer has gone to.
    figure::CardChoice cards = choice;
    const std::vector<findings::Finding>& findings = view_.outcome()->verdict.findings;
    if (navigator_.visited_finding && !findings.empty() && !paired && !view_.live.stale()) {
        sides[0].finding = &findings[*navigator_.visited_finding % findings.size()];
    } else {
        cards.allowed.erase(figure::Card::Findings);
    }
    const float pitch = paired ? std::round((area.width() + ui_.px(28)) / 2) : 0;
    const Rect share = Rect(area).cut_left(area.width() - pitch);
    arrange(sides, cards, share);
    picture::Drawing drawing;
    const figure::StateArea placed = arrangement_->place(share);
    figure::draw_cards(drawing, placed, sides[0], cards, ui_.style);
    if (paired) {
        const Rect right = {share.left + pitch, share.top, share.right + pitch, share.bottom};
        figure::draw_cards(drawing, arrangement_->place(right), sides[1], cards, ui_.style);
    }
    ui_.paint(drawing);
    area.bottom = placed.stage.bottom;
    area.right = placed.stage.right + pitch;
}

void Presenter::draw_shared_memory(Rect& area) {
    const auto has_shared = [](const LiveView& view) {
        return view.outcome() != nullptr && view.frame().cursor.grain >= scene::Grain::Barrier && view.frame().stop;
    };
    if (has_shared(view_) || has_shared(pictures_.beside)) draw_cards(area, {.allowed = {figure::Card::Block}});
}

void Presenter::draw(Rect& area) {
    // The stage has a margin of its own.
    const float margin = ui_.whole_px(6);
    Rect rest = {std::round(area.left + margin), std::round(area.top), std::round(area.right - margin), area.bottom};
    draw_caption(rest);
    ui_.attempt([&] {
        draw_status(rest.cut_bottom(ui_.text_size(14) * 1.4F));
        draw_sliders(rest);
    });
    figure::CardChoice choice;
    if (!display_.presents_code) choice.allowed = {figure::Card::Block, figure::Card::Lanes};
    choice.allowed.erase(figure::Card::Grid);
    ui_.attempt([&] { draw_cards(rest, choice); });
    area = {area.left, rest.top, rest.right + margin, rest.bottom};
}

}  // namespace gridlens::ui
