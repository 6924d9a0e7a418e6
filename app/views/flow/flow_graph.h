// The rows, cells and arrows of the flow view, in columns but not yet in pixels.
#pragma once

#include "app/views/flow/flow_steps.h"

namespace gridlens::views {

struct FlowCell {
    flow::ValueId value = 0;
    u32 column = 0;
    /// Values that only copy this one into another array. They have no cells of their own.
    std::vector<flow::ValueId> copies;
    bool is_new = false;
    bool needed = false;  ///< it is a result, or goes on into one
    bool lost = false;    ///< a reduction should have needed it
    bool is_result = false;
};

struct FlowArrow {
    u32 row = 0, column = 0;  ///< where it starts
    flow::ValueId value = 0;
    bool compared = false;
};

/// A thread at work, above the cell of its result.
struct FlowNode {
    FlowStep step;
    u32 column = 0;
    std::vector<FlowArrow> arrows;
    bool needed = false, lost = false;
};

/// The cells of one array in a row.
struct FlowStrip {
    u32 first_column = 0, last_column = 0;
    u32 array = 0;
    u32 named_array = 0;  ///< another than `array` where most of the cells are copied there
};

struct FlowRow {
    std::vector<FlowCell> cells;  ///< by column
    std::vector<FlowNode> nodes;  ///< by column
    std::vector<FlowStrip> strips;
    std::vector<std::pair<std::string, std::string>> counters;  ///< that tell this row from the others: name and value
    bool by_host = false;                                       ///< the host has stored the row's new values

    const FlowCell* cell_at(u32 column) const;
};

struct FlowGraph {
    FollowedPart part;
    std::vector<FlowRow> rows;  ///< none if no thread stores or shuffles anything
    u32 columns = 0;
};

/// Throws Unsupported if the graph would be too large.
FlowGraph graph_of(FollowedPart part, const Control& control);

}  // namespace gridlens::views
