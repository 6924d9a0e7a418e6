// The rows or the columns of an array as they are drawn: evenly, with long stretches folded, or with them shrunk.
#pragma once

#include <span>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::views::arrays {

/// A `kept` list rises. It has the first and the last index of each stretch that is lit up alike.
class Axis {
public:
    /// A slot for each index, all of one size.
    explicit Axis(u32 size = 1) : size_(size) {}
    /// A slot for each index within `reach` of a kept one, and one for each stretch between those.
    static Axis folded(u32 size, std::span<const u32> kept, u32 reach);
    /// A slot for each index. A stretch between kept ones gets room by the square root of its length, so that a tile or
    /// a row of a large matrix is easy to see.
    static Axis magnified(u32 size, std::span<const u32> kept);

    u32 size() const { return size_; }
    bool folds() const { return !starts_.empty(); }
    bool is_even() const { return knots_.empty(); }
    u32 slots() const { return folds() ? static_cast<u32>(starts_.size()) : size_; }
    u32 slot_of(u32 index) const;
    /// The slot's first index; the size, for the slot after the last.
    u32 first(u32 slot) const { return !folds() ? slot : slot < slots() ? starts_[slot] : size_; }
    /// How many indices the slot stands for.
    u32 count(u32 slot) const { return first(slot + 1) - first(slot); }

    /// Where the slot begins, as a share of the axis's length. That is 1 for the slot after the last.
    double edge(u32 slot) const;
    /// The slot that is nearest to this share of the length.
    u32 slot_at(double share) const;

private:
    struct Knot {
        u32 slot = 0;
        double edge = 0;
    };

    u32 size_;
    std::vector<u32> starts_;  ///< by slot; empty if nothing is folded
    std::vector<Knot> knots_;  ///< the slots between two of these have one size; empty if all have
};

}  // namespace gridlens::views::arrays
