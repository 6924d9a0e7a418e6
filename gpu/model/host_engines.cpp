#include "gpu/model/host_engines.h"

#include <cmath>

namespace gridlens::model::host {

u64 time_for(u64 bytes, double rate) { return static_cast<u64>(std::llround(static_cast<double>(bytes) / rate)); }

KernelCost kernel_cost(const Program& program, const Call& launch, const GpuRates& gpu) {
    constexpr u64 most_blocks_on_sm = 32;
    const u64 threads = std::max(launch.block_threads, 1U), slots = ceil_div(threads, 32) * 32;
    const u64 room = gpu.sms * std::clamp<u64>(gpu.sm_threads / slots, 1, most_blocks_on_sm);
    const u64 resident = std::min(launch.blocks, room);
    const u64 rounds =
        std::max(ceil_div(launch.blocks, room), ceil_div(launch.amount, resident * threads * bytes_in_flight));
    u64 mapped = 0;
    for (const Use& use : launch.uses) mapped += program.arrays[use.array].memory == Memory::Pinned ? use.bytes : 0;
    const u64 streaming = std::max(time_for(launch.amount, gpu.memory_rate),
                                   time_for(std::min(mapped, launch.amount), gpu.link_rate * link_share));
    const u64 duration = start_time + std::max(streaming, rounds * memory_latency);
    return {duration,
            static_cast<u32>(std::max(ceil_div(resident * whole_engine, room), streaming * whole_engine / duration))};
}

u64 EngineLoad::book(u64 ready, u64 duration, u32 share) {
    // Past a long queue, looking for gaps would take longer than it is worth.
    constexpr int most_looks = 64;
    u64 start = ready;
    int looks = 0;
    shares_.until(ready, ~u64{0}, [&](u64 from, u64 to, u32 taken) {
        if (from >= start + duration) return false;
        if (taken + share > whole_engine) start = to;
        if (++looks == most_looks) start = std::max(start, free_from_);
        return looks < most_looks;
    });
    shares_.change(start, start + duration, [share](u64, u64, u32& taken) { taken += share; });
    free_from_ = std::max(free_from_, start + duration);
    return start;
}

}  // namespace gridlens::model::host
