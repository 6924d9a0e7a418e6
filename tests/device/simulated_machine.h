// A Machine on the simulator, so that the GPU engine's own code runs where there is no GPU.
#pragma once

#include "gpu/device/machine.h"

namespace gridlens::test {

/// Fresh memory holds rubbish, and a launch throws if it does anything that would crash or hang a GPU.
std::unique_ptr<device::Machine> make_simulated_machine();

}  // namespace gridlens::test
