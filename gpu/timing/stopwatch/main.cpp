// The stopwatch: a process of its own, because the code that it times is not guarded. protocol.h says how it is used.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "gpu/timing/stopwatch/timed_job.h"

namespace gridlens::timing {
namespace {

std::FILE* results = nullptr;

template <class T>
std::span<T> read_items(std::FILE* from, u64 count) {
    T* const items = reinterpret_cast<T*>(allocate(count * sizeof(T)));
    if (std::fread(items, sizeof(T), count, from) != count) give_up("its input is cut short");
    return {items, count};
}

void time_all(std::FILE* input, BestTimes (*time)(const TimedJob&), double budget) {
    const double start = seconds_now();
    double earlier_run = 1e9;
    for (WireJob sizes; std::fread(&sizes, sizeof sizes, 1, input) == 1;) {
        const TimedJob job = {read_items<WireBuffer>(input, sizes.buffers),
                              read_items<WireScalar>(input, sizes.scalars),
                              read_items<WireLaunch>(input, sizes.launches),
                              read_items<WireArgument>(input, sizes.arguments), read_items<u64>(input, sizes.words)};
        const BestTimes best = time(job);
        std::fprintf(results, "%.12f %.12f %" PRIu64 "\n", best.seconds, best.with_copies, best.digest);
        std::fflush(results);
        // The next job is taken to grow as this one did, and runs at least twice.
        const double growth = std::clamp(best.with_copies / earlier_run, 1.0, 16.0);
        if (seconds_now() - start + 2 * best.with_copies * growth > budget) return;
        earlier_run = best.with_copies;
    }
}

}  // namespace

void give_up(const char* what, const char* why) {
    std::fprintf(results, "!%s%s\n", what, why != nullptr ? why : "");
    std::fflush(results);
    ::_exit(1);
}

}  // namespace gridlens::timing

int main(int count, char** arguments) {
    using namespace gridlens::timing;
    if (count != 6) return 2;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core = {0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);
    std::FILE* const input = std::fopen(arguments[3], "rb");
    results = std::fopen(arguments[4], "w");
    if (input == nullptr || results == nullptr) ::_exit(2);
    const bool on_gpu = std::strcmp(arguments[1], "gpu") == 0;
    (on_gpu ? open_gpu : open_loop)(arguments[2]);
    time_all(input, on_gpu ? time_gpu : time_loop, std::strtod(arguments[5], nullptr));
    ::_exit(0);  // the user's library may have destructors that call CUDA
}
