// A job's kernels for one core of the CPU: the same source, compiled at -O2 inside a loop over the threads.
#pragma once

#include "gpu/base/control.h"
#include "gpu/record/job.h"
#include "gpu/source/compile_input.h"

namespace gridlens::timing {

/// Why the threads of the job's kernels cannot run one after another, each to its end; empty if they can.
std::string why_no_loop(const Job& job);

/// A shared library for time_jobs(), good for every job with these kernels in this order. Throws Unsupported, with
/// the reason: why_no_loop(), no compiler, or code that only nvcc understands.
std::string compile_loop(source::CompileInput input, const Job& job, Control& control);

}  // namespace gridlens::timing
