#include "gpu/ptx/control_flow.h"

#include <algorithm>
#include <utility>

namespace gridlens::ptx {
namespace {

/// The nodes that can reach `exit`, in post-order of a walk against the edges. `exit` comes last.
std::vector<u32> walk_back(const Graph& successors, u32 exit) {
    Graph predecessors(exit + 1);
    for (u32 node = 0; node < exit; ++node) {
        for (const u32 next : successors[node]) predecessors[next].push_back(node);
    }
    std::vector<u32> order;
    std::vector<bool> seen(exit + 1);
    std::vector<std::pair<u32, std::size_t>> stack = {{exit, 0}};
    while (!stack.empty()) {
        auto& [node, edge] = stack.back();
        if (edge == predecessors[node].size()) {
            order.push_back(node);
            stack.pop_back();
        } else if (const u32 before = predecessors[node][edge++]; !seen[before]) {
            seen[before] = true;
            stack.emplace_back(before, 0);
        }
    }
    return order;
}

}  // namespace

std::vector<bool> reachable(const Graph& successors, std::span<const u32> starts, std::span<const u32> walls) {
    std::vector<bool> seen(successors.size() + 1);
    for (std::vector<u32> left(starts.begin(), starts.end()); !left.empty();) {
        const u32 node = left.back();
        left.pop_back();
        if (seen[node] || std::ranges::count(walls, node) != 0) continue;
        seen[node] = true;
        if (node < successors.size()) left.insert(left.end(), successors[node].begin(), successors[node].end());
    }
    return seen;
}

// The iterative algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
std::vector<u32> post_dominators(const Graph& successors) {
    constexpr u32 unknown = ~0U;
    const auto exit = static_cast<u32>(successors.size());
    const std::vector<u32> order = walk_back(successors, exit);
    std::vector<u32> number(exit + 1);
    for (u32 at = 0; at < order.size(); ++at) number[order[at]] = at;

    std::vector<u32> parent(exit + 1, unknown);
    parent[exit] = exit;
    const auto common = [&](u32 a, u32 b) {
        while (a != b) {
            u32& lower = number[a] < number[b] ? a : b;
            lower = parent[lower];
        }
        return a;
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (auto node = order.rbegin() + 1; node != order.rend(); ++node) {
            u32 found = unknown;
            for (const u32 next : successors[*node]) {
                if (parent[next] != unknown) found = found == unknown ? next : common(found, next);
            }
            changed |= std::exchange(parent[*node], found) != found;
        }
    }
    parent.pop_back();
    std::ranges::replace(parent, unknown, exit);
    return parent;
}

}  // namespace gridlens::ptx
