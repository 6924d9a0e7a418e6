// The words of the flow view: what its cells say, and its tips.
#pragma once

#include "app/views/flow/flow_graph.h"

namespace gridlens::views {

/// The value in as few characters as a cell has room for: "17", "0.59" or "1.2e9". An unset value is "?".
std::string cell_text(const flow::History& history, flow::ValueId value);

/// "s[3]", "tile[1][2]", or "v of thread 3"
std::string element_name(const flow::History& history, flow::ValueId value);

std::string cell_tip(const FlowGraph& graph, const FlowCell& cell);
std::string node_tip(const FlowGraph& graph, const FlowNode& node);

}  // namespace gridlens::views
