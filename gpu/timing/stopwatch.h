// Times jobs at full speed, with no guards. They run in a child process with a time limit, so that nothing a kernel
// does can reach the caller or its CUDA context.
#pragma once

#include <chrono>
#include <span>

#include "gpu/base/control.h"
#include "gpu/record/record.h"

namespace gridlens::timing {

/// What a job does with a buffer, and which copies a program would make of it.
struct Traffic {
    bool read = false, written = false;
    bool copied_in = false;    ///< it has values before the first launch, and is used
    bool copied_back = false;  ///< it is written, and no later launch takes it as input
};

/// For each buffer, from a run of the job.
std::vector<Traffic> traffic_of(const Job& job, const Record& record);

/// Of all of a job's launches; the best of several runs, each from the buffers' first values.
struct Timed {
    double seconds = 0, with_copies = 0;
    u64 digest = 0;  ///< of the buffers that are copied back, if they are small: see digest_with()
};

struct Timings {
    std::vector<Timed> jobs;  ///< of the first ones, as far as the budget went
    std::string failure;      ///< why the next one has no time, to follow a colon; empty if nothing went wrong
};

struct Limits {
    double budget = 1;                  ///< no job is begun that would end after this many seconds
    std::chrono::seconds deadline{10};  ///< the process is ended
};

/// `library` is compile_loop()'s. The jobs differ only in their sizes, and come smallest first.
Timings time_on_cpu(std::string_view library, std::span<const Job> jobs, std::span<const Traffic> traffic,
                    Limits limits, Control& control);

/// `ptx` is an optimised compile of the jobs' source.
Timings time_on_gpu(std::string_view ptx, std::span<const Job> jobs, std::span<const Traffic> traffic, Limits limits,
                    Control& control);

}  // namespace gridlens::timing
