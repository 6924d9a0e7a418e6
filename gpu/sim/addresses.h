// The simulator's address space. Like a buffer, every array starts in the middle of a window of its own, so that an
// access far outside it is still known to be aimed at it.
#pragma once

#include "gpu/record/job.h"

namespace gridlens::sim {

inline constexpr u64 variable_windows = 0x20000;  ///< __device__ and __constant__, in the module's order
inline constexpr u64 shared_windows = 0x30000;
inline constexpr u64 local_window = 0x40000;
inline constexpr u64 parameter_window = 0x40001;
inline constexpr u64 function_window = 0x40002;

constexpr u64 window_of(u64 address) { return address >> window_bits; }
constexpr u64 window_origin(u64 window) { return (window * 2 + 1) << (window_bits - 1); }
constexpr i64 offset_in_window(u64 address) { return static_cast<i64>(address - window_origin(window_of(address))); }

/// An address in the shared or the local space has 32 bits. The top 8 are the shared array's number.
inline constexpr int small_window_bits = 24;
inline constexpr u64 most_shared_arrays = 255;
inline constexpr u64 small_origin = u64{1} << (small_window_bits - 1);
inline constexpr u64 local_origin = u64{1} << 30;

constexpr u64 shared_address(u64 array) { return ((array + 1) << small_window_bits) + small_origin; }

constexpr u64 shared_to_generic(u64 address) {
    const u64 array = (address >> small_window_bits & 0xff) - 1;
    return window_origin(shared_windows + array) + (address & (2 * small_origin - 1)) - small_origin;
}

constexpr u64 generic_to_shared(u64 address) {
    return (shared_address(window_of(address) - shared_windows) + offset_in_window(address)) & 0xffffffff;
}

constexpr u64 local_to_generic(u64 address) { return address - local_origin + window_origin(local_window); }
constexpr u64 generic_to_local(u64 address) { return address - window_origin(local_window) + local_origin; }

/// The generic address for one in `space`.
constexpr u64 to_generic(ptx::Space space, u64 address) {
    return space == ptx::Space::Shared  ? shared_to_generic(address)
           : space == ptx::Space::Local ? local_to_generic(address)
                                        : address;
}

/// A pointer that is made from a local array has that array's tag above the 32 bits of its offset in the stack, so that
/// an access past the array's end is still known to be aimed at it. Any other pointer into the stack has the tag 0.
inline constexpr u64 most_local_arrays = 2000;
constexpr u64 tag_bits(u64 tag) { return tag << 32; }
constexpr i64 stack_offset_of(i64 tagged) { return static_cast<i32>(tagged); }
constexpr u64 tag_of(i64 tagged) { return (static_cast<u64>(tagged) - stack_offset_of(tagged)) >> 32; }

}  // namespace gridlens::sim
