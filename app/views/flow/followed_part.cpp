#include "app/views/flow/followed_part.h"

namespace gridlens::views {
namespace {

/// In each launch of a chain.
constexpr u64 most_chained_threads = 2048;
/// In a launch by itself. Each block of a larger one gets the whole width.
constexpr u64 most_threads_side_by_side = 32;
constexpr u32 most_launches_each_way = 16;

u64 threads_in(const LaunchShape& shape) { return saturating_mul(shape.grid.count(), shape.block.count()); }

FollowedPart follow_links(const run::Outcome& outcome, const flow::Chain::Links& links, Control& control) {
    flow::Chain chain;
    for (u32 next = links.first; next < links.end;) {
        const run::RanJob ran = outcome.source->job_with(outcome, next, control);
        const auto first = static_cast<u32>(ran.first_number);
        const u32 end = std::min(links.end, first + static_cast<u32>(ran.job.launches.size()));
        chain.follow(ran.job, ran.summaries, {std::exchange(next, end) - first, end - first, links.block}, first,
                     control);
    }
    FollowedPart part = {links, chain.finish()};
    for (u32 launch = links.first; launch < links.end; ++launch)
        part.shapes.push_back(outcome.source->launch(outcome, launch).shape);
    return part;
}

/// The launches that are joined to the shown one by values, and those between them.
flow::Chain::Links joined_launches(const FollowedPart& part, u32 shown) {
    std::vector<u32> earliest_giver(part.links.end);
    for (u32 launch = 0; launch < earliest_giver.size(); ++launch) earliest_giver[launch] = launch;
    std::vector<bool> is_written(part.history.arrays().size());
    for (const flow::Value& value : part.history.values()) {
        if (value.origin != flow::Origin::Start) is_written[value.element.array] = true;
    }
    for (const flow::Read& read : part.history.reads()) {
        const flow::Value& value = part.history[read.value];
        // A value from before the chain joins two launches only if they work on its array in place, as a sort does.
        const bool joins = value.origin != flow::Origin::Start || is_written[value.element.array];
        if (joins) earliest_giver[read.phase.launch] = std::min(earliest_giver[read.phase.launch], value.phase.launch);
    }
    const auto is_crossed = [&](u32 launch) {
        return std::ranges::min(std::span(earliest_giver).subspan(launch)) < launch;
    };
    flow::Chain::Links links = {shown, shown + 1};
    while (is_crossed(links.first)) --links.first;
    while (links.end < part.links.end && is_crossed(links.end)) ++links.end;
    return links;
}

}  // namespace

bool FollowedPart::has_several_blocks() const {
    return !links.block && std::ranges::any_of(shapes, [](const LaunchShape& shape) { return shape.grid.count() > 1; });
}

std::optional<FollowedPart> follow_launches(const run::Outcome& outcome, Control& control) {
    const auto shown = static_cast<u32>(outcome.setup.launch);
    const auto fits = [&outcome](u32 launch) {
        const run::LaunchInfo info = outcome.source->launch(outcome, launch);
        return info.can_show && !info.cut_short && threads_in(info.shape) <= most_chained_threads;
    };
    if (!fits(shown)) return std::nullopt;
    flow::Chain::Links links = {shown, shown + 1};
    while (links.first > 0 && shown - links.first < most_launches_each_way && fits(links.first - 1)) --links.first;
    while (links.end < outcome.launch_count() && links.end - shown <= most_launches_each_way && fits(links.end))
        ++links.end;
    if (links.end - links.first > 1) {
        FollowedPart all = follow_links(outcome, links, control);
        links = joined_launches(all, shown);
        if (links == all.links) return all;
    }
    const bool is_wide = threads_in(outcome.shape()) > most_threads_side_by_side;
    if (links.end - links.first == 1 && is_wide) return std::nullopt;
    return follow_links(outcome, links, control);
}

FollowedPart follow_block(const run::Outcome& outcome, u32 block, Control& control) {
    const auto shown = static_cast<u32>(outcome.setup.launch);
    return follow_links(outcome, {shown, shown + 1, block}, control);
}

}  // namespace gridlens::views
