#include "gpu/model/host_schedule.h"

#include <array>
#include <cmath>

#include "gpu/model/host_order.h"
#include "gpu/model/interval_map.h"

namespace gridlens::model::host {
namespace {

/// Shares of an engine are in thousandths.
inline constexpr u32 whole_engine = 1000;

u64 time_for(u64 bytes, double rate) { return static_cast<u64>(std::llround(static_cast<double>(bytes) / rate)); }

u64 host_time_in(const Call& call) {
    if (call.type == CallType::HostWork || call.type == CallType::HostAccess) return 0;
    return call.type >= CallType::Allocate && call.type <= CallType::Prefetch ? call_time : short_call_time;
}

}  // namespace

/// How busy one engine is over time.
class EngineLoad {
public:
    /// Gives the first time from `ready` on at which there is room. Earlier work keeps its place.
    u64 book(u64 ready, u64 duration, u32 share) {
        // Past a long queue, looking for gaps would take longer than it is worth.
        constexpr int most_looks = 64;
        u64 start = ready;
        int looks = 0;
        shares_.until(ready, ~u64{0}, [&](u64 from, u64 to, u32 taken) {
            if (from >= start + duration) return false;
            if (taken + share > whole_engine) start = to;
            if (++looks == most_looks) start = std::max(start, free_from_);
            return looks < most_looks;
        });
        shares_.change(start, start + duration, [share](u64, u64, u32& taken) { taken += share; });
        free_from_ = std::max(free_from_, start + duration);
        return start;
    }

    void forget_before(u64 time) { shares_.assign(0, time, 0); }

private:
    IntervalMap<u32> shares_;
    u64 free_from_ = 0;
};

struct PageState {
    PageLocation side = PageLocation::Nowhere;
    u64 arrives = 0;
    bool operator==(const PageState&) const = default;
};

/// Pages on their way to one side.
struct Migration {
    std::vector<PageMove> moves;
    u64 pages = 0, crossing = 0, bytes = 0;
    u64 ready = 0;  ///< when all that were already on their way have arrived
};

class Scheduler {
public:
    Scheduler(const Program& program, GpuModel gpu) : program_(program), gpu_(std::move(gpu)), order_(program) {}

    u64& host_time() { return order_.host.time; }

    /// As add(), for a program that is running. It may make millions of calls, so only what later ones need is kept.
    CallTiming add_live(const Call& call) {
        constexpr std::size_t most_kept_calls = 1 << 20;
        add(call);
        order_.host.time = timing_.resumed;
        if (schedule_.calls.size() > most_kept_calls) schedule_.calls.pop_back();
        schedule_.tasks.clear();
        schedule_.moves.clear();
        for (EngineLoad& load : loads_) load.forget_before(order_.host.time);
        return timing_;
    }

    void add(const Call& call) {
        while (pages_.size() < program_.arrays.size())
            pages_.emplace_back(
                PageState{program_.arrays[pages_.size()].set ? PageLocation::Host : PageLocation::Nowhere});
        timing_ = {.start = order_.host.time};
        timing_.blocked = order_.host.time += host_time_in(call);
        const u64 work = carry_out(call);
        timing_.resumed = order_.host.time;
        timing_.end = order_.host.time += work;
        if (timing_.done == 0) std::tie(timing_.begins, timing_.done) = std::pair(timing_.resumed, timing_.end);
        if (!call.fault.empty()) schedule_.mistakes[number_] = call.fault;
        schedule_.totals.blocked += timing_.resumed - timing_.blocked;
        schedule_.calls.push_back(timing_);
        ++number_;
    }

    Schedule finish() {
        schedule_.totals.elapsed = std::max(order_.host.time, order_.all_work().time);
        std::map<u64, int> changes;
        for (const Task& task : schedule_.tasks) {
            ++changes[task.start];
            --changes[task.end];
            if (task.engine == GpuEngine::Sms) schedule_.totals.kernels += task.end - task.start;
            if (task.engine < GpuEngine::Sms) schedule_.totals.transfers += task.end - task.start;
        }
        int busy = 0;
        u64 since = 0;
        for (const auto& [time, change] : changes) {
            if (busy > 1) schedule_.totals.overlap += time - since;
            busy += change;
            since = time;
        }
        return std::move(schedule_);
    }

private:
    /// Gives the time of the host's own work.
    u64 carry_out(const Call& call) {
        SyncPoint point = order_.start_of(call);
        switch (call.type) {
            case CallType::Other: break;
            case CallType::HostWork: return call.amount;
            case CallType::HostAccess: return touch(call);
            case CallType::Copy: copy(call, point); break;
            case CallType::Fill: fill(call, point); break;
            case CallType::Launch: launch(call, point); break;
            case CallType::Prefetch: prefetch(call, point); break;
            case CallType::WaitForDevice:
            case CallType::WaitForStream:
            case CallType::WaitForEvent:
            case CallType::Allocate:
            case CallType::Free:
            case CallType::Record:
            case CallType::StreamWaits:
            case CallType::Callback: pass(call, point); break;
        }
        return 0;
    }

