// Finds write-races by reasoning about order, so the result does not depend on the order that happened to run.
#pragma once

#include "gpu/check/idioms.h"
#include "gpu/check/ordering.h"

namespace gridlens::check {

/// One thread's write to bytes `begin` to `end` of one element.
struct ElementWrite {
    u32 thread = 0, stamp = 0;
    u32 site = 0;  ///< stands for its line
    u32 begin = 0, end = 0;
    bool atomic = false;
    bool changed = false;    ///< the write replaced another value that its thread wrote since the last synchronisation
    bool contested = false;  ///< the write was in a race
};

/// The writes to one element that a later one could still race with. A history has 58 bits, and is 0 before the first
/// write. Nearly always there is one such write, which is packed into those bits; otherwise they point to a list.
using WriteHistory = u64;

struct RacingWrite {
    u32 thread = 0, line = 0;
    Operation operation = Operation::Write;
    auto operator<=>(const RacingWrite&) const = default;
};

struct WriteRace {
    RacingWrite own, other;  ///< these two are equal if a thread only rewrote what it had raced for
    bool values_differ = false;
    Idiom idiom = Idiom::None;
};

/// The store that some ElementWrites come from. Its role is looked up only if one of them races.
struct WriteSource {
    const WarpAccess& access;
    AccessRoles& roles;
};

class WriteHistories {
public:
    /// Adds `write` to the element's history. `at` is where its first byte is among the store's values.
    std::optional<WriteRace> add(WriteHistory& history, ElementWrite write, u32 element_bytes,
                                 const BlockOrdering& ordering, const WriteSource& source, i64 at);

    /// The history of an element that has this one write, over all its bytes; 0 if that needs add().
    static WriteHistory first(const ElementWrite& write) {
        if ((write.stamp >> stamp_bits | write.site >> site_bits) != 0) return 0;
        return packed | u64{write.stamp} << stamp_shift | u64{write.site} << site_shift |
               u64{write.thread} << thread_shift | (write.atomic ? 1 : 0);
    }

    // The next two are add() for common cases that have no race. `whole` is first() of the write. They return false,
    // with nothing changed, in any other case.

    /// A plain write follows one that the same thread made. `changes` says that it replaces another value.
    static bool rewrite(WriteHistory& history, WriteHistory whole, bool changes) {
        constexpr u64 stamps = ((u64{1} << stamp_bits) - 1) << stamp_shift;
        constexpr u64 sites = ((u64{1} << site_bits) - 1) << site_shift;
        const u64 differences = history ^ whole;
        if ((differences & ~(stamps | sites | changed_bit)) != 0) return false;
        history = whole | ((differences & stamps) != 0 ? 0 : changes ? changed_bit : history & changed_bit);
        return true;
    }
    /// An atomic follows nothing but atomics.
    bool add_atomic(WriteHistory& history, WriteHistory whole, const BlockOrdering& ordering);

    /// Takes `thread` out of the history's low 32 bits, or puts it back in.
    static WriteHistory against(WriteHistory history, u32 thread) { return history ^ u64{thread} << thread_shift; }

    /// A small number for the line.
    u32 site_of(u32 line) { return !lines_.empty() && lines_[0] == line ? 0 : find_site(line); }

    /// Forgets every history.
    void clear() {
        nodes_.clear();
        atomics_.clear();
        free_ = 0;
    }

private:
    // From bit 0: atomic, changed, contested, thread, begin, the bytes after end, site, stamp, packed.
    static constexpr int thread_bits = 28, edge_bits = 4, site_bits = 6, stamp_bits = 12;
    static constexpr int thread_shift = 3, begin_shift = thread_shift + thread_bits,
                         rest_shift = begin_shift + edge_bits;
    static constexpr int site_shift = rest_shift + edge_bits, stamp_shift = site_shift + site_bits;
    static constexpr u64 changed_bit = 2, packed = u64{1} << (stamp_shift + stamp_bits);

    /// With this bit, the low 32 bits of a history that is not packed are a place in `atomics_`.
    static constexpr u64 only_atomics = u64{1} << 32;

    /// The latest atomic, and then the latest at each BlockOrdering::distance() from that one. Each is packed, or 0.
    using LatestAtomics = std::array<WriteHistory, 4>;

