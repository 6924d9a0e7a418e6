// The chart of the model inside one SM: a row for each warp of one scheduler, and cycles running to the right.
#pragma once

#include "app/views/parts.h"
#include "gpu/model/warp_schedule.h"

namespace gridlens::views {

struct PickedWarp {
    u32 block = 0, warp = 0;  ///< the block's rank, and one of its warps
    u32 line = 0;             ///< that the time cursor has that warp on; 0 for none
    bool marked = false;      ///< the user chose the warp
};

struct WarpChart {
    run::Frame frame;
    PickedWarp picked;
    u32 block_warps = 0;
    u32 cycle = 0;  ///< that the line and the close-up are at
    model::WarpSchedule turns;

    const model::WarpRow& picked_row() const { return turns.rows[picked.warp / model::schedulers_per_sm]; }
};

std::vector<Hotspot> draw_warp_chart(Drawing& drawing, const Style& style, Rect area, const WarpChart& chart);

void go_to_cycle(scene::State& state, u32 cycle);

}  // namespace gridlens::views
