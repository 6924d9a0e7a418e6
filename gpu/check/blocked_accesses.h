// The checks for accesses that the simulator blocks: those out of bounds, and those that are misaligned.
#pragma once

#include "gpu/check/access_reader.h"

namespace gridlens::check {

/// Gathers one array's blocked accesses of one kind into a fault, and into cells for the indices that they aimed at.
class BlockedAccesses : public AccessReader {
public:
    explicit BlockedAccesses(FindingKind kind) { example_.kind = kind; }

    void add(const WarpPlace& warp, const WarpAccess& access, const Array& array);

    void absorb(BlockedAccesses& other);

    /// The cells in order of index, each once.
    const std::vector<OutsideCell>& cells();
    void report(const Array& array, std::vector<Fault>& faults);

private:
    void note(const OutsideCell& next);
    void merge();

    Fault example_;
    /// The list is appended to, and its repeats are merged each time it doubles: a map would need three times the
    /// memory.
    std::vector<OutsideCell> cells_;
    std::size_t merged_ = 0;
    /// By an index's low bits: its latest place in `cells_`. A runaway loop comes back to the same few indices.
    std::array<u32, 64> recent_{};
};

/// `lanes` picks the lanes of an access that were blocked for this reason.
template <FindingKind reason, u32 WarpAccess::* lanes>
struct BlockedCheck : BlockedAccesses {
    static constexpr FindingKind kind = reason;

    BlockedCheck() : BlockedAccesses(kind) {}
    void accessed(const WarpPlace& warp, const WarpAccess& access, const Array& array) {
        if (access.*lanes != 0) add(warp, access, array);
    }
};

using OutOfBoundsCheck = BlockedCheck<FindingKind::OutOfBounds, &WarpAccess::outside>;
using MisalignedCheck = BlockedCheck<FindingKind::Misaligned, &WarpAccess::misaligned>;

}  // namespace gridlens::check
