// Times jobs at full speed, with no guards. They run in a child process with a time limit, so that nothing a kernel
// does can reach the caller or its CUDA context.
#pragma once

#include <span>

#include "gpu/base/control.h"
#include "gpu/measure/timings.h"

namespace gridlens::timing {

using measure::Timed, measure::Timings, measure::Traffic;
using Limits = measure::TimingLimits;

/// `code` is from compile_loop() for the CPU, and optimised PTX for the GPU. The jobs differ only in their sizes, and
/// come smallest first.
Timings time_jobs(measure::Processor processor, std::string_view code, std::span<const Job> jobs,
                  std::span<const Traffic> traffic, Limits limits, Control& control);

}  // namespace gridlens::timing
