// The chart of the model of blocks on SMs: a row for each SM, and time running to the right.
#pragma once

#include "app/views/parts.h"
#include "gpu/model/block_schedule.h"

namespace gridlens::views {

enum class BlockStage : u8 { Waiting, Running, Done };

/// A schedule, as far as the time cursor has come. Times count in those of the median block.
struct SmChart {
    run::Frame frame;
    std::shared_ptr<const model::BlockSchedule> schedule;
    double span = 1;                         ///< of the time axis
    bool even = true;                        ///< the blocks last about as long as each other
    u32 done = 0, started = 0;               ///< blocks; the started ones are the first in the queue
    std::optional<model::BlockSpan> latest;  ///< the last to finish so far
    std::optional<u32> selected;             ///< a position in the queue

    BlockStage stage_of(const model::BlockSpan& placed) const;
    u32 rank_at(u32 position) const;
};

/// Blocks merge where they are too small to tell apart.
void draw_sm_chart(const Sketch& sketch, Rect area, const SmChart& chart);

/// One block, in its hue, with its index if there is room.
void draw_block_chip(const Sketch& sketch, const Rect& rect, const run::Frame& frame, u32 rank, BlockStage stage);

/// "5" or "(5, 2)".
std::string block_index_text(const run::Frame& frame, u32 rank);

}  // namespace gridlens::views
