#include "gpu/measure/footprints.h"

#include <cstring>

#include "gpu/sim/replay/rerun.h"

namespace gridlens::measure {
namespace {

using model::host::Use;

class FootprintObserver final : public sim::Observer {
public:
    FootprintObserver(const Job& job, u64 most_accesses)
        : global_arrays_(job.buffers.size() + job.program->module.variables.size()), most_accesses_(most_accesses) {}

    void launch_begins(std::size_t /*launch*/, std::span<const Array> arrays) override {
        launches.emplace_back();
        places_.clear();
        arrays_ = arrays;
    }

    void accessed(const WarpPlace& /*warp*/, const WarpAccess& access) override {
        ++accesses_;
        if (access.array >= global_arrays_ || access.done == 0) return;
        const bool writes = access.operation != Operation::Read, atomic = access.strength != Strength::Plain;
        std::vector<UsedBytes>& all = launches.back();
        const auto [place, fresh] = places_.try_emplace({access.array, writes, atomic}, all.size());
        if (fresh) all.push_back({access.array, writes, atomic, writes, ByteSet(arrays_[access.array].bytes, false)});
        UsedBytes& used = all[place->second];
        for (const u32 lane : EachLane(used.rewrites ? access.done : 0)) {
            const u64 at = u64{lane} * access.bytes;
            used.rewrites &= std::memcmp(access.values + at, access.before + at, access.bytes) == 0;
        }
        if (access.adjacent) return used.bytes.add(access.offsets[0], u64{access.bytes} * warp_size);
        for (const u32 lane : EachLane(access.done)) used.bytes.add(access.offsets[lane], access.bytes);
    }

    bool has_enough() const override { return accesses_ > most_accesses_; }

    std::vector<std::vector<UsedBytes>> launches;

private:
    std::size_t global_arrays_;
    u64 most_accesses_, accesses_ = 0;
    std::span<const Array> arrays_;
    std::map<std::tuple<u32, bool, bool>, std::size_t> places_;  ///< in the latest launch's list
};

}  // namespace

std::optional<std::vector<std::vector<UsedBytes>>> used_bytes_of(const Job& job,
                                                                 std::span<const LaunchSummary> summaries,
                                                                 u64 most_accesses, Control& control) {
    FootprintObserver observer(job, most_accesses);
    try {
        sim::Rerun(job, summaries).all_launches(observer, control);
    } catch (const Unsupported&) {
        return std::nullopt;
    }
    if (observer.has_enough()) return std::nullopt;
    observer.launches.resize(job.launches.size());
    return std::move(observer.launches);
}

std::optional<std::vector<std::vector<Use>>> exact_uses(const Job& job, std::span<const LaunchSummary> summaries,
                                                        Control& control) {
    u64 threads = 0;
    for (const LaunchSummary& summary : summaries) threads += summary.threads.launched;
    if (threads > most_rerun_threads) return std::nullopt;
    constexpr u64 most_accesses = u64{1} << 23;
    const auto launches = used_bytes_of(job, summaries, most_accesses, control);
    if (!launches) return std::nullopt;
    std::vector<std::vector<Use>> uses;
    for (const std::vector<UsedBytes>& launch : *launches) {
        std::vector<Use>& own = uses.emplace_back();
        for (const UsedBytes& used : launch) {
            if (used.array >= job.buffers.size()) continue;
            model::host::add_uses(own, used.bytes, {.array = used.array, .writes = used.writes, .atomic = used.atomic});
        }
    }
    return uses;
}

std::vector<Use> summarised_uses(const Job& job, const LaunchSummary& launch) {
    std::vector<Use> uses;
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

}  // namespace gridlens::measure
