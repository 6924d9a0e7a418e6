// What the cells and rows of a flow graph mean: which values matter, and which iteration each row is.
#pragma once

#include "app/views/flow/flow_graph.h"

namespace gridlens::views {

/// Marks the results, the values that they need, and the lost values. Drops the comparisons that keep a value which is
/// not needed.
void mark_needed_values(FlowGraph& graph);

/// Gives each row the values of the variables or the parameters that change from row to row.
void name_rows(FlowGraph& graph);

}  // namespace gridlens::views
