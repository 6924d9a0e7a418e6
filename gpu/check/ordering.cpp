#include "gpu/check/ordering.h"

#include <algorithm>

namespace gridlens::check {

void Ordering::reset(u32 first_thread, u32 threads) {
    first_thread_ = first_thread;
    threads_ = threads;
    now_ = barrier_ = 0;
    known_.clear();
}

void Ordering::sync_lanes(u32 warp, u32 lanes) {
    known_.resize(threads_);
    ++now_;
    const std::span<std::array<u32, warp_size>> known = std::span(known_).subspan(u64{warp} * warp_size);
    std::array<u32, warp_size> merged{};
    for (const u32 lane : EachLane(lanes)) {
        for (u32 other = 0; other < warp_size; ++other) merged[other] = std::max(merged[other], known[lane][other]);
        merged[lane] = now_;
    }
    for (const u32 lane : EachLane(lanes)) known[lane] = merged;
}

}  // namespace gridlens::check
