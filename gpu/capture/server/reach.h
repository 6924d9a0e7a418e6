// Which allocations a launch can reach, and by what name and type: those that its arguments and its module's
// variables point to, and those that they point to in turn.
#pragma once

#include "gpu/capture/server/session.h"

namespace gridlens::capture {

struct Reach {
    Job job;
    std::vector<Allocation*> allocations;  ///< beside the job's buffers
    std::vector<std::string> arguments;    ///< as a launch's text shows them

    /// The first pointer on the way that is to the program's own memory, and the first that is null.
    struct Stray {
        std::string name;
        u64 address = 0;
    };
    std::optional<Stray> host_pointer, null_pointer;
};

/// `launch` has its arguments' bytes. A freed allocation becomes a buffer of no elements. Buffers are flat, unless
/// their allocation or their type says otherwise.
Reach reach_of(Session& session, const CodeUnit& unit, Launch launch);

}  // namespace gridlens::capture
