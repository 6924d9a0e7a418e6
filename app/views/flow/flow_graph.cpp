#include "app/views/flow/flow_graph.h"

#include <fmt/format.h>

#include <set>

#include "app/views/flow/flow_columns.h"
#include "app/views/flow/flow_marking.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

constexpr u64 most_flow_values = u64{1} << 19, most_flow_cells = u64{1} << 21;

void refuse_more_than(u64 most, u64 count, std::string_view what) {
    if (count <= most) return;
    throw Unsupported(fmt::format("This flow has more than {} {}, which are too many to draw. Try a smaller size.",
                                  grouped(most), what));
}

class RowBuilder {
public:
    explicit RowBuilder(FlowGraph& graph, const Control& control)
        : graph_(graph),
          history_(graph.part.history),
          steps_(steps_of(graph.part, control)),
          columns_(columns_of(steps_)),
          held_(steps_.track_of.size()),
          shown_at_(history_.values().size()) {
        for (const flow::ValueId start : steps_.starts) held_[steps_.slot_of[start]] = start;
    }

    void build() {
        graph_.columns = columns_.count;
        for (std::size_t number = 0; number < columns_.tracks_in_row.size(); ++number) {
            const std::span<const FlowStep> steps = number == 0 ? std::span<const FlowStep>() : steps_.rows[number - 1];
            for (const FlowStep& step : steps) held_[steps_.slot_of[step.value]] = step.value;
            const bool is_only_row = graph_.rows.size() == 1 && number == steps_.rows.size();
            if (!is_only_row && only_copies(number, steps)) {
                merge_copies(number);
            } else if (!columns_.tracks_in_row[number].empty()) {
                add_row(number, steps);
            }
        }
    }

private:
    struct Place {
        u32 row = 0, column = 0;
    };

    u32 column_of(flow::ValueId value) const { return columns_.of_slot[steps_.slot_of[value]]; }

    void add_row(std::size_t number, std::span<const FlowStep> steps) {
        FlowRow row;
        for (const FlowStep& step : steps) {
            row.by_host = step.by_host;
            if (step.by_host) continue;
            FlowNode& node = row.nodes.emplace_back(FlowNode{step, column_of(step.value)});
            for (const bool compared : {false, true}) {
                for (const flow::ValueId value : compared ? step.compared : step.operands) {
                    if (const std::optional<Place>& from = shown_at_[value])
                        node.arrows.push_back({from->row, from->column, value, compared});
                }
            }
        }
        for (const u32 track : columns_.tracks_in_row[number]) {
            const auto [array, first, slots] = steps_.tracks[track];
            row.strips.push_back({columns_.of_slot[first], columns_.of_slot[first + slots - 1], array, array});
            for (u32 slot = first; slot < first + slots; ++slot) {
                const std::optional<flow::ValueId> value = held_[slot];
                if (!value) continue;
                row.cells.push_back({.value = *value, .column = columns_.of_slot[slot], .is_new = !shown_at_[*value]});
                shown_at_[*value] = {static_cast<u32>(graph_.rows.size()), columns_.of_slot[slot]};
            }
        }
        refuse_more_than(most_flow_cells, cells_ += row.cells.size(), "cells");
        std::ranges::sort(row.cells, {}, &FlowCell::column);
        std::ranges::stable_sort(row.nodes, {}, &FlowNode::column);
        std::ranges::sort(row.strips, {}, &FlowStrip::first_column);
        graph_.rows.push_back(std::move(row));
    }

    /// The values of the row's arrays that have had no cell yet.
    std::vector<flow::ValueId> unshown_in(std::size_t number) const {
        std::vector<flow::ValueId> values;
        for (const u32 track : columns_.tracks_in_row[number]) {
            const FlowTrack& slots = steps_.tracks[track];
            for (const std::optional<flow::ValueId>& value : std::span(held_).subspan(slots.first_slot, slots.slots)) {
                if (value && !shown_at_[*value]) values.push_back(*value);
            }
        }
        return values;
    }

    bool copies_from_above(const FlowStep& step) const {
        if (step.operands.size() != 1) return false;
        const flow::ValueId operand = step.operands[0];
        const std::optional<Place>& from = shown_at_[operand];
        return from && from->row + 1 == graph_.rows.size() && from->column == column_of(step.value) &&
               history_[operand].element.array != history_[step.value].element.array &&
               std::ranges::equal(history_.bytes(operand), history_.bytes(step.value));
    }

    /// Whether the row only copies the values above it into other arrays, and has any other values under gaps.
    bool only_copies(std::size_t number, std::span<const FlowStep> steps) const {
        std::set<flow::ValueId> copies;
        std::set<u32> tracks;
        for (const FlowStep& step : steps) {
            if (step.keeps || !step.compared.empty() || step.atomics != 0 || history_[step.value].raced) return false;
            if (step.operands.empty()) continue;
            if (!copies_from_above(step)) return false;
            copies.insert(step.value);
            tracks.insert(steps_.track_of_value(step.value));
        }
        const auto has_room = [&](flow::ValueId value) {
            return copies.contains(value) || graph_.rows.back().cell_at(column_of(value)) == nullptr;
        };
        return !copies.empty() && tracks.size() == columns_.tracks_in_row[number].size() &&
               std::ranges::all_of(unshown_in(number), has_room);
    }

    void merge_copies(std::size_t number) {
        FlowRow& row = graph_.rows.back();
        std::vector<u32> copied(row.strips.size());
        for (const flow::ValueId value : unshown_in(number)) {
            const u32 column = column_of(value);
            shown_at_[value] = {static_cast<u32>(graph_.rows.size() - 1), column};
            const auto cell = std::ranges::lower_bound(row.cells, column, {}, &FlowCell::column);
            if (cell == row.cells.end() || cell->column != column) {
                row.cells.insert(cell, {.value = value, .column = column, .is_new = true});
                continue;
            }
            cell->copies.push_back(value);
            for (std::size_t at = 0; at < copied.size(); ++at) {
                FlowStrip& strip = row.strips[at];
                if (column < strip.first_column || column > strip.last_column) continue;
                if (2 * ++copied[at] > strip.last_column - strip.first_column)
                    strip.named_array = history_[value].element.array;
            }
        }
    }

    FlowGraph& graph_;
    const flow::History& history_;
    FlowSteps steps_;
    FlowColumns columns_;
    std::vector<std::optional<flow::ValueId>> held_;  ///< by slot
    std::vector<std::optional<Place>> shown_at_;      ///< by ValueId: the latest cell
    u64 cells_ = 0;
};

}  // namespace

const FlowCell* FlowRow::cell_at(u32 column) const {
    const auto found = std::ranges::lower_bound(cells, column, {}, &FlowCell::column);
    return found != cells.end() && found->column == column ? &*found : nullptr;
}

FlowGraph graph_of(FollowedPart part, const Control& control) {
    refuse_more_than(most_flow_values, part.history.values().size(), "values");
    FlowGraph graph = {std::move(part)};
    RowBuilder(graph, control).build();
    if (graph.rows.empty()) return graph;
    name_rows(graph);
    mark_needed_values(graph);
    return graph;
}

}  // namespace gridlens::views
