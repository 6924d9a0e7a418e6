#include "gpu/model/host_schedule.h"

#include "gpu/model/host_order.h"
#include "gpu/model/host_units.h"

namespace gridlens::model::host {
namespace {

struct Page {
    Side side = Side::Nowhere;
    u64 arrives = 0;
    bool operator==(const Page&) const = default;
};

/// Pages on their way to one side.
struct Migration {
    std::vector<PageMove> moves;
    u64 pages = 0, crossing = 0, bytes = 0;
    u64 ready = 0;  ///< when all that were already on their way have arrived
};

class Scheduler {
public:
    Scheduler(const Program& program, const Machine& machine) : program_(program), machine_(machine), order_(program) {
        for (const Array& array : program.arrays) pages_.emplace_back(Page{array.set ? Side::Host : Side::Nowhere});
    }

    void add(std::size_t number) {
        number_ = number;
        const Call& call = program_.calls[number];
        const bool own = call.deed == Deed::Work || call.deed == Deed::Touch;
        timing_ = {.start = order_.host.time};
        timing_.blocked = order_.host.time += own ? 0 : call_time;
        const u64 work = carry_out(call);
        timing_.resumed = order_.host.time;
        timing_.end = order_.host.time += work;
        if (timing_.done == 0) std::tie(timing_.begins, timing_.done) = std::pair(timing_.resumed, timing_.end);
        if (!call.fault.empty()) schedule_.mistakes[number] = call.fault;
        schedule_.totals.blocked += timing_.resumed - timing_.blocked;
        schedule_.calls.push_back(timing_);
    }

