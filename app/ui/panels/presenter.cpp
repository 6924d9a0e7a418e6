#include "app/ui/panels/presenter.h"

#include <fmt/format.h>

#include "app/figure/code_excerpt.h"
#include "app/figure/extent.h"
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

std::vector<figure::Side> Presenter::shown_sides() {
    const bool paired = document_.slide().beside.has_value();
    shown_ = {{{pictures_.beside.code_frame(), pictures_.beside.shown_diagram()},
               {view_.code_frame(), view_.shown_diagram()}}};
    std::vector<figure::Side> sides;
    for (std::size_t i = paired ? 0 : 1; i < shown_.size(); ++i) {
        const auto& [frame, diagram] = shown_.at(i);
        const bool maps = frame.view.kind == scene::ViewKind::Mapping;
        if (!frame.outcome || (!maps && !diagram)) return {};
        sides.push_back({&frame, maps ? nullptr : diagram.get(), paired ? &shown_.at(1 - i).frame : nullptr});
    }
    return sides;
}

std::vector<picture::Run> Presenter::status_of(std::span<const figure::Side> sides) const {
    if (sides.empty() || view_.live.stale()) return {};
    const run::Frame& frame = *sides.back().frame;
    if (frame.view.hidden) return {{"Predict, then reveal.", Font::TextBold, ui_.theme.accent}};
    std::vector<picture::Run> runs = footer_of(sides, ui_.style, frame.stop != nullptr, false);
    // Two states have their verdicts under their pictures.
    if (!frame.stop && sides.size() == 1 && frame.outcome->verdict.level() != findings::Level::Clean) {
        runs.insert(runs.begin(), picture::verdict_of(*frame.outcome, ui_.theme));
        runs[0].text += "  ";
    }
    return runs;
}

/// A view gives its key while it draws, so each new diagram is drawn once more for that.
const std::vector<views::KeyEntry>& Presenter::key_of(std::span<const figure::Side> sides, const Rect& area) {
    const std::tuple now(shown_[0].diagram, shown_[1].diagram, ui_.theme);
    if (std::exchange(keyed_, now) == now) return key_;
    key_.clear();
    const Rect share = Rect(area).cut_left(area.width() / static_cast<float>(sides.size()));
    for (picture::Drawing scrap; const figure::Side& side : sides) {
        if (side.diagram != nullptr) side.diagram->draw(scrap, ui_.style, share, &key_);
    }
    return key_;
}

float Presenter::buttons_width() const {
    return ui_.button_width("Leave") + ui_.button_width("Next") + ui_.button_width("Back") + ui_.px(20);
}

/// For whoever presents with a mouse. The first key takes the buttons away.
void Presenter::draw_buttons(Rect& row) {
    if (!ui_.pointer_live) return;
    ui_.fill(Rect(row).cut_right(buttons_width()), ui_.theme.paper);
    if (ui_.button_right(row, 4, "Leave", "Stop presenting (Esc)")) {
        display_.presenting = false;
        ui_.wake_in(0);
    }
    if (ui_.button_right(row, 4, "Next", "Reveal, or go on (PgDn)")) step_.walk(1, true);
    if (ui_.button_right(row, 4, "Back", "Go back (PgUp)")) step_.walk(-1, true);
}

/// Draws the key and the status: on one row where they fit.
void Presenter::draw_foot(std::span<const figure::Side> sides, Rect& area) {
    const picture::Style& style = ui_.style;
    const float size = style.smallest_words, row = std::round(size * 1.5F);
    const bool stepping = !sides.empty() && sides.back().frame->stop;
    const auto draw_key = [&](picture::Drawing& drawing, float top, std::span<const picture::Stage> stages = {}) {
        if (sides.empty()) return 0.0F;
        return figure::draw_key(drawing, sides, key_of(sides, area), style, stepping && view_.stepped,
                                {{area.left, top}, area.width()}, stages);
    };
    std::vector<picture::Run> status = status_of(sides);
    if (const auto pin = document_.pin())
        status.push_back(ui_.muted(fmt::format("  {} / {}", *pin + 1, document_.deck().pins.size())));
    picture::Drawing drawing;
    const float key_height = draw_key(drawing, 0);
    float left = std::max(area.right - width_of(style, status, size) - 1, area.left);
    const float status_height = std::max(flow_height(style, status, size, area.right - left), row);
    const bool shares_row = figure::text_right(drawing, style) + size < left;
    if (ui_.pointer_live) {
        // The status moves aside for the buttons, and gives up its last remarks for that.
        const float right = area.right - buttons_width();
        const float room = right - (shares_row ? figure::text_right(drawing, style) + size : area.left);
        while (status.size() > 1 && width_of(style, status, size) > room) status.pop_back();
        if (width_of(style, status, size) <= room) left = right - width_of(style, status, size);
    }

    // The foot only grows, so that a slider does not move the picture to and fro.
    const std::tuple now(document_.pin(), document_.state().view.kind, stepping, area);
    if (std::exchange(footed_, now) != now) foot_height_ = 0;
    foot_height_ =
        std::max(foot_height_, shares_row ? std::max(key_height, status_height) : key_height + status_height);
    Rect foot = ui_.take_bottom(area, std::ceil(foot_height_), 3);
    drawing.clear();
    // The stages are those of the last frame, and can serve unless the run has lost their buffers.
    const std::array stages = {pictures_.beside.stage, view_.stage};
    const auto is_current = [&](const figure::Side& side) {
        const picture::Stage& stage = &side == &sides.back() ? stages[1] : stages[0];
        const auto has_buffer = [&](const picture::Pane& pane) {
            return pane.sheet->buffer < side.frame->outcome->job().buffers.size();
        };
        return std::ranges::all_of(stage.others, has_buffer);
    };
    draw_key(drawing, foot.top, std::span(stages).last(std::ranges::all_of(sides, is_current) ? sides.size() : 0));
    picture::flow(drawing, style, status, size, {left, foot.bottom - status_height + size * 0.05F},
                  area.right - left + 1);
    ui_.paint(drawing);
    foot = foot.cut_bottom(row);
    draw_buttons(foot);
}

