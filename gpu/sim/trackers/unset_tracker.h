// Follows the values that nothing has set through one launch, to the places where they matter.
#pragma once

#include "gpu/record/unset_values.h"
#include "gpu/sim/trackers/label_graph.h"
#include "gpu/sim/trackers/taint_tracker.h"

namespace gridlens::sim {

class UnsetTracker final : public TaintTracker {
public:
    /// `stored` has what earlier launches left, for each buffer and variable. `faults` are the launch's other ones.
    UnsetTracker(const LaunchStart& start, std::span<const std::shared_ptr<const UnsetValues>> stored,
                 std::span<const Fault> faults);

    /// An unset value that decided a branch or an address, was printed, or went into an atomic.
    struct Use {
        Fault fault;
        UnsetValues::Explanation inherited;  ///< set if an earlier launch stored it
    };
    /// After the run: one use for each origin.
    std::vector<Use> uses();
    /// After the run: the unset values that the launch has left in a buffer or a variable.
    std::vector<UnsetValues::Layer> left_in(u32 array);
    bool arose_here(const UnsetValues::Explanation& fault) const { return !origin_numbers_.contains({fault.get(), 0}); }
    /// The bytes of a variable that are not left from earlier launches; null for all, and if it stopped early.
    std::shared_ptr<const ByteSet> overwritten(u32 array) const {
        return reached_limit() ? nullptr : set_.result(array);
    }

    void block_begins(u32 slot) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) override { set_.accessed(warp.slot, access); }
    void failed(const Fault& fault) override;

private:
    static constexpr u64 page_leaves = 64;

    /// An array, a variable or a line's shuffles.
    struct Origin {
        Array array;
        u32 line = 0;  ///< of a variable's declaration, or of the shuffles
        bool shuffle = false, wholly_unset = false, has_race = false;
        UnsetValues::Explanation inherited;
        /// By page of leaf_key(). An element that has not been loaded unset has 0.
        std::unordered_map<u64, std::array<Label, page_leaves>> leaves;
        Label latest = 0;
    };
    /// One element of an origin, with its first load and its first use.
    struct Element {
        u32 origin = 0, index = 0;
        u32 byte = 0;  ///< the first that was loaded unset
        u32 thread = 0, line = 0;
        u32 use_thread = 0, use_line = 0;
        std::optional<UnsetUse> use;
        bool overwritten = false, accumulates = false;
        bool raced = false;  ///< in another order the element would have been set, so this is only a race
    };

    Label merge(Label first, Label second) override { return labels_.merge(first, second); }
    void entered() override;
    void calculated() override;
    Taint loaded(u32 lane, const Place& place, Taint stored) override;
    void stored(u32 lane, const Place& place, Taint value) override;
    Taint shuffled(u32 lane, u32 source, std::optional<Taint> value) override;
    void used(u32 lane, UnsetUse use, Label label) override;

    /// `key` tells the origin from others of its kind; `make()` gives it the first time.
    template <class Make>
    u32 origin_for(const void* key, u32 line, const Make& make);
    Label label_for(u32 origin, u64 index, u32 byte, u32 lane);
    /// In shared memory, each slot has its own elements.
    u64 leaf_key(const Origin& origin, u64 index) const;
    Label unset_in_stack(u32 lane, i64 offset);
    Label unset_in_array(u32 lane, u32 array, i64 offset);
    /// Limits the rest of the run. The unset values are sure to be reported, unless they are stored and then thrown
    /// away.
    void finish_soon();
    void taint_register(const UnsetRegister& unset);

    /// A run that stopped early may not have come to the store that the element races with.
    bool is_only_a_race(const Element& element) const;
    /// For each label: a bit for each origin that it has an element of. The origins past the 63rd share the last.
    const std::vector<u64>& origin_bits();
    Fault fault_of(const Element& example, std::vector<u32> indices) const;

    std::string kernel_;
    std::span<const std::shared_ptr<const UnsetValues>> inherited_;
    const check::SetsByArray& first_sets_;
    check::SetMemory set_;
    std::vector<bool> has_race_;  ///< by array
    LabelGraph<Element> labels_;
    std::vector<Origin> origins_;
    std::map<std::pair<const void*, u32>, u32> origin_numbers_;
    std::vector<bool> used_;  ///< by label
    std::vector<u64> origin_bits_;
    u64 global_stores_ = 0;  ///< of unset values
    bool aborted_ = false, finishing_ = false;
};

}  // namespace gridlens::sim
