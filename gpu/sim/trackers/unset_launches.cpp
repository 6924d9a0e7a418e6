#include "gpu/sim/trackers/unset_launches.h"

#include <algorithm>
#include <iterator>

#include "gpu/check/recorder.h"
#include "gpu/sim/trackers/unset_tracker.h"

namespace gridlens::sim {
namespace {

Fault* fault_with_origin(std::vector<Fault>& faults, const Fault& other) {
    const auto found = std::ranges::find_if(faults, [&other](const Fault& fault) {
        return fault.kind == FindingKind::UninitializedRead && same_origin(fault, other);
    });
    return found == faults.end() ? nullptr : &*found;
}

/// A launch has one fault for each origin.
void add_unset_fault(std::vector<Fault>& faults, const Fault& fault) {
    Fault* const known = fault_with_origin(faults, fault);
    if (known == nullptr) return faults.push_back(fault);
    std::vector<u32> both;
    std::ranges::set_union(known->evidence.unset.indices, fault.evidence.unset.indices, std::back_inserter(both));
    known->elements = both.size();
    known->evidence.unset.indices = std::move(both);
}

void flag_unset_cells(Record& record, std::span<const Fault> faults) {
    for (const Fault& fault : faults) {
        if (!fault.buffer || fault.evidence.unset.indices.empty()) continue;
        std::shared_ptr<const Store>& store = record.cells.elements[*fault.buffer];
        // A buffer that the launch did not touch has no pages.
        const auto* const pages = dynamic_cast<const check::CellPages*>(store.get());
        if (pages == nullptr) continue;
        const std::shared_ptr<check::CellPages> cells = pages->copy();
        check::mark_unset(*cells, *fault.buffer, {&fault, 1});
        store = cells;
    }
}

}  // namespace

UnsetLaunches::UnsetLaunches(const Job& job) : job_(job), stored_(job.unset) {
    stored_.resize(job.buffers.size() + job.program->module.variables.size());
    for (std::shared_ptr<const UnsetValues>& values : stored_) {
        if (values && values->empty()) values = nullptr;
    }
}

void UnsetLaunches::forget(std::size_t array, const ByteSet* written) {
    auto values = written == nullptr ? nullptr : std::make_shared<UnsetValues>(*stored_[array]);
    if (values) values->forget(*written);
    stored_[array] = values && !values->empty() ? values : nullptr;
}

void UnsetLaunches::follow(const LaunchStart& start, std::size_t launch, LaunchSummary& summary,
                           std::vector<check::BufferUse>& touched, Control& control) {
    const std::vector<std::shared_ptr<const UnsetValues>> before = stored_;
    for (std::size_t buffer = 0; buffer < touched.size(); ++buffer) {
        if (stored_[buffer] && touched[buffer].set != start.sets[buffer]) forget(buffer, touched[buffer].set.get());
    }
    // The launch's own checks take every variable to be set.
    const bool in_variables = std::ranges::any_of(std::span(stored_).subspan(touched.size()),
                                                  [](const auto& values) { return values != nullptr; });
    if (summary.blocks_with_unset.empty() && !in_variables) return;

    UnsetTracker tracker(start, before, summary.faults);
    if (summary.blocks_independent && !in_variables) {
        for (const u32 block : summary.blocks_with_unset) {
            if (!tracker.run(block, u64{block} + 1, control)) break;
        }
    } else {
        tracker.run(0, start.launch.shape.grid.count(), control);
    }
    for (UnsetTracker::Use& use : tracker.uses()) {
        // Another job numbers its buffers in another way.
        if (use.inherited && !launches_.contains(use.inherited)) use.fault.buffer.reset();
        add_unset_fault(summary.faults, use.fault);
    }
    for (auto array = static_cast<u32>(touched.size()); array < stored_.size(); ++array) {
        if (stored_[array]) forget(array, tracker.overwritten(array).get());
    }
    keep_stored(tracker, launch, summary, touched);
}

void UnsetLaunches::keep_stored(UnsetTracker& tracker, std::size_t launch, LaunchSummary& summary,
                                std::vector<check::BufferUse>& touched) {
    const bool stores_results = job_.leaves_results && launch + 1 == job_.launches.size();
    for (u32 array = 0; array < stored_.size(); ++array) {
        std::shared_ptr<UnsetValues> values;
        std::shared_ptr<ByteSet> set;
        for (UnsetValues::Layer& layer : tracker.left_in(array)) {
            // What comes of a value that has been reported is no further fault.
            if (fault_with_origin(summary.faults, *layer.fault) != nullptr) {
                if (stores_results) add_unset_fault(summary.faults, *layer.fault);
                continue;
            }
            const u64 size = layer.bytes.size();
            if (!values) values = std::make_shared<UnsetValues>(stored_[array] ? *stored_[array] : UnsetValues(size));
            if (!set && array < touched.size())
                set = std::make_shared<ByteSet>(touched[array].set ? *touched[array].set : ByteSet(size, true));
            if (set) layer.bytes.for_each_run([&set](u64 first, u64 bytes) { set->assign(first, bytes, false); });
            if (tracker.arose_here(layer.fault)) launches_.emplace(layer.fault, launch);
            values->add(std::move(layer));
        }
        if (!values) continue;
        stored_[array] = values;
        latest_stores_[array] = launch;
        if (set) touched[array].set = set;
    }
}

void UnsetLaunches::judge_results(Record& record) const {
    for (const auto& [array, launch] : latest_stores_) {
        const auto reads_it = [array](const LaunchSummary& later) {
            return array >= later.buffers.size() || later.buffers[array].read != 0;
        };
        if (!job_.leaves_results || !stored_[array] ||
            std::ranges::any_of(std::span(record.launches).subspan(launch + 1), reads_it))
            continue;
        for (const UnsetValues::Layer& layer : stored_[array]->layers()) {
            const auto origin = launches_.find(layer.fault);
            if (origin == launches_.end()) continue;
            add_unset_fault(record.launches[origin->second].faults, *layer.fault);
            check::sort_faults(record.launches[origin->second].faults);
        }
    }
    flag_unset_cells(record, record.launches[job_.shown].faults);
}

}  // namespace gridlens::sim
