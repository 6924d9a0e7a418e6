#include "gpu/check/ordering.h"

#include <algorithm>
#include <utility>

namespace gridlens::check {

void Ordering::Knowledge::add(const Knowledge& other) {
    *this = {std::max(heard, other.heard), std::max(in_block, other.in_block), std::max(in_device, other.in_device)};
}

void Ordering::reset(u32 first_thread, u32 threads, Handoffs& handoffs) {
    first_thread_ = first_thread;
    threads_ = threads;
    now_ = barrier_ = 0;
    known_.clear();
    handoffs_ = &handoffs;
    if (fences_.empty() && heard_.empty()) return;
    fences_.clear();
    heard_.clear();
    heard_by_any_ = heard_by_all_ = {};
    fenced_barrier_ = released_barrier_ = 0;
    block_releases_.clear();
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
    Knowledge heard;
    for (const u32 lane : EachLane(lanes)) heard.add(heard_[warp * warp_size + lane]);
    for (const u32 lane : EachLane(lanes)) heard_[warp * warp_size + lane] = heard;
}

Ordering::Knowledge Ordering::knowledge_of(u32 thread) const {
    Knowledge knowledge = heard_by_all_;
    if (!heard_.empty()) knowledge.add(heard_[thread - first_thread_]);
    return knowledge;
}

void Ordering::acquire(u32 rank, u64 Knowledge::* scope) {
    if (heard_.empty()) return;
    heard_[rank].*scope = heard_by(first_thread_ + rank);
    heard_by_any_.add(heard_[rank]);
}

void Ordering::fence_block(u32 warp, u32 lanes) {
    fences_.resize(threads_);
    ++now_;
    for (const u32 lane : EachLane(lanes)) {
        fences_[warp * warp_size + lane].to_block = now_;
        acquire(warp * warp_size + lane, &Knowledge::in_block);
    }
}

// A fence also passes on what its thread knows others to have done: through a barrier, __syncwarp() or a hand-off.
void Ordering::fence(u32 warp, u32 lanes) {
    fence_block(warp, lanes);
    fenced_barrier_ = barrier_;
    for (const u32 lane : EachLane(lanes)) {
        const u32 rank = warp * warp_size + lane;
        fences_[rank].to_device = now_;
        acquire(rank, &Knowledge::in_device);
        for (u32 other = 0; !known_.empty() && other < warp_size; ++other) {
            if (known_[rank][other] == 0) continue;
            u32& fenced = fences_[rank - lane + other].to_device;
            fenced = std::max(fenced, known_[rank][other]);
        }
        if (heard_by(first_thread_ + rank) == 0) continue;
        for (const auto& [thread, stamp] : std::exchange(block_releases_, {}))
            handoffs_->release_thread(thread, {.to_device = stamp});
    }
}

void Ordering::release(u32 thread) {
    const u32 rank = thread - first_thread_, first = rank - rank % warp_size;
    const auto hand_on = [this](u32 own, Released released) {
        handoffs_->release_thread(first_thread_ + own, released);
        const std::pair narrow = {first_thread_ + own, released.to_block};
        if (released.to_block > released.to_device && (block_releases_.empty() || block_releases_.back() != narrow))
            block_releases_.push_back(narrow);
    };
    hand_on(rank, {fences_[rank].to_block, fences_[rank].to_device, now_ + 1});
    for (u32 lane = 0; !known_.empty() && lane < warp_size; ++lane) {
        if (const u32 time = known_[rank][lane]; time > barrier_)
            hand_on(first + lane, {time, std::min(time, fences_[first + lane].to_device), time});
    }
}

void Ordering::release_before_barrier() {
    handoffs_->release_block(first_thread_, {.to_device = fenced_barrier_, .atomics = barrier_});
    if (std::exchange(released_barrier_, barrier_) == barrier_) return;
    for (u32 rank = 0; rank < threads_; ++rank) {
        if (const u32 fenced = std::min(fences_[rank].to_device, barrier_); fenced > fenced_barrier_)
            handoffs_->release_thread(first_thread_ + rank, {.to_device = fenced});
    }
}

void Ordering::signal(const WarpPlace& warp, const WarpAccess& access, const ptx::SyncAnalysis* analysis) {
    if (access.operation != Operation::Read && !fences_.empty()) {
        release_before_barrier();
        for (const u32 lane : EachLane(access.done)) release(warp.first_thread + lane);
        for (const u32 lane : EachLane(access.done)) handoffs_->leave_at(access.array, access.offsets[lane]);
    }
    if (access.operation == Operation::Write || handoffs_->empty()) return;
    if (analysis != nullptr && !analysis->role(access.instruction, access.line).acts) return;
    heard_.resize(threads_);
    for (const u32 lane : EachLane(access.done)) {
        Knowledge& knowledge = heard_[warp.warp * warp_size + lane];
        knowledge.add({.heard = handoffs_->turn_at(access.array, access.offsets[lane])});
        heard_by_any_.add(knowledge);
    }
}

u64 Ordering::release_of(u32 earlier, u32 stamp, bool atomic) const {
    if (atomic) return handoffs_->turn_of(earlier, stamp, &Released::atomics);
    return handoffs_->turn_of(earlier, stamp, in_block(earlier) ? &Released::to_block : &Released::to_device);
}

}  // namespace gridlens::check
