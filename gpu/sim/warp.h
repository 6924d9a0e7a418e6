// The state of a running warp, and what an op sees of it.
//
// Lanes that went different ways are separate Paths. They wait for each other at a Join, which is the immediate
// post-dominator of their branch or the end of their call. As on Volta and later, waiting there is only a preference:
// lanes go on alone when the others are held at a barrier or are spinning.
#pragma once

#include <cstring>
#include <memory>

#include "gpu/check/row_access.h"
#include "gpu/sim/cycle_detector.h"
#include "gpu/sim/local_memory.h"

namespace gridlens::sim {

class Executor;

/// The registers of one call, for all the lanes that made it together.
struct CallFrame {
    const Routine* routine = nullptr;
    Words words;
    CallFrame* caller = nullptr;
    const CallSite* call = nullptr;
    u32 local_start = 0, local_end = 0;  ///< the frame's part of each lane's stack
    u32 line = 0;                        ///< the user's line that led to this call
    u32 depth = 0;
    u32 stack_bytes = 0;  ///< the sum of CallSite::stack_bytes over the calls that led to this one
    u32 lanes = 0;        ///< the lanes that made the call
    u64 serial = 0;       ///< tells this call from the calls that had this CallFrame before
};

inline constexpr u32 no_join = ~0U;

struct Join {
    u32 pc = 0;
    CallFrame* frame = nullptr;
    CallFrame* callee = nullptr;  ///< set if this is the end of a call
    u32 parent = no_join;
    u32 pending = 0, arrived = 0;  ///< lanes; the Join is free if none is pending
};

enum class Wait : u8 { None, Yielded, Barrier, Collective };

struct Path {
    u32 pc = 0, lanes = 0;
    CallFrame* frame = nullptr;
    u32 join = no_join;
    Wait wait = Wait::None;

    const Op& op() const { return frame->routine->ops[pc]; }
    u32 user_line() const { return op().line != 0 ? op().line : frame->line; }
};

/// What lanes bring to a shuffle, a vote or the like. The lanes may come from different places in the program.
struct Collective {
    u32 present = 0;
    std::array<u32, warp_size> members{};
    std::array<u64, warp_size> values{};
};

/// Tells a loop that waits for another thread from one that works.
struct SpinDetector {
    std::array<u64, 4> addresses{};  ///< the latest addresses that the warp polled
    u32 repeats = 0;

    /// The warp looked at memory that another thread may change, and changed nothing.
    void note_poll(u64 address);
};

/// How many backward branches each lane has taken. The same lanes mostly take many in a row.
class LaneLoops {
public:
    [[gnu::always_inline]] void add(u32 lanes) {
        if (lanes != latest_) begin(lanes);
        ++in_a_row_;
    }
    u64 of(u32 lane) const { return (has_earlier_ ? earlier_[lane] : 0) + (has_lane(latest_, lane) ? in_a_row_ : 0); }
    void clear() {
        in_a_row_ = 0;
        has_earlier_ = false;
    }

private:
    void begin(u32 lanes);

    u32 latest_ = 0;
    bool has_earlier_ = false;
    u64 in_a_row_ = 0;
    std::array<u64, warp_size> earlier_{};
};

struct Warp {
    WarpPlace place;
    bool started = false;
    bool went_out_of_bounds = false;  ///< some access of its threads was out of bounds
    u32 live = 0;
    CallFrame* frame = nullptr;  ///< the kernel's
    std::vector<Path> paths;
    std::vector<Join> joins;
    mutable std::vector<u32> line_lanes;  ///< by mark; call spread_marks() before reading those of lines
    Collective collective;
    SpinDetector spin;
    std::vector<CycleDetector> cycle_detectors;  ///< for each group of lanes, the loops that they are in
    u64 clock = 0;

    u64 loops = 0;      ///< backward branches taken by any lane
    u64 stored_at = 0;  ///< `loops` at the warp's latest store
    LaneLoops lane_loops;
    LocalMemory stack;

    /// A warp that stores outside its stack is at work, and does not spin.
    [[gnu::always_inline]] void note_store() {
        spin.repeats = 0;
        stored_at = loops;
    }
};

/// Gives each line the lanes that have run a group with that line.
inline void spread_marks(const DecodedKernel& code, const Warp& warp) {
    u32* const lanes = warp.line_lanes.data();
    for (const auto [group, member] : code.grouped_marks) lanes[member] |= lanes[group];
}

struct Block {
    std::vector<Warp> warps;
    Words specials;  ///< the Block bank
    std::vector<std::vector<std::byte>> shared;
    u64 barriers_passed = 0;

