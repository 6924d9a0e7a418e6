// The evidence that a launch left part of an array by mistake. A border, a sparse output and spare room have none.
#pragma once

#include "gpu/findings/clues.h"

namespace gridlens::findings {

struct Slip {
    std::string cause;       ///< empty if no cause fits
    bool size_told = false;  ///< the kernel is told the array's whole size, so the rest is not room to spare
};

/// The launch has stored to the buffer, and has left some of it untouched. `cells` are its ElementCells, by buffer.
std::optional<Slip> slip_in(const Clues& clues, std::size_t buffer,
                            std::span<const std::shared_ptr<const Store>> cells);

}  // namespace gridlens::findings
