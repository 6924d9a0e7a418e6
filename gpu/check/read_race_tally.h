// Judges a read and a write of one element, and counts an array's read-write races.
#pragma once

#include "gpu/check/cached_lines.h"
#include "gpu/check/idioms.h"

namespace gridlens::check {

/// What tells accesses apart, for the question whether their race is an idiom.
struct AccessPurpose {
    Operation operation = Operation::Read;
    Strength strength = Strength::Plain;
    ptx::ReadUse use = ptx::ReadUse::Data;
    ptx::Agreement agreement = ptx::Agreement::None;
    bool signals = false;     ///< a volatile store that counts as atomic
    bool fenced = false;      ///< a volatile or atomic write after a fence
    bool silent = false;      ///< see silent_lanes()
    bool reads_back = false;  ///< the reader has itself stored there the value that all agree on

    bool atomic() const { return operation == Operation::Atomic || strength == Strength::Atomic; }
    bool operator==(const AccessPurpose&) const = default;
};

/// What some lanes of one warp did to bytes `begin` to `end` of an element.
struct ElementAccess : AccessPurpose {
    u32 first_thread = 0, lanes = 0;
    u32 stamp = 0, line = 0;
    u32 begin = 0, end = 0;
    u32 next = 0;  ///< in its element's list: 1 + a place in the pool

    u32 thread() const { return first_thread + first_lane(lanes); }
};

/// The access that is being checked.
struct AccessContext {
    const WarpPlace& warp;
    const BlockOrdering& ordering;
    const CachedLines* cache = nullptr;  ///< set for a load that another block's store may not reach
};

/// The read-write races in one array, as one fault. An index counts once, however many blocks race on it. If all the
/// races are idioms, so is the fault, and no element counts as raced.
class ReadRaceTally {
public:
    /// `visit` has one lane, and overlaps `old` in the element that starts at byte `offset`. One of them is a read.
    void judge(u64 index, u64 offset, const ElementAccess& old, const ElementAccess& visit,
               const AccessContext& context);

    bool has(u64 index) const { return index < raced_.size() && raced_[index]; }
    bool has_race() const { return !raced_.empty(); }
    bool empty() const { return !has_race() && !idiom_; }
    void report(const Array& array, std::vector<Fault>& faults) const;

private:
    // Each visit has the one lane that raced.
    void add_race(u64 index, const ElementAccess& read, const ElementAccess& write, bool across_blocks,
                  u32 cached_line);
    void add_idiom(Idiom idiom, u64 index, const ElementAccess& read, const ElementAccess& write);

    Fault fault_ = {.kind = FindingKind::ReadWriteRace, .operation = Operation::Read, .tolerated = true};
    std::vector<bool> raced_;
    std::optional<Fault> idiom_;
};

}  // namespace gridlens::check
