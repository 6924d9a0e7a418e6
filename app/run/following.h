// Where an element's value came from and went, for the shown launch of a run.
#pragma once

#include "app/run/outcome.h"
#include "gpu/flow/follower.h"

namespace gridlens::run {

/// Keep the follower from one question to the next.
inline flow::Follower follower_of(const Outcome& outcome) { return {outcome.job(), outcome.record.launches}; }

/// The history for History::sources(). `cell` is the element's final_cell(), if it is in a buffer.
flow::History history_before(flow::Follower& follower, const Outcome& outcome, flow::Element element,
                             const std::optional<ElementCell>& cell, Control& control);

/// The history for History::feeds(), with `cell` as for history_before().
flow::History history_after(flow::Follower& follower, const Outcome& outcome, flow::Element element,
                            const std::optional<ElementCell>& cell, Control& control);

}  // namespace gridlens::run