    static u32 thread_of(WriteHistory whole) {
        return static_cast<u32>(whole) >> thread_shift & ((1U << thread_bits) - 1);
    }
    static ElementWrite unpacked(WriteHistory history, u32 element_bytes);
    /// The history that has `only_atomics`, in place of one that is a single atomic; 0 for any other.
    WriteHistory begin_atomics(WriteHistory history);
    static void add_out_of_order(LatestAtomics& latest, WriteHistory whole, const BlockOrdering& ordering);

    struct Node {
        ElementWrite write;
        u32 next = 0;  ///< 1 + the next node's place in `nodes_`; 0 at the end
    };

    u32 find_site(u32 line);
    /// Moves the history's writes into `writes_`, the latest first, and back.
    void open(WriteHistory history, u32 element_bytes);
    WriteHistory close(u32 element_bytes);

    std::vector<Node> nodes_;
    std::vector<LatestAtomics> atomics_;
    u32 free_ = 0;
    std::vector<ElementWrite> writes_;
    std::vector<u32> lines_;  ///< by site
};

[[gnu::always_inline]] inline bool WriteHistories::add_atomic(WriteHistory& history, WriteHistory whole,
                                                              const BlockOrdering& ordering) {
    if (history >> 32 != only_atomics >> 32) [[unlikely]] {
        const WriteHistory begun = begin_atomics(history);
        if (begun == 0) return false;
        history = begun;
    }
    LatestAtomics& latest = atomics_[static_cast<u32>(history)];
    const auto [last, in_warp, in_block, elsewhere] = latest;
    const u32 thread = thread_of(whole), block = ordering.first_thread(), warp = thread - (thread - block) % warp_size;
    const u32 previous = thread_of(last);
    if (previous >= warp + warp_size || previous >= block + ordering.threads() ||
        (thread_of(in_block) >= warp && in_block != 0) || (thread_of(elsewhere) >= block && elsewhere != 0))
        [[unlikely]] {
        add_out_of_order(latest, whole, ordering);
        return true;
    }
    // Warps have come in rank order, so the earlier atomics are no nearer to this one than to the last. Which way it
    // goes is a matter of chance, so there is no branch.
    const u64 other_block = 0 - u64{previous < block}, other_warp = 0 - u64{previous < warp};
    const u64 other_thread = 0 - u64{previous != thread};
    const auto choose = [](u64 which, u64 one, u64 other) { return other ^ ((one ^ other) & which); };
    latest = {whole, choose(other_thread, last, in_warp) & ~other_warp,
              choose(other_warp, last, in_block) & ~other_block, choose(other_block, last, elsewhere)};
    return true;
}

/// The races in one array, as one fault. If all of them are idioms, so is the fault.
class WriteRaceTally {
public:
    /// `first` is whether the element has had no race before, idioms apart.
    void add(i64 index, bool first, const WriteRace& race);
    bool has_race() const { return !races_.racers.empty(); }
    bool empty() const { return !has_race() && idioms_.racers.empty(); }
    void report(const Array& array, std::vector<Fault>& faults) const;

private:
    struct Example {
        i64 index = 0;
        Idiom idiom = Idiom::None;
        std::vector<RacingWrite> racers;  ///< the two lowest threads on the lowest index

        void add(i64 at, const WriteRace& race);
    };

    u64 elements_ = 0;
    bool values_differ_ = false;
    Example races_, idioms_;
};

/// Calls `each(index, write, lane's byte)` for every element that the store of one of `lanes` covers. The last argument
/// is where the write's first byte is in WarpAccess::values and WarpAccess::before.
template <class Each>
void for_each_write(const WarpPlace& warp, const WarpAccess& access, u32 lanes, u32 size, u32 stamp, u32 site,
                    const Each& each) {
    const bool atomic = access.atomic();
    for (const u32 lane : EachLane(lanes)) {
        const i64 offset = access.offsets[lane];
        for_each_covered(offset, access.bytes, size, [&](i64 index, u32 begin, u32 end) __attribute__((always_inline)) {
            each(index, ElementWrite{warp.first_thread + lane, stamp, site, begin, end, atomic},
                 i64{lane} * access.bytes + index * size + begin - offset);
        });
    }
}

}  // namespace gridlens::check
