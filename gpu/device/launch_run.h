// One launch of an instrumented kernel: the tables it needs, the kernels that follow it, and what they found.
#pragma once

#include <algorithm>
#include <bitset>

#include "gpu/device/cell_storage.h"
#include "gpu/device/kernel_analysis.h"

namespace gridlens::device {

struct Kernel {
    KernelAnalysis analysis;
    std::shared_ptr<LoadedModule> code;
    /// The buffers in which some launch of the kernel has come to an element twice. Until one has ended, that is not
    /// known.
    std::optional<std::bitset<most_buffers>> revisits;
};

/// What lasts from one launch of a job to the next.
struct JobState {
    Backend& backend;
    LoadedModule& summary;
    const Job& job;
    const Statics& statics;
    Memory static_values;
    std::vector<Memory> values, histories;  ///< for each buffer
};

/// What only running a launch can tell. Most launches need nothing more than they start with, and so run once.
struct LaunchNeeds {
    struct RaceSearch {
        u8 granule_shift = 0;
        bool mixed = false;
        bool operator==(const RaceSearch&) const = default;
    };
    u32 fault_capacity = 1U << 12;
    /// By array: those with a plain write and an element that several threads wrote. No other can have a race.
    std::map<u32, RaceSearch> races;
    bool operator==(const LaunchNeeds&) const = default;
};

/// Launches one of the kernels in summary.cu over `items` pieces of work.
template <class Arguments>
void run_task(Backend& backend, LoadedModule& summary, std::string entry, u64 items, const Arguments& arguments) {
    constexpr u32 block = 256, most_blocks = 2048;
    if (items == 0) return;
    const auto bytes = std::as_bytes(std::span(&arguments, 1));
    const auto blocks = static_cast<u32>(std::min<u64>(ceil_div(items, u64{4} * block), most_blocks));
    backend.launch(summary, {std::move(entry), {{blocks}, {block}}, {{bytes.begin(), bytes.end()}}});
}

class LaunchRun {
public:
    /// `kernel` is null for a launch that is refused: nothing runs, but the cells still say what earlier ones did.
    LaunchRun(const JobState& state, const Launch& launch, const Kernel* kernel, CellStorage& storage,
              const LaunchNeeds& needs);

    /// Throws Unsupported where the kernel did something at run time that cannot be guarded.
    /// While it takes long, `progress` is told what share of the threads has ended.
    void execute(const Control& control, const std::function<void(float)>& progress);
    /// Whether the launch needed more than it had. If so, what it recorded is incomplete.
    bool raise(LaunchNeeds& needs) const;
    /// Adds to the kernel's `revisits`. False if the launch counted on one not happening, and so is incomplete.
    bool learn(Kernel& kernel) const;
    LaunchSummary summary();
    /// The threads' cells, and then each buffer's.
    std::vector<std::shared_ptr<const Store>> finish_cells() { return cell_arrays_->finish(); }

private:
    void place_arrays();
    void describe_arrays();
    /// The addresses of all pages of cells: the threads', and then those that `table` is given a place in.
    std::vector<u64> open_pages(CellStorage& storage, std::vector<Array>& table);
    void make_tables(CellStorage& storage, const LaunchNeeds& needs);
    SingleVisits single_visits(const Array& array) const;
    void read_results();
    /// The sum of one word over the rows of `counts_`.
    u32 count_at(u64 word) const;
    u32 touch_word(std::size_t recorded) const {
        return plan_.line_words * 32 + static_cast<u32>(recorded) * touch_kinds;
    }
    /// From the hooks' counts alone; none if the array's cells must be gone over.
    std::optional<Tally> quick_tally(std::size_t recorded) const;
    void finish_counts(const Control& control);
    /// Keeps `memory` until the launch is over, and returns its address.
    u64 hold(Memory memory);
    bool is_uncleared(u32 array) const { return array < most_buffers && uncleared_[array]; }
    u64 elements(u32 array) const { return ceil_div(arrays_[array].bytes, arrays_[array].element_bytes); }
    u32 line_of(u64 slot) const;
    Fault fault_in(FindingKind kind, u32 array) const;
    Fault race_in(u32 array) const;
    void report_faults(LaunchSummary& summary);
    std::string text_in(u32 array) const;

    const JobState& state_;
    Backend& backend_ = state_.backend;
    const Launch& launch_;
    const Kernel* kernel_;
    u64 threads_;
    std::vector<ArrayInfo> arrays_;  ///< all, by number
    std::vector<u32> recorded_;      ///< those that have cells
    /// The buffers whose cells start as rubbish. Only a second visit to an element needs them cleared, and clearing
    /// takes about a third as long as a simple kernel.
    std::bitset<most_buffers> uncleared_;
    std::unique_ptr<CellArrays> cell_arrays_;
    std::vector<Memory> held_;
    LaunchPlan plan_;
    Pointer<LaunchPlan> plan_address_;
    Totals totals_;
    std::vector<Tally> tallies_;
    std::vector<u32> counts_;
};

}  // namespace gridlens::device
