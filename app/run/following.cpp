#include "app/run/following.h"

namespace gridlens::run {
namespace {

/// The one block that touched an element, which some thread did.
std::optional<u32> only_block(const Outcome& outcome, const std::optional<ElementCell>& cell) {
    if (!cell || (cell->flags & ElementCell::several_blocks) != 0) return std::nullopt;
    return static_cast<u32>(cell->owner() / outcome.shape().block.count());
}

}  // namespace

flow::History history_before(flow::Follower& follower, const Outcome& outcome, flow::Element element,
                             const std::optional<ElementCell>& cell, Control& control) {
    // An element that was not written has no sources, whoever read it.
    if (cell && cell->writer == 0) return follower.nothing();
    return follower.leading_to(element, only_block(outcome, cell), control);
}

flow::History history_after(flow::Follower& follower, const Outcome& outcome, flow::Element element,
                            const std::optional<ElementCell>& cell, Control& control) {
    if (cell && !cell->touched()) return follower.nothing();
    return follower.following(element, only_block(outcome, cell), control);
}

}  // namespace gridlens::run
