// What a stopwatch is told about a job, and what it gives back.
#pragma once

#include <chrono>

#include "gpu/record/record.h"

namespace gridlens::measure {

/// What a job does with a buffer, and which copies a program would make of it.
struct Traffic {
    bool read = false, written = false;
    bool copied_in = false;    ///< it has values before the first launch, and is used
    bool copied_back = false;  ///< it is written, and no later launch takes it as input
};

/// The traffic of each buffer, from a run of the job.
std::vector<Traffic> traffic_of(const Job& job, const Record& record);

/// The time of all of a job's launches; the best of several runs, each from the buffers' first values.
struct Timed {
    double seconds = 0, with_copies = 0;
    u64 digest = 0;  ///< of the buffers that are copied back, if they are small: see timing::digest_with()
};

struct Timings {
    std::vector<Timed> jobs;  ///< of the first ones, as far as the budget went
    std::string failure;      ///< why the next one has no time, to follow a colon; empty if nothing went wrong
};

enum class Processor : u8 { Cpu, Gpu };

struct TimingLimits {
    double budget = 1;                  ///< no job is begun that would end after this many seconds
    std::chrono::seconds deadline{10};  ///< the process is ended
};

/// Whether any of the job's kernels calls printf.
bool prints(const Job& job);

}  // namespace gridlens::measure
