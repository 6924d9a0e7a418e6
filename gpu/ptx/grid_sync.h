// The instructions in which cooperative_groups.h does a grid's sync(). nvcc inlines that function even with -G, so they
// are known by their spelling and by the header that they come from.
#pragma once

#include "gpu/ptx/module.h"

namespace gridlens::ptx {

enum class GridSyncPart : u8 {
    None,
    Abort,   ///< the call with which sync() gives up in a launch that is not cooperative
    Arrive,  ///< the atomic with which a block's first thread counts its block as arrived
    Wait,    ///< the load that this thread then repeats, until the count's top bit has changed
};

GridSyncPart grid_sync_part(const Module& module, const Instruction& instruction);

/// Whether the kernel calls a grid_group's sync() or barrier_arrive(), and so needs a cooperative launch.
bool syncs_grid(const Module& module, const Function& kernel);

}  // namespace gridlens::ptx
