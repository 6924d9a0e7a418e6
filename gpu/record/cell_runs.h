// Lets a reader take a run of alike cells at once from a store that keeps its cells as runs.
#pragma once

#include "gpu/base/numbers.h"

namespace gridlens {

template <class Cell>
class CellRuns {
public:
    /// Cells in a row that differ only in which lane of one warp they name, and in a thread's element.
    struct Run {
        Cell first;
        u32 count = 0;  ///< 0 where the cells have to be read. A run may reach past the store's end.
    };

    virtual ~CellRuns() = default;
    virtual Run run_from(u64 index) const = 0;
};

}  // namespace gridlens
