// What the launches so far have done to a buffer. Passing it on costs nothing while a launch leaves the buffer alone.
#pragma once

#include <memory>

#include "gpu/record/record.h"

namespace gridlens::check {

struct Touched {
    std::shared_ptr<const Store> cells;  ///< as a launch starts with them: only the `..._earlier` flags are set
    u64 elements = 0;                    ///< how many were read or written
    u64 first_untouched = 0;
    std::shared_ptr<const ByteSet> set;  ///< the bytes that something has set; null if all are
};

/// Before a job's first launch.
Touched touched_before(const Buffer& buffer);

/// After a launch that left these cells.
Touched touched_after(std::shared_ptr<const Store> cells, const BufferSummary& summary,
                      std::shared_ptr<const ByteSet> set);

}  // namespace gridlens::check
