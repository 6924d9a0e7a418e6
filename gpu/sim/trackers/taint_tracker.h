// Runs blocks of a launch again, and follows marked values through registers, calls, memory and shuffles. A derived
// class says which values are marked, and hears where they go. This takes several times as long as the launch itself,
// so it is only for the blocks in which something is worth following.
#pragma once

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "gpu/check/set_memory.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/trackers/taint_rules.h"

namespace gridlens::sim {

/// The taint of an array's bytes. Memory is used only for the pages to which a tainted value has been stored.
class TaintMemory {
public:
    static constexpr u32 word_bytes = 4;

    /// The bytes of a word share one label.
    struct Word {
        u32 bits = 0;
        Label label = 0;
        u32 thread = 0, line = 0;  ///< of the latest tainted store
    };

    /// Null if the word that has this byte is clean.
    Word* find(u64 offset) const {
        const u64 page = offset / page_bytes;
        if (page >= pages_.size() || !pages_[page]) return nullptr;
        Word& word = (*pages_[page])[offset % page_bytes / word_bytes];
        return word.bits != 0 ? &word : nullptr;
    }

    Word& at(u64 offset) {
        const u64 page = offset / page_bytes;
        pages_.resize(std::max<u64>(pages_.size(), page + 1));
        if (!pages_[page]) pages_[page] = std::make_unique<TaintPage>();
        return (*pages_[page])[offset % page_bytes / word_bytes];
    }

    bool empty() const { return pages_.empty(); }

    /// Calls `each(offset, word)` for every tainted word, in order.
    template <class Each>
    void for_each(const Each& each) const {
        for (u64 page = 0; page < pages_.size(); ++page) {
            for (u64 offset = page * page_bytes; pages_[page] && offset < (page + 1) * page_bytes;
                 offset += word_bytes) {
                if (const Word* const word = find(offset)) each(offset, *word);
            }
        }
    }

private:
    static constexpr u64 page_bytes = 256;
    using TaintPage = std::array<Word, page_bytes / word_bytes>;

    std::vector<std::unique_ptr<TaintPage>> pages_;
};

/// A launch, and the state that it began with.
struct LaunchStart {
    const Job& job;
    Launch launch;
    const Snapshot& memory;
    const check::SetsByArray& sets;  ///< of the buffers
};

class TaintTracker : public Listener {
public:
    /// The launch is stopped once it has run `most_work` ops.
    explicit TaintTracker(const LaunchStart& start, u64 most_work = ~u64{0}, Debugger* debugger = nullptr);

    /// Runs the blocks of ranks `first` up to `end`. False once the launch has been stopped.
    bool run(u64 first, u64 end, Control& control);

    /// Blocks that are not followed may run on this memory between two calls of run().
    Memory& memory() { return memory_; }

    // For the ops of DecodeMode::Tracked. Both come before `op` runs.
    void observe(TaintRule rule, const Op& op, OpContext& context);
    void observe_collective(const Op& op, OpContext& context);

    void block_begins(u32 slot) override;

protected:
    /// What one lane's access is aimed at. A local array's place has the stack as its `array`, unless it is outside.
    struct Place {
        u32 array = 0;
        i64 offset = 0;
        u32 bytes = 0;
        bool done = false;  ///< false if the access is blocked
    };

    /// The label of a value that is made from two. The two labels differ, and neither is 0.
    virtual Label merge(Label first, Label /*second*/) { return first; }
    /// The lanes have begun a call.
    virtual void entered() {}
    /// The op's results have got their taint, which this may change. The op is yet to run.
    virtual void calculated() {}
    /// What a load gives; `stored` is the taint that stores have left there.
    virtual Taint loaded(u32 /*lane*/, const Place& /*place*/, Taint stored) { return stored; }
    virtual void stored(u32 /*lane*/, const Place& /*place*/, Taint /*value*/) {}
    /// An access has a tainted address.
    virtual void addressed(u32 lane, const Place& place, Label label);
    /// What a lane gets from a shuffle; `value` is the source's taint, if that lane takes part.
    virtual Taint shuffled(u32 /*lane*/, u32 /*source*/, std::optional<Taint> value) { return value.value_or(Taint()); }
    /// A tainted value has an effect that is not a value. The uses are those that make an unset value a fault.
    virtual void used(u32 /*lane*/, UnsetUse /*use*/, Label /*label*/) {}

