#include "gpu/check/ordering.h"

#include <algorithm>
#include <utility>

namespace gridlens::check {

void Handoffs::add(std::vector<Release>& releases, Released released) {
    const Release last = releases.empty() ? Release{} : releases.back();
    const Released all = {std::max(released.to_block, last.to_block), std::max(released.to_device, last.to_device),
                          std::max(released.atomics, last.atomics)};
    if (!releases.empty() && all.to_block == last.to_block && all.to_device == last.to_device) {
        // A thread that spins on a lock has nothing new but its atomics, and must not make the list grow.
        releases.back().atomics = all.atomics;
        return;
    }
    releases.push_back({all, ++last_release_});
}

u64 Handoffs::release_at(u32 array, i64 offset) const {
    const auto found = places_.find(key_of(array, offset));
    return found == places_.end() ? 0 : found->second;
}

u64 Handoffs::first_release(u32 thread, u32 stamp, u32 Released::* bound) const {
    const auto among = [&](const Releases& all, u32 key) {
        const auto found = all.find(key);
        if (found == all.end()) return never;
        const auto first = std::ranges::upper_bound(found->second, stamp, {}, bound);
        return first == found->second.end() ? never : first->number;
    };
    return std::min(among(threads_, thread), among(blocks_, thread - thread % block_threads_));
}

void BlockOrdering::ObservedReleases::add(const ObservedReleases& other) {
    *this = {std::max(latest, other.latest), std::max(in_block, other.in_block), std::max(in_device, other.in_device)};
}

void BlockOrdering::reset(u32 first_thread, u32 threads, Handoffs& handoffs) {
    first_thread_ = first_thread;
    threads_ = threads;
    now_ = barrier_ = 0;
    known_.clear();
    handoffs_ = &handoffs;
    if (fences_.empty() && observed_.empty()) return;
    fences_.clear();
    observed_.clear();
    observed_by_any_ = observed_by_all_ = {};
    fenced_barrier_ = released_barrier_ = 0;
    block_releases_.clear();
}

void BlockOrdering::sync_lanes(u32 warp, u32 lanes) {
    known_.resize(threads_);
    ++now_;
    const std::span<std::array<u32, warp_size>> known = std::span(known_).subspan(u64{warp} * warp_size);
    std::array<u32, warp_size> merged{};
    for (const u32 lane : EachLane(lanes)) {
        for (u32 other = 0; other < warp_size; ++other) merged[other] = std::max(merged[other], known[lane][other]);
        merged[lane] = now_;
    }
    for (const u32 lane : EachLane(lanes)) known[lane] = merged;
    if (observed_.empty()) return;
    ObservedReleases latest;
    for (const u32 lane : EachLane(lanes)) latest.add(observed_[warp * warp_size + lane]);
    for (const u32 lane : EachLane(lanes)) observed_[warp * warp_size + lane] = latest;
}

BlockOrdering::ObservedReleases BlockOrdering::observed_releases(u32 thread) const {
    ObservedReleases observed = observed_by_all_;
    if (!observed_.empty()) observed.add(observed_[thread - first_thread_]);
    return observed;
}

void BlockOrdering::acquire(u32 rank, u64 ObservedReleases::* scope) {
    if (observed_.empty()) return;
    observed_[rank].*scope = observed_by(first_thread_ + rank);
    observed_by_any_.add(observed_[rank]);
}

void BlockOrdering::fence_block(u32 warp, u32 lanes) {
    fences_.resize(threads_);
    ++now_;
    for (const u32 lane : EachLane(lanes)) {
        fences_[warp * warp_size + lane].to_block = now_;
        acquire(warp * warp_size + lane, &ObservedReleases::in_block);
    }
}

// A fence also passes on what its thread knows others to have done: through a barrier, __syncwarp() or a hand-off.
void BlockOrdering::fence(u32 warp, u32 lanes) {
    fence_block(warp, lanes);
    fenced_barrier_ = barrier_;
    for (const u32 lane : EachLane(lanes)) {
        const u32 rank = warp * warp_size + lane;
        fences_[rank].to_device = now_;
        acquire(rank, &ObservedReleases::in_device);
        for (u32 other = 0; !known_.empty() && other < warp_size; ++other) {
            if (known_[rank][other] == 0) continue;
            u32& fenced = fences_[rank - lane + other].to_device;
            fenced = std::max(fenced, known_[rank][other]);
        }
        if (observed_by(first_thread_ + rank) == 0) continue;
        for (const auto& [thread, stamp] : std::exchange(block_releases_, {}))
            handoffs_->release_thread(thread, {.to_device = stamp});
    }
}

void BlockOrdering::release(u32 thread) {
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

void BlockOrdering::release_before_barrier() {
    handoffs_->release_block(first_thread_, {.to_device = fenced_barrier_, .atomics = barrier_});
    if (std::exchange(released_barrier_, barrier_) == barrier_) return;
    for (u32 rank = 0; rank < threads_; ++rank) {
        if (const u32 fenced = std::min(fences_[rank].to_device, barrier_); fenced > fenced_barrier_)
            handoffs_->release_thread(first_thread_ + rank, {.to_device = fenced});
    }
}

void BlockOrdering::signal(const WarpPlace& warp, const WarpAccess& access, const ptx::SyncAnalysis* analysis) {
    if (access.operation != Operation::Read && !fences_.empty()) {
        release_before_barrier();
        for (const u32 lane : EachLane(access.done)) release(warp.first_thread + lane);
        for (const u32 lane : EachLane(access.done)) handoffs_->publish_at(access.array, access.offsets[lane]);
    }
    if (access.operation == Operation::Write || handoffs_->empty()) return;
    if (analysis != nullptr && !analysis->role(access.instruction, access.line).acts) return;
    observed_.resize(threads_);
    for (const u32 lane : EachLane(access.done)) {
        ObservedReleases& observed = observed_[warp.warp * warp_size + lane];
        observed.add({.latest = handoffs_->release_at(access.array, access.offsets[lane])});
        observed_by_any_.add(observed);
    }
}

u64 BlockOrdering::release_of(u32 earlier, u32 stamp, bool atomic) const {
    if (atomic) return handoffs_->first_release(earlier, stamp, &Released::atomics);
    return handoffs_->first_release(earlier, stamp, in_block(earlier) ? &Released::to_block : &Released::to_device);
}

}  // namespace gridlens::check
