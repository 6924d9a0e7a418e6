#include "app/run/gpu_checks.h"

#include <algorithm>

#include "app/run/host_calls.h"
#include "gpu/record/cell_store.h"
#include "gpu/sim/simulator.h"

namespace gridlens::run {
namespace {

/// The GPU's cells, with the simulator's word on races and unset values.
std::shared_ptr<const Store> with_fault_flags(const Store& cells, const Store& simulated) {
    constexpr u32 flags = ElementCell::finding_flags;
    const auto marked = std::make_shared<HostStore>(cells.bytes());
    cells.read(0, marked->writable<std::byte>());
    CellReader<ElementCell> marks(simulated);
    u64 index = 0;
    for (ElementCell& cell : marked->writable<ElementCell>())
        cell.flags = (cell.flags & ~flags) | (marks[index++].flags & flags);
    return marked;
}

/// The engines may differ where a kernel's branches or addresses depend on the order in which its threads run.
bool reach_the_same_cells(const LaunchSummary& one, const LaunchSummary& other) {
    const auto same_counts = [](const BufferSummary& a, const BufferSummary& b) {
        return a.written == b.written && a.untouched == b.untouched && a.first_untouched == b.first_untouched &&
               std::ranges::equal(a.outside, b.outside, {}, &OutsideCell::index, &OutsideCell::index);
    };
    return one.threads.not_run == other.threads.not_run && one.threads.out_of_bounds == other.threads.out_of_bounds &&
           findings::was_stopped(one) == findings::was_stopped(other) &&
           std::ranges::equal(one.buffers, other.buffers, same_counts);
}

void take_faults(Record& record, const Record& simulated, std::size_t shown) {
    for (std::size_t buffer = 0; buffer < record.cells.elements.size(); ++buffer) {
        const auto marks_cells = [buffer](const Fault& fault) {
            return fault.buffer == buffer && fault.idiom == Idiom::None && fault.kind != FindingKind::OutOfBounds;
        };
        std::shared_ptr<const Store>& cells = record.cells.elements[buffer];
        if (std::ranges::any_of(simulated.launches[shown].faults, marks_cells))
            cells = with_fault_flags(*cells, *simulated.cells.elements[buffer]);
    }
    for (std::size_t number = 0; number < record.launches.size(); ++number) {
        // The counts describe the picture, so they stay the GPU's.
        LaunchSummary summary = simulated.launches[number];
        summary.threads = record.launches[number].threads;
        summary.line_threads = std::move(record.launches[number].line_threads);
        summary.buffers = std::move(record.launches[number].buffers);
        record.launches[number] = std::move(summary);
    }
    record.all_checked = true;
}

}  // namespace

Simulation simulation_of(const Job& job, Control& control) {
    try {
        return {sim::run(job, control)};
    } catch (const Unsupported& limit) {
        return {.failure = limit.what()};
    }
}

std::optional<Simulation> quick_simulation_of(const Job& job, Control& control) {
    // These limits keep the simulation to a fraction of a second.
    constexpr u64 few_threads = u64{1} << 17, few_elements = u64{1} << 22, few_instructions = u64{1} << 23;
    u64 threads = 0, elements = 0;
    for (const Launch& launch : job.launches) threads += std::min(launch.shape.threads(), most_threads);
    for (const Buffer& buffer : job.buffers) elements += buffer.elements();
    if (threads > few_threads || elements > few_elements) return std::nullopt;
    Job brief = job;
    brief.work_budget = std::min(job.work_budget, few_instructions);
    Simulation simulation = simulation_of(brief, control);
    return simulation.record ? std::optional(std::move(simulation)) : std::nullopt;
}

std::shared_ptr<const Outcome> checked(const Outcome& on_gpu, const Simulation& simulation, Control& control) {
    auto outcome = std::make_shared<Outcome>(on_gpu);
    if (!simulation.record) {
        outcome->verdict.checking = false;
        outcome->verdict.not_judged =
            "The simulator makes the checks that a GPU cannot make, and it could not run this: " + simulation.failure;
        return outcome;
    }
    const Record& simulated = *simulation.record;
    outcome->verdict = on_gpu.source->verdict(on_gpu, simulated);
    if (std::ranges::equal(on_gpu.record.launches, simulated.launches, reach_the_same_cells)) {
        take_faults(outcome->record, simulated, on_gpu.job().shown);
    } else {
        outcome->record = simulated;
        outcome->slower_because =
            "The GPU and the simulator reached different elements. The findings are the simulator's, so its run is "
            "shown.";
    }
    judge_host_calls(*outcome, control);
    return outcome;
}

}  // namespace gridlens::run
