// The program's virtual time, in nanoseconds from its start. Events and the program's own clocks all read it.
//
// It moves on by the processor time of the program's own code, by its sleeps, and by its waits for the modelled GPU.
// The time that Gridlens takes is left out. All threads share it.
#pragma once

#include <ctime>

#include "gpu/base/numbers.h"

// The C library's own functions, which go by real time.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" int __real_clock_gettime(clockid_t clock, timespec* time);
extern "C" [[gnu::weak]] int __real_pthread_cond_timedwait(void* signal, void* lock, const timespec* until);
// NOLINTEND(bugprone-reserved-identifier)

namespace gridlens::capture::standin {

/// While one of these exists, the program is in Gridlens's code, whose work takes no virtual time.
class ClockPause {
public:
    ClockPause();
    ~ClockPause();
    ClockPause(const ClockPause&) = delete;

    /// The virtual time at which the pause began.
    u64 start() const { return start_; }
    /// The program has waited for the GPU until then.
    static void wait_until(u64 time);

private:
    u64 start_;
};

/// This thread's hooks since it last looked at the time. Their cost is taken off the program's own.
struct HookCounts {
    u64 all = 0;
    u64 watched = 0;  ///< those of them at managed or pinned memory
    u64 fresh = 0;    ///< those of these that had something new to note
};
inline thread_local HookCounts hook_counts;

/// Tells Gridlens that the program takes a moment's time. Two of those let it measure how long something took.
void note_timing(int moments);

}  // namespace gridlens::capture::standin
