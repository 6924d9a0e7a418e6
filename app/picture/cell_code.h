// What a cell of the picture shows, in one byte. cell_rule.h says which code a record's cell has, and the shaders get
// these constants and tables from app/render/shader_prelude.cpp.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "gpu/record/cells.h"
#include "gpu/record/fault.h"

namespace gridlens::picture {

/// From the least to the worst: where cells merge, the later state wins. A new fault goes after Unwritten, and before
/// OutOfBounds.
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
inline constexpr u32 cell_state_count = static_cast<u32>(CellState::OutOfBounds) + 1;

/// An element that has the flag is painted in the state, if a finding of the kind blames its buffer.
struct ElementFault {
    FindingKind kind;
    u32 flag;
    CellState state;
    std::string_view legend;
};

inline constexpr auto element_faults = std::to_array<ElementFault>({
    {FindingKind::UninitializedRead, ElementCell::read_unset, CellState::ReadUnset, "read while unset"},
    {FindingKind::WriteRace, ElementCell::raced, CellState::Raced, "in a race"},
    {FindingKind::ReadWriteRace, ElementCell::read_raced, CellState::Raced, "in a race"},
});

/// The states of those faults lie between Unwritten and OutOfBounds.
inline constexpr u32 first_fault_state = static_cast<u32>(CellState::Unwritten) + 1;
inline constexpr u32 fault_state_count = static_cast<u32>(CellState::OutOfBounds) - first_fault_state;

static_assert(
    [] {
        u32 flags = 0, states = 0;
        for (const ElementFault& fault : element_faults) {
            flags |= fault.flag;
            states |= 1U << static_cast<u32>(fault.state);
        }
        return flags == ElementCell::finding_flags && states == (1U << static_cast<u32>(CellState::OutOfBounds)) -
                                                                    (2U << static_cast<u32>(CellState::Unwritten));
    }(),
    "element_faults needs a row for each flag of ElementCell::finding_flags, and for each state of a fault");

inline constexpr u32 hue_count = 7;
/// The hue of merged cells whose own hues differ, and of an element that belongs to no one block, warp or thread.
inline constexpr u32 mixed_hue = 7;
/// How far the hue moves for a step in y and in z, so that neighbours along any axis get different hues.
inline constexpr u32 hue_step_y = 3, hue_step_z = 5;

constexpr u32 hue_of_index(Dim3 index) {
    return (index.x % hue_count + hue_step_y * index.y + hue_step_z * index.z) % hue_count;
}

struct CellCode {
    static constexpr u32 state_shift = 4, several_bit = 8, hue_mask = 7;
    static constexpr u32 count = cell_state_count << state_shift;  ///< `bits` is below this
    static_assert(count <= 256);

    u8 bits = 0;

    constexpr CellCode() = default;
    /// `several`: more than one thread wrote the element, without a race.
    constexpr explicit CellCode(CellState state, u32 hue = 0, bool several = false)
        : bits(static_cast<u8>(static_cast<u32>(state) << state_shift | (several ? several_bit : 0) | hue)) {}
    static constexpr CellCode of_bits(u32 bits) { return CellCode(CellState::Empty, bits); }

    constexpr CellState state() const { return static_cast<CellState>(bits >> state_shift); }
    constexpr u32 hue() const { return bits & hue_mask; }
    constexpr bool several() const { return (bits & several_bit) != 0; }
    bool operator==(const CellCode&) const = default;
};

constexpr CellCode merged(CellCode a, CellCode b) {
    if (a.state() != b.state()) return a.state() > b.state() ? a : b;
    return CellCode(a.state(), a.hue() == b.hue() ? a.hue() : mixed_hue, a.several() && b.several());
}

}  // namespace gridlens::picture
