#include "gpu/check/blocked_accesses.h"

#include <algorithm>

namespace gridlens::check {
namespace {

ElementCell lowest_of(const ElementCell& a, const ElementCell& b) {
    // Taking 1 away makes "none" the highest.
    ElementCell both = {std::min(a.writer - 1, b.writer - 1) + 1, std::min(a.reader - 1, b.reader - 1) + 1};
    both.sm = both.owner() == a.owner() ? a.sm : b.sm;
    return both;
}

}  // namespace

void BlockedAccesses::add(const WarpPlace& warp, const WarpAccess& access, const Array& array) {
    const bool outside = example_.kind == FindingKind::OutOfBounds;
    const bool reads = access.operation == Operation::Read;
    for (const u32 lane : EachLane(outside ? access.outside : access.misaligned)) {
        const u32 thread = warp.first_thread + lane;
        IndexRange range = covered(access.offsets[lane], access.bytes, element_bytes(array, access));
        // Of an access that straddles the end, only the part past it is outside.
        const auto elements = static_cast<i64>(array.elements());
        if (outside && range.first >= 0 && range.last >= elements) range.first = std::max(range.first, elements);
        if (!outside) range.last = range.first;
        if (cells_.empty() || std::pair(range.first, u64{thread}) < std::pair(example_.index, example_.thread)) {
            example_.index = range.first;
            example_.thread = thread;
            example_.operation = access.operation;
            example_.line = access.line;
        }
        for (i64 index = range.first; index <= range.last; ++index)
            note({index, {reads ? 0 : thread + 1, reads ? thread + 1 : 0, 0, warp.sm}});
    }
    if (cells_.size() > 2 * merged_ + 4096) merge();
}

void BlockedAccesses::note(const OutsideCell& next) {
    u32& place = recent_[static_cast<u64>(next.index) % recent_.size()];
    if (place < cells_.size() && cells_[place].index == next.index) {
        cells_[place].cell = lowest_of(cells_[place].cell, next.cell);
        return;
    }
    place = static_cast<u32>(cells_.size());
    cells_.push_back(next);
}

void BlockedAccesses::absorb(BlockedAccesses& other) {
    if (other.cells_.empty()) return;
    if (cells_.empty() ||
        std::pair(other.example_.index, other.example_.thread) < std::pair(example_.index, example_.thread))
        example_ = other.example_;
    cells_.insert(cells_.end(), other.cells_.begin(), other.cells_.end());
    other = BlockedAccesses(example_.kind);
    if (cells_.size() > 2 * merged_ + 4096) merge();
}

void BlockedAccesses::merge() {
    const auto by_index = [](const OutsideCell& a, const OutsideCell& b) { return a.index < b.index; };
    const auto fresh = cells_.begin() + static_cast<std::ptrdiff_t>(merged_);
    if (!std::is_sorted(fresh, cells_.end(), by_index)) std::stable_sort(fresh, cells_.end(), by_index);
    std::inplace_merge(cells_.begin(), fresh, cells_.end(), by_index);
    merged_ = 0;
    for (const OutsideCell& next : cells_) {
        if (merged_ != 0 && cells_[merged_ - 1].index == next.index) {
            cells_[merged_ - 1].cell = lowest_of(cells_[merged_ - 1].cell, next.cell);
        } else {
            cells_[merged_++] = next;
        }
    }
    cells_.resize(merged_);
}

const std::vector<OutsideCell>& BlockedAccesses::cells() {
    if (cells_.size() != merged_) merge();
    return cells_;
}

void BlockedAccesses::report(const Array& array, std::vector<Fault>& faults) {
    example_.elements = cells().size();
    if (example_.elements == 0) return;
    example_.evidence.last_index = cells_.back().index;
    faults.push_back(with_array(array, example_));
}

}  // namespace gridlens::check