    /// Null if all the warps have ended.
    const Warp* first_unfinished() const {
        const auto found = std::ranges::find_if(warps, [](const Warp& warp) { return warp.live != 0; });
        return found == warps.end() ? nullptr : &*found;
    }
};

/// Keeps frames for reuse. A frame that was given back stays intact until the next take().
class FramePool {
public:
    CallFrame* take(const Routine& routine);
    void give_back(CallFrame* frame) { free_.push_back(frame); }

private:
    std::vector<std::unique_ptr<CallFrame>> frames_;
    std::vector<CallFrame*> free_;
    u64 serial_ = 0;
};

// How a warp's lanes part and rejoin. The path that runs is always the last of Warp::paths.

u32 add_join(Warp& warp, const Join& join);

/// Splits the running path: `taken` goes to the branch's target.
void diverge(Warp& warp, const Op& branch, u32 taken);

/// Ends the running path. The path's lanes wait at the Join `until`, or exit if that is no_join.
void leave(Warp& warp, u32 until, FramePool& frames);

/// Lets the lanes that wait at one Join go on without the others. False if none wait.
bool release_waiting_lanes(Warp& warp);

/// Moves the path that should run next to the end, and returns the op before which it must give way to another.
/// None if no path can run.
std::optional<u32> choose_path(Warp& warp);

template <class T>
using Row = std::array<T, warp_size>;

using check::lane_bits;

// Clang ignores `aligned` in an alias, and GCC `may_alias` in a template's own typedef.
typedef u32 EightNarrow __attribute__((vector_size(32), aligned(1), may_alias));  // NOLINT(modernize-use-using)

/// For a whole row, memcpy() becomes a string instruction that takes longer to start than these moves to finish.
template <class T>
[[gnu::always_inline]] inline void copy_row(void* to, const void* from) {
#pragma GCC unroll 8
    for (std::size_t at = 0; at < sizeof(Row<T>) / sizeof(EightNarrow); ++at)
        static_cast<EightNarrow*>(to)[at] = static_cast<const EightNarrow*>(from)[at];
}

inline u64 lane_value(const u32* words, Ref ref, u32 lane) {
    if (ref.width == Width::Narrow) return words[ref.word + lane];
    if (ref.width == Width::Bit) return has_lane(words[ref.word], lane) != ref.negated ? 1 : 0;
    u64 value = 0;
    if (ref.width == Width::Wide) std::memcpy(&value, words + ref.word + std::size_t{2} * lane, sizeof value);
    return value;
}

/// What an op's handler works on.
struct OpContext {
    OpContext(Executor& owner, Block& in_block, Warp& of_warp);
    void enter(CallFrame* next) {
        frame = next;
        banks[0] = next->words.data();
    }

    Executor& executor;
    Block& block;
    Warp& warp;
    CallFrame* frame = nullptr;
    std::array<const u32*, 4> banks{};
    u32 lanes = 0;  ///< the lanes that run the op

    u32* registers() { return const_cast<u32*>(banks[0]); }  // NOLINT(cppcoreguidelines-pro-type-const-cast)
    const u32* words(Ref ref) const { return banks[static_cast<u8>(ref.bank)] + ref.word; }
    u32 line(const Op& op) const { return op.line != 0 ? op.line : frame->line; }
    u32 thread(u32 lane) const { return warp.place.first_thread + lane; }
    u64 get(Ref ref, u32 lane) const { return lane_value(banks[static_cast<u8>(ref.bank)], ref, lane); }
    u32 predicate(Ref ref) const { return ref.negated ? ~*words(ref) : *words(ref); }

    void set(Ref ref, u32 lane, u64 value) {
        u32* const to = registers() + ref.word;
        if (ref.width == Width::Narrow) to[lane] = static_cast<u32>(value);
        if (ref.width == Width::Wide) std::memcpy(to + std::size_t{2} * lane, &value, sizeof value);
        if (ref.width == Width::Bit) *to = (*to & ~(1U << lane)) | static_cast<u32>(value & 1) << lane;
    }

    void set_predicate(Ref ref, u32 value) {
        u32& word = registers()[ref.word];
        word = (word & ~lanes) | (value & lanes);
    }

    /// Whether an op may write every lane of its result. Nothing reads the lanes that have exited.
    bool may_write_all(const Ref& ref) const { return ref.scratch || lanes == warp.live; }

    /// Writes the running lanes of a row whose width is that of T.
    template <class T>
    [[gnu::always_inline]] void put(const Ref& ref, const void* values) {
        if (!may_write_all(ref)) return blend(ref, values);
        copy_row<T>(registers() + ref.word, values);
    }
    /// Writes the running lanes of a narrow or a wide row, and leaves every other lane as it is.
    void blend(Ref ref, const void* values);

    /// Gives every running lane the same value.
    void fill(Ref ref, u64 value);
};

}  // namespace gridlens::sim
