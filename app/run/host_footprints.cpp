// Which bytes each launch of a job reads and writes. A record has that only for the launch that it shows.
#include "app/run/host_calls.h"
#include "gpu/measure/footprints.h"

namespace gridlens::run {

std::optional<std::vector<std::vector<model::host::Use>>> footprints_of(const Job& job,
                                                                        std::span<const LaunchSummary> summaries,
                                                                        Control& control) {
    u64 threads = 0;
    for (const LaunchSummary& summary : summaries) threads += summary.threads.launched;
    if (threads > most_retraced_threads) return std::nullopt;
    constexpr u64 most_accesses = u64{1} << 23;
    const auto launches = measure::used_bytes_of(job, summaries, most_accesses, control);
    if (!launches) return std::nullopt;
    std::vector<std::vector<model::host::Use>> uses;
    for (const std::vector<measure::UsedBytes>& launch : *launches) {
        uses.emplace_back();
        for (const measure::UsedBytes& used : launch) {
            if (used.array >= job.buffers.size()) continue;
            model::host::add_uses(uses.back(), used.bytes,
                                  {.array = used.array, .writes = used.writes, .atomic = used.atomic});
        }
    }
    return uses;
}

std::vector<model::host::Use> summarised_uses(const Job& job, const LaunchSummary& launch) {
    std::vector<model::host::Use> uses;
    for (u32 number = 0; number < job.buffers.size(); ++number) {
        const Buffer& buffer = job.buffers[number];
        const BufferSummary& summary = launch.buffers[number];
        for (const bool writes : {false, true}) {
            const u64 count = writes ? summary.written : summary.read;
            if (count == 0) continue;
            uses.push_back({number, 0, buffer.bytes(), count == buffer.elements() ? buffer.bytes() : 0, writes,
                            writes && summary.store_line == 0});
        }
    }
    return uses;
}

}  // namespace gridlens::run
