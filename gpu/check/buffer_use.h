// What the launches so far have done to a buffer. Passing this on costs nothing while a launch leaves the buffer alone.
#pragma once

#include <memory>

#include "gpu/record/record.h"

namespace gridlens::check {

struct BufferUse {
    std::shared_ptr<const Store> cells;  ///< as a launch starts with them: only the `..._earlier` flags are set
    u64 elements = 0;                    ///< how many were read or written
    u64 first_untouched = 0;
    std::shared_ptr<const ByteSet> set;  ///< the bytes that something has set; null if all are
};

/// The buffer's use before a job's first launch.
BufferUse buffer_use_before(const Buffer& buffer);

/// The buffer's use after a launch that left these cells.
BufferUse buffer_use_after(std::shared_ptr<const Store> cells, const BufferSummary& summary,
                           std::shared_ptr<const ByteSet> set);

}  // namespace gridlens::check
