// Finds read-write races in one array by reasoning about order, whichever of the read and the write happened to run
// first.
#pragma once

#include <memory>

#include "gpu/check/read_race_tally.h"

namespace gridlens::check {

/// For each element, enough of its reads and writes to show a race with any later access that has one.
class ReadRaces {
public:
    /// `one_block` promises that clear() is called at each barrier, and before another block comes.
    /// `roles` must outlive the check.
    ReadRaces(const Array& array, AccessRoles& roles, bool one_block, bool shortcuts);

    /// `silent` has the silent_lanes() of a store.
    void accessed(const WarpPlace& warp, const WarpAccess& access, u32 silent, const BlockOrdering& ordering,
                  ReadRaceTally& tally);

    /// Forgets every access.
    void clear();

private:
    /// One access by a warp.
    struct WholeAccess {
        ElementAccess visit;  ///< `end` is each lane's number of bytes
        const ptx::Instruction* instruction = nullptr;
        u32 silent = 0;
    };

    /// Between two barriers an array is mostly only read or only written, or else each written element is left to one
    /// thread. Until that fails, accesses are just noted.
    struct DeferredAccess : WholeAccess {
        DeferredAccess(const WholeAccess& whole, const WarpAccess& access);

        std::array<u32, warp_size> offsets;
    };

    /// Goes on through `deferred_`. False if an element may have been written and have had two visitors.
    bool deferred_are_disjoint();
    template <class Offsets>
    void enter(const WholeAccess& whole, const Offsets& offsets, const AccessContext& context, ReadRaceTally& tally);
    bool reads_back(u32 head, const ElementAccess& read) const;
    void add(u64 index, const ElementAccess& visit, const AccessContext& context, ReadRaceTally& tally);

    AccessRoles& roles_;
    u32 element_bytes_;
    u64 elements_;
    bool one_block_, may_defer_, shortcuts_, read_ = false, written_ = false, entered_ = false;
    bool has_agreed_store_ = false;
    CachedLines cache_;  ///< kept only across blocks
    std::vector<DeferredAccess> deferred_;
    std::size_t scanned_ = 0;           ///< how many of `deferred_` deferred_are_disjoint() has been through
    std::vector<u32> holders_;          ///< by an index's low bits: the round, two flags and a thread
    u32 round_ = 0;                     ///< changes at each clear()
    std::unique_ptr<HostStore> heads_;  ///< a u32 for each element; made on first use
    std::vector<u32> used_;             ///< the elements that have a list
    std::vector<ElementAccess> pool_;
    u32 free_ = 0;
};

}  // namespace gridlens::check
