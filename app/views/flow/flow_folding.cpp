#include "app/views/flow/flow_folding.h"

namespace gridlens::views {
namespace {

/// The first new cell of the row that is lost, or is needed though it is unset or in a race.
const FlowCell* first_fault(const FlowGraph& graph, const FlowRow& row) {
    const auto found = std::ranges::find_if(row.cells, [&graph](const FlowCell& cell) {
        const flow::Value& value = graph.part.history[cell.value];
        return cell.is_new && (cell.lost || value.raced || (value.unset && cell.needed));
    });
    return found == row.cells.end() ? nullptr : &*found;
}

}  // namespace

FoldedAxis::FoldedAxis(u32 count, float room, std::span<const std::vector<u32>> groups) : count_(count) {
    std::set<u32> kept;
    if (static_cast<float>(count) <= room) {
        for (u32 index = 0; index < count; ++index) kept.insert(index);
        groups = {};
    }
    for (const std::vector<u32>& group : groups) {
        if (!kept.empty() && static_cast<float>(group.size()) > room) continue;
        std::set<u32> more = kept;
        more.insert(group.begin(), group.end());
        if (more.size() == kept.size()) continue;
        lay_out(more);
        if (kept.empty() || length_ <= room) kept = std::move(more);
    }
    lay_out(kept);
}

void FoldedAxis::lay_out(const std::set<u32>& kept) {
    centres_.clear();
    folds_.clear();
    length_ = 0;
    const auto show = [this](u32 index) { centres_[index] = (length_ += 1) - 0.5F; };
    u32 next = 0;
    const auto skip_to = [&](u32 index) {
        // One row or column takes hardly more room than its fold would.
        if (index == next + 1) show(next);
        if (index > next + 1) folds_.push_back({next, index, (length_ += fold_length) - fold_length / 2});
    };
    for (const u32 index : kept) {
        skip_to(index);
        show(index);
        next = index + 1;
    }
    skip_to(count_);
}

float FoldedAxis::centre(u32 index) const {
    const auto found = centres_.find(index);
    return found != centres_.end() ? found->second : std::ranges::upper_bound(folds_, index, {}, &Fold::end)->centre;
}

FoldedAxis fold_rows(const FlowGraph& graph, float room, std::optional<u32> focus) {
    const auto count = static_cast<u32>(graph.rows.size());
    std::vector<std::vector<u32>> groups = {{0, count - 1}};
    const auto add = [&groups](u32 row) { groups.push_back({std::max(row, 1U) - 1, row}); };
    if (focus) add(*focus);
    const auto faulty = std::ranges::find_if(graph.rows, [&](const FlowRow& row) { return first_fault(graph, row); });
    if (faulty != graph.rows.end()) add(static_cast<u32>(faulty - graph.rows.begin()));
    for (u32 away = 1; away < count && static_cast<float>(away) < room; ++away) {
        groups.push_back({away});
        groups.push_back({count - 1 - away});
    }
    return {count, room, groups};
}

FoldedAxis fold_columns(const FlowGraph& graph, const FoldedAxis& rows, float room, std::span<const u32> focus) {
    std::vector<std::vector<u32>> groups = {{0, graph.columns - 1}};
    for (const u32 column : focus) groups.push_back({column});
    std::vector<std::vector<const FlowNode*>> working;
    for (const auto& [number, centre] : rows.shown()) {
        const FlowRow& row = graph.rows[number];
        if (const FlowCell* const fault = first_fault(graph, row)) groups.push_back({fault->column});
        // The columns before a further strip hold its name.
        for (const FlowStrip& strip : row.strips) {
            groups.push_back({strip.first_column});
            if (&strip != row.strips.data()) groups.back().push_back(strip.first_column - 1);
        }
        working.emplace_back();
        for (const FlowNode& node : row.nodes) {
            if (node.needed && static_cast<float>(working.back().size()) < room) working.back().push_back(&node);
        }
    }
    for (std::size_t at = 0; static_cast<float>(at) < room; ++at) {
        for (const std::vector<const FlowNode*>& nodes : working) {
            if (at >= nodes.size()) continue;
            groups.push_back({nodes[at]->column});
            for (const FlowArrow& arrow : nodes[at]->arrows) groups.back().push_back(arrow.column);
        }
    }
    for (u32 column = 0; column < graph.columns && static_cast<float>(column) < room; ++column)
        groups.push_back({column});
    return {graph.columns, room, groups};
}

}  // namespace gridlens::views
