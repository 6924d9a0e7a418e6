// What each PTX instruction costs an SM, once it has become machine code.
#pragma once

#include "gpu/model/warp_code.h"

namespace gridlens::measure {

struct StepCost {
    u32 instructions = 0, special = 0, doubles = 0, l1_cycles = 0;  ///< as in model::KernelWork
    u32 latency = 0;  ///< cycles until its result can be used; for a branch, until the warp goes on
    bool branches = false;
    /// An atomic whose address is the same for all of a block's threads, as far as a compiler can tell.
    bool uniform_address = false;
};

/// A kernel's code, ready to be measured.
struct CostedCode {
    /// Throws Unsupported if the module lacks the kernel.
    CostedCode(ptx::Module module, const std::string& entry);

    model::WarpCode code;
    /// One for each of the code's steps. What a load, a store or an atomic costs for its addresses is left out.
    std::vector<StepCost> costs;
};

}  // namespace gridlens::measure
