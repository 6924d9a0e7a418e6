// How each op passes taint from its sources to its results, bit by bit where that is known, as Memcheck does.
#pragma once

#include "gpu/sim/warp.h"

namespace gridlens::sim {

/// Says where a taint came from. Each TaintTracker gives the numbers its own meaning; 0 is none.
using Label = u32;

/// The taint of a value of up to 64 bits.
struct Taint {
    u64 bits = 0;
    Label label = 0;

    explicit operator bool() const { return bits != 0; }
};

enum class TaintRule : u8 {
    // For calculations.
    Whole,  ///< any tainted bit taints every result
    Copy,
    Bitwise,  ///< each bit follows from the same bits of the sources
    And,
    Or,
    Carry,     ///< a tainted bit taints those above it
    Multiply,  ///< as Carry, but a factor of 0 gives a clean product
    Move,      ///< the op's formula moves the bits of its sources about
    MoveOne,   ///< the formula moves the bits of its first source, as the other sources direct
    MoveTwo,   ///< as MoveOne, for the first two sources
    Unpack,
    Equality,
    Select,
    // For other ops.
    None,
    Enter,
    Return,
    Load,
    Store,
    Atomic,
    Print,
    Collective,
    Barrier,
    Call,
};

/// Puts an op before each op of the routine that tells the executor's tracker of it, and one that tells it of each
/// call.
void add_taint_observers(Routine& routine);

/// One lane's tainted bits in the op's results, before the op runs. Clears those of `sources` that have no effect.
std::array<u64, 4> tainted_results(TaintRule rule, const Op& op, const OpContext& context, u32 lane,
                                   std::array<Taint, 4>& sources);

}  // namespace gridlens::sim
