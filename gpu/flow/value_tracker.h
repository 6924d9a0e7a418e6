// Runs blocks of one launch again, and writes down each value that they read or store, with its operands.
#pragma once

#include <functional>

#include "gpu/flow/history_writer.h"
#include "gpu/sim/trackers/taint_tracker.h"

namespace gridlens::flow {

/// A launch that has run.
struct TrackedLaunch {
    const Job& job;  ///< from sim::job_as_run()
    std::size_t launch = 0;
    const LaunchSummary& summary;
    const sim::Snapshot& memory;  ///< before the launch
    std::vector<u32> arrays;      ///< for each of followed_arrays(), its number in the history
    u32 number = 0;               ///< for Phase::launch
    /// By buffer: whether blocks that are not followed may have written it before.
    std::vector<bool> written_elsewhere;
};

class ValueTracker : public sim::TaintTracker {
public:
    /// `launch` and `writer` must outlive the tracker.
    ValueTracker(const TrackedLaunch& launch, HistoryWriter& writer, sim::Debugger* debugger = nullptr);

    /// Whether the block of a rank is followed. If this is empty, every block that runs is.
    std::function<bool(u32)> follows;
    /// From now on, only this element's value and its descendants become values.
    void follow_only(Element element);

    void block_begins(u32 slot) override;
    void block_synced(u32 slot) override;
    void lanes_synced(const WarpPlace& warp, u32 lanes) override;

protected:
    using Ref = sim::Ref;
    using Taint = sim::Taint;

    /// The lanes have stored values.
    virtual void made_values() {}
    /// For Value::time.
    virtual u32 time() const { return 0; }
    void calculate(sim::TaintRule rule) override;

    HistoryWriter& writer() { return writer_; }
    bool is_followed() const { return block().followed; }
    Phase phase_of(u32 lane) const;
    /// The rank of the lane's threadIdx.
    u32 rank_in_block(u32 lane) const { return context().warp.place.warp * warp_size + lane; }
    /// One label for all the bytes of a register.
    Label flat(Label label) { return (label & (union_flag | packed_flag)) == packed_flag ? flatten(label) : label; }

private:
    /// A register whose bytes come from different values has a label with this flag, and a place in `packed_`.
    static constexpr Label packed_flag = 1U << 30;
    using RegisterLabels = std::array<Label, 8>;

    struct FollowedBlock {
        bool followed = true;
        u32 barriers = 0, interval = 0;
        std::vector<u32> warp_syncs;     ///< by thread
        std::vector<ByteLabels> stacks;  ///< by thread
        std::vector<ByteLabels> shared;
    };
    /// One of followed_arrays().
    struct FollowedArray {
        u32 number = 0;  ///< in the history
        u32 element_bytes = 0;
        u64 value_bytes = 0;  ///< only the bytes below this hold values; the others just carry labels
        bool has_race = false;
    };

    Label merge(Label first, Label second) override;
    void entered() override;
    void addressed(u32 lane, const Place& place, Label label) override;
    void access(sim::TaintRule rule) override;
    void shuffle() override;

    Label flatten(Label packed);
    RegisterLabels labels_of(Taint taint) const;
    Taint taint_from(const RegisterLabels& labels);
    void join_sources(u32 tainted);
    void select(u32 lane);
    void move_bytes(sim::TaintRule rule, u32 lane);

    FollowedBlock& block() { return blocks_[context().warp.place.slot]; }
    const FollowedBlock& block() const { return blocks_[context().warp.place.slot]; }
    ByteLabels& labels_in(u32 lane, u32 array);
    bool holds_values(const Place& place) const {
        return place.array < arrays_.size() && static_cast<u64>(place.offset) < arrays_[place.array].value_bytes;
    }
    Accessor accessor(u32 lane) const;
    bool starts_unset(u32 array, u32 index) const;
    std::vector<std::byte>& element_bytes(u32 lane, u32 array, u32 index);
    void add_start(u32 lane, u32 array, u32 index);
    const Label* read(u32 lane, const Place& place);
    void write(u32 lane, const Place& place, const Label* labels, const std::byte* bytes);
    Taint loaded_part(const Label* labels);
    u32 load_known_values();
    void load_parts(u32 lane, const Place& place);
    void store_parts(u32 lane, const Place& place);
    void update(u32 lane, const Place& place);

    const TrackedLaunch& launch_;
    HistoryWriter& writer_;
    std::vector<FollowedArray> arrays_;
    std::vector<FollowedBlock> blocks_;  ///< by slot
    std::vector<RegisterLabels> packed_;
    std::vector<std::byte> element_;  ///< for element_bytes()
    ByteLabels parameters_;
    bool starts_on_read_ = true;
};

}  // namespace gridlens::flow
