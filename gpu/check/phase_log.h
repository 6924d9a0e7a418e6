// Spares the search for races where a glance shows that there are none.
//
// Between two barriers, a block mostly only reads an array, or only updates it with atomics, or leaves each written
// element to one thread. While that holds, its accesses are just noted, and the barrier forgets them. If it stops
// holding, the noted accesses go through the exact checks after all, and so do the others of that phase.
#pragma once

#include <functional>

#include "gpu/check/row_access.h"

namespace gridlens::check {

/// One block's accesses to one array since its latest barrier.
class PhaseLog {
public:
    /// A log that is not `used` is always closed.
    PhaseLog(const Array& array, bool used) : array_bytes_(array.bytes), used_(used && array.bytes >> 32 == 0) {}

    bool is_open() const { return used_ && !closed_; }

    /// Notes an access in an open log. Returns false, and does not note it, if it may be in a race. The log must then
    /// be closed.
    bool add(const RowAccess& row, u32 first_thread, u32 stamp, Strength strength);

    /// Calls `each(access, first_thread, stamp)` for the noted accesses, in their order. No two of them race.
    void close(const std::function<void(const WarpAccess&, u32, u32)>& each);

    /// Begins the next phase.
    void clear() {
        entries_.clear();
        words_used_ = scanned_ = kinds_ = 0;
        bands_used_ = 0;
        closed_ = needs_holders_ = false;
    }

private:
    struct Entry {
        const ptx::Instruction* instruction;
        std::array<u32, 2> firsts;  ///< the place of each half's first lane
        u32 first_thread, lanes, stamp, line;
        u32 word;  ///< where in `words_` it has its places if they are scattered, and then its values if it writes
        u8 bytes;
        Operation operation;
        Strength strength;
        Spacing spacing;
    };

    /// A range of places, of which each can be reached by one thread only: the one whose rank is `shift` lower.
    struct Band {
        u32 shift = 0, first = 0, last = 0;
        u32 kinds = 0;  ///< as in a holder
    };

    u32* take_words(u32 count);
    /// Goes on through the entries. False if two threads may have met on a byte, unless both read or both were atomic.
    bool scan();
    /// Adds the entry to the bands. False if they can no longer show that there is no race.
    bool fits_bands(const Entry& entry);
    /// Returns the holders that the entry has changed, merged by clashes_of().
    u32 hold(const Entry& entry);

    u64 array_bytes_;
    bool used_, closed_ = false, needs_holders_ = false;
    std::vector<Entry> entries_;
    std::vector<u32> words_;
    u32 words_used_ = 0, scanned_ = 0;
    u32 kinds_ = 0;  ///< of all the entries, as in a holder
    std::array<Band, 4> bands_;
    u32 bands_used_ = 0;
    std::vector<u32> holders_;  ///< by the low bits of a granule's number: who has been there in this round, and how
    u32 granule_bytes_ = 0;     ///< the size of the first access that was scanned
    u32 round_ = 0;
};

}  // namespace gridlens::check
