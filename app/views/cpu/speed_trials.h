// A scene at a series of sizes, timed as a CPU loop and on the GPU.
#pragma once

#include "app/views/diagram.h"
#include "gpu/measure/timings.h"
#include "gpu/model/kernel_time.h"

namespace gridlens::views {

/// The sliders that make the scene's large buffers grow. One that also sizes a block counts only if there is no other.
std::vector<scene::Slider> size_sliders(const run::Outcome& outcome);

/// What the size axis counts: the elements of the largest buffer; without buffers, threads.
u64 problem_size(const Job& job);

struct Trials {
    /// The settings, by rising size. Every size slider has the same value, as far as its range allows.
    std::vector<scene::Values> settings;
    std::vector<Job> jobs;
    std::size_t left_out = 0;  ///< sizes at which a launch is refused, or the simulator finds an error
    std::vector<measure::Traffic> traffic;

    bool timed = false;  ///< false where the user has not asked, so that nothing has been run natively
    measure::Timings cpu, gpu;
    std::string no_cpu_because, no_gpu_because;  ///< sentences; empty where it was tried

    /// Where no GPU was timed: the work of each launch, for the first jobs, as far as they could be measured.
    std::vector<std::vector<model::KernelWork>> work;
    std::string work_caveat;
};

/// The outcome has no errors, and its source can be timed. Moving a size slider measures nothing anew.
std::shared_ptr<const Trials> trials_of(const run::Outcome& outcome, ViewCache& cache, Control& control,
                                        Timing timing = Timing::Unasked);

}  // namespace gridlens::views
