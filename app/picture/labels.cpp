#include "app/picture/labels.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "app/picture/element_values.h"
#include "app/picture/typeset.h"

namespace gridlens::picture {
namespace {

using run::Frame;

std::string thread_label(const Frame& frame, u64 block_rank, Dim3 index) {
    const LaunchShape& shape = frame.outcome->shape();
    if (frame.view.thread_label == scene::ThreadLabel::Global) {
        const Dim3 block = index_of(block_rank, shape.grid);
        index = {block.x * shape.block.x + index.x, block.y * shape.block.y + index.y};
    }
    return frame.outcome->launch_text().dimensions == 1 ? std::to_string(index.x)
                                                        : fmt::format("{},{}", index.x, index.y);
}

std::vector<std::string> thread_labels(const Frame& frame, std::span<const u64> ids) {
    std::vector<std::string> labels;
    for (const ThreadCell& cell : gather<ThreadCell>(*frame.outcome->record.cells.threads, ids))
        labels.push_back(cell.state() == ThreadState::NotRun ? ""
                                                             : thread_label(frame, cell.block, cell.thread_index()));
    return labels;
}

std::vector<std::string> memory_labels(const Sheet& sheet, const Frame& frame, std::span<const u64> ids) {
    std::vector<std::string> labels;
    std::vector<u64> inside;
    const bool by_value = frame.view.memory_label == scene::MemoryLabel::Value;
    for (const u64 id : ids) {
        labels.push_back(by_value ? "!" : std::to_string(static_cast<i64>(id - sheet.lead)));
        if (by_value && id - sheet.lead < sheet.count) inside.push_back(id - sheet.lead);
    }
    const ElementValues values = values_at(frame, *sheet.buffer, inside);
    const auto first = std::ranges::lower_bound(ids, sheet.lead) - ids.begin();
    const ValueType& type = frame.outcome->job().buffers[*sheet.buffer].type;
    for (std::size_t i = 0; i < inside.size(); ++i)
        labels[first + i] = values[i].empty() ? "?" : short_value(type, values[i]);
    return labels;
}

}  // namespace

std::vector<std::string> labels_of(const Sheet& sheet, const Frame& frame, std::span<const u64> ids) {
    return sheet.buffer ? memory_labels(sheet, frame, ids) : thread_labels(frame, ids);
}

float widest_label(const Sheet& sheet, const Frame& frame, std::span<const u64> ids, const Style& style) {
    std::vector<std::string> labels;
    if (sheet.buffer) labels = memory_labels(sheet, frame, ids);
    const Dim3 block = sheet.shape.block;
    for (const u64 id : sheet.buffer ? std::span<const u64>() : ids)
        labels.push_back(thread_label(frame, id / block.count(), index_of(id % block.count(), block)));
    float widest = 0;
    for (const std::string& label : labels) widest = std::max(widest, style.measure(label, Font::Text));
    return widest;
}

std::optional<std::string> value_of(const Frame& frame, std::size_t buffer, u64 index) {
    const ElementValues values = values_at(frame, buffer, {&index, 1});
    if (values[0].empty()) return std::nullopt;
    return value_text(frame.outcome->job().buffers[buffer].type, values[0]);
}

bool draw_labels(Drawing& drawing, const Pane& pane, const Frame& frame, const Style& style) {
    const auto cell = static_cast<float>(pane.lens.scale);
    const bool in_strip = pane.folding && pane.folding->in_strip;
    if (in_strip ? pane.folding->label_size == 0 : pane.bands.merge > 1 || cell < style.smallest_text * 1.4F)
        return false;
    if (frame.view.hidden) return false;
    std::map<u64, Rect> rects;
    for (const Band& row : pane.bands.rows) {
        for (const Band& column : pane.bands.columns) {
            const auto id = pane.sheet->lattice.id_at({column.index, row.index});
            if (id) rects[*id] = {column.from, row.from, column.to, row.to};
        }
    }
    const std::vector<u64> ids(std::views::keys(rects).begin(), std::views::keys(rects).end());
    // The last cell mostly has the longest label. If that does not fit, the record need not be read.
    const auto end = std::ranges::lower_bound(ids, pane.sheet->lead + pane.sheet->count);
    if (!in_strip && end != ids.begin() &&
        widest_label(*pane.sheet, frame, {&end[-1], 1}, style) * style.smallest_text > cell * 0.94F)
        return false;
    const std::vector<CellCode> codes = codes_of(*pane.sheet, ids);
    const std::vector<std::string> labels = labels_of(*pane.sheet, frame, ids);

    float widest = 0.01F;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (codes[i].state() != CellState::Empty) widest = std::max(widest, style.measure(labels[i], Font::Text));
    }
    const float comfortable = std::min(cell * 0.44F, cell * 0.76F / widest);
    const float size = in_strip ? pane.folding->label_size
                                : std::max(std::floor(std::min(comfortable, style.text_size(26))), style.smallest_text);
    if (!in_strip && size * widest > cell * 0.94F) return false;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const Rect& rect = rects[ids[i]];
        const Point middle = rect.centre();
        const float half = std::min(size * widest, rect.width()) / 2;
        const Rect ink = {middle.x - half, middle.y - size / 2, middle.x + half, middle.y + size / 2};
        // Half a number would be another number.
        if (codes[i].state() == CellState::Empty || ink.clipped(pane.lens.viewport) != ink) continue;
        put(drawing, style, {labels[i], Font::Text, look_of(codes[i], style.theme).label}, size, middle, Align::Centre);
    }
    return true;
}

std::vector<std::string> grid_sums(const scene::Scene& scene, const scene::Setup& setup, bool hidden) {
    std::vector<std::string> sums = scene.launch_list->grid_arithmetic(scene, setup);
    for (std::string& sum : sums) {
        if (const std::size_t at = sum.rfind(" = "); hidden && at != std::string::npos)
            sum = sum.substr(0, at) + " = ?";
    }
    return sums;
}

}  // namespace gridlens::picture
