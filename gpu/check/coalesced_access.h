// The most common access of all, in a form that is quick to make and to check.
#pragma once

#include <array>

#include "gpu/launch/launch.h"

namespace gridlens::check {

inline constexpr u32 half_lanes = warp_size / 2;

/// A plain load or store that all 32 lanes do, where each half of the warp is on 16 numbers in a row. That covers
/// blocks 16 threads wide as well as wider ones.
struct CoalescedAccess {
    std::array<u64, 2> offsets;  ///< of each half's first lane, from the array's start
    u32 array, bytes, line;
    bool writes;
};

}  // namespace gridlens::check
