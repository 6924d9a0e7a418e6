// How long the GPU's engines take over a piece of work, and when they have room for it.
#pragma once

#include "gpu/model/host_schedule.h"
#include "gpu/model/interval_map.h"

namespace gridlens::model::host {

/// Shares of an engine are in thousandths.
inline constexpr u32 whole_engine = 1000;

u64 time_for(u64 bytes, double rate);

struct KernelCost {
    u64 duration = 0;
    u32 share = 0;  ///< of the SMs or of the bandwidth, whichever is larger
};

/// `launch` has at least one block.
KernelCost kernel_cost(const Program& program, const Call& launch, const GpuRates& gpu);

/// How busy one engine is over time.
class EngineLoad {
public:
    /// Gives the first time from `ready` on at which there is room. Earlier work keeps its place.
    u64 book(u64 ready, u64 duration, u32 share);

private:
    IntervalMap<u32> shares_;
    u64 free_from_ = 0;
};

}  // namespace gridlens::model::host
