// The usual access of a warp, in the short form that the simulator's fast paths and the checks pass between them.
#pragma once

#include "gpu/record/events.h"

// A function with this mark is compiled again for processors with AVX2, and the right one is chosen when the program
// starts. Its loops over lanes are written so that the compiler can turn them into vector code.
// Clang, which makes only the sanitized builds, leaves out the constructors that such a function calls.
#if defined(__x86_64__) && !defined(__clang__)
#define GRIDLENS_VECTOR_CLONES [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define GRIDLENS_VECTOR_CLONES
#endif

namespace gridlens::check {

inline constexpr u32 half_lanes = warp_size / 2, whole_half = 0xffff;

inline constexpr std::array<u32, warp_size> lane_bits = [] {
    std::array<u32, warp_size> bits{};
    for (u32 lane = 0; lane < warp_size; ++lane) bits[lane] = 1U << lane;
    return bits;
}();

/// All ones if the lane is one of `lanes`, and otherwise zero. Unlike has_lane(), this suits vector code.
[[gnu::always_inline]] inline u32 lane_mask(u32 lanes, u32 lane) { return 0U - u32{(lanes & lane_bits[lane]) != 0}; }

/// How the lanes of each half of a warp lie. Halves cover blocks that are 16 threads wide as well as wider ones. The
/// number of the first two is the step from lane to lane.
enum class Spacing : u8 { Same, Adjacent, Scattered };

/// A plain load, a plain store or an atomic, with one number for each lane. All are aligned and inside one array.
struct RowAccess {
    /// Each lane's offset divided by `bytes`. The lanes that do not run keep to the spacing, and inside the array.
    alignas(32) std::array<u32, warp_size> places;
    u32 array, bytes, line, lanes;
    Operation operation;
    Spacing spacing;
    const ptx::Instruction* instruction;
    const std::byte *values, *before;  ///< as in a WarpAccess

    bool reads() const { return operation == Operation::Read; }
    Strength strength() const { return operation == Operation::Atomic ? Strength::Atomic : Strength::Plain; }
    /// The lanes that run in the half that begins with this lane, counted from there.
    u32 half_from(u32 lane) const { return lanes >> lane & whole_half; }
};

/// The same access in the form that every listener takes.
inline WarpAccess widened(const RowAccess& row) {
    WarpAccess access;
    access.array = row.array;
    access.operation = row.operation;
    access.bytes = row.bytes;
    access.line = row.line;
    access.done = access.running = row.lanes;
    for (u32 lane = 0; lane < warp_size; ++lane)
        access.offsets[lane] = static_cast<i64>(u64{row.places[lane]} * row.bytes);
    access.values = row.values;
    access.before = row.before;
    access.adjacent =
        row.lanes == ~0U && row.spacing == Spacing::Adjacent && row.places[half_lanes] == row.places[0] + half_lanes;
    access.strength = row.strength();
    access.instruction = row.instruction;
    return access;
}

}  // namespace gridlens::check