void Presenter::draw_sliders(Rect& area) {
    // Where the lecturer has chosen none, a step that asks the class to try something shows them all.
    std::vector<std::string> names = document_.deck().presented;
    if (names.empty() && !step_.slide().teaching.to_try.empty()) {
        for (const scene::Slider& slider : document_.scene()->sliders) names.push_back(slider.name);
        for (const scene::Switch& option : document_.scene()->switches) names.push_back(option.name);
    }
    std::vector<views::ViewControl> controls = view_.controls();
    std::erase_if(controls, [](const views::ViewControl& control) { return !control.is_presented; });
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
    const float code_width = figure::CodeExcerpt(sides.back()).width(ui_.style);
    figure::Arrangement column(figure::Placing::Column, share.width(), code_width, true, choice, ui_.style),
        shelf(figure::Placing::Shelf, share.width(), code_width, true, choice, ui_.style);
    add_sides(column);
    add_sides(shelf);
    const picture::StageOptions options = {.find_tile_changes =
                                               std::bind_front(&render::Resolver::find_tile_changes, &ui_.resolver())};
    const bool in_column = ui_.style.sparse && better_placing(column.place(share), shelf.place(share), sides.back(),
                                                              ui_.style, options) == figure::Placing::Column;
    arrangement_ = in_column ? column : shelf;
}

void Presenter::draw_cards(std::span<figure::Side> sides, Rect& area, figure::CardChoice cards) {
    if (sides.empty()) return;
    const bool paired = sides.size() > 1;
    // The line of status has the verdict, and a card is only for the finding that the lecturer has gone to.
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
    placed_ = arrangement_->place(share);
    figure::draw_cards(drawing, placed_, sides[0], cards, ui_.style);
    if (paired) {
        const Rect right = {share.left + pitch, share.top, share.right + pitch, share.bottom};
        figure::draw_cards(drawing, arrangement_->place(right), sides[1], cards, ui_.style);
    }
    ui_.paint(drawing);
    area.bottom = placed_.stage.bottom;
    area.right = placed_.stage.right + pitch;
}

void Presenter::draw_shared_memory(Rect& area) {
    std::vector<figure::Side> sides = shown_sides();
    // The room stays while the steps go from one block to the next.
    const auto steps_in_blocks = [](const figure::Side& side) {
        return side.frame->stop && side.frame->cursor.grain >= scene::Grain::Barrier;
    };
    if (std::ranges::any_of(sides, steps_in_blocks)) draw_cards(sides, area, {.allowed = {figure::Card::Block}});
    shown_ = {};
}

void Presenter::draw(Rect& area) {
    // The stage has a margin of its own.
    const float margin = ui_.whole_px(6);
    Rect rest = {std::round(area.left + margin), std::round(area.top), std::round(area.right - margin), area.bottom};
    draw_caption(rest);
    std::vector<figure::Side> sides = shown_sides();
    ui_.attempt([&] {
        draw_foot(sides, rest);
        draw_sliders(rest);
    });
    figure::CardChoice choice;
    if (!display_.presents_code) choice.allowed = {figure::Card::Block, figure::Card::Lanes};
    choice.allowed.erase(figure::Card::Grid);
    ui_.attempt([&] { draw_cards(sides, rest, choice); });
    shown_ = {};
    area = {area.left, rest.top, rest.right + margin, rest.bottom};
}

}  // namespace gridlens::ui
