#include "app/ui/navigate.h"

#include <cmath>

#include "app/picture/labels.h"
#include "app/run/commands.h"

namespace gridlens::ui {
namespace {

using picture::Lens;
using picture::Pane;

constexpr std::array both_panes = {PaneKind::Threads, PaneKind::Memory};

std::optional<Pane>& slot_of(picture::Stage& stage, PaneKind kind) {
    return kind == PaneKind::Threads ? stage.threads : stage.memory;
}

void bring_into_view(scene::State& state, Side& side, PaneKind kind, u64 id, double least_scale) {
    const Pane& pane = *pane_of(side.stage, kind);
    const picture::Lattice& lattice = pane.sheet->lattice;
    const picture::Slot slot = lattice.slot_of(id);
    const Rect rect = pane.lens.rect_of(lattice, slot);
    const bool close_enough = pane.lens.scale >= least_scale * 0.75;
    if (close_enough && rect.clipped(pane.lens.viewport) == rect) return;
    look_through(state, side, kind, centred(pane.lens, lattice, slot, close_enough ? pane.lens.scale : least_scale));
}

/// A scale at which this cell's label, and so its neighbours', is easy to read.
double labelled_scale(const Pane& pane, const run::Frame& frame, u64 id, const picture::Style& style) {
    const std::string label = picture::labels_of(*pane.sheet, frame, {&id, 1})[0];
    const u64 digits = pane.sheet->buffer ? std::max(label.size(), std::to_string(id).size()) : label.size();
    return std::max(style.px(24), style.smallest_text * 0.92F * static_cast<float>(std::max<u64>(digits, 3)));
}

/// The next slot that has a cell, stepping over the padding between slices.
std::optional<u64> neighbour(const picture::Axis& axis, u64 slot, int step) {
    if (step == 0) return slot;
    const u64 cell = slot % axis.stride();
    if (step < 0)
        return slot == 0 ? std::nullopt : std::optional(cell > 0 ? slot - 1 : slot - axis.stride() + axis.cells - 1);
    return cell + 1 < axis.cells ? slot + 1 : slot - cell + axis.stride();
}

/// Part of the way, such that a point which both lenses put in the same place stays there.
Lens between(const Lens& from, const Lens& to, double share) {
    const double scale = from.scale * std::pow(to.scale / from.scale, share);
    const double along = std::abs(to.scale / from.scale - 1) < 1e-6
                             ? share
                             : (1 / scale - 1 / from.scale) / (1 / to.scale - 1 / from.scale);
    const Point middle = to.viewport.centre();
    const auto origin = [&](double centre, double a, double b) {
        return centre - std::lerp((centre - a) / from.scale, (centre - b) / to.scale, along) * scale;
    };
    return {to.viewport, scale, origin(middle.x, from.x, to.x), origin(middle.y, from.y, to.y)};
}

}  // namespace

const Pane* pane_of(const picture::Stage& stage, PaneKind kind) {
    const std::optional<Pane>& pane = kind == PaneKind::Threads ? stage.threads : stage.memory;
    return pane && pane->sheet ? &*pane : nullptr;
}

void look_through(scene::State& state, Side& side, PaneKind kind, const Lens& lens) {
    Pane& pane = *slot_of(side.stage, kind);
    const bool whole = lens.scale <= pane.lens.scale && lens.scale <= fit_scale(pane.sheet->lattice, lens.viewport);
    (kind == PaneKind::Threads ? state.view.thread_camera : state.view.memory_camera) =
        whole ? std::nullopt : std::optional(camera_of(lens, pane.sheet->lattice));
    pane.lens = lens;
}

void zoom_pane(App& app, double factor) {
    const Pane* pane = pane_of(app.main.stage, app.active_pane);
    if (pane == nullptr) return;
    Point anchor = pane->lens.viewport.centre();
    if (const auto id = focused_id(*pane, app.frame())) {
        const Point focus = pane->lens.rect_of(pane->sheet->lattice, pane->sheet->lattice.slot_of(*id)).centre();
        if (pane->lens.viewport.contains(focus)) anchor = focus;
    }
    look_through(app.state(), app.main, app.active_pane, zoomed(pane->lens, factor, anchor));
}

void pan_pane(App& app, int dx, int dy) {
    const Pane* pane = pane_of(app.main.stage, app.active_pane);
    if (pane == nullptr) return;
    Lens lens = pane->lens;
    lens.x -= dx * static_cast<double>(lens.viewport.width()) / 4;
    lens.y -= dy * static_cast<double>(lens.viewport.height()) / 4;
    look_through(app.state(), app.main, app.active_pane, lens);
}

void move_selection(App& app, int dx, int dy) {
    const Pane* pane = pane_of(app.main.stage, app.active_pane);
    if (pane == nullptr) return;
    const picture::Sheet& sheet = *pane->sheet;
    std::optional<u64> id = sheet.lead;
    if (const auto from = focused_id(*pane, app.frame())) {
        const picture::Slot slot = sheet.lattice.slot_of(*from);
        const auto x = neighbour(sheet.lattice.x, slot.x, dx), y = neighbour(sheet.lattice.y, slot.y, dy);
        id = x && y ? sheet.lattice.id_at({*x, *y}) : std::nullopt;
    }
    if (!id || codes_of(sheet, {&*id, 1})[0].state() == picture::CellState::Empty) return;
    app.state().selection = selection_of(sheet, *id);
    app.main.reveal = true;
}

void switch_pane(App& app) {
    const PaneKind other = app.active_pane == PaneKind::Threads ? PaneKind::Memory : PaneKind::Threads;
    if (pane_of(app.main.stage, other) == nullptr) return;
    app.active_pane = other;
    app.tell(other == PaneKind::Threads ? "The keys now act on Threads." : "The keys now act on Memory.");
}

void go_to_finding(App& app, std::size_t number) {
    const run::Outcome& outcome = *app.outcome();
    app.next_finding = number + 1;
    if (outcome.scene != app.document.scene()) return app.tell("The findings are those of earlier code.");
    if (const auto move = run::show_finding(app.state(), outcome, outcome.verdict.findings[number]))
        app.main.live.move(*move);
    app.main.reveal = app.main.reveal_closely = true;
    app.wake_in(0);
}

void fit_panes(scene::State& state) { state.view.thread_camera = state.view.memory_camera = std::nullopt; }

void follow_focus(scene::State& state, Side& side, const picture::Style& style) {
    const run::Frame& frame = side.live.frame();
    if (side.reveal && side.live.shows_state() && frame.view == state.view &&
        (frame.selection == state.selection || !side.pointed)) {
        for (const PaneKind kind : both_panes) {
            const Pane* pane = pane_of(side.stage, kind);
            const auto id = pane != nullptr ? focused_id(*pane, frame) : std::nullopt;
            if (id)
                bring_into_view(state, side, kind, *id,
                                side.reveal_closely ? labelled_scale(*pane, frame, *id, style) : 0);
        }
        side.reveal = side.reveal_closely = false;
    }
    const Moment* moment = frame.moment();
    const std::optional<Tick> tick =
        moment != nullptr && moment->block ? std::optional(moment->block->tick) : std::nullopt;
    const std::optional<Tick> last = std::exchange(side.followed, tick);
    // Only on the way from one warp to another: a pin must keep the camera that it was given.
    if (!tick || !last || !side.stepped || (last->block == tick->block && last->warp == tick->warp)) return;
    if (pane_of(side.stage, PaneKind::Threads) == nullptr) return;
    bring_into_view(state, side, PaneKind::Threads,
                    tick->block * frame.outcome->shape().block.count() + u64{tick->warp} * warp_size, 0);
}

bool glide(Side& side, const picture::Style& style, float seconds) {
    const picture::Stage last = std::exchange(side.shown, side.stage);
    bool arrived = true;
    for (const PaneKind kind : both_panes) {
        const Pane* from = pane_of(last, kind);
        if (from == nullptr || pane_of(side.shown, kind) == nullptr) continue;
        Pane& pane = *slot_of(side.shown, kind);
        if (from->sheet->lattice != pane.sheet->lattice || from->lens.viewport != pane.lens.viewport) continue;
        const Lens next = between(from->lens, pane.lens, 1 - std::exp(-std::clamp(seconds, 0.004F, 0.05F) * 22));
        const Point middle = next.viewport.centre();
        const double off = std::hypot((middle.x - next.x) / next.scale - (middle.x - pane.lens.x) / pane.lens.scale,
                                      (middle.y - next.y) / next.scale - (middle.y - pane.lens.y) / pane.lens.scale);
        if (std::abs(next.scale / pane.lens.scale - 1) < 0.004 && off * next.scale < 1.5) continue;
        pane.lens = next;
        pane.bands = bands_of(next, pane.sheet->lattice, style.smallest_cell);
        arrived = false;
    }
    return arrived;
}

}  // namespace gridlens::ui
