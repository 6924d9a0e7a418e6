#include "gpu/model/block_schedule.h"

#include <algorithm>
#include <queue>

namespace gridlens::model {

/// Beyond about this many, several blocks make one span.
constexpr u32 most_spans = 1 << 17;

BlockSpan BlockSchedule::span_of(u32 position) const {
    // Spans come in rounds of one for each place, and the last that begins at or before `position` is in its round.
    const auto last =
        static_cast<u32>(std::ranges::upper_bound(spans, position, {}, &BlockSpan::position) - spans.begin()) - 1;
    const BlockSpan& span = spans[last - last % places() + position % places()];
    const u32 earlier = (position - span.position) / places();
    const double each = (span.end - span.start) / span.blocks;
    return {position, 1, span.place, span.start + each * earlier, span.start + each * (earlier + 1)};
}

const BlockSpan& BlockSchedule::finishing(u32 done) const {
    std::vector<std::reference_wrapper<const BlockSpan>> order(spans.begin(), spans.end());
    std::ranges::sort(order, [](const BlockSpan& a, const BlockSpan& b) { return ends_before(a, b); });
    for (const BlockSpan& span : order) {
        if (done <= span.blocks) return span;
        done -= span.blocks;
    }
    return order.back();
}

BlockSchedule schedule_blocks(u32 blocks, u32 sms, u32 per_sm, const std::function<double(u32)>& duration,
                              Control& control) {
    BlockSchedule schedule = {blocks, sms, per_sm};
    const u32 places = schedule.places();
    using FreePlace = std::pair<double, u32>;
    std::priority_queue<FreePlace, std::vector<FreePlace>, std::greater<>> free;
    for (u32 place = 0; place < std::min(places, blocks); ++place) free.emplace(0, place);
    const auto most_together = static_cast<u32>(ceil_div(blocks, most_spans));
    for (u32 first = 0; first < blocks;) {
        control.throw_if_cancelled();
        // Spans get shorter towards the end, so that the tail is that of single blocks.
        const u32 together = std::clamp((blocks - first) / places / 2, 1U, most_together);
        for (u32 position = first; position < std::min(first + places, blocks); ++position) {
            const auto [start, place] = free.top();
            const double length = together * duration(position + together / 2 * places);
            schedule.spans.push_back({position, together, place, start, start + length});
            schedule.end = std::max(schedule.end, start + length);
            schedule.work += length;
            free.pop();
            free.emplace(start + length, place);
        }
        first += together * places;
    }
    return schedule;
}

}  // namespace gridlens::model
