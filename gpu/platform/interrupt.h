// Turns Ctrl+C into a cancel for as long as an Interrupt lives, so that the work so far can still be reported.
#pragma once

#include <array>
#include <csignal>

#include "gpu/base/control.h"

namespace gridlens {

/// Only one may exist at a time. A second Ctrl+C ends the process as usual.
class Interrupt {
public:
    explicit Interrupt(Control& control);
    Interrupt(const Interrupt&) = delete;
    Interrupt& operator=(const Interrupt&) = delete;
    ~Interrupt();

private:
    std::array<struct sigaction, 2> before_{};
};

}  // namespace gridlens
