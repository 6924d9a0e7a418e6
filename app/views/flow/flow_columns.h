// Gives each element of the flow view a column, in which it stays from row to row.
#pragma once

#include "app/views/flow/flow_steps.h"

namespace gridlens::views {

struct FlowColumns {
    std::vector<u32> of_slot;
    /// The tracks that each row of cells shows. Row 0 comes before the steps of FlowSteps::rows[0].
    std::vector<std::vector<u32>> tracks_in_row;
    u32 count = 0;
};

/// Results stand under their operands where they can. Arrays that share a row stand side by side.
FlowColumns columns_of(const FlowSteps& steps);

}  // namespace gridlens::views
