// Times jobs at full speed, with no guards. They run in a child process with a time limit, so that nothing a kernel
// does can reach the caller or its CUDA context.
#pragma once

#include <span>

#include "gpu/base/control.h"
#include "gpu/measure/timings.h"

namespace gridlens::timing {

using measure::Timed, measure::Timings, measure::Traffic;
using Limits = measure::TimingLimits;

/// `library` is compile_loop()'s. The jobs differ only in their sizes, and come smallest first.
Timings time_on_cpu(std::string_view library, std::span<const Job> jobs, std::span<const Traffic> traffic,
                    Limits limits, Control& control);

/// `ptx` is an optimised compile of the jobs' source.
Timings time_on_gpu(std::string_view ptx, std::span<const Job> jobs, std::span<const Traffic> traffic, Limits limits,
                    Control& control);

}  // namespace gridlens::timing