    Schedule finish() {
        schedule_.totals.elapsed = std::max(order_.host.time, order_.all_work().time);
        std::map<u64, int> changes;
        for (const Task& task : schedule_.tasks) {
            ++changes[task.start];
            --changes[task.end];
            if (task.unit == Unit::Sms) schedule_.totals.kernels += task.end - task.start;
            if (task.unit < Unit::Sms) schedule_.totals.transfers += task.end - task.start;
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
        Point turn = order_.turn_of(call);
        switch (call.deed) {
            case Deed::Other: break;
            case Deed::Work: return call.amount;
            case Deed::Touch: return touch(call);
            case Deed::Copy: copy(call, turn); break;
            case Deed::Fill: fill(call, turn); break;
            case Deed::Launch: launch(call, turn); break;
            case Deed::Prefetch: prefetch(call, turn); break;
            case Deed::WaitForDevice:
            case Deed::WaitForStream:
            case Deed::WaitForEvent:
            case Deed::Allocate:
            case Deed::Free:
            case Deed::Record:
            case Deed::StreamWaits:
            case Deed::Callback: pass(turn); break;
        }
        return 0;
    }

    /// For a call that keeps no engine busy.
    void pass(Point& turn) {
        if (order_.add(program_.calls[number_], number_, turn)) timing_.begins = timing_.done = turn.time;
    }

    Task book(Unit unit, u64 ready, u64 duration, u32 share = whole_unit) {
        const u64 start = loads_.at(static_cast<u8>(unit)).book(ready, duration, share);
        return {number_, unit, start, start + duration};
    }

    void run(const Task& task, Point& turn) {
        timing_.task = schedule_.tasks.size();
        timing_.begins = task.start;
        timing_.done = turn.time = task.end;
        schedule_.tasks.push_back(task);
        order_.add(program_.calls[number_], number_, turn);
    }

    double link_rate() const { return machine_.link_rate * link_share; }

    Migration gather(std::span<const Use> uses, Side to, bool only_new = false) {
        Migration migration;
        for (const Use& use : uses) {
            const Array& array = program_.arrays[use.array];
            if (array.memory != Memory::Managed || use.bytes == 0) continue;
            const auto take = [&](u64 first, u64 end, Page& page) {
                migration.ready = std::max(migration.ready, page.arrives);
                if (page.side == to || (only_new && page.side != Side::Nowhere)) return;
                migration.moves.push_back({number_, use.array, first, end, page.side, to});
                migration.pages += end - first;
                if (page.side != Side::Nowhere) {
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
        u64 before = 0;
        for (PageMove& move : migration.moves) {
            const auto reached = [&] {
                return start +
                       time_for(end - start, static_cast<double>(migration.pages) / static_cast<double>(before));
            };
            move.begins = before == 0 ? start : reached();
            before += move.end - move.first;
            move.done = reached();
            pages_[move.array].assign(move.first, move.end, {move.to, move.done});
            schedule_.moves.push_back(move);
        }
        if (migration.crossing == 0) return;
        Totals& totals = schedule_.totals;
        (migration.moves[0].to == Side::Device ? totals.pages_to_device : totals.pages_to_host) += migration.crossing;
        timing_.pages += migration.crossing;
    }

    /// Gives the time at which all the call's pages are there.
    u64 fault(const Call& call, Side to, u64 ready) {
        Migration migration = gather(call.uses, to);
        // The host's first touch of a page is part of its own work, as it is for any memory.
        const u64 faults = to == Side::Device ? migration.pages : migration.crossing;
        if (faults == 0) {
            land(migration, ready, ready);
            return std::max(ready, migration.ready);
        }
        Task task = book(to == Side::Device ? Unit::ToDevice : Unit::ToHost, std::max(ready, migration.ready),
                         faults * fault_time + time_for(migration.bytes, link_rate()));
        task.faults = true;
        schedule_.tasks.push_back(task);
        schedule_.totals.faults += faults;
        land(migration, task.start, task.end);
        return task.end;
    }

    u64 touch(const Call& call) {
        if (call.polled) order_.host.time = std::max(order_.host.time, schedule_.calls[*call.polled].done);
        order_.host.time = fault(call, Side::Host, order_.host.time);
        return std::max<u64>(time_for(call.amount, host_rate), 1);
    }

    void prefetch(const Call& call, Point& turn) {
        Migration migration = gather(call.uses, call.to_device ? Side::Device : Side::Host);
        const Task task = book(call.to_device ? Unit::ToDevice : Unit::ToHost, std::max(turn.time, migration.ready),
                               start_time + time_for(migration.bytes, link_rate()));
        land(migration, task.start, task.end);
        run(task, turn);
    }

    void launch(const Call& call, Point& turn) {
        if (call.blocks == 0) return;
        const auto [duration, share] = kernel_cost(program_, call, machine_);
        const u64 began = turn.time, fed = fault(call, Side::Device, began);
        Task task = book(Unit::Sms, fed, duration, share);
        if (fed != began) task.stalled = task.start - began;
        run(task, turn);
    }

    /// A copy or a fill leaves managed pages where they are, and puts new ones on the device.
    Memory memory_at(const Use& use, u64 time) {
        const Memory memory = program_.arrays[use.array].memory;
        if (memory != Memory::Managed) return memory;
        Migration fresh = gather({&use, 1}, Side::Device, true);
        land(fresh, time, time);
        Side side = Side::Device;
        const u64 page = use.first / page_bytes;
        pages_[use.array].each(page, page + 1, [&side](u64, u64, const Page& first) { side = first.side; });
        return side == Side::Host ? Memory::Pageable : Memory::Device;
    }

    bool uses_managed(const Call& call) const {
        return std::ranges::any_of(
            call.uses, [&](const Use& use) { return program_.arrays[use.array].memory == Memory::Managed; });
    }

    void fill(const Call& call, Point& turn) {
        const bool on_device = memory_at(call.uses[0], turn.time) == Memory::Device;
        run(book(Unit::Within, turn.time,
                 start_time + time_for(call.amount, on_device ? machine_.memory_rate : link_rate())),
            turn);
    }

    void copy(const Call& call, Point& turn) {
        const Memory from = memory_at(call.uses[0], turn.time), to = memory_at(call.uses[1], turn.time);
        if (from != Memory::Device && to != Memory::Device) {
            turn.time += time_for(call.amount, host_rate);
            pass(turn);
            return;
        }
        const Unit unit = from == to ? Unit::Within : to == Memory::Device ? Unit::ToDevice : Unit::ToHost;
        const bool staged = from == Memory::Pageable || to == Memory::Pageable;
        const u64 crossing =
            from == to ? time_for(call.amount * 2, machine_.memory_rate) : time_for(call.amount, link_rate());
        const Task task =
            book(unit, turn.time, start_time + crossing + (staged ? time_for(call.amount, host_rate) : 0));
        run(task, turn);
        if (unit == Unit::ToDevice) schedule_.totals.bytes_to_device += call.amount;
        if (unit == Unit::ToHost) schedule_.totals.bytes_to_host += call.amount;
        if (from == Memory::Pageable && call.amount > staged_bytes && !uses_managed(call))
            order_.host.time = task.end - time_for(staged_bytes, link_rate());
    }

    const Program& program_;
    const Machine& machine_;
    Ordering order_;
    std::vector<Stretches<Page>> pages_;
    std::vector<Load> loads_ = std::vector<Load>(4);  ///< by unit
    Schedule schedule_;

    std::size_t number_ = 0;
    Timing timing_;
};

}  // namespace

Schedule schedule_of(const Program& program, const Machine& machine, Control& control) {
    Scheduler scheduler(program, machine);
    for (std::size_t call = 0; call < program.calls.size(); ++call) {
        control.throw_if_cancelled();
        scheduler.add(call);
    }
    return scheduler.finish();
}

}  // namespace gridlens::model::host
