// For a reader that has no use for each cell of a store that keeps them in a shorter form.
#pragma once

#include "gpu/base/numbers.h"

namespace gridlens {

template <class Cell>
class CellRuns {
public:
    /// Cells in a row that differ only in which lane of one warp they name, and in a thread's element.
    struct Run {
        Cell first;
        u32 count = 0;  ///< 0 where the cells have to be read. It may reach past the store's end.
    };

    virtual ~CellRuns() = default;
    virtual Run run_from(u64 index) const = 0;
};

}  // namespace gridlens