    /// For a call that keeps no engine busy.
    void pass(const Call& call, SyncPoint& point) {
        if (order_.add(call, number_, point)) timing_.begins = timing_.done = point.time;
    }

    Task book(GpuEngine engine, u64 ready, u64 duration, u32 share = whole_engine) {
        const u64 start = loads_.at(static_cast<u8>(engine)).book(ready, duration, share);
        return {number_, engine, start, start + duration};
    }

    void run(const Call& call, const Task& task, SyncPoint& point) {
        timing_.task = schedule_.tasks.size();
        timing_.begins = task.start;
        timing_.done = point.time = task.end;
        schedule_.tasks.push_back(task);
        order_.add(call, number_, point);
    }

    double link_rate() const { return link_rate_of(gpu_); }
    double memory_rate() const { return gpu_.memory_bytes_per_second / 1e9; }

    Migration gather(std::span<const Use> uses, PageLocation to, bool only_new = false) {
        Migration migration;
        for (const Use& use : uses) {
            const Array& array = program_.arrays[use.array];
            if (array.memory != Memory::Managed || use.bytes == 0) continue;
            const auto take = [&](u64 first, u64 end, PageState& page) {
                migration.ready = std::max(migration.ready, page.arrives);
                if (page.side == to || (only_new && page.side != PageLocation::Nowhere)) return;
                migration.moves.push_back({number_, use.array, first, end, page.side, to});
                migration.pages += end - first;
                if (page.side != PageLocation::Nowhere) {
                    migration.crossing += end - first;
                    migration.bytes += std::min(end * page_bytes, array.bytes) - first * page_bytes;
                }
                page.side = to;
            };
            pages_[use.array].change(use.first / page_bytes, ceil_div(use.end(), page_bytes), take);
        }
        return migration;
    }

    void land(Migration& migration, u64 start, u64 end) {
        const auto reached = [&](u64 pages) {
            return start + time_for(end - start, static_cast<double>(migration.pages) / static_cast<double>(pages));
        };
        u64 before = 0;
        for (PageMove& move : migration.moves) {
            move.begins = before == 0 ? start : reached(before);
            before += move.end - move.first;
            move.done = reached(before);
            pages_[move.array].assign(move.first, move.end, {move.to, move.done});
            schedule_.moves.push_back(move);
        }
        if (migration.crossing == 0) return;
        Totals& totals = schedule_.totals;
        (migration.moves[0].to == PageLocation::Device ? totals.pages_to_device : totals.pages_to_host) +=
            migration.crossing;
        timing_.pages += migration.crossing;
    }

    /// Books the link for the pages' way to that side, which takes `overhead` besides the time of their bytes.
    Task cross(Migration& migration, PageLocation to, u64 ready, u64 overhead) {
        const GpuEngine engine = to == PageLocation::Device ? GpuEngine::ToDevice : GpuEngine::ToHost;
        if (to == PageLocation::Device && migration.crossing != 0) overhead += migration_time;
        const Task task =
            book(engine, std::max(ready, migration.ready), overhead + time_for(migration.bytes, link_rate()));
        land(migration, task.start, task.end);
        return task;
    }

    /// Gives the time at which all the call's pages are there.
    u64 fault(const Call& call, PageLocation to, u64 ready) {
        Migration migration = gather(call.uses, to);
        // The host's first touch of a page is part of its own work, as it is for any memory.
        const u64 faults = to == PageLocation::Device ? migration.pages : migration.crossing;
        if (faults == 0) {
            land(migration, ready, ready);
            return std::max(ready, migration.ready);
        }
        Task task = cross(migration, to, ready, faults * fault_time);
        task.faults = true;
        schedule_.tasks.push_back(task);
        schedule_.totals.faults += faults;
        return task.end;
    }

    u64 touch(const Call& call) {
        if (call.polled && *call.polled < schedule_.calls.size())
            order_.host.time = std::max(order_.host.time, schedule_.calls[*call.polled].done);
        order_.host.time = fault(call, PageLocation::Host, order_.host.time);
        return std::max<u64>(time_for(call.amount, host_rate), 1);
    }

