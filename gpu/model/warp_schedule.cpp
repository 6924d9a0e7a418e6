#include "gpu/model/warp_schedule.h"

#include <algorithm>

namespace gridlens::model {
namespace {

/// A warp in the SM, which always stands before an instruction that must be issued, or at its end.
class ResidentWarp {
public:
    ResidentWarp(const WarpCode& code, const WarpPath& path, u32 since)
        : code_(&code), path_(&path), since_(since), due_(code.registers) {
        find_next();
    }

    /// The cycle from which it has not waited on global memory.
    u32 since() const { return since_; }
    bool has_waited() const { return waited_; }
    u32 line() const { return line_; }
    bool ended() const { return next_ == path_->size(); }
    bool at_barrier() const { return at_barrier_; }
    void pass_barrier() { at_barrier_ = false; }

    WarpActivity activity(u32 cycle) const {
        if (at_barrier_) return WarpActivity::AtBarrier;
        if (ended()) return WarpActivity::Ended;
        if (cycle < operands_.loaded) return WarpActivity::WaitingForMemory;
        return cycle < operands_.computed ? WarpActivity::WaitingForResult : WarpActivity::Ready;
    }

    void issue(u32 cycle) {
        const ExecutedStep ran = (*path_)[next_++];
        const WarpStep& step = code_->steps[ran.step];
        Due result = {.computed = cycle + arithmetic_latency};
        if (step.kind == WarpStep::Kind::Load) result = {.loaded = cycle + (ran.far ? far_latency : near_latency)};
        for (const u32 number : step.writes) due_[number] = result;
        at_barrier_ = step.kind == WarpStep::Kind::Barrier;
        find_next();
        if (operands_.loaded <= cycle + near_latency) return;
        since_ = operands_.loaded;
        waited_ = true;
    }

private:
    /// The cycles from which a value can be used, by what holds it up.
    struct Due {
        u32 computed = 0, loaded = 0;
    };

    void find_next() {
        for (; !ended(); ++next_) {
            const WarpStep& step = code_->steps[(*path_)[next_].step];
            operands_ = {};
            for (const u32 number : step.reads) {
                operands_.computed = std::max(operands_.computed, due_[number].computed);
                operands_.loaded = std::max(operands_.loaded, due_[number].loaded);
            }
            line_ = step.line;
            if (step.kind != WarpStep::Kind::Free) return;
            for (const u32 number : step.writes) due_[number] = operands_;
        }
    }

    const WarpCode* code_;
    const WarpPath* path_;
    u32 since_, line_ = 0;
    std::size_t next_ = 0;
    bool at_barrier_ = false, waited_ = false;
    Due operands_;
    std::vector<Due> due_;  ///< by register
};

ResidentWarp* oldest_ready(std::span<ResidentWarp> warps, u32 scheduler, u32 cycle) {
    ResidentWarp* oldest = nullptr;
    for (std::size_t number = scheduler; number < warps.size(); number += schedulers_per_sm) {
        ResidentWarp& warp = warps[number];
        if (warp.activity(cycle) == WarpActivity::Ready && (oldest == nullptr || warp.since() < oldest->since()))
            oldest = &warp;
    }
    return oldest;
}

void note_cycle(WarpSchedule& schedule, std::span<const ResidentWarp> warps, const ResidentWarp* issuer, u32 cycle) {
    schedule.issuers.push_back(issuer != nullptr ? static_cast<i32>((issuer - warps.data()) / schedulers_per_sm) : -1);
    schedule.busy_cycles += issuer != nullptr ? 1 : 0;
    for (WarpRow& row : schedule.rows) {
        const ResidentWarp& warp = warps[row.warp];
        const WarpActivity activity = &warp == issuer ? WarpActivity::Issuing : warp.activity(cycle);
        if (row.intervals.empty() || row.intervals.back().activity != activity ||
            row.intervals.back().line != warp.line())
            row.intervals.push_back({cycle, cycle, activity, warp.line()});
        ++row.intervals.back().to;
    }
}

}  // namespace

const WarpInterval& WarpRow::at(u32 cycle) const {
    return *std::ranges::upper_bound(intervals, cycle, {}, &WarpInterval::to);
}

WarpSchedule schedule_warps(const WarpCode& code, std::span<const WarpPath> block, u32 blocks, u32 scheduler) {
    std::vector<ResidentWarp> warps;
    WarpSchedule schedule;
    for (u32 number = 0; number < blocks * block.size(); ++number) {
        warps.emplace_back(code, block[number % block.size()], 0);
        if (number % schedulers_per_sm == scheduler) schedule.rows.push_back({number});
    }
    for (u32 cycle = 0; cycle < modelled_cycles; ++cycle) {
        for (u32 each = 0; each < schedulers_per_sm; ++each) {
            ResidentWarp* const issuer = oldest_ready(warps, each, cycle);
            if (each == scheduler) note_cycle(schedule, warps, issuer, cycle);
            if (issuer != nullptr) issuer->issue(cycle);
        }
        for (u32 copy = 0; copy < blocks; ++copy) {
            const std::span<ResidentWarp> own = std::span(warps).subspan(copy * block.size(), block.size());
            if (!std::ranges::all_of(own, [](const ResidentWarp& warp) { return warp.at_barrier() || warp.ended(); }))
                continue;
            const bool over = std::ranges::all_of(own, &ResidentWarp::ended);
            for (std::size_t number = 0; number < own.size(); ++number) {
                ResidentWarp& warp = own[number];
                warp.pass_barrier();
                // Were new warps to go to the back, none would start its loads until all the old ones had ended.
                if (over) warp = ResidentWarp(code, block[number], warp.has_waited() ? warp.since() : cycle + 1);
            }
        }
    }
    return schedule;
}

}  // namespace gridlens::model
