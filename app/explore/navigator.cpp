#include "app/explore/navigator.h"

#include "app/run/commands.h"

namespace gridlens::explore {
namespace {

/// The next slot that has a cell, stepping over the padding between slices.
std::optional<u64> neighbour(const picture::Axis& axis, u64 slot, int step) {
    if (step == 0) return slot;
    const u64 cell = slot % axis.stride();
    if (step < 0)
        return slot == 0 ? std::nullopt : std::optional(cell > 0 ? slot - 1 : slot - axis.stride() + axis.cells - 1);
    return cell + 1 < axis.cells ? slot + 1 : slot - cell + axis.stride();
}

/// Moves a selected block in the grid, or else the selected element in its buffer. With neither, selects an element.
void move_in_data(scene::State& state, const std::shared_ptr<const run::Outcome>& outcome, int dx, int dy) {
    const run::Frame frame = run::bare_frame(outcome, state);
    const auto moved = [](u64 at, int step, u64 size) {
        return std::clamp<i64>(static_cast<i64>(at) + step, 0, static_cast<i64>(size) - 1);
    };
    if (const auto& block = frame.selection.block; block && !frame.selection.element) {
        const Dim3& grid = outcome->shape().grid;
        state.selection.block = {static_cast<u32>(moved(block->x, dx, grid.x)),
                                 static_cast<u32>(moved(block->y, dy, grid.y)), block->z};
        return;
    }
    const std::optional<std::size_t> selected = run::selected_buffer(frame);
    const std::optional<std::size_t> number = selected ? selected : run::shown_buffer(*outcome, frame.view);
    if (!number || outcome->job().buffers[*number].elements() == 0) return;
    const Buffer& buffer = outcome->job().buffers[*number];
    const u64 columns = buffer.shape.empty() ? 1 : buffer.shape.back(), rows = buffer.elements() / columns;
    const u64 from = std::max<i64>(frame.selection.element.value_or(0), 0);
    const i64 index = moved(from / columns, dy, rows) * static_cast<i64>(columns) + moved(from % columns, dx, columns);
    state.selection = {.element = selected ? index : 0, .array = buffer.name};
}

}  // namespace

/// Where there are no threads to see, the keys act on the memory.
const picture::Pane* Navigator::pane_for_keys() {
    if (view_.pane(active_pane) == nullptr && view_.pane(PaneKind::Memory) != nullptr) active_pane = PaneKind::Memory;
    return view_.pane(active_pane);
}

void Navigator::zoom(double factor) {
    const picture::Pane* pane = pane_for_keys();
    if (pane == nullptr) return;
    picture::Point anchor = pane->lens.viewport.centre();
    if (const auto id = focused_id(*pane, view_.frame())) {
        const picture::Point focus =
            pane->lens.rect_of(pane->sheet->lattice, pane->sheet->lattice.slot_of(*id)).centre();
        if (pane->lens.viewport.contains(focus)) anchor = focus;
    }
    view_.zoom(host_.state(), active_pane, factor, anchor);
}

void Navigator::pan(int dx, int dy) {
    const picture::Pane* pane = pane_for_keys();
    if (pane == nullptr) return;
    picture::Lens lens = pane->lens;
    lens.x -= dx * static_cast<double>(lens.viewport.width()) / 4;
    lens.y -= dy * static_cast<double>(lens.viewport.height()) / 4;
    view_.look_through(host_.state(), active_pane, lens);
}

void Navigator::move_selection(int dx, int dy) {
    if (view_.outcome() != nullptr && run::shows_data(view_.frame().view.kind))
        return move_in_data(host_.state(), view_.frame().outcome, dx, dy);
    const picture::Pane* pane = pane_for_keys();
    if (pane == nullptr) return;
    const picture::Sheet& sheet = *pane->sheet;
    std::optional<u64> id = sheet.lead;
    if (const auto from = focused_id(*pane, view_.frame())) {
        const picture::Slot slot = sheet.lattice.slot_of(*from);
        const auto x = neighbour(sheet.lattice.x, slot.x, dx), y = neighbour(sheet.lattice.y, slot.y, dy);
        id = x && y ? sheet.lattice.id_at({*x, *y}) : std::nullopt;
    }
    if (!id || codes_of(sheet, {&*id, 1})[0].state() == picture::CellState::Empty) return;
    host_.state().selection = selection_of(sheet, *id);
    view_.reveal();
}

void Navigator::switch_pane() {
    const PaneKind other = active_pane == PaneKind::Threads ? PaneKind::Memory : PaneKind::Threads;
    if (view_.pane(other) == nullptr) return;
    active_pane = other;
    host_.tell(other == PaneKind::Threads ? "The keys now act on Threads." : "The keys now act on Memory.");
}

void Navigator::next_buffer() {
    const run::Outcome* outcome = view_.outcome();
    if (outcome == nullptr) return;
    scene::View& view = host_.state().view;
    const bool comes_round = !view.buffer.empty() && shown_buffer(*outcome, view) == run::shown_buffer(*outcome, {});
    run::show_buffer(host_.state(), *outcome, shown_buffer(*outcome, view).value_or(0) + (comes_round ? 0 : 1));
    if (comes_round) view.buffer.clear();
}

void Navigator::go_to(std::string_view place) {
    if (view_.outcome() == nullptr) throw BadInput("Nothing has run yet.");
    run::go_to(host_.state(), *view_.outcome(), place);
    active_pane = host_.state().selection.thread ? PaneKind::Threads : PaneKind::Memory;
    view_.reveal(true);
}

void Navigator::go_to_finding(std::size_t number) {
    const run::Outcome& outcome = *view_.outcome();
    visited_finding = number;
    if (outcome.scene != host_.scene()) return host_.tell("The findings are those of earlier code.");
    if (const auto move = run::show_finding(host_.state(), outcome, outcome.verdict.findings[number]))
        view_.live.move(*move);
    view_.reveal(true);
    host_.wake_in(0);
}

void Navigator::go_to_next_finding() {
    const run::Outcome* outcome = view_.outcome();
    if (outcome == nullptr || outcome->verdict.findings.empty()) return host_.tell("There are no findings.");
    go_to_finding(visited_finding ? (*visited_finding + 1) % outcome->verdict.findings.size() : 0);
}

}  // namespace gridlens::explore