    void prefetch(const Call& call, SyncPoint& point) {
        const PageLocation to = call.to_device ? PageLocation::Device : PageLocation::Host;
        Migration migration = gather(call.uses, to);
        run(call, cross(migration, to, point.time, start_time), point);
    }

    void launch(const Call& call, SyncPoint& point) {
        if (!call.work) return;
        const KernelTime kernel = kernel_time(*call.work, gpu_);
        // A kernel reaches pinned memory over the link.
        u64 mapped = 0;
        for (const Use& use : call.uses) mapped += program_.arrays[use.array].memory == Memory::Pinned ? use.bytes : 0;
        const u64 busy = static_cast<u64>(kernel.nanoseconds),
                  crossing = time_for(std::min(mapped, call.amount), link_rate());
        const u64 duration = start_time + std::max(busy, crossing);
        const double share = std::max(kernel.share, static_cast<double>(crossing) / static_cast<double>(duration));
        const u64 began = point.time, fed = fault(call, PageLocation::Device, began);
        Task task = book(GpuEngine::Sms, fed, duration, static_cast<u32>(std::ceil(share * whole_engine)));
        if (fed != began) task.stalled = task.start - began;
        run(call, task, point);
    }

    /// A copy or a fill leaves managed pages where they are, and puts new ones on the device.
    Memory memory_at(const Use& use, u64 time) {
        const Memory memory = program_.arrays[use.array].memory;
        if (memory != Memory::Managed) return memory;
        Migration fresh = gather({&use, 1}, PageLocation::Device, true);
        land(fresh, time, time);
        PageLocation side = PageLocation::Device;
        const u64 page = use.first / page_bytes;
        pages_[use.array].each(page, page + 1, [&side](u64, u64, const PageState& first) { side = first.side; });
        return side == PageLocation::Host ? Memory::Pageable : Memory::Device;
    }

    bool uses_managed(const Call& call) const {
        return std::ranges::any_of(
            call.uses, [&](const Use& use) { return program_.arrays[use.array].memory == Memory::Managed; });
    }

    void fill(const Call& call, SyncPoint& point) {
        const bool on_device = memory_at(call.uses[0], point.time) == Memory::Device;
        const double rate = on_device ? memory_rate() : link_rate();
        run(call, book(GpuEngine::OnDevice, point.time, start_time + time_for(call.amount, rate)), point);
    }

    void copy(const Call& call, SyncPoint& point) {
        const Memory from = memory_at(call.uses[0], point.time), to = memory_at(call.uses[1], point.time);
        if (from != Memory::Device && to != Memory::Device) {
            point.time += time_for(call.amount, host_rate);
            return pass(call, point);
        }
        const GpuEngine engine = from == to             ? GpuEngine::OnDevice
                                 : to == Memory::Device ? GpuEngine::ToDevice
                                                        : GpuEngine::ToHost;
        const bool staged = from == Memory::Pageable || to == Memory::Pageable;
        const u64 crossing = from == to ? time_for(call.amount * 2, memory_rate()) : time_for(call.amount, link_rate());
        const Task task =
            book(engine, point.time, start_time + crossing + (staged ? time_for(call.amount, host_rate) : 0));
        run(call, task, point);
        if (engine == GpuEngine::ToDevice) schedule_.totals.bytes_to_device += call.amount;
        if (engine == GpuEngine::ToHost) schedule_.totals.bytes_to_host += call.amount;
        if (from == Memory::Pageable && call.amount > staged_bytes && !uses_managed(call))
            order_.host.time = task.end - time_for(staged_bytes, link_rate());
    }

    const Program& program_;
    GpuModel gpu_;
    Ordering order_;
    std::vector<IntervalMap<PageState>> pages_;
    std::array<EngineLoad, 4> loads_;  ///< by engine
    Schedule schedule_;

    std::size_t number_ = 0;
    CallTiming timing_;
};

Schedule schedule_of(const Program& program, const GpuModel& gpu, Control& control) {
    Scheduler scheduler(program, gpu);
    for (const Call& call : program.calls) {
        control.throw_if_cancelled();
        scheduler.add(call);
    }
    return scheduler.finish();
}

LiveSchedule::LiveSchedule(const Program& program, const GpuModel& gpu)
    : scheduler_(std::make_unique<Scheduler>(program, gpu)) {}

LiveSchedule::~LiveSchedule() = default;

u64 LiveSchedule::advance_host(u64 time) { return scheduler_->host_time() = std::max(scheduler_->host_time(), time); }

CallTiming LiveSchedule::add(const Call& call) { return scheduler_->add_live(call); }

}  // namespace gridlens::model::host