    // A derived class that keeps taint more finely than one label for a word replaces these three.
    virtual void calculate(TaintRule rule);
    virtual void access(TaintRule rule);
    virtual void shuffle();
    /// The lanes have come to a shuffle, a vote or the like, and brought() has their taint.
    virtual void arrived() {}

    // The op in hand, and its lanes.
    const Op& op() const { return *op_; }
    const OpContext& context() const { return *context_; }
    u32 lanes() const { return lanes_; }
    u32 line() const { return context_->line(*op_); }
    u32 thread(u32 lane) const { return context_->thread(lane); }
    Place place_of(u64 address, u32 bytes) const;
    Row<Taint>& brought() { return warp().brought; }

    // The registers of the op's frame, unless select_frame() has chosen another for a time.
    void select_frame(const CallFrame* frame) {
        if (frame_ != frame) registers_ = &frames_[frame_ = frame];
    }
    u32 tainted_lanes(Ref ref) const { return ref && ref.bank == Bank::Frame ? registers_->lanes[number_of(ref)] : 0; }
    Taint taint_of(Ref ref, u32 lane) const {
        return has_lane(tainted_lanes(ref), lane) ? registers_->values[number_of(ref)][lane] : Taint();
    }
    void set_taint(Ref ref, u32 lane, Taint taint);
    void clean(Ref ref, u32 lanes);
    /// Taints these lanes of a register, and gives its row. The caller must fill in each of those lanes.
    Row<Taint>& row_to_fill(Ref ref, u32 lanes);
    /// The row of a register that has tainted_lanes(). Ask for it after row_to_fill(), which may move it.
    const Row<Taint>& row_of_taints(Ref ref) const { return registers_->values[number_of(ref)]; }
    static u64 bits_in(Ref ref) {
        return ref.width == Width::Wide ? ~u64{0} : ref.width == Width::Narrow ? 0xffffffff : 1;
    }
    /// The label of the values on which the library function in hand has branched.
    Label steered(u32 lane) const { return registers_->steered[lane]; }

    Label merged(Label a, Label b) { return a == 0 || b == 0 || a == b ? a | b : merge(a, b); }
    const Executor& executor() const { return executor_; }
    bool is_stack(const Place& place) const { return place.array == executor_.arrays().special(SpecialArray::Stack); }
    /// The taint that stores have left in an array in global memory.
    const TaintMemory& taint_in(u32 array) const { return global_[array]; }
    /// Stops the launch once it has run this many ops in all.
    void limit_work(u64 ops) { most_work_ = ops; }
    bool reached_limit() const { return executor_.work() > most_work_; }

private:
    /// The taint of one frame, by Routine::register_numbers.
    struct Registers {
        std::vector<u32> lanes;          ///< the tainted lanes of each register
        std::vector<Row<Taint>> values;  ///< valid in the tainted lanes; empty until some lane is tainted
        /// Library code branches on its arguments, as sinf does. Such a branch is no use, but taints all that the call
        /// gives.
        Row<Label> steered{};
    };
    struct WarpTaint {
        std::array<TaintMemory, warp_size> stacks;
        Row<Taint> brought;  ///< by each lane, to the warp's collective
    };
    struct BlockTaint {
        std::vector<WarpTaint> warps;
        std::vector<TaintMemory> shared;
    };

    void select(const Op& op, OpContext& context);
    u32 number_of(Ref ref) const { return frame_->routine->register_numbers[ref.word]; }
    void decide(u32 lane, UnsetUse use, Label label);
    void decide(Ref ref, UnsetUse use);
    void enter();
    void leave();
    void copy_slots(const CallFrame& from, std::span<const ParameterSlot> sources, const CallFrame& to,
                    std::span<const ParameterSlot> results);
    void update_atomically(u32 lane, const Place& place);
    void print();

    TaintMemory* memory_at(u32 lane, const Place& place);
    Taint load(u32 lane, const Place& place);
    void store(u32 lane, const Place& place, Taint value);
    WarpTaint& warp() { return blocks_[context_->warp.place.slot].warps[context_->warp.place.warp]; }

    Memory memory_;
    Executor executor_;
    u64 most_work_;
    std::unordered_map<const CallFrame*, Registers> frames_;
    std::vector<BlockTaint> blocks_;  ///< by slot
    std::vector<TaintMemory> global_;

    const Op* op_ = nullptr;
    const OpContext* context_ = nullptr;
    const CallFrame* frame_ = nullptr;
    Registers* registers_ = nullptr;  ///< of `frame_`
    u32 lanes_ = 0;
};

}  // namespace gridlens::sim
