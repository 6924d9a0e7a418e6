#include "app/views/diagram.h"

#include "app/views/parts.h"
#include "app/views/view_table.h"

namespace gridlens::views {
namespace {

const ViewRow& row_of(scene::ViewKind subject) { return view_table.at(static_cast<std::size_t>(subject)); }

}  // namespace

std::vector<Hotspot> Diagram::draw(Drawing& drawing, const Style& style, Rect area) const {
    std::vector<Hotspot> hotspots;
    paint({style, drawing, hotspots}, area);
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

std::vector<Hotspot> draw_diagram(Drawing& drawing, const Diagram& diagram, const run::Frame& frame, const Style& style,
                                  Rect area, const std::string& heading) {
    std::vector<Hotspot> hotspots;
    const Sketch sketch = {style, drawing, hotspots};
    drawing.emplace_back(picture::Clip{area.inset(-style.px(3))});
    Rect top = area.cut_top(style.text_size(17) * 1.5F);
    area.cut_top(style.px(4));
    const Run title = heading.empty() ? style.bold(std::string(title_of(frame.view.kind)))
                                      : Run{heading, Font::TextBold, style.theme.accent};
    sketch.write_lead(top, title, 17, style.px(14));
    // The arguments go first where room is short.
    Run call = {frame.outcome->launch_text().call, Font::Code, style.theme.muted};
    const auto fits = [&] { return sketch.width(call, style.text_size(12)) <= top.width(); };
    if (const std::size_t end = call.text.rfind(">>>"); !fits() && end != std::string::npos) call.text.resize(end + 3);
    if (fits() && !frame.view.hidden) sketch.write(top, call, 14);

    const std::vector<Run> basis = {style.muted(diagram.basis())};
    if (!basis[0].text.empty()) {
        const float size = style.text_size(11);
        const Rect room = area.cut_bottom(flow_height(style, basis, size, area.width()));
        picture::flow(drawing, style, basis, size, {room.left, room.top}, room.width());
        area.cut_bottom(style.px(4));
    }
    if (area.width() >= style.px(240) && area.height() >= style.px(140)) {
        hotspots = diagram.draw(drawing, style, area);
    } else if (!area.empty()) {
        sketch.write(area, style.muted("There is no room for this view."), 13, Align::Centre);
    }
    drawing.emplace_back(picture::Unclip{});
    return hotspots;
}

}  // namespace gridlens::views
