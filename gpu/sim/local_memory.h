// The stacks of a warp's threads.
//
// Lanes mostly use the same offset at the same time. So the stacks are interleaved a word at a time, and one word of
// all the lanes is a row like a register's.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// Every offset must lie inside a frame of the lane that it is given for.
class LocalMemory {
public:
    static constexpr u32 word_bytes = sizeof(u32);

    /// Gives `lanes` a zeroed frame of the routine at `start`. Their earlier frames end at `below`.
    void begin_frame(u32 lanes, u32 below, u32 start, const Routine& routine);
    /// No frame has ever reached beyond this.
    u64 size() const { return set_.size(); }

    void read(u32 lane, u64 offset, std::span<std::byte> into) const;
    /// The bytes then count as set.
    void write(u32 lane, u64 offset, std::span<const std::byte> bytes);

    /// The word of each lane at an offset that is a multiple of `word_bytes`.
    u32* row(u64 offset) { return &words_[offset / word_bytes * warp_size]; }

    /// The lanes in which all these bytes are set.
    u32 lanes_set(u64 offset, u64 bytes) const {
        u32 lanes = ~0U;
        for (u64 at = offset; at < offset + bytes; ++at) lanes &= set_[at];
        return lanes;
    }
    bool is_set(u32 lane, u64 offset, u64 bytes = 1) const { return has_lane(lanes_set(offset, bytes), lane); }
    void note_set(u32 lanes, u64 offset, u64 bytes) {
        for (u64 at = offset; at < offset + bytes; ++at) set_[at] |= lanes;
    }

private:
    Words words_;
    std::vector<u32> set_;  ///< by offset: the lanes that have set that byte
};

}  // namespace gridlens::sim
