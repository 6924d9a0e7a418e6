// What a cell of the picture shows, in one byte. shaders/code.glsl has the same rules.
#pragma once

#include <algorithm>

#include "gpu/launch/launch.h"

namespace gridlens::picture {

/// From the least to the worst: where cells merge, the later state wins.
enum class CellState : u8 {
    Empty,    ///< there is no cell here
    Pending,  ///< a thread that has not run, or an element that is not set yet
    Idle,     ///< an element with a value that this launch has not touched
    Started,  ///< a thread in flight that has touched nothing yet
    Read,     ///< used, but with no write to global memory
    Written,
    Masked,
    Unwritten,
    ReadUnset,
    Raced,
    OutOfBounds,
};
inline constexpr int cell_state_count = 11;

inline constexpr u32 hue_count = 7;
/// The hue of merged cells whose own hues differ.
inline constexpr u32 mixed_hue = 7;

/// Neighbours along any axis get different hues.
constexpr u32 hue_of_index(Dim3 index) { return (index.x % hue_count + 3 * index.y + 5 * index.z) % hue_count; }

struct CellCode {
    u8 bits = 0;

    constexpr CellCode() = default;
    /// `several`: more than one thread wrote it, without a race.
    constexpr explicit CellCode(CellState state, u32 hue = 0, bool several = false)
        : bits(static_cast<u8>(static_cast<u32>(state) << 4 | (several ? 8U : 0U) | hue)) {}

    constexpr CellState state() const { return static_cast<CellState>(bits >> 4); }
    constexpr u32 hue() const { return bits & 7U; }
    constexpr bool several() const { return (bits & 8U) != 0; }
    bool operator==(const CellCode&) const = default;
};

constexpr CellCode merged(CellCode a, CellCode b) {
    if (a.state() != b.state()) return a.state() > b.state() ? a : b;
    return CellCode(a.state(), a.hue() == b.hue() ? a.hue() : mixed_hue, a.several() && b.several());
}

}  // namespace gridlens::picture
