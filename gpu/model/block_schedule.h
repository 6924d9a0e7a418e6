// A model of blocks on SMs. The blocks queue; the first are dealt to the SMs in turn, until each holds as many as fit,
// and each later one takes the first place that comes free. Blocks do not slow each other down.
#pragma once

#include <functional>
#include <vector>

#include "gpu/base/control.h"
#include "gpu/base/numbers.h"

namespace gridlens::model {

/// A block's time in a place. Place p is on SM p % sms.
/// In a very long queue a span stands for `blocks` blocks, one after another, that are a wave apart in the queue.
struct BlockSpan {
    u32 position = 0;  ///< in the queue
    u32 blocks = 1;
    u32 place = 0;
    double start = 0, end = 0;
};

struct BlockSchedule {
    u32 blocks = 0, sms = 0, per_sm = 0;
    std::vector<BlockSpan> spans;  ///< by position, and so by start
    double end = 0, work = 0;      ///< `work` is the sum of the blocks' durations

    u32 places() const { return sms * per_sm; }
    u32 waves() const { return static_cast<u32>(ceil_div(blocks, places())); }

    /// The span of the one block at this position in the queue.
    BlockSpan span_of(u32 position) const;

    /// The span that brings the number of finished blocks to `done`, which is at least 1.
    const BlockSpan& finishing(u32 done) const;
};

/// Orders spans as they finish.
inline bool ends_before(const BlockSpan& a, const BlockSpan& b) {
    return std::pair(a.end, a.position) < std::pair(b.end, b.position);
}

/// `duration` takes a position in the queue. All three counts are at least 1.
BlockSchedule schedule_blocks(u32 blocks, u32 sms, u32 per_sm, const std::function<double(u32)>& duration,
                              Control& control);

}  // namespace gridlens::model
