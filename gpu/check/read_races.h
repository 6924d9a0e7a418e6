// Finds read-write races in one array by reasoning about order, whichever of the read and the write happened to run
// first.
#pragma once

#include <memory>

#include "gpu/check/idioms.h"
#include "gpu/check/ordering.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::check {

/// The lines of one array that each block in flight may hold in its SM's cache. Another block's store does not reach
/// that copy, so a reader with no fence of its own gets the old value from it.
class CachedLines {
public:
    void add(const WarpPlace& warp, const WarpAccess& load, const BlockOrdering& ordering);

    /// The source line on which the warp's block read this byte's cache line before it had observed `release`; 0 if
    /// there is none.
    u32 read_before(const WarpPlace& warp, u64 offset, u64 release) const;

private:
    struct Read {
        u64 latest = 0;  ///< the latest release that the reader knew of
        u32 line = 0;
    };
    struct BlockReads {
        u32 block = 0;
        std::unordered_map<u64, Read> reads;  ///< by cache line: the read that had observed the fewest releases
    };

    std::vector<BlockReads> blocks_;  ///< by slot
};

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
    bool is_strong() const { return atomic() || strength != Strength::Plain; }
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
    /// Judges a read and a write of one element. `visit` has one lane, and overlaps `old` in the element that starts at
    /// byte `offset`. One of them is a read.
    void judge(u64 index, u64 offset, const ElementAccess& old, const ElementAccess& visit,
               const AccessContext& context);

    bool has(u64 index) const { return index < raced_.size() && raced_[index]; }
    bool has_race() const { return !raced_.empty(); }
    bool empty() const { return !has_race() && !idiom_; }
    void report(const Array& array, std::vector<Fault>& faults) const {
        if (!empty()) faults.push_back(with_array(array, has_race() ? fault_ : *idiom_));
    }

private:
    // Each visit has the one lane that raced.
    void add_race(u64 index, const ElementAccess& read, const ElementAccess& write, bool across_blocks,
                  u32 cached_line);
    void add_idiom(Idiom idiom, u64 index, const ElementAccess& read, const ElementAccess& write);

    Fault fault_ = {.kind = FindingKind::ReadWriteRace, .operation = Operation::Read, .tolerated = true};
    std::vector<bool> raced_;
    std::optional<Fault> idiom_;
};

/// For each element, enough of its reads and writes to show a race with any later access that has one.
class ReadRaces {
public:
    /// `one_block` promises that clear() is called at each barrier, and before another block comes.
    /// `roles` must outlive the check.
    ReadRaces(const Array& array, AccessRoles& roles, bool one_block);

    /// `silent` has the silent_lanes() of a store.
    void accessed(const WarpPlace& warp, const WarpAccess& access, u32 silent, const BlockOrdering& ordering,
                  ReadRaceTally& tally);

    /// Forgets every access.
    void clear() {
        if (heads_ && !heads_->used.empty()) forget_accesses();
    }

private:
    /// For each element, where its list begins.
    struct Heads {
        explicit Heads(u64 elements) : store(elements * sizeof(u32)) {}
        ~Heads() { clear(); }
        u32& operator[](u64 index) { return store.writable<u32>()[index]; }
        void clear() {
            for (const u32 index : used) (*this)[index] = 0;
            used.clear();
        }

        BlankStore store;
        std::vector<u32> used;  ///< the elements that have a list
    };

    void forget_accesses();
    bool reads_back(u32 head, const ElementAccess& read) const;
    void add(u64 index, const ElementAccess& visit, const AccessContext& context, ReadRaceTally& tally);

    AccessRoles& roles_;
    u32 element_bytes_;
    u64 elements_;
    bool one_block_, has_agreed_store_ = false;
    CachedLines cache_;             ///< kept only across blocks
    std::unique_ptr<Heads> heads_;  ///< made on first use
    std::vector<ElementAccess> pool_;
    u32 free_ = 0;
};

}  // namespace gridlens::check
