// One job inside the stopwatch, and what the CPU's and the GPU's sides share. The process ends after its last job or
// at its first failure, so nothing here unwinds.
#pragma once

#include <span>

#include "gpu/timing/protocol.h"

namespace gridlens::timing {

struct TimedJob {
    std::span<const WireBuffer> buffers;
    std::span<const WireScalar> scalars;
    std::span<const WireLaunch> launches;
    std::span<const WireArgument> arguments;
    std::span<u64> words;
};

/// The best of several runs.
struct BestTimes {
    double seconds = 1e9, with_copies = 1e9;
    u64 digest = 0;
};

[[noreturn]] void give_up(const char* what, const char* why = "");

double seconds_now();

/// Whether a job that has had this many runs, since `start`, gets another.
bool runs_again(int runs, double start);

/// Zeroed, and aligned as cudaMalloc's memory is. For std::free().
std::byte* allocate(u64 bytes);

/// Where a buffer starts when a job's buffers lie one after another; for the number of buffers, their end.
u64 offset_of(const TimedJob& job, std::size_t buffer);

/// With `again`, only what a run has changed.
void fill_buffers(const TimedJob& job, std::byte* memory, bool again);

/// For each argument, the address of its value; pointers lead into the buffers at `base`. For std::free().
void** arguments_at(const TimedJob& job, u64 base);

u64 digest_of_results(const TimedJob& job, const std::byte* memory);

void open_loop(const char* library);
BestTimes time_loop(const TimedJob& job);

void open_gpu(const char* ptx);
BestTimes time_gpu(const TimedJob& job);

}  // namespace gridlens::timing
