#include "gpu/check/ordering.h"

#include <algorithm>

namespace gridlens::check {

void Ordering::reset(u32 first_thread, u32 threads, Handoffs& handoffs) {
    first_thread_ = first_thread;
    threads_ = threads;
    now_ = barrier_ = 0;
    known_.clear();
    handoffs_ = &handoffs;
    fences_.clear();
    heard_.clear();
    heard_by_any_ = heard_by_all_ = 0;
}

void Ordering::sync_block() {
    barrier_ = ++now_;
    heard_by_all_ = heard_by_any_;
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
    if (heard_.empty()) return;
    u64 heard = 0;
    for (const u32 lane : EachLane(lanes)) heard = std::max(heard, heard_[warp * warp_size + lane]);
    for (const u32 lane : EachLane(lanes)) heard_[warp * warp_size + lane] = heard;
}

void Ordering::fence(u32 warp, u32 lanes) {
    fences_.resize(threads_);
    ++now_;
    for (const u32 lane : EachLane(lanes)) fences_[warp * warp_size + lane] = now_;
}

void Ordering::release(u32 thread) {
    const u32 rank = thread - first_thread_;
    handoffs_->release_thread(thread, fences_[rank], now_ + 1);
    for (u32 lane = 0; !known_.empty() && lane < warp_size; ++lane) {
        if (const u32 time = known_[rank][lane]; time > barrier_)
            handoffs_->release_thread(thread - rank % warp_size + lane, time, time);
    }
}

void Ordering::signal(const WarpPlace& warp, const WarpAccess& access) {
    if (access.operation != Operation::Read && !fences_.empty()) {
        handoffs_->release_block(first_thread_, barrier_);
        for (const u32 lane : EachLane(access.done)) release(warp.first_thread + lane);
        for (const u32 lane : EachLane(access.done)) handoffs_->leave_at(access.array, access.offsets[lane]);
    }
    if (access.operation == Operation::Write || handoffs_->empty()) return;
    heard_.resize(threads_);
    for (const u32 lane : EachLane(access.done)) {
        u64& heard = heard_[warp.warp * warp_size + lane];
        heard = std::max(heard, handoffs_->turn_at(access.array, access.offsets[lane]));
        heard_by_any_ = std::max(heard_by_any_, heard);
    }
}

}  // namespace gridlens::check
