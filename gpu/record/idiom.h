// Patterns that break one of CUDA's rules by the letter, and are safe on every GPU.
#pragma once

#include "gpu/base/numbers.h"

namespace gridlens {

/// Where an array has several, its fault names the first of this list.
enum class Idiom : u8 {
    None,
    UnfencedReader,  ///< data is handed on by a fence and an atomic, and the reader has no fence of its own
    FirstOfSwap,     ///< the plain first read of a compare-and-swap loop
    Peek,            ///< a plain read that only decides whether an atomic is needed
    VolatileFlag,    ///< a volatile read that waits for a volatile or atomic write, or tests a fenced one
    SameValue,       ///< threads store one value to one element, such as a flag
    OldValue,        ///< a store of the value that is already there
    EarlyReturn,     ///< threads return before a barrier
};

}  // namespace gridlens
