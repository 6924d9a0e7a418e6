// The 16 bytes that a launch leaves for each thread and each element. The GPU engine writes these layouts and the
// shaders read them. Nothing in a cell depends on the order in which threads ran, except `sm`.
#pragma once

#include "gpu/launch/launch.h"

namespace gridlens {

enum class ThreadState : u8 { Masked, Other, Reads, Writes, OutOfBounds, NotRun };

/// Stored by launch rank. All zero for a thread that never started.
struct ThreadCell {
    static constexpr u32 y_shift = 10, z_shift = 20;
    static constexpr u32 ran = 1U << 26;
    static constexpr u32 wrote = 1U << 27;          ///< global memory, in bounds; atomics count
    static constexpr u32 read = 1U << 28;           ///< global memory, in bounds
    static constexpr u32 other = 1U << 29;          ///< used shared memory, or printed
    static constexpr u32 out_of_bounds = 1U << 30;  ///< in any space

    u32 block = 0;   ///< the rank of the thread's blockIdx
    u32 thread = 0;  ///< threadIdx.x | threadIdx.y << y_shift | threadIdx.z << z_shift, and the flags above
    /// The element that the thread reached, in bounds or not: that of its first store or atomic aimed at one of the
    /// job's buffers, or else of its first such load. Clamped to the range of the type.
    i32 element = 0;
    u16 buffer = 0;  ///< 1 + the number of that element's buffer; 0 if it reached none
    u16 sm = 0;

    constexpr Dim3 thread_index() const {
        return {thread & 1023, (thread >> y_shift) & 1023, (thread >> z_shift) & 63};
    }
    constexpr ThreadState state() const {
        if ((thread & ran) == 0) return ThreadState::NotRun;
        if ((thread & out_of_bounds) != 0) return ThreadState::OutOfBounds;
        if ((thread & wrote) != 0) return ThreadState::Writes;
        if ((thread & read) != 0) return ThreadState::Reads;
        return (thread & other) != 0 ? ThreadState::Other : ThreadState::Masked;
    }
    bool operator==(const ThreadCell&) const = default;
};

/// Stored by flat index. An atomic counts as a write, and not as a read.
struct ElementCell {
    static constexpr u32 several_writers = 1U << 0;  ///< more than one thread wrote some part of the element
    static constexpr u32 several_readers = 1U << 1;
    static constexpr u32 raced = 1U << 2;            ///< the element is in a write-race
    static constexpr u32 several_blocks = 1U << 3;   ///< threads of more than one block read or wrote it
    static constexpr u32 written_earlier = 1U << 4;  ///< by an earlier launch of the job
    static constexpr u32 read_earlier = 1U << 5;
    // Only the simulator sets these.
    static constexpr u32 read_raced = 1U << 6;  ///< the element is in a read-write race
    static constexpr u32 read_unset = 1U << 7;  ///< an uninitialized-read counts the element
    /// Every flag that marks an element as part of a finding. The picture has a colour for each.
    static constexpr u32 finding_flags = raced | read_raced | read_unset;

    u32 writer = 0;  ///< 1 + the lowest launch rank that wrote it; 0 if none did
    u32 reader = 0;  ///< 1 + the lowest launch rank that read it; 0 if none did
    u32 flags = 0;
    u32 sm = 0;  ///< of `writer`, or else of `reader`

    /// The launch rank of the thread that the picture ties the element to. Valid only if touched().
    constexpr u32 owner() const { return (writer != 0 ? writer : reader) - 1; }
    constexpr bool touched() const { return writer != 0 || reader != 0; }
    bool operator==(const ElementCell&) const = default;
};

static_assert(sizeof(ThreadCell) == 16 && sizeof(ElementCell) == 16);

}  // namespace gridlens
