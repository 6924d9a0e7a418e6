#include "app/document/further_checks.h"

#include <algorithm>
#include <tuple>

#include "gpu/ptx/dependence.h"
#include "gpu/sim/simulator.h"

namespace gridlens::document {
namespace {

// The picture waits for the simulator, so these keep it to a fraction of a second.
constexpr u64 most_checked_threads = u64{1} << 17, most_checked_elements = u64{1} << 22,
              most_checked_ops = u64{1} << 25;

auto order_of(const Fault& fault) { return std::tie(fault.kind, fault.space, fault.array); }

void add_faults(std::vector<Fault>& faults, const std::vector<Fault>& simulated) {
    for (const Fault& fault : simulated) {
        const auto same =
            std::ranges::find_if(faults, [&fault](const Fault& any) { return order_of(any) == order_of(fault); });
        if (same == faults.end() && needs_simulator(fault)) {
            faults.push_back(fault);
        } else if (same != faults.end() && same->index == fault.index && same->thread == fault.thread) {
            same->evidence = fault.evidence;
        }
    }
    std::ranges::stable_sort(faults, {}, order_of);
}

/// The GPU's cells, with the flags that only the simulator sets.
std::shared_ptr<const Store> with_marks(const Store& cells, const Store& simulated) {
    const auto marked = std::make_shared<HostStore>(cells.bytes());
    cells.read(0, marked->writable<std::byte>());
    const std::vector<ElementCell> marks = simulated.cells<ElementCell>();
    for (std::size_t index = 0; index < marks.size(); ++index)
        marked->writable<ElementCell>()[index].flags |=
            marks[index].flags & (ElementCell::read_raced | ElementCell::read_unset);
    return marked;
}

}  // namespace

void add_further_checks(const Job& job, Record& record, Control& control) {
    u64 threads = 0, elements = 0;
    for (const LaunchSummary& launch : record.launches) threads += launch.threads.launched;
    for (const Buffer& buffer : job.buffers) elements += buffer.elements();
    if (threads > most_checked_threads || elements > most_checked_elements) return;
    Job bounded = job;
    bounded.work_budget = most_checked_ops;
    Record simulated;
    try {
        simulated = sim::run(bounded, control);
    } catch (const Unsupported&) {
        return;
    }
    record.all_checked = true;
    for (std::size_t launch = 0; launch < job.launches.size(); ++launch) {
        add_faults(record.launches[launch].faults, simulated.launches[launch].faults);
        if (simulated.launches[launch].threads.not_run > record.launches[launch].threads.not_run)
            record.all_checked = false;
    }
    for (const Fault& fault : simulated.launches[job.shown].faults) {
        if (!fault.buffer || !needs_simulator(fault)) continue;
        std::shared_ptr<const Store>& cells = record.cells.elements[*fault.buffer];
        cells = with_marks(*cells, *simulated.cells.elements[*fault.buffer]);
    }
}

bool repeats_itself(const Job& job) {
    return std::ranges::any_of(job.launches, [&job](const Launch& launch) {
        if (launch.shape.threads() <= warp_size || refusal_of(launch, *job.program)) return false;
        const ptx::Dependence uses = ptx::dependence_of(job.program, launch.entry);
        return uses.loops && !uses.stores.empty() &&
               ((uses.addresses | uses.values) & ptx::varying_inputs(launch.shape)) == 0;
    });
}

}  // namespace gridlens::document
