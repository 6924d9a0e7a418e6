// Runs each launch as a job of its own, and puts its results back into the program's memory.
#pragma once

#include "gpu/capture/server/engine_choice.h"
#include "gpu/capture/server/repeats.h"
#include "gpu/capture/server/stream_order.h"
#include "gpu/capture/server/unset_check.h"
#include "gpu/capture/server/unwritten_check.h"
#include "gpu/capture/server/usage_notes.h"

namespace gridlens::capture {

struct Launcher {
    const RunOptions& options;
    Child& child;
    Allocations& allocations;
    Modules& modules;
    DeviceState& device;
    CallLog& calls;
    TimelineLog& timeline;
    FindingLog& findings;
    LaunchLog& launches;
    StreamOrder& order;
    UnsetCheck& unset;
    UnwrittenCheck& unwritten;
    UsageNotes& notes;
    Repeats& repeats;

    EngineChoice engine{options, child, findings};
    std::set<std::tuple<u64, u32, u32, u32>> launched;  ///< kernels, with the sizes of their blocks
    std::vector<LaunchSummary> stopped;                 ///< the first launch that did not run to its end

    Values serve(const RunKernel& ask);

private:
    Job job_of(const RunKernel& ask, const Kernel& kernel, std::shared_ptr<const ptx::Program> program) const;
    void run(FinishedLaunch& launch, u64 function);
    void apply_to_buffers(const FinishedLaunch& launch) const;
    void apply_to_variables(const FinishedLaunch& launch, Module& module) const;
    void add_findings(const FinishedLaunch& launch) const;
};

}  // namespace gridlens::capture
