// Where the paths that part at a branch are sure to meet again.
#pragma once

#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::ptx {

/// The immediate post-dominator of each node of a graph, given each node's successors. The number
/// `successors.size()` stands for leaving the function; it is also the answer for a node that never leaves.
std::vector<u32> post_dominators(const std::vector<std::vector<u32>>& successors);

}  // namespace gridlens::ptx
