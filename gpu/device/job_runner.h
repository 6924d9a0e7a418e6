// Runs a job on a Backend: fills its buffers, runs each launch instrumented, and gathers the record.
#pragma once

#include <list>

#include "gpu/device/cell_storage.h"
#include "gpu/device/launch_run.h"

namespace gridlens::device {

class JobRunner {
public:
    explicit JobRunner(Backend& backend) : backend_(backend) {}

    /// Leaves Record::device and Record::sm_count to the caller.
    Record run(const Job& job, CellStorage& storage, Control& control);

private:
    /// Kept while the program lives, so that a slider never recompiles.
    struct Prepared {
        std::weak_ptr<const ptx::Program> program;
        Statics statics;
        std::map<std::string, Kernel> kernels;
    };

    Prepared& prepare(const Job& job);
    /// None if a launch found that it needs more than it was given; the next attempt will have that.
    std::optional<Record> attempt(const Job& job, Prepared& prepared, CellStorage& storage,
                                  std::vector<LaunchNeeds>& needs, Control& control);

    Backend& backend_;
    std::shared_ptr<LoadedModule> summary_;
    std::list<Prepared> prepared_;  ///< the latest used first
};

}  // namespace gridlens::device
