// The part of a run that the flow view shows: a chain of small launches, one small launch, or one block.
#pragma once

#include "app/run/outcome.h"
#include "gpu/flow/chain.h"

namespace gridlens::views {

struct FollowedPart {
    flow::Chain::Links links;
    flow::History history;
    std::vector<LaunchShape> shapes;  ///< of the launches from `links.first` on

    const LaunchShape& shape_of(flow::Phase phase) const { return shapes[phase.launch - links.first]; }
    /// The rank of the block that a thread of this phase is in.
    u32 block_of(u32 thread, flow::Phase phase) const {
        return static_cast<u32>(thread / shape_of(phase).block.count());
    }
    bool has_several_blocks() const;
};

/// The shown launch with all its blocks, and the launches around it that take its values or give it theirs. None where
/// one block is all that can be read, or says all.
std::optional<FollowedPart> follow_launches(const run::Outcome& outcome, Control& control);

/// One block of the shown launch.
FollowedPart follow_block(const run::Outcome& outcome, u32 block, Control& control);

}  // namespace gridlens::views
