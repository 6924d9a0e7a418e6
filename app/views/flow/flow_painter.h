// Draws a flow graph as a frame sees it: up to its cursor, and with its selection picked out.
#pragma once

#include "app/views/flow/flow_graph.h"
#include "app/views/parts.h"

namespace gridlens::views {

/// What the frame's selection is in a graph.
struct FlowFocus {
    flow::ValueSet related;    ///< empty if nothing of the graph is selected
    std::vector<u32> columns;  ///< that must not fold away
    std::optional<u32> row;    ///< the latest that has begun, while the cursor is inside the launch
};

/// Whether the thread has come to this time by the frame's cursor.
bool has_happened(const FlowGraph& graph, const run::Frame& frame, u32 thread, flow::Phase phase, u32 time);

float wanted_flow_height(const FlowGraph& graph, const Style& style);

void paint_flow(const Sketch& sketch, Rect area, const FlowGraph& graph, const run::Frame& frame,
                const FlowFocus& focus);

}  // namespace gridlens::views
