// Causes that lie in the launch's sizes, in an index or in an allocation.
#pragma once

#include "gpu/findings/clues.h"

namespace gridlens::findings {

std::string cause_of_refusal(const LaunchShape& shape);
std::string cause_of_out_of_bounds(const Clues& clues, const Fault& fault);
/// A mistake in the kernel's use of blockIdx that makes blocks overlap or leave gaps.
std::string cause_in_block_index(const Clues& clues);

}  // namespace gridlens::findings
