// The system calls that a confined process may make: those for its own memory, threads, clocks and files.
#pragma once

#include <linux/filter.h>

#include <initializer_list>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

bool has_system_call_filters();

/// A seccomp program. Any call that it does not name fails with an error, and the process goes on.
class SystemCallFilter {
public:
    explicit SystemCallFilter(bool may_start_programs);

    /// For the calling process, and without allocating. False, with errno set, after a failure.
    bool install() noexcept;

private:
    void answer(u32 call, u32 action);
    /// Allows the call only if the bits `mask` of that argument have one of these values.
    void allow_if(u32 call, u32 argument, std::initializer_list<u32> values, u32 mask = ~0U);

    std::vector<sock_filter> program_;
};

}  // namespace gridlens
