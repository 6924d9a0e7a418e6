#include "app/views/flow/flow_marking.h"

#include <ranges>
#include <set>

namespace gridlens::views {
namespace {

using flow::ValueId, flow::ValueSet;

/// The last values of the global arrays that were written. Those that were used on the way are no results where the
/// array only hands values on, or where a reduction works in it and leaves few others.
ValueSet results_of(const FlowGraph& graph) {
    const flow::History& history = graph.part.history;
    ValueSet used(history.values().size()), results(used.size());
    std::map<flow::Element, ValueId> latest;
    std::set<u32> written, rewritten;
    const auto note = [&](ValueId value) {
        if (!flow::outlives_block(history.arrays()[history[value].element.array])) return;
        ValueId& kept = latest.try_emplace(history[value].element, value).first->second;
        if (kept != value) rewritten.insert(history[value].element.array);
        kept = std::max(kept, value);
        if (history[value].origin != flow::Origin::Start) written.insert(history[value].element.array);
    };
    for (const FlowRow& row : graph.rows) {
        for (const FlowNode& node : row.nodes) {
            for (const FlowArrow& arrow : node.arrows) {
                if (!node.step.keeps && !arrow.compared) used[arrow.value] = true;
            }
        }
        for (const FlowCell& cell : row.cells) {
            note(cell.value);
            std::ranges::for_each(cell.copies, note);
            // Each copy is made from the one before it.
            for (std::size_t at = 0; at < cell.copies.size(); ++at)
                used[at == 0 ? cell.value : cell.copies[at - 1]] = true;
        }
    }
    std::map<u32, std::pair<u32, u32>> counts;  // by array: elements, and those that nothing used
    for (const auto& [element, value] : latest) {
        ++counts[element.array].first;
        if (!used[value]) ++counts[element.array].second;
    }
    for (const auto& [element, value] : latest) {
        const auto [all, unused] = counts[element.array];
        const bool all_count = rewritten.contains(element.array) ? 3 * unused > all : unused != 0;
        results[value] = written.contains(element.array) && (!used[value] || all_count);
    }
    if (!written.empty()) return results;
    for (const FlowCell& cell : graph.rows.back().cells) results[cell.value] = true;
    return results;
}

/// A lost value is an input of a reduction that reaches no result, or is made of such values alone.
void mark_lost_values(FlowGraph& graph, const ValueSet& needed) {
    const flow::History& history = graph.part.history;
    ValueSet lost(needed.size());
    for (FlowRow& row : graph.rows) {
        for (FlowNode& node : row.nodes) {
            const auto is_lost = [&lost](const FlowArrow& arrow) -> bool { return lost[arrow.value]; };
            node.lost = !node.needed && !node.arrows.empty() && std::ranges::all_of(node.arrows, is_lost);
            if (node.lost) lost[node.step.value] = true;
        }
        for (FlowCell& cell : row.cells) {
            const flow::Value& value = history[cell.value];
            const bool is_input = history.arrays()[value.element.array].name == history.loses_from(value.phase.launch);
            if (value.origin == flow::Origin::Start && is_input && !needed[cell.value]) lost[cell.value] = true;
            for (const ValueId copy : cell.copies) lost[copy] = lost[cell.value];
            cell.lost = lost[cell.value] && cell.is_new;
        }
    }
}

/// What all the threads of a row agree on.
flow::Counters counters_of(const flow::History& history, const FlowRow& row) {
    std::set<std::pair<flow::Phase, u32>> places;
    for (const FlowNode& node : row.nodes) places.emplace(node.step.phase, node.step.line);
    std::optional<flow::Counters> agreed;
    for (const auto& [phase, line] : places) {
        const flow::Counters own = history.counters(phase, line);
        if (!agreed) agreed = own;
        std::erase_if(*agreed, [&own](const auto& counter) { return std::ranges::count(own, counter) == 0; });
    }
    return agreed.value_or(flow::Counters());
}

/// A variable's values in the rows that have it.
struct Counter {
    std::string name;
    std::vector<std::size_t> rows;
    std::set<std::string> values;
    u32 changes = 0;
};

/// The variables that change, with the best first.
std::vector<Counter> changing_counters(const std::vector<flow::Counters>& by_row) {
    std::map<std::string, Counter> all;
    for (std::size_t row = 0; row < by_row.size(); ++row) {
        for (const auto& [name, value] : by_row[row]) {
            Counter& counter = all.try_emplace(name, Counter{name}).first->second;
            if (!counter.rows.empty() && by_row[counter.rows.back()].at(name) != value) ++counter.changes;
            counter.rows.push_back(row);
            counter.values.insert(value);
        }
    }
    std::vector<Counter> changing;
    for (const auto& [name, counter] : all) {
        if (counter.changes != 0) changing.push_back(counter);
    }
    std::ranges::stable_sort(changing, std::greater(), &Counter::changes);
    return changing;
}

}  // namespace

void mark_needed_values(FlowGraph& graph) {
    ValueSet unmarked = results_of(graph), needed = unmarked;
    for (FlowRow& row : graph.rows | std::views::reverse) {
        for (FlowCell& cell : row.cells) {
            for (const ValueId copy : cell.copies) {
                if (needed[copy]) needed[cell.value] = true;
                cell.is_result |= unmarked[copy];
                unmarked[copy] = false;
            }
            cell.needed = needed[cell.value];
            cell.is_result |= unmarked[cell.value];
            unmarked[cell.value] = false;
        }
        for (FlowNode& node : row.nodes) node.needed = needed[node.step.value];
        std::erase_if(row.nodes, [](const FlowNode& node) { return node.step.keeps && !node.needed; });
        for (const FlowNode& node : row.nodes) {
            for (const FlowArrow& arrow : node.arrows) {
                if (node.needed) needed[arrow.value] = true;
            }
        }
    }
    mark_lost_values(graph, needed);
}

void name_rows(FlowGraph& graph) {
    std::vector<flow::Counters> by_row;
    by_row.reserve(graph.rows.size());
    for (const FlowRow& row : graph.rows) by_row.push_back(counters_of(graph.part.history, row));
    // Each loop of a kernel may have a counter of its own.
    for (std::vector<Counter> found; !(found = changing_counters(by_row)).empty();) {
        const Counter& inner = found[0];
        const auto outer = std::ranges::find_if(found, [&inner](const Counter& other) {
            return other.rows == inner.rows && other.changes < inner.changes;
        });
        const bool repeats = inner.values.size() < inner.rows.size();
        for (const std::size_t row : inner.rows) {
            if (repeats && outer != found.end())
                graph.rows[row].counters.emplace_back(outer->name, by_row[row].at(outer->name));
            graph.rows[row].counters.emplace_back(inner.name, by_row[row].at(inner.name));
            by_row[row].clear();
        }
    }
}

}  // namespace gridlens::views
