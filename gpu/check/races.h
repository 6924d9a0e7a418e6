// Finds write-races by reasoning about order, so the result does not depend on the order that happened to run.
#pragma once

#include "gpu/check/ordering.h"

namespace gridlens::check {

/// One thread's write to bytes `begin` to `end` of one element.
struct Write {
    u32 thread = 0, stamp = 0;
    u32 begin = 0, end = 0;
    bool atomic = false;
    bool changed = false;    ///< it replaced another value that its thread wrote since the last synchronisation
    bool contested = false;  ///< it raced
};

/// The writes to one element that a later one could still race with. It is 0 before the first, and has 58 bits.
/// Nearly always there is one such write, and it is packed in here; otherwise this points to a list.
using History = u64;

struct Race {
    u32 other_thread = 0;
    bool values_differ = false;
};

class Histories {
public:
    /// Adds `write` to the element's history. `before` and `after` point to its first byte's old and new value.
    std::optional<Race> add(History& history, Write write, u32 element_bytes, const Ordering& ordering,
                            const std::byte* before, const std::byte* after);

    /// The history after a first write that covers the whole element; 0 if that needs add().
    static History first(u32 thread, u32 stamp, bool atomic) {
        if (stamp >> stamp_bits != 0) return 0;
        return packed | u64{stamp} << stamp_shift | u64{thread} << thread_shift | (atomic ? 1 : 0);
    }

    /// Forgets every history.
    void clear();

private:
    // From bit 0: atomic, changed, contested, a spare, thread (28), begin (6), bytes after end (6), stamp (13).
    static constexpr int thread_shift = 4, begin_shift = 32, rest_shift = 38, stamp_shift = 44, stamp_bits = 13;
    static constexpr u64 packed = u64{1} << 57;

    struct Node {
        Write write;
        u32 next = 0;  ///< 1 + its place in `nodes_`
    };

    /// Moves the history's writes into `writes_`, the latest first, and back.
    void open(History history, u32 element_bytes);
    History close(u32 element_bytes);

    std::vector<Node> nodes_;
    u32 free_ = 0;
    std::vector<Write> writes_;
};

/// The races in one array, as one fault.
class RaceTally {
public:
    /// `first` is whether the element has not raced before.
    void add(i64 index, bool first, u32 thread, Race race, const WarpAccess& access);
    void report(const Array& array, std::vector<Fault>& faults) const;

private:
    Fault fault_ = {.kind = FindingKind::WriteRace, .values_differ = false};
};

/// `fault`, with the array's name and size put in.
Fault about(const Array& array, Fault fault);

/// Calls `each(index, write, lane's byte)` for every element that a lane's store covers. The last argument is where
/// the write's first byte is in WarpAccess::values and WarpAccess::before.
template <class Each>
void for_each_write(const WarpPlace& warp, const WarpAccess& access, u32 size, u32 stamp, const Each& each) {
    const bool atomic = access.operation == Operation::Atomic;
    for (const u32 lane : EachLane(access.done)) {
        const i64 offset = access.offsets[lane];
        const IndexRange range = covered(offset, access.bytes, size);
        for (i64 index = range.first; index <= range.last; ++index) {
            const i64 start = offset - index * size;
            const auto begin = static_cast<u32>(std::max<i64>(start, 0));
            const auto end = static_cast<u32>(std::min<i64>(start + access.bytes, size));
            each(index, Write{warp.first_thread + lane, stamp, begin, end, atomic},
                 i64{lane} * access.bytes + begin - start);
        }
    }
}

}  // namespace gridlens::check
