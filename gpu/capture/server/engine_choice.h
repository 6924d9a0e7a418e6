// Runs a launch's job: on the other engine that the options give, if that takes it, and otherwise in the simulator.
#pragma once

#include "gpu/capture/server/child.h"
#include "gpu/capture/server/finding_log.h"
#include "gpu/sim/simulator.h"

namespace gridlens::capture {

struct EngineChoice {
    const RunOptions& options;
    Child& child;
    FindingLog& findings;

    /// Why the other engine has left the launch that is under way to the simulator; empty if it has not.
    std::string left_because;

    /// `launch` counts the program's launches.
    Record run(std::size_t launch, const Job& job, const sim::Options& simulating);
};

}  // namespace gridlens::capture
