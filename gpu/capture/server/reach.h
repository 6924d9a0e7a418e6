// Which allocations a launch can reach, and by what name and type: those that its arguments and its module's
// variables point to, and those that they point to in turn.
#pragma once

#include "gpu/capture/server/launch_facts.h"
#include "gpu/capture/server/modules.h"

namespace gridlens::capture {

struct Reach {
    Job job;
    std::vector<Allocation*> allocations;  ///< beside the job's buffers
    std::vector<std::string> arguments;    ///< as a launch's text shows them

    /// The first pointer on the way that is to the program's own memory, and the first that is null.
    struct StrayPointer {
        std::string name;
        bool is_symbol = false;  ///< it is the host's address of a __device__ variable
    };
    std::optional<StrayPointer> host_pointer, null_pointer;
    /// The user's call, if a library makes the launch.
    struct Caller {
        std::string function, text;  ///< "thrust::sort", and "thrust::sort on line 12"
        u32 line = 0;                ///< 0 if that is not in the file of the launch's own lines
    };
    std::optional<Caller> caller;
};

/// `job` has its program, and one launch with its arguments' bytes. What the host can write is fetched from `child`.
/// A freed allocation becomes a buffer of no elements. Buffers are flat, unless their allocation or their type says
/// otherwise.
Reach reach_of(Job job, const Module& module, const Modules& modules, Allocations& allocations, Child& child);

/// A launch that has run, as the checks of the program's memory read it.
struct FinishedLaunch : Reach {
    std::size_t number = 0;
    Record record;  ///< without the cells of threads and elements
    std::shared_ptr<LaunchFacts> facts;
    std::shared_ptr<const Job> kept;  ///< a copy of the job; null where launches are not kept

    const LaunchSummary& summary() const { return record.launches[0]; }
};

}  // namespace gridlens::capture
