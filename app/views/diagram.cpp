#include "app/views/diagram.h"

#include "app/views/parts.h"
#include "app/views/view_table.h"

namespace gridlens::views {
namespace {

const ViewRow& row_of(scene::ViewKind subject) { return view_table.at(static_cast<std::size_t>(subject)); }

/// Draws the view's title and the launch, off the top of `area`.
void draw_title(const Sketch& sketch, Rect& area, const run::Frame& frame, const std::string& heading) {
    Rect top = area.cut_top(sketch.text_size(17) * 1.5F);
    area.cut_top(sketch.px(4));
    const Run title = heading.empty() ? sketch.bold(std::string(title_of(frame.view.kind)))
                                      : Run{heading, Font::TextBold, sketch.theme.accent};
    sketch.write_lead(top, title, 17, sketch.px(14));
    // The arguments go first where room is short.
    Run call = {frame.outcome->launch_text().call, Font::Code, sketch.theme.muted};
    const auto fits = [&] { return sketch.width(call, sketch.text_size(12)) <= top.width(); };
    if (const std::size_t end = call.text.rfind(">>>"); !fits() && end != std::string::npos) call.text.resize(end + 3);
    if (fits() && !frame.view.hidden) sketch.write(top, call, 14);
}

}  // namespace

std::vector<Hotspot> Diagram::draw(Drawing& drawing, const Style& style, Rect area, std::vector<KeyEntry>* key) const {
    std::vector<Hotspot> hotspots;
    paint({style, drawing, hotspots, key}, area);
    return hotspots;
}

void ViewCache::follow(const std::shared_ptr<const run::Outcome>& outcome) {
    if (outcome == outcome_) return;
    if (!outcome || !outcome_ || outcome->scene != outcome_->scene) of_scene_.clear();
    of_run_.clear();
    outcome_ = outcome;
}

std::shared_ptr<const Diagram> make_diagram(const run::Frame& frame, ViewCache& cache, Control& control,
                                            Timing timing) {
    control.throw_if_cancelled();
    cache.follow(frame.outcome);
    const auto make = row_of(frame.view.kind).make;
    return make != nullptr ? make(frame, {cache, control, timing}) : remark("This is no hardware view.");
}

std::string_view title_of(scene::ViewKind subject) { return row_of(subject).title; }

std::string_view purpose_of(scene::ViewKind subject) { return row_of(subject).purpose; }

std::string first_sentence(const std::string& text) {
    const std::size_t stop = text.find(". ");
    return stop == std::string::npos ? text : text.substr(0, stop + 1);
}

std::vector<Hotspot> draw_diagram(Drawing& drawing, const Diagram& diagram, const run::Frame& frame, const Style& style,
                                  Rect area, const std::string& heading, std::vector<KeyEntry>* key) {
    std::vector<Hotspot> hotspots;
    const Sketch sketch = {style, drawing, hotspots};
    drawing.emplace_back(picture::Clip{area.inset(-style.px(3))});
    if (!style.sparse) {
        draw_title(sketch, area, frame, heading);
    } else if (!heading.empty()) {
        sketch.write(area.cut_top(style.text_size(21) * 1.5F), style.bold(heading), 21);
    }
    const std::string said = key != nullptr ? "" : style.sparse ? first_sentence(diagram.basis()) : diagram.basis();
    const std::vector<Run> basis = {style.muted(said)};
    if (!basis[0].text.empty()) {
        const float size = style.text_size(11);
        const Rect room = area.cut_bottom(flow_height(style, basis, size, area.width()));
        picture::flow(drawing, style, basis, size, {room.left, room.top}, room.width());
        area.cut_bottom(style.px(4));
    }
    if (area.width() >= style.px(240) && area.height() >= style.px(140)) {
        hotspots = diagram.draw(drawing, style, area, key);
    } else if (!area.empty()) {
        sketch.write(area, style.muted("There is no room for this view."), 13, Align::Centre);
    }
    drawing.emplace_back(picture::Unclip{});
    return hotspots;
}

}  // namespace gridlens::views
