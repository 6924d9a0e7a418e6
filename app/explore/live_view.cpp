#include "app/explore/live_view.h"

#include <cmath>

#include "app/picture/labels.h"
#include "app/run/commands.h"

namespace gridlens::explore {
namespace {

using picture::Lens;
using picture::Pane;

/// Null if the stage has no such pane, or the pane has no sheet. The result is as const as the stage.
auto* pane_in(auto& stage, PaneKind kind) {
    auto& pane = kind == PaneKind::Threads ? stage.threads : stage.memory;
    return pane && pane->sheet ? &*pane : nullptr;
}

/// A scale at which this cell's label, and so its neighbours', is easy to read.
double labelled_scale(const Pane& pane, const run::Frame& frame, u64 id, const picture::Style& style) {
    const std::string label = picture::labels_of(*pane.sheet, frame, {&id, 1})[0];
    const std::size_t digits = pane.sheet->buffer ? std::max(label.size(), std::to_string(id).size()) : label.size();
    return std::max(style.px(24), style.smallest_text * 0.92F * static_cast<float>(std::max<std::size_t>(digits, 3)));
}

/// Part of the way, such that a point which both lenses put in the same place stays there.
Lens between(const Lens& from, const Lens& to, double share) {
    const double scale = from.scale * std::pow(to.scale / from.scale, share);
    const double along = std::abs(to.scale / from.scale - 1) < 1e-6
                             ? share
                             : (1 / scale - 1 / from.scale) / (1 / to.scale - 1 / from.scale);
    const picture::Point middle = to.viewport.centre();
    const auto origin = [&](double centre, double a, double b) {
        return centre - std::lerp((centre - a) / from.scale, (centre - b) / to.scale, along) * scale;
    };
    return {to.viewport, scale, origin(middle.x, from.x, to.x), origin(middle.y, from.y, to.y)};
}

}  // namespace

std::shared_ptr<const views::Diagram> LiveView::shown_diagram() const {
    return diagram.shown() != nullptr ? diagram.shown()->diagram : nullptr;
}

std::vector<views::ViewControl> LiveView::controls() const {
    return shown_diagram() ? shown_diagram()->controls() : std::vector<views::ViewControl>();
}

bool LiveView::follows_values() const {
    return run::shows_data(frame().view.kind) && diagram.progress() && !live.progress();
}

run::Frame LiveView::code_frame() const {
    run::Frame marked = frame();
    if (shown_diagram() && diagram.shown()->frame.outcome == marked.outcome)
        marked.marked = shown_diagram()->marked_line();
    return marked;
}

const Pane* LiveView::pane(PaneKind kind) const { return pane_in(stage, kind); }

void LiveView::lay_out(const scene::State& state, picture::Rect area, const picture::Style& style,
                       picture::StageOptions options, bool dragging) {
    if (frame().selection == run::bare_frame(frame().outcome, state).selection) focus_ = picture::focus_of(frame());
    options.focus = focus_;
    if (dragging && stage.threads) options.beside = stage.beside;
    lay_out_ = [=](const run::Frame& any) { return lay_out_stage(any, area, style, options); };
    stage = lay_out_(frame());
}

u64 LiveView::open_out(const scene::State& state, PaneKind kind, u64 id) {
    const u64 index = id - pane(kind)->sheet->lead;
    run::Frame opened = frame();
    opened.view.thread_camera = kind == PaneKind::Threads ? scene::Camera() : state.view.thread_camera;
    opened.view.memory_camera = kind == PaneKind::Memory ? scene::Camera() : state.view.memory_camera;
    stage = lay_out_(opened);
    const picture::Sheet& sheet = *pane(kind)->sheet;
    return id_of_index(sheet, static_cast<i64>(index)).value_or(sheet.lead);
}

void LiveView::zoom(scene::State& state, PaneKind kind, double factor, picture::Point anchor) {
    const Pane* from = pane(kind);
    if (from == nullptr || (from->folding && factor <= 1)) return;
    if (!from->folding) return look_through(state, kind, zoomed(from->lens, factor, anchor));
    const auto nearest = [](const std::vector<picture::Band>& bands, float at) {
        return std::ranges::min(bands, {},
                                [at](const picture::Band& band) { return std::abs(band.from + band.to - 2 * at); })
            .index;
    };
    const picture::Slot slot = {nearest(from->bands.columns, anchor.x), nearest(from->bands.rows, anchor.y)};
    const double scale = from->lens.scale;
    const u64 id = open_out(state, kind, from->sheet->lattice.id_at(slot).value_or(from->sheet->lead));
    Pane& to = *pane_in(stage, kind);
    to.lens = centred(to.lens, to.sheet->lattice, to.sheet->lattice.slot_of(id), scale);
    if (const picture::Point middle = to.lens.viewport.centre(); to.lens.viewport.contains(anchor)) {
        to.lens.x += anchor.x - middle.x;
        to.lens.y += anchor.y - middle.y;
    }
    look_through(state, kind, zoomed(to.lens, factor, anchor));
}

void LiveView::look_through(scene::State& state, PaneKind kind, const Lens& lens) {
    Pane& pane = *pane_in(stage, kind);
    if (pane.folding) return;
    const bool whole = lens.scale <= pane.lens.scale && lens.scale <= fit_scale(pane.sheet->lattice, lens.viewport);
    (kind == PaneKind::Threads ? state.view.thread_camera : state.view.memory_camera) =
        whole ? std::nullopt : std::optional(camera_of(lens, pane.sheet->lattice));
    pane.lens = lens;
}

void LiveView::bring_into_view(scene::State& state, PaneKind kind, u64 id, double least_scale) {
    if (const Pane& folded = *pane_in(stage, kind); folded.folding) {
        // A folded sheet keeps the selection and the running warp in view by itself.
        if (folded.folding->label_size > 0 || folded.lens.scale >= least_scale * 0.75) return;
        id = open_out(state, kind, id);
        const Pane& pane = *pane_in(stage, kind);
        const picture::Lattice& lattice = pane.sheet->lattice;
        return look_through(state, kind, centred(pane.lens, lattice, lattice.slot_of(id), least_scale));
    }
    const Pane& pane = *pane_in(stage, kind);
    const picture::Lattice& lattice = pane.sheet->lattice;
    const picture::Slot slot = lattice.slot_of(id);
    const picture::Rect rect = pane.lens.rect_of(lattice, slot);
    const bool close_enough = pane.lens.scale >= least_scale * 0.75;
    if (close_enough && rect.clipped(pane.lens.viewport) == rect) return;
    look_through(state, kind, centred(pane.lens, lattice, slot, close_enough ? pane.lens.scale : least_scale));
}

void LiveView::follow_focus(scene::State& state, const picture::Style& style) {
    const run::Frame& frame = live.frame();
    if (reveal_ && live.shows_state() && frame.view == state.view && (frame.selection == state.selection || !pointed)) {
        for (const PaneKind kind : both_panes) {
            const auto id = pane(kind) != nullptr ? focused_id(*pane(kind), frame) : std::nullopt;
            if (id)
                bring_into_view(state, kind, *id, reveal_closely_ ? labelled_scale(*pane(kind), frame, *id, style) : 0);
        }
        reveal_ = reveal_closely_ = false;
    }
    const Moment* moment = frame.moment();
    const std::optional<Tick> tick =
        moment != nullptr && moment->block ? std::optional(moment->block->tick) : std::nullopt;
    const std::optional<Tick> last = std::exchange(followed_, tick);
    // Only on the way from one warp to another: a pin must keep the camera that it was given.
    if (!tick || !last || !stepped || (last->block == tick->block && last->warp == tick->warp)) return;
    if (pane(PaneKind::Threads) == nullptr) return;
    bring_into_view(state, PaneKind::Threads,
                    tick->block * frame.outcome->shape().block.count() + u64{tick->warp} * warp_size, 0);
}

bool LiveView::glide(const picture::Style& style, float seconds) {
    const picture::Stage last = std::exchange(shown, stage);
    bool arrived = true;
    for (const PaneKind kind : both_panes) {
        const Pane* from = pane_in(last, kind);
        if (from == nullptr || pane_in(shown, kind) == nullptr) continue;
        Pane& pane = *pane_in(shown, kind);
        if (from->folding || pane.folding) continue;
        if (from->sheet->lattice != pane.sheet->lattice || from->lens.viewport != pane.lens.viewport) continue;
        const Lens next = between(from->lens, pane.lens, 1 - std::exp(-std::clamp(seconds, 0.004F, 0.05F) * 22));
        const picture::Point middle = next.viewport.centre();
        const double off = std::hypot((middle.x - next.x) / next.scale - (middle.x - pane.lens.x) / pane.lens.scale,
                                      (middle.y - next.y) / next.scale - (middle.y - pane.lens.y) / pane.lens.scale);
        if (std::abs(next.scale / pane.lens.scale - 1) < 0.004 && off * next.scale < 1.5) continue;
        pane.lens = next;
        pane.bands = bands_of(next, pane.sheet->lattice, style.smallest_cell);
        arrived = false;
    }
    return arrived;
}

}  // namespace gridlens::explore
