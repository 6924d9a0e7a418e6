#include "app/views/arrays/array_axis.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace gridlens::views::arrays {

Axis Axis::folded(u32 size, std::span<const u32> kept, u32 reach) {
    Axis axis(size);
    std::vector<u32>& starts = axis.starts_;
    u32 next = 0;
    for (const u32 index : kept) {
        const u32 from = index - std::min(index, reach), to = std::min(index + reach + 1, size);
        if (next < from) starts.push_back(next);
        for (next = std::max(next, from); next < to; ++next) starts.push_back(next);
    }
    if (next < size) starts.push_back(next);
    if (starts.size() == size) starts.clear();
    return axis;
}

Axis Axis::magnified(u32 size, std::span<const u32> kept) {
    const Axis stretches = folded(size, kept, 0);
    Axis axis(size);
    if (!stretches.folds()) return axis;
    double length = 0;
    for (u32 slot = 0; slot < stretches.slots(); ++slot) {
        axis.knots_.push_back({stretches.first(slot), length});
        length += std::sqrt(stretches.count(slot));
    }
    axis.knots_.push_back({size, length});
    for (Knot& knot : axis.knots_) knot.edge /= length;
    return axis;
}

u32 Axis::slot_of(u32 index) const {
    return folds() ? static_cast<u32>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1 : index;
}

double Axis::edge(u32 slot) const {
    if (is_even() || slot >= size_) return static_cast<double>(slot) / slots();
    const auto after = std::ranges::upper_bound(knots_, slot, {}, &Knot::slot), before = after - 1;
    return std::lerp(before->edge, after->edge,
                     static_cast<double>(slot - before->slot) / (after->slot - before->slot));
}

u32 Axis::slot_at(double share) const {
    const auto later = std::views::iota(1U, slots());
    const auto has_begun = [&](u32 slot) { return edge(slot) <= share; };
    return static_cast<u32>(std::ranges::partition_point(later, has_begun) - later.begin());
}

}  // namespace gridlens::views::arrays
