// Times a kernel that was compiled as a loop.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "gpu/timing/stopwatch/timed_job.h"

namespace gridlens::timing {
namespace {

LoopFunction loop = nullptr;

// A tiny job ends sooner than the clock can be read, so it runs once on each of several sets of buffers.
constexpr u64 most_sets = 32, bytes_of_all_sets = u64{24} << 10;

}  // namespace

void open_loop(const char* library) {
    void* const handle = ::dlopen(library, RTLD_LAZY);
    if (handle != nullptr) loop = reinterpret_cast<LoopFunction>(::dlsym(handle, loop_function_name));
    if (loop == nullptr) give_up("the loop could not be loaded: ", ::dlerror());
}

BestTimes time_loop(const TimedJob& job) {
    const u64 bytes = offset_of(job, job.buffers.size());
    const u64 sets = std::clamp<u64>(bytes_of_all_sets / (bytes + 1), 1, most_sets);
    std::byte* const memory = allocate(sets * bytes);
    std::array<void**, most_sets> arguments{};
    for (u64 set = 0; set < sets; ++set)
        arguments[set] = arguments_at(job, reinterpret_cast<u64>(memory + set * bytes));

    BestTimes best;
    const double start = seconds_now();
    for (int runs = 0; runs_again(runs, start); ++runs) {
        for (u64 set = 0; set < sets; ++set) fill_buffers(job, memory + set * bytes, runs > 0);
        const double before = seconds_now();
        for (u64 set = 0; set < sets; ++set) {
            for (u32 number = 0; number < job.launches.size(); ++number) {
                const WireLaunch& launch = job.launches[number];
                const Dim3 grid = launch.shape.grid, block = launch.shape.block;
                const std::array<u32, 6> shape = {grid.x, grid.y, grid.z, block.x, block.y, block.z};
                loop(number, shape.data(), arguments[set] + launch.first_argument);
            }
        }
        best.seconds = std::min(best.seconds, (seconds_now() - before) / static_cast<double>(sets));
    }
    best.with_copies = best.seconds;
    best.digest = digest_of_results(job, memory);
    for (void** each : arguments) std::free(static_cast<void*>(each));
    std::free(memory);
    return best;
}

}  // namespace gridlens::timing
