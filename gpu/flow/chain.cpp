#include "gpu/flow/chain.h"

#include <numeric>

#include "gpu/flow/follow_blocks.h"
#include "gpu/flow/phase_tracker.h"
#include "gpu/sim/launches.h"
#include "gpu/sim/trackers/lost_values.h"

namespace gridlens::flow {

std::vector<u32> Chain::numbers_for(const Job& job, const Launch& launch) {
    std::vector<u32> numbers;
    for (const Array& array : followed_arrays(job, launch)) {
        const auto placement = std::ranges::find(job.placements, numbers.size(), &Placement::array);
        if (placement != job.placements.end()) {
            const auto [entry, fresh] = placed_.try_emplace({placement->address, array.bytes, array.type.bytes});
            if (fresh) entry->second = writer_.add_array(array);
            numbers.push_back(entry->second);
            continue;
        }
        const u32 number = writer_.find_or_add_array(array);
        numbers.push_back(std::ranges::count(numbers, number) == 0 ? number : writer_.add_array(array));
    }
    return numbers;
}

void Chain::forget_changed(u32 array, const Store& now) {
    ByteLabels& labels = writer_.memory(array);
    const u64 size = writer_.history().arrays()[array].type.bytes;
    if (writer_.history().arrays()[array].name.empty()) return;
    for (u64 page = 0; page < std::min(labels.end(), now.bytes()); page += ByteLabels::page_bytes) {
        if (labels.find(page) == nullptr) continue;
        const auto bytes = now.cells<std::byte>(page, std::min(ByteLabels::page_bytes, now.bytes() - page));
        for (u64 at = page; at < page + bytes.size(); ++at) {
            const Label label = labels.label(at);
            const bool is_value = label != 0 && at < now.bytes() / size * size;
            if (!is_value || writer_.history().bytes(label - 1)[at % size] == bytes[at - page]) continue;
            for (u64 own = at - at % size; own < at - at % size + size; ++own) *labels.at(own) = 0;
        }
    }
}

void Chain::follow(const Job& job, std::span<const LaunchSummary> summaries, const Links& links, u32 first_number,
                   Control& control) {
    const Job as_run = sim::job_as_run(job, summaries);
    sim::Snapshot memory = sim::memory_before(as_run, links.first, control);
    for (u32 launch = links.first; launch < links.end; ++launch) {
        const TrackedLaunch tracked = {as_run,
                                       launch,
                                       summaries[launch],
                                       memory,
                                       numbers_for(job, job.launches[launch]),
                                       first_number + launch,
                                       buffers_written_before(job, summaries, launch)};
        for (std::size_t array = 0; array < memory.size() && launch == links.first; ++array)
            forget_changed(tracked.arrays[array], *memory[array]);
        std::vector<u32> ranks(links.block ? 1 : as_run.launches[launch].shape.grid.count());
        std::iota(ranks.begin(), ranks.end(), links.block.value_or(0));
        PhaseTracker tracker(tracked, writer_);
        follow_blocks(tracker, tracked, ranks, control);
        // Only the simulator's summary has lost values, and the picture must not depend on the engine.
        LaunchSummary judged = summaries[launch];
        if (!judged.lost_values && !judged.refusal)
            sim::find_lost_values({as_run, as_run.launches[launch], memory, {}}, judged, control);
        if (judged.lost_values) writer_.note_loss(tracked.number, judged.lost_values->array);
        if (launch + 1 < links.end) memory = tracker.memory().snapshot();
    }
}

}  // namespace gridlens::flow
