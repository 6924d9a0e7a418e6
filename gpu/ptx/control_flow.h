// Searches in a directed graph, such as a function's control flow or the calls between functions.
#pragma once

#include <span>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::ptx {

/// For each node, its successors. The number `size()` stands for leaving the graph.
using Graph = std::vector<std::vector<u32>>;

/// For each node, and for leaving: whether a path from one of `starts` comes there and avoids all of `walls`.
std::vector<bool> reachable(const Graph& successors, std::span<const u32> starts, std::span<const u32> walls = {});

/// The immediate post-dominator of each node: where the paths that part there are sure to meet again. For a node that
/// never leaves the graph, the answer is `size()`.
std::vector<u32> post_dominators(const Graph& successors);

}  // namespace gridlens::ptx
