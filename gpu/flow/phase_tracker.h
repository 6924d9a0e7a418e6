// A ValueTracker that also writes down what tells one phase from the next: the values that lanes shuffle, the
// comparisons that threads make, and the counters of the loops around them.
#pragma once

#include "gpu/flow/value_tracker.h"

namespace gridlens::flow {

class PhaseTracker final : private sim::Debugger, public ValueTracker {
public:
    PhaseTracker(const TrackedLaunch& launch, HistoryWriter& writer) : ValueTracker(launch, writer, this) {}

private:
    /// A register of the lanes in hand, in their frame or in that of a caller.
    struct Holder {
        const sim::CallFrame* frame = nullptr;
        Ref ref;
    };
    /// What a warp brought to its latest shuffle. A value of 8 bytes takes two shuffles, which make one phase.
    struct Shuffle {
        u32 array = 0;
        u64 call = 0;  ///< the serial of the library call
        bool awaits_half = false;
        sim::Row<Label> labels{};
    };

    void warp_begins(const WarpPlace& warp) override { times_[{warp.slot, warp.warp}] = 0; }
    u32 time() const override { return times_.at({context().warp.place.slot, context().warp.place.warp}); }
    bool pauses_at(const sim::StopPoint& point, const sim::OpContext& context) override;
    void calculate(sim::TaintRule rule) override;
    void made_values() override;
    void arrived() override;
    Taint shuffled(u32 lane, u32 source, std::optional<Taint> value) override;

    void note_counters(u32 lane, std::optional<u32> source_line);
    const std::vector<Ref>& registers_of(const sim::Routine& routine);
    std::vector<Holder> holders();
    const ptx::SourceVariable* variable_in(std::span<const Holder> holders) const;
    u32 array_for(std::span<const Holder> holders, const Shuffle& latest, u64 call);
    Shuffle& latest_shuffle() { return shuffles_[{context().warp.place.slot, context().warp.place.warp}]; }

    std::unordered_map<const sim::CallFrame*, sim::StopPoint> stop_points_;  ///< the latest in each frame
    std::unordered_map<const sim::Routine*, std::vector<Ref>> registers_;
    std::map<std::pair<u32, u32>, u32> times_;  ///< by slot and warp
    /// By frame and word: when the copy of a source variable was last assigned.
    std::map<std::pair<const sim::CallFrame*, u32>, u32> assigned_at_;
    std::map<std::pair<u32, u32>, Shuffle> shuffles_;  ///< by slot and warp
};

}  // namespace gridlens::flow
