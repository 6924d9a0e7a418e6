// Measures the work of a launch, by running a few of its blocks again. -G code has several times the instructions of a
// release build, so those blocks run the optimised code where there is any.
#pragma once

#include <functional>

#include "gpu/base/control.h"
#include "gpu/model/kernel_time.h"
#include "gpu/record/record.h"

namespace gridlens::measure {

/// A view waits for this many warp-wide instructions of one block, which take about a second.
inline constexpr u64 most_steps_for_a_view = u64{1} << 24;

class WorkMeter {
public:
    /// Gives the optimised PTX of the source that a kernel is in; empty if there is none. It is asked once a kernel.
    using ReleasePtx = std::function<std::string(const Job& job)>;

    /// A launch is given up if one of its blocks runs more than `most_steps` warp-wide instructions.
    explicit WorkMeter(ReleasePtx release_ptx, u64 most_steps = ~u64{0});
    ~WorkMeter();

    /// The work of the job's shown launch, which a GPU must not refuse. The launches before it run first. None if it
    /// was given up, or if the simulator cannot run it.
    std::optional<model::KernelWork> work_of(const Job& job, Control& control);

    /// As work_of(), for one of very many launches. It reuses the work of an earlier launch with the same shape,
    /// arguments and `data`, which is any number that changes with what the memory holds. It also keeps measuring from
    /// taking much of a program's time: of many small launches of one kernel, it measures only some.
    std::optional<model::KernelWork> repeated_work_of(const Job& job, u64 data, Control& control);

    /// A sentence, with a space before it, if some launch had to be measured in -G code; otherwise empty.
    std::string caveat() const;

private:
    struct Kernel;
    Kernel& kernel_of(const Job& job);

    ReleasePtx release_ptx_;
    u64 most_steps_;
    std::map<std::pair<std::shared_ptr<const ptx::Program>, std::string>, std::unique_ptr<Kernel>> kernels_;
    bool has_used_debug_code_ = false;
};

/// The job with only that launch, which then starts from the buffers' first values.
Job with_only_launch(Job job, std::size_t launch);

}  // namespace gridlens::measure
