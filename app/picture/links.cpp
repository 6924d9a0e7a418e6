#include "app/picture/links.h"

#include <cmath>
#include <numeric>
#include <set>

namespace gridlens::picture {
namespace {

using run::Frame;

constexpr std::size_t most_outlines = 4096;

std::vector<u64> linked_threads(const Frame& frame) {
    std::vector<u64> ranks;
    if (const auto thread = run::focused_thread(frame)) ranks.push_back(*thread);
    if (const auto& threads = frame.element_threads) {
        ranks.insert(ranks.end(), threads->writers.begin(), threads->writers.end());
        ranks.insert(ranks.end(), threads->readers.begin(), threads->readers.end());
    }
    return ranks;
}

std::vector<u64> linked_elements(const Frame& frame, const Sheet& sheet) {
    std::vector<u64> ids;
    const auto add = [&](i64 index) {
        if (const auto id = id_of_index(sheet, index)) ids.push_back(*id);
    };
    if (run::selected_buffer(frame) == sheet.buffer) add(*frame.selection.element);
    if (frame.selection.element || !frame.selection.thread) return ids;
    const auto thread = static_cast<u32>(*run::focused_thread(frame));
    const Moment* const moment = frame.moment();
    // The record has the thread's first element at once; the rest comes with the trace.
    const auto cell = frame.outcome->record.cells.threads->cell<ThreadCell>(thread);
    if (moment == nullptr && cell.buffer == *sheet.buffer + 1) add(cell.element);
    if (!frame.so_far) return ids;
    std::vector<const Access*> accesses = latest_accesses(frame.so_far->trace);
    if (moment == nullptr || !moment->threads.contains(thread)) {
        // As in the record: the first store, or else the first load.
        std::ranges::reverse(accesses);
        std::ranges::stable_partition(accesses, [](const Access* any) { return any->operation != Operation::Read; });
    }
    for (const Access* access : accesses) {
        if (access->buffer == *sheet.buffer) add(access->index);
    }
    return ids;
}

/// Whether the focused thread has come to the selected element by the frame's cursor. True if no element is selected.
bool has_reached_element(const Frame& frame) {
    if (!frame.selection.element || !frame.stop) return true;
    const std::optional<std::size_t> buffer = run::selected_buffer(frame);
    return frame.so_far && std::ranges::any_of(latest_accesses(frame.so_far->trace), [&](const Access* access) {
               return access->buffer == buffer && access->index == *frame.selection.element;
           });
}

/// A cell's rectangle, grown where it is too small to see.
Rect marker_rect(const Pane& pane, u64 id, const Style& style) {
    const Rect rect = pane.lens.rect_of(pane.sheet->lattice, pane.sheet->lattice.slot_of(id));
    return rect.inset(std::min(0.0F, (rect.width() - style.px(7)) / 2));
}

bool in_view(const Pane& pane, const Rect& rect) { return pane.lens.viewport.contains(rect.centre()); }

void outline(Drawing& drawing, const Pane& pane, const std::vector<u64>& ids, Colour colour, float line,
             const Style& style, float halo = 0) {
    std::set<std::pair<int, int>> drawn;
    drawing.emplace_back(Clip{pane.lens.viewport});
    for (const u64 id : ids) {
        const Rect rect = marker_rect(pane, id, style);
        if (rect.clipped(pane.lens.viewport).empty() || drawn.size() == most_outlines) continue;
        const float grain = style.px(3);
        if (!drawn.emplace(static_cast<int>(rect.left / grain), static_cast<int>(rect.top / grain)).second) continue;
        drawing.outline(rect, colour, rect.width() * 0.14F, std::min(line, rect.width() / 5) + 2 * halo);
    }
    drawing.emplace_back(Unclip{});
}

/// One outline round all these cells, so that their labels stay readable.
void enclose(Drawing& drawing, const Pane& pane, const std::vector<u64>& ids, Colour colour, const Style& style) {
    if (pane.lens.scale < style.px(4)) return outline(drawing, pane, ids, colour, style.px(2), style);
    const Lattice& lattice = pane.sheet->lattice;
    std::set<std::pair<u64, u64>> slots;
    for (const u64 id : ids) slots.emplace(lattice.slot_of(id).x, lattice.slot_of(id).y);
    // On whole pixels, the sides make no bumps where they overlap.
    const float half =
        std::max(std::round(std::min(style.px(2.5F), static_cast<float>(pane.lens.scale) / 3) / 2), 1.0F);
    drawing.emplace_back(Clip{pane.lens.viewport});
    for (const auto& [x, y] : slots) {
        const Rect cell = pane.lens.rect_of(lattice, {x, y});
        const float left = std::round(cell.left), top = std::round(cell.top), right = std::round(cell.right),
                    bottom = std::round(cell.bottom);
        if (!slots.contains({x - 1, y})) drawing.fill(Rect{left, top, left, bottom}.inset(-half), colour);
        if (!slots.contains({x + 1, y})) drawing.fill(Rect{right, top, right, bottom}.inset(-half), colour);
        if (!slots.contains({x, y - 1})) drawing.fill(Rect{left, top, right, top}.inset(-half), colour);
        if (!slots.contains({x, y + 1})) drawing.fill(Rect{left, bottom, right, bottom}.inset(-half), colour);
    }
    drawing.emplace_back(Unclip{});
}

void arrow(Drawing& drawing, const Rect& thread, const Rect& element, bool downwards, const Style& style) {
    // The arrow leaves and lands by the cells' corners, and bows aside, to cross as few labels as it can.
    const Point from = {thread.right, thread.bottom};
    const Point to = downwards ? Point{element.right, element.top} : Point{element.left, element.bottom};
    const float dx = to.x - from.x, dy = to.y - from.y, length = std::max(std::hypot(dx, dy), 1.0F);
    const float bow = std::min(0.16F, style.px(44) / length) * (downwards ? 1.0F : -1.0F);
    const Point bend = {(from.x + to.x) / 2 + dy * bow, (from.y + to.y) / 2 - dx * bow};
    const float tip = std::max(std::hypot(to.x - bend.x, to.y - bend.y), 1.0F), head = style.px(11);
    const Point way = {(to.x - bend.x) / tip, (to.y - bend.y) / tip};
    const Point neck = {to.x - way.x * head, to.y - way.y * head};
    std::vector<Point> curve;
    constexpr int pieces = 32;
    for (int piece = 0; piece <= pieces; ++piece) {
        const float t = static_cast<float>(piece) / pieces;
        const auto along = [t](float a, float b, float c) {
            return std::lerp(std::lerp(a, b, t), std::lerp(b, c, t), t);
        };
        curve.push_back({along(from.x, bend.x, neck.x), along(from.y, bend.y, neck.y)});
    }
    drawing.line(std::move(curve), style.theme.ink, style.px(1.8F));
    const Point side = {-way.y * head * 0.42F, way.x * head * 0.42F};
    drawing.emplace_back(
        Path{{to, {neck.x + side.x, neck.y + side.y}, {neck.x - side.x, neck.y - side.y}}, style.theme.ink});
}

void ring_findings(Drawing& drawing, const Pane& pane, const Frame& frame, const Style& style) {
    const Sheet& sheet = *pane.sheet;
    if (pane.lens.scale >= style.px(3) || frame.stop) return;
    for (const findings::Finding& finding : frame.outcome->verdict.findings) {
        if (finding.launch != frame.outcome->setup.launch) continue;
        std::optional<u64> id;
        if (sheet.buffer && finding.buffer == sheet.buffer && finding.index) id = id_of_index(sheet, *finding.index);
        if (!sheet.buffer && finding.kind == FindingKind::OutOfBounds) id = finding.thread;
        if (!id || !in_view(pane, marker_rect(pane, *id, style))) continue;
        // By value, what is never written has an outline of its own.
        if (finding.kind == FindingKind::Unwritten && finding.elements > 1 &&
            frame.view.colouring == scene::Colouring::Value)
            continue;
        const Rect ring = marker_rect(pane, *id, style).inset(-style.px(5));
        const Colour colour = finding.severity == findings::Severity::Error ? style.theme.bad : style.theme.warning;
        drawing.outline(ring, colour, ring.width() / 2, style.px(2));
    }
}

/// By line: the active lanes of the tick, or the elements that they have just touched. By warp: the whole warp.
/// By barrier: the whole block.
std::vector<u64> ticked_ids(const Sheet& sheet, const BlockState& block, scene::Grain grain) {
    const bool by_line = grain == scene::Grain::Line;
    std::vector<u64> ids;
    if (grain == scene::Grain::Barrier && !sheet.buffer) {
        ids.resize(sheet.shape.block.count());
        std::iota(ids.begin(), ids.end(), block.tick.block * ids.size());
        return ids;
    }
    for (u32 lane = 0; lane < block.lanes.size(); ++lane) {
        const LaneStatus status = block.lanes[lane].status;
        if (!sheet.buffer && (by_line ? status == LaneStatus::Active : status != LaneStatus::Absent))
            ids.push_back(block.tick.block * sheet.shape.block.count() + u64{block.tick.warp} * warp_size + lane);
        for (const Access& access : block.lanes[lane].accesses) {
            if (!by_line || !sheet.buffer || access.buffer != sheet.buffer) continue;
            if (const auto id = id_of_index(sheet, access.index)) ids.push_back(*id);
        }
    }
    return ids;
}

}  // namespace

std::vector<const Access*> latest_accesses(const ThreadTrace& trace) {
    std::vector<const Access*> accesses;
    const auto add = [&accesses](const std::vector<Access>& more) {
        for (const Access& access : more) accesses.push_back(&access);
    };
    // The trace's own list keeps only the first accesses, but its steps have the last too.
    if (trace.accesses_left_out == 0 || trace.steps.empty()) {
        add(trace.accesses);
    } else {
        for (const TraceStep& step : trace.steps) add(step.accesses);
    }
    std::ranges::reverse(accesses);
    return accesses;
}

std::vector<u64> linked_ids(const Pane& pane, const Frame& frame) {
    if (!pane.sheet) return {};
    const Sheet& sheet = *pane.sheet;
    const bool own = sheet.buffer ? run::selected_buffer(frame) == sheet.buffer : frame.selection.thread.has_value();
    if (frame.view.hidden && !own) return {};
    return sheet.buffer ? linked_elements(frame, sheet) : linked_threads(frame);
}

void draw_links(Drawing& drawing, const Stage& stage, const Frame& frame, const Style& style) {
    std::optional<Rect> from, to;
    bool downwards = true;
    const Moment* moment = frame.moment();
    const bool by_line = frame.cursor.grain == scene::Grain::Line;
    for (const Pane* pane : stage.panes()) {
        const Sheet& sheet = *pane->sheet;
        if (!frame.view.hidden) ring_findings(drawing, *pane, frame, style);
        if (moment != nullptr && moment->block && (by_line || !sheet.buffer))
            enclose(drawing, *pane, ticked_ids(sheet, *moment->block, frame.cursor.grain), style.theme.accent, style);
        const std::vector<u64> ids = linked_ids(*pane, frame);
        // A value may have any colour, the ink's too.
        if (sheet.buffer && frame.view.colouring == scene::Colouring::Value)
            outline(drawing, *pane, ids, style.theme.paper, style.px(2.5F), style, style.px(1));
        outline(drawing, *pane, ids, style.theme.ink, style.px(2.5F), style);
        // The arrow leads to the first buffer that has a linked cell in view.
        if (ids.empty() || to || !in_view(*pane, marker_rect(*pane, ids[0], style))) continue;
        (sheet.buffer ? to : from) = marker_rect(*pane, ids[0], style);
        if (sheet.buffer && stage.threads) downwards = pane->area.top > stage.threads->area.top;
    }
    if (!from || !to || !has_reached_element(frame)) return;
    // A strip has arrows of its own down its columns.
    const bool in_strip = stage.threads->folding && stage.threads->folding->in_strip;
    if (!in_strip || from->left != to->left) arrow(drawing, *from, *to, downwards, style);
}

}  // namespace gridlens::picture
