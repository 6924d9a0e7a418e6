#include "app/picture/stage.h"

#include <fmt/format.h>

#include "app/picture/fold_marks.h"
#include "app/picture/labels.h"
#include "app/picture/links.h"
#include "app/picture/rulers.h"
#include "app/picture/typeset.h"
#include "app/picture/value_field.h"
#include "gpu/base/text.h"

namespace gridlens::picture {
namespace {

using run::Frame;

/// Shrunk, and then cut, to fit the area.
void draw_line(Drawing& drawing, Run run, float size, const Rect& area, const Style& style) {
    if (area.empty()) return;
    size = size_to_fit(style, {run}, size, style.text_size(11), area.width());
    run.text = shortened(style, run, size, area.width());
    put(drawing, style, run, size, {area.left, area.top + area.height() * 0.42F});
}

/// The title, and then each note that there is room for. False if one was left out.
bool draw_heading(Drawing& drawing, const Pane& pane, const Run& title, const std::vector<Run>& notes,
                  const Style& style) {
    if (pane.heading.empty()) return true;
    const float size = style.text_size(13.5F), y = pane.heading.centre().y;
    float x = pane.heading.left + put(drawing, style, title, style.text_size(15), {pane.heading.left, y});
    for (const Run& note : notes) {
        x += size * 0.8F;
        if (x + style.width(note.text, note.font, size) > pane.heading.right - size / 2) return false;
        x += put(drawing, style, note, size, {x, y});
    }
    return true;
}

std::string merge_note(const Pane& pane) { return fmt::format("{0}×{0} merged, worst shown", pane.bands.merge); }

bool draw_cells(Drawing& drawing, const Pane& pane, const Frame& frame, const Style& style) {
    drawing.emplace_back(CellField{pane.sheet, pane.bands, pane.lens.viewport});
    return draw_labels(drawing, pane, frame, style);
}

void draw_refusal(Drawing& drawing, const Pane& pane, const Refusal& refusal, const Style& style) {
    const Theme& theme = style.theme;
    std::vector<Run> runs = {{"CUDA refuses this launch, so no thread runs.\n", Font::TextBold, theme.bad},
                             style.plain(refusal.reason + "\nThe launch itself says nothing; "),
                             style.code("cudaGetLastError() "),
                             style.plain("answers "),
                             style.code(refusal.cuda_error + ".")};
    const float width = std::min(pane.area.width(), style.px(620)), left = pane.area.centre().x - width / 2;
    const float top = std::max(pane.heading.bottom, pane.controls.bottom) + style.px(4);
    for (float size = style.text_size(16);;) {
        Drawing marks = {Box{{}, theme.bad_wash, {}, size / 2}};
        const float bottom =
            top + 2 * size + flow(marks, style, runs, size, {left + size, top + size}, width - 2 * size);
        std::get<Box>(marks[0]).rect = {left, top, left + width, bottom};
        // The words shrink as far as a slide allows, then lose their second sentence, and then shrink further.
        const float smaller = size * 0.94F;
        if (bottom > pane.area.bottom && smaller < style.smallest_words && runs.size() > 2) {
            runs = {runs[0], style.plain(refusal.reason)};
            continue;
        }
        size = smaller;
        if (bottom > pane.area.bottom && size >= style.smallest_text) continue;
        drawing.insert(drawing.end(), marks.begin(), marks.end());
        return;
    }
}

void draw_threads(Drawing& drawing, const Pane& pane, const Frame& frame, const Style& style) {
    std::vector<Run> notes;
    if (pane.sheet) {
        const bool labelled = draw_cells(drawing, pane, frame, style);
        (pane.folding ? draw_folding : draw_thread_rulers)(drawing, pane, frame, style);
        const std::string labels = fmt::format(
            "labelled with {}{}", frame.view.thread_label == scene::ThreadLabel::Global ? "global index" : "threadIdx",
            frame.outcome->launch_text().dimensions > 1 ? " x,y" : "");
        if (labelled) {
            notes = {style.muted(labels)};
        } else if (pane.bands.merge > 1) {
            notes = {style.muted(merge_note(pane))};
        } else if (pane.folding && !pane.folding->in_strip) {
            notes = {style.muted(pane.folding->numbers_threads ? "blockIdx above, threadIdx below"
                                                               : "numbered by blockIdx")};
        } else if (!style.sparse) {
            notes = {style.muted("one cell each")};
        }
        const u64 masked = frame.outcome->summary().threads.masked;
        if (pane.folding && pane.folding->map.empty() && masked > 0 && !frame.view.hidden && !frame.stop)
            notes.push_back(style.plain(grouped(masked) + " masked"));
    } else {
        draw_refusal(drawing, pane, *frame.outcome->summary().refusal, style);
    }
    draw_heading(drawing, pane, style.bold("Threads"), notes, style);
}

/// A buffer that is not `alone` has its name for a title, unless it is in a strip, where each row is named.
void draw_memory(Drawing& drawing, const Pane& pane, const Frame& frame, const Style& style, bool alone) {
    const Sheet& sheet = *pane.sheet;
    const bool by_value = frame.view.colouring == scene::Colouring::Value;
    const bool labelled =
        by_value ? draw_value_field(drawing, pane, frame, style) : draw_cells(drawing, pane, frame, style);
    (pane.folding ? draw_folding : draw_memory_rulers)(drawing, pane, frame, style);
    const Buffer& buffer = frame.outcome->job().buffers[*sheet.buffer];
    const bool by_name = !alone && !(pane.folding && pane.folding->in_strip);
    std::vector<Run> notes = {
        {(by_name ? "" : buffer.name + ": ") + scene::buffer_type_text(buffer), Font::Code, style.theme.muted}};

    const auto first = std::ranges::lower_bound(*sheet.outside, -static_cast<i64>(sheet.lead), {}, &OutsideCell::index);
    const auto end = std::partition_point(first, sheet.outside->end(), [&](const OutsideCell& cell) {
        return id_of_cell(sheet, cell.index).has_value();
    });
    const u64 far = sheet.outside->size() - (end - first);
    if (far > 0)
        notes.push_back({fmt::format("{} too far outside to draw", grouped(far)), Font::Text, style.theme.bad});
    const bool of_all = !alone && !by_name;
    if (labelled)
        notes.push_back(
            style.muted(fmt::format("{}{}", of_all ? "labelled with " : "",
                                    frame.view.memory_label == scene::MemoryLabel::Value ? "values" : "indices")));
    const bool merges = pane.bands.merge > 1 && !by_value;
    if (merges) notes.push_back(style.muted(merge_note(pane)));
    const Run title = by_name ? Run{buffer.name, Font::CodeBold, style.theme.ink} : style.bold("Memory");
    // The buffer's name, and the notes on merged and missing cells, matter more than its type.
    if (Drawing trial; !draw_heading(trial, pane, title, merges || far > 0 ? notes : std::vector{notes[0]}, style)) {
        notes[0].text = by_name ? "" : buffer.name;
        if (merges && !draw_heading(trial, pane, title, notes, style)) notes.back().text = "merged";
    }
    if (of_all) notes.erase(notes.begin());
    draw_heading(drawing, pane, title, notes, style);
}

/// The cell at a slot or, where cells are merged, one in its square that has the state that is shown.
std::optional<u64> shown_id(const Pane& pane, Slot slot) {
    constexpr u64 widest_search = 64;
    const Lattice& lattice = pane.sheet->lattice;
    const u64 side = std::min(pane.bands.merge, widest_search);
    std::vector<u64> ids;
    for (u64 y = slot.y / side * side; y < (slot.y / side + 1) * side; ++y) {
        for (u64 x = slot.x / side * side; x < (slot.x / side + 1) * side; ++x) {
            if (const auto id = lattice.id_at({x, y})) ids.push_back(*id);
        }
    }
    if (ids.empty()) return std::nullopt;
    std::ranges::sort(ids);
    const std::vector<CellCode> codes = codes_of(*pane.sheet, ids);
    const auto worst = std::ranges::max_element(codes, {}, &CellCode::state);
    if (worst->state() == CellState::Empty) return std::nullopt;
    const auto own = lattice.id_at(slot);
    if (own && codes[std::ranges::lower_bound(ids, *own) - ids.begin()].state() == worst->state()) return own;
    return ids[worst - codes.begin()];
}

/// While the answers are hidden, so is a grid whose size is a sum.
std::string call_in_view(const Frame& frame) {
    const run::Outcome& outcome = *frame.outcome;
    std::string call = outcome.launch_text().call;
    const auto is_hidden = [](const std::string& sum) { return sum.ends_with('?'); };
    if (!frame.view.hidden || std::ranges::none_of(grid_sums(*outcome.scene, outcome.setup, true), is_hidden))
        return call;
    const std::size_t from = call.find("<<<") + 3,
                      end = call.compare(from, 4, "dim3") == 0 ? call.find(')', from) + 1 : call.find(',', from);
    return call.replace(from, end - from, "?");
}

}  // namespace

void draw_stage(Drawing& drawing, const Stage& stage, const Frame& frame, const Style& style) {
    draw_line(drawing, {stage.title, Font::TextBold, style.theme.accent}, style.text_size(16), stage.title_area, style);
    // Where the call is too long, the launch's shape matters more than the arguments.
    std::string call = call_in_view(frame);
    if (style.width(call, Font::CodeBold, style.text_size(11)) > stage.call.width() &&
        call.find(">>>") != std::string::npos)
        call.resize(call.find(">>>") + 3);
    draw_line(drawing, {call, Font::CodeBold, style.theme.ink}, style.text_size(20), stage.call, style);
    if (stage.threads) draw_threads(drawing, *stage.threads, frame, style);
    for (const Pane* pane : stage.panes()) {
        if (!pane->sheet->buffer) continue;
        draw_memory(drawing, *pane, frame, style, stage.others.empty());
        if (pane->folding && !pane->folding->arrows.empty())
            draw_strip_arrows(drawing, *stage.threads, *pane, frame, style);
    }
    draw_links(drawing, stage, frame, style);
}

std::optional<u64> focused_id(const Pane& pane, const Frame& frame) {
    const std::vector<u64> ids = linked_ids(pane, frame);
    return ids.empty() ? std::nullopt : std::optional(ids[0]);
}

std::optional<scene::Selection> pick(const Stage& stage, const Frame& frame, Point point) {
    for (const Pane* pane : stage.panes()) {
        const Sheet& sheet = *pane->sheet;
        const auto slot = slot_under(pane->lens, sheet.lattice, point);
        const auto id = slot ? shown_id(*pane, *slot) : std::nullopt;
        if (!id) continue;
        scene::Selection selection = selection_of(sheet, *id);
        if (sheet.buffer && pane != &*stage.memory) selection.array = frame.outcome->job().buffers[*sheet.buffer].name;
        return selection;
    }
    return std::nullopt;
}

}  // namespace gridlens::picture
