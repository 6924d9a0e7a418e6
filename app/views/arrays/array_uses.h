// Which arrays a launch has, and how it uses each. This depends on the run alone, so the picture keeps its layout when
// the selection or the cursor moves.
#pragma once

#include <functional>

#include "app/run/following.h"
#include "app/views/arrays/array_shape.h"

namespace gridlens::views::arrays {

enum class Role : u8 { Input, Output, Shared, Untouched };

/// Whether the sources of the main output's elements move down this array as those elements move down the output, and
/// whether they move right as those move right. Only a product's left input follows rows alone.
struct Alignment {
    bool rows = false, columns = false;
    bool operator==(const Alignment&) const = default;
};

struct ArrayUse {
    u32 number = 0;  ///< in Follower::arrays()
    Array array;
    ArrayShape shape;
    Role role = Role::Input;
    Alignment follows;
    std::optional<u32> copy_of;  ///< for a shared array: the one array of global memory that all its values come from
};

struct ArrayUses {
    /// Those that the launch is given, names or touches. The main output comes first, if there is an output.
    std::vector<ArrayUse> arrays;
    u64 left_out = 0;  ///< for want of room

    const ArrayUse* main_output() const {
        return !arrays.empty() && arrays[0].role == Role::Output ? arrays.data() : nullptr;
    }
    bool has_shared() const { return std::ranges::count(arrays, Role::Shared, &ArrayUse::role) != 0; }
};

/// What one block does.
struct BlockRun {
    flow::Footprint footprint;
    flow::History history;
    std::string too_large;  ///< why the history has no values; empty if it has them
};

BlockRun run_block(flow::Follower& follower, u32 rank, Control& control);

/// Reads the uses from a few of the launch's first blocks, which `block` gives by rank.
ArrayUses uses_of(const run::Outcome& outcome, flow::Follower& follower,
                  const std::function<std::shared_ptr<const BlockRun>(u32)>& block, Control& control);

}  // namespace gridlens::views::arrays
