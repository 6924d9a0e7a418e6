#include "app/viewer/stage_painter.h"

#include <fmt/format.h>

#include "app/picture/finding_card.h"
#include "app/picture/lanes_card.h"
#include "app/picture/legend.h"
#include "app/picture/typeset.h"
#include "app/run/commands.h"

namespace gridlens::viewer {
namespace {

using explore::PaneKind;
using picture::Drawing;
using picture::Point;
using picture::Rect;
using picture::Style;

// In CSS pixels.
constexpr float stage_margin = 8, least_height = 300, least_stacked_height = 500, narrowest_pair = 720, pair_gap = 28;
// A diagram is designed for this room. In less it is drawn smaller, down to a size that can still be read.
constexpr float diagram_width = 560, diagram_height = 400, smallest_diagram_scale = 0.72F;

views::Hotspot hotspot_at(const std::vector<views::Hotspot>& hotspots, Point point) {
    const auto under = std::find_if(hotspots.rbegin(), hotspots.rend(),
                                    [&](const views::Hotspot& hotspot) { return hotspot.rect.contains(point); });
    if (under == hotspots.rend()) return {};
    return under->part_at ? under->part_at(point) : *under;
}

std::optional<PaneKind> pane_at(const explore::LiveView& view, Point point) {
    for (const PaneKind kind : explore::both_panes) {
        if (view.pane(kind) != nullptr && view.pane(kind)->lens.viewport.contains(point)) return kind;
    }
    return std::nullopt;
}

bool shows_mapping(const explore::LiveView& view) {
    return view.outcome() != nullptr && view.frame().view.kind == scene::ViewKind::Mapping;
}

/// The picture's sentences and headings. The numbers in its cells would only drown them.
std::string stage_description(const figure::PaintList& marks) {
    constexpr std::size_t longest = 1500;
    std::string description;
    for (const figure::PaintItem& mark : marks) {
        const auto* text = std::get_if<picture::Text>(&mark);
        if (text == nullptr || text->text.find_first_not_of("0123456789,.- ") == std::string::npos) continue;
        if (description.size() < longest) description += text->text + ' ';
    }
    return description;
}

}  // namespace

Style style_for(const Screen& screen) {
    static resources::GlyphTable glyphs([](char32_t character) {
        return resources::Glyph{.face = resources::font_count, .advance = 1, .character = character};
    });
    return {.theme = picture::theme_of(screen.theme, screen.colour_blind),
            .measure = [](std::string_view text, picture::Font font) { return glyphs.text_width(text, font); }};
}

Picture picture_of(const Drawing& drawing, const Style& style, float width, float height) {
    Picture result = {width, std::ceil(height), figure::paint_list_of(drawing, style.theme, {})};
    Point end;
    for (const picture::Mark& mark : drawing) {
        const auto* text = std::get_if<picture::Text>(&mark);
        if (text == nullptr) continue;
        const bool same_line = std::abs(text->at.y - end.y) < 2;
        if (!result.description.empty() && (!same_line || std::abs(text->at.x - end.x) > 1.5F))
            result.description += same_line ? ' ' : '\n';
        result.description += text->text;
        end = {text->at.x + style.width(text->text, text->font, text->size), text->at.y};
    }
    return result;
}

void StagePainter::paint_mapping(Drawing& drawing, const Style& style, Side& side, const std::string& title) {
    const auto lay_out = [&] { side.view.lay_out(side.state, side.area, style, {.title = title}, dragging_); };
    lay_out();
    const scene::View before = side.state.view;
    side.view.follow_focus(side.state, style);
    if (side.state.view != before) {
        session_.follow();
        lay_out();
    }
    draw_stage(drawing, side.view.stage, side.view.frame(), style);
}

float StagePainter::paint_side(Drawing& drawing, Style style, Side& side, const std::string& title) {
    Rect& area = side.area;
    if (!shows_mapping(side.view)) {
        side.view.stage = {};
        style.scale = std::clamp(area.width() / diagram_width, smallest_diagram_scale, 1.0F);
        if (style.scale < 0.8F) style.smallest_text = 8;
        // Where the width is short, headlines and keys take more lines.
        const float wanted = area.width() < diagram_width ? 440 : diagram_height;
        area.bottom = std::max(area.bottom, area.top + wanted);
        if (const views::ShownDiagram* shown = side.view.diagram.shown())
            side.hotspots = draw_diagram(drawing, *shown->diagram, shown->frame, style, area, title);
        return area.height();
    }
    const run::Frame& frame = side.view.frame();
    const bool has_lanes = frame.stop && frame.cursor.grain == scene::Grain::Line;
    float lanes = 0;
    if (has_lanes) {
        Drawing scrap;
        const float height = draw_lanes(scrap, frame, style, {{}, area.width()});
        lanes_room_ = {area.width(), std::max(lanes_room_.x == area.width() ? lanes_room_.y : 0, height)};
        lanes = std::ceil(lanes_room_.y) + stage_margin;
    } else if (&side.view == &session_.main) {
        lanes_room_ = {};
    }
    area.bottom = std::max(area.bottom - lanes, area.top + least_height);
    paint_mapping(drawing, style, side, title);
    if (has_lanes) draw_lanes(drawing, frame, style, {{area.left, area.bottom + stage_margin}, area.width()});
    return area.height() + lanes;
}

float StagePainter::paint_pair(Drawing& drawing, const Style& style, Rect area) {
    const bool stacked = area.width() < narrowest_pair;
    const float width = stacked ? area.width() : std::floor((area.width() - pair_gap) / 2), size = style.text_size(14);
    Rect place = {area.left, area.top, area.left + width, area.bottom - std::ceil(size * 1.7F)};
    if (stacked) place.bottom = std::max(place.bottom, place.top + least_stacked_height);
    sides_.push_back({session_.beside, *session_.slide.beside});
    sides_.push_back({session_.main, session_.state()});
    float bottom = area.top;
    for (std::size_t i = 0; i < 2; ++i) {
        Side& side = sides_[i];
        side.area = place;
        const run::Frame& frame = side.view.frame();
        std::string title = frame.outcome ? run::contrast_text(frame, sides_[1 - i].view.frame()) : "";
        if (stacked) title.insert(0, i == 0 ? "Left: " : "Right: ");  // as a lesson's words call them
        float end = place.top + paint_side(drawing, style, side, title) + 2;
        if (frame.outcome && !frame.view.hidden && !side.view.live.stale())
            end += flow(drawing, style, {picture::verdict_of(*frame.outcome, style.theme)}, size, {place.left, end},
                        width);
        bottom = std::max(bottom, std::ceil(end));
        if (i == 1) break;
        const float middle = std::round(stacked ? bottom + pair_gap / 2 : area.centre().x);
        drawing.fill(
            stacked ? Rect{area.left, middle, area.right, middle + 1} : Rect{middle, area.top, middle + 1, bottom},
            style.theme.border);
        place = stacked ? Rect{area.left, bottom + pair_gap, area.right, bottom + pair_gap + place.height()}
                        : Rect{area.right - width, place.top, area.right, place.bottom};
    }
    return bottom - area.top;
}

void StagePainter::paint_hotspot(Drawing& drawing, const Style& style, Stage& stage) {
    const Side* side = pointer_ ? side_at(*pointer_) : nullptr;
    if (side == nullptr) return;
    const views::Hotspot spot = hotspot_at(side->hotspots, *pointer_);
    stage.tip = spot.tip;
    stage.clickable = spot.choose || side->view.pointed;
    if (spot.choose) drawing.outline(spot.rect.inset(-1), style.theme.accent, 2, 1);
}

Stage StagePainter::paint(const Screen& screen) {
    Stage stage;
    const Style style = style_for(screen);
    Rect area = Rect{0, 0, screen.stage_width, screen.stage_height}.inset(stage_margin);
    explore::LiveView& main = session_.main;
    Drawing drawing, scrap;
    // The legend's room allows for all that the stage may show, so that the stage does not move when that changes.
    const bool has_legend = shows_mapping(main), stepping = main.frame().stop != nullptr;
    const float legend =
        has_legend ? std::ceil(draw_legend(scrap, main.frame(), style, {{}, area.width()}, stepping)) + 4 : 0;
    area.bottom -= legend;
    sides_.clear();
    const float height = session_.slide.beside
                             ? paint_pair(drawing, style, area)
                             : paint_side(drawing, style, sides_.emplace_back(Side{main, session_.state(), area}), "");
    const float bottom = area.top + height;
    if (has_legend)
        draw_legend(drawing, main.frame(), style, {{area.left, bottom + 4}, area.width()}, stepping, &main.stage);
    paint_hotspot(drawing, style, stage);
    dragging_ = false;
    stage.picture = {screen.stage_width, std::ceil(bottom + legend + stage_margin),
                     figure::paint_list_of(drawing, style.theme, {})};
    stage.picture.description =
        fmt::format("{}. {}", views::title_of(session_.state().view.kind), stage_description(stage.picture.marks));
    stage.is_pair = session_.slide.beside.has_value();
    const scene::View& view = session_.state().view;
    stage.zooms = has_legend;
    stage.zoomed = has_legend && (view.thread_camera || view.memory_camera);
    return stage;
}

StagePainter::Side* StagePainter::side_at(Point point) {
    // A command may have taken the second state away since the picture was painted.
    if (sides_.size() > 1 && !session_.slide.beside) return nullptr;
    const auto side = std::ranges::find_if(sides_, [&](const Side& each) { return each.area.contains(point); });
    return side == sides_.end() || side->view.outcome() == nullptr || side->view.live.stale() ? nullptr : &*side;
}

void StagePainter::point_at(std::optional<Point> point) {
    pointer_ = point;
    session_.main.pointed.reset();
    session_.beside.pointed.reset();
    if (Side* side = point ? side_at(*point) : nullptr; side != nullptr && shows_mapping(side->view))
        side->view.pointed = pick(side->view.stage, side->view.frame(), *point);
}

void StagePainter::click(Point point) {
    Side* side = side_at(point);
    if (side == nullptr) return;
    pointer_ = point;
    if (shows_mapping(side->view)) {
        side->state.selection = pick(side->view.stage, side->view.frame(), point).value_or(scene::Selection{});
        if (const auto kind = pane_at(side->view, point)) session_.navigator.active_pane = *kind;
    } else if (const views::Hotspot spot = hotspot_at(side->hotspots, point); spot.choose) {
        spot.choose(side->state);
    }
}

void StagePainter::drag(Point from, Point by) {
    Side* side = side_at(from);
    const std::optional<PaneKind> kind = side != nullptr ? pane_at(side->view, from) : std::nullopt;
    if (!kind) return;
    picture::Lens lens = side->view.pane(*kind)->lens;
    lens.x += by.x;
    lens.y += by.y;
    side->view.look_through(side->state, *kind, lens);
    session_.navigator.active_pane = *kind;
    dragging_ = true;
}

void StagePainter::zoom(Point anchor, double factor) {
    Side* side = side_at(anchor);
    if (side == nullptr) return;
    std::optional<PaneKind> kind = pane_at(side->view, anchor);
    // The rows of a strip open out as one.
    for (const picture::Pane& pane : side->view.stage.others) {
        if (pane.folding && pane.lens.viewport.contains(anchor)) kind = PaneKind::Memory;
    }
    if (!kind) return;
    side->view.zoom(side->state, *kind, std::clamp(factor, 1e-3, 1e3), anchor);
    session_.navigator.active_pane = *kind;
}

}  // namespace gridlens::viewer
