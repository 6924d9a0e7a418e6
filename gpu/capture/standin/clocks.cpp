// The linker sends the program's calls of the clocks, the sleeps and the waits with a deadline through the wrappers
// here. hook_link_options lists them. Libraries keep the real clocks for their own use.
#include "gpu/capture/standin/clocks.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "gpu/capture/standin/callbacks.h"
#include "gpu/capture/standin/channel.h"
#include "gpu/capture/standin/host_uses.h"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
namespace gridlens::capture::standin {
namespace {

constexpr i64 one_second = 1'000'000'000;
/// Host code this short, next to a runtime call, is mostly that call's own. The model's time for the call covers it,
/// and so the time of a kernel between two events is the same in every run.
constexpr i64 shortest_host_work = 40'000;

i64 nanoseconds_in(const timespec& time) { return time.tv_sec * one_second + time.tv_nsec; }
timespec timespec_of(i64 time) { return {time / one_second, time % one_second}; }
timeval timeval_of(i64 time) { return {time / one_second, time % one_second / 1000}; }

i64 real_time(clockid_t clock) {
    timespec time = {};
    __real_clock_gettime(clock, &time);
    return nanoseconds_in(time);
}

[[gnu::noinline]] void plain_hook(const volatile void* at) { note_use(at, 4, HostUse::Read); }

/// The nanoseconds of a hook that notes nothing, on this computer.
double measured_hook_time() {
    constexpr int calls = 4096;
    i64 least = one_second;
    for (int trial = 0; trial < 8; ++trial) {
        const i64 start = real_time(CLOCK_MONOTONIC);
        for (int call = 0; call < calls; ++call) plain_hook(&least);
        least = std::min(least, real_time(CLOCK_MONOTONIC) - start);
    }
    return static_cast<double>(least) / calls;
}

/// The share of `taken` nanoseconds that is not the hooks'. Where they took nearly all of it, the rest is lost in the
/// noise, and the least that so many loads and stores can take stands for it.
double own_share(double taken, HookCounts hooks, double hook_time) {
    constexpr double watched_cost = 1.5, fresh_cost = 3;  // in hooks that note nothing
    constexpr double least_access_time = 0.25;
    const double cost = static_cast<double>(hooks.all) + static_cast<double>(hooks.watched) * watched_cost +
                        static_cast<double>(hooks.fresh) * fresh_cost;
    const double own = std::max(taken - cost * hook_time, static_cast<double>(hooks.all) * least_access_time);
    return std::min(own / taken, 1.0);
}

struct VirtualClock {
    i64 now = 0;
    i64 busy = 0;                 ///< what clock() counts: the work of all threads, and the waits for the GPU
    i64 date = 0, uptime = 0;     ///< the real clocks at the start
    i64 processor = 0, wall = 0;  ///< the real clocks when `now` was brought up to date
    double hook_time = 0;
    int pauses = 0;
    bool follows_pause = false;

    void mark() {
        processor = real_time(CLOCK_PROCESS_CPUTIME_ID);
        wall = real_time(CLOCK_MONOTONIC);
        hook_counts = {};
    }

    /// Adds the program's own work since the last mark.
    void catch_up(bool before_pause) {
        if (date == 0) {
            date = real_time(CLOCK_REALTIME);
            uptime = real_time(CLOCK_MONOTONIC);
            mark();
        }
        // Another thread is in Gridlens. A loop that waits for the clock must still end.
        if (pauses != 0) return wait_until(now + (before_pause ? 0 : 1000));
        const i64 processor_before = processor, wall_before = wall;
        const HookCounts hooks = hook_counts;
        mark();
        // Processor time does not grow on a busy computer, but it sums threads that run side by side.
        const i64 all_threads = std::max<i64>(processor - processor_before, 1);
        const i64 taken = std::min(all_threads, wall - wall_before);
        const bool is_next_to_call = std::exchange(follows_pause, false) || before_pause;
        if (is_next_to_call && taken < shortest_host_work) return wait_until(now + (before_pause ? 0 : 100));
        if (hook_time == 0 && hooks.all != 0) {
            hook_time = measured_hook_time();
            mark();
        }
        const double share = own_share(static_cast<double>(std::max<i64>(taken, 1)), hooks, hook_time);
        now += std::max<i64>(static_cast<i64>(static_cast<double>(taken) * share), 1);
        busy += static_cast<i64>(static_cast<double>(all_threads) * share);
    }

    void wait_until(i64 time) {
        busy += std::max<i64>(time - now, 0);
        now = std::max(now, time);
    }

    /// What a clock reads; none for one that is not known.
    std::optional<i64> reading(clockid_t clock) const {
        switch (clock) {
            case CLOCK_REALTIME:
            case CLOCK_REALTIME_COARSE: return date + now;
            case CLOCK_MONOTONIC:
            case CLOCK_MONOTONIC_COARSE:
            case CLOCK_MONOTONIC_RAW:
            case CLOCK_BOOTTIME: return uptime + now;
            case CLOCK_PROCESS_CPUTIME_ID:
            case CLOCK_THREAD_CPUTIME_ID: return busy;
            default: return std::nullopt;
        }
    }
};

VirtualClock virtual_clock;
std::atomic<bool> clock_locked = false;
thread_local volatile bool holds_clock = false;

/// Calls `use` with the clock, under its lock, and gives the clock as it then is. A signal handler that interrupts this
/// changes nothing.
template <class Use>
VirtualClock with_clock(const Use& use) {
    if (holds_clock) return virtual_clock;
    holds_clock = true;
    while (clock_locked.exchange(true, std::memory_order_acquire)) ::sched_yield();
    use(virtual_clock);
    const VirtualClock after = virtual_clock;
    clock_locked.store(false, std::memory_order_release);
    holds_clock = false;
    return after;
}

VirtualClock present_clock() {
    return with_clock([](VirtualClock& clock) { clock.catch_up(false); });
}

/// Only the forking thread lives on in the new process.
[[gnu::constructor(101)]] void prepare_clock_for_fork() {
    ::pthread_atfork(nullptr, nullptr, [] {
        clock_locked = false;
        virtual_clock.pauses = 0;
        virtual_clock.mark();
    });
}

std::atomic<int> timed_moments = 0, reports_since_wait = 0;

void tell_moments(int moments, bool is_fine) {
    static std::atomic<bool> has_fine = false;
    const bool was_timed = timed_moments >= 2 || timed_moments.fetch_add(moments) >= 2;
    const bool is_first_fine = is_fine && !has_fine.exchange(true);
    if (is_first_fine || (!was_timed && timed_moments >= 2)) tell(UseClock{is_fine, timed_moments >= 2});
}

/// The program reads a clock. Its page faults so far come first.
i64 read_clock(clockid_t clock, bool is_fine = true) {
    tell_moments(1, is_fine);
    // A loop may read the clock millions of times, and pages can only fault again after the GPU has had them.
    constexpr int most_reports = 64;
    if (!is_asking() && reports_since_wait < most_reports) {
        ++reports_since_wait;
        report_own_uses();
    }
    return present_clock().reading(clock).value_or(0);
}

/// Threads that sleep at the same time wake at the same time.
void wake_at(i64 time) {
    with_clock([time](VirtualClock& clock) {
        clock.catch_up(false);
        clock.now = std::max(clock.now, time);
    });
}

/// Runs a function that sleeps for `length`, and gives 0 if nothing cuts that short.
template <class Sleeper>
auto sleep_for(timespec length, const Sleeper& sleeper) {
    length.tv_sec = std::clamp<i64>(length.tv_sec, 0, i64{1} << 32);
    const i64 nanoseconds = std::max<i64>(nanoseconds_in(length), 0), end = present_clock().now + nanoseconds;
    if (!is_in_callback()) tell(Sleep{static_cast<u64>(nanoseconds)});
    const auto result = sleeper();
    if (result == 0) wake_at(end);
    return result;
}

/// A deadline of the program's, which is in virtual time, as the real clocks must be told it.
class Deadline {
public:
    explicit Deadline(const timespec* wanted) : real_(wanted) {
        if (wanted == nullptr || wanted->tv_sec >> 32 != 0 || static_cast<u64>(wanted->tv_nsec) >= one_second) return;
        const VirtualClock clock = present_clock();
        // The date is decades ahead of the time since the computer started, so a deadline shows which it goes by.
        const i64 time = nanoseconds_in(*wanted);
        const bool by_date = std::abs(time - clock.date) < std::abs(time - clock.uptime);
        end_ = time - (by_date ? clock.date : clock.uptime);
        left_ = std::max<i64>(end_ - clock.now, 0);
        moved_ = timespec_of(real_time(by_date ? CLOCK_REALTIME : CLOCK_MONOTONIC) + left_);
        real_ = &moved_;
    }
    Deadline(const Deadline&) = delete;

    const timespec* real() const { return real_; }
    i64 left() const { return left_; }
    void note_end(bool has_passed) const {
        if (has_passed) wake_at(end_);
    }

private:
    const timespec* real_;
    timespec moved_ = {};
    i64 end_ = 0, left_ = 0;
};

}  // namespace

ClockPause::ClockPause()
    : start_(with_clock([](VirtualClock& clock) {
                 clock.catch_up(true);
                 ++clock.pauses;
             }).now) {}

ClockPause::~ClockPause() {
    with_clock([](VirtualClock& clock) {
        if (--clock.pauses == 0) clock.mark();
        clock.follows_pause = true;
    });
}

void ClockPause::wait_until(u64 time) {
    with_clock([time = static_cast<i64>(time)](VirtualClock& clock) {
        if (time > clock.now) reports_since_wait = 0;
        clock.wait_until(time);
    });
}

void note_timing(int moments) { tell_moments(moments, true); }

/// Defines the wrapper of a wait whose last parameter is a deadline. Older C libraries lack some of these.
#define GRIDLENS_WRAP_WAIT(name, parameters, ...)                        \
    [[gnu::weak]] int __real_##name parameters;                          \
    int __wrap_##name parameters {                                       \
        const Deadline deadline(until);                                  \
        const int result = __real_##name(__VA_ARGS__, deadline.real());  \
        deadline.note_end((result == -1 ? errno : result) == ETIMEDOUT); \
        return result;                                                   \
    }

/// Defines the wrapper of a function with which libstdc++ waits for a std::future. It gives false at the deadline.
#define GRIDLENS_WRAP_FUTURE(name)                                                                                     \
    [[gnu::weak]] bool __real_##name(void*, unsigned*, unsigned, bool, i64, i64);                                      \
    bool __wrap_##name(void* self, unsigned* word, unsigned value, bool timed, i64 seconds, i64 nanoseconds) {         \
        const timespec until = {seconds, nanoseconds};                                                                 \
        const Deadline deadline(&until);                                                                               \
        const bool woken = __real_##name(self, word, value, timed, deadline.real()->tv_sec, deadline.real()->tv_nsec); \
        deadline.note_end(!woken);                                                                                     \
        return woken;                                                                                                  \
    }

extern "C" {

int __wrap_clock_gettime(clockid_t clock, timespec* time) {
    if (!VirtualClock().reading(clock)) return __real_clock_gettime(clock, time);
    *time = timespec_of(read_clock(clock));
    return 0;
}

int __wrap_gettimeofday(timeval* time, struct timezone* zone) {
    if (time != nullptr) *time = timeval_of(read_clock(CLOCK_REALTIME));
    if (zone != nullptr) *zone = {};
    return 0;
}

int __wrap_timespec_get(timespec* time, int base) {
    if (base != TIME_UTC) return 0;
    *time = timespec_of(read_clock(CLOCK_REALTIME));
    return base;
}

// Most programs call this only to seed their random numbers, and whole seconds need no launch to be measured.
time_t __wrap_time(time_t* out) {
    const time_t seconds = read_clock(CLOCK_REALTIME, false) / one_second;
    if (out != nullptr) *out = seconds;
    return seconds;
}

clock_t __wrap_clock() { return read_clock(CLOCK_PROCESS_CPUTIME_ID) / (one_second / CLOCKS_PER_SEC); }
double __wrap_omp_get_wtime() { return static_cast<double>(read_clock(CLOCK_MONOTONIC)) / one_second; }
i64 __wrap__ZNSt6chrono3_V212system_clock3nowEv() { return read_clock(CLOCK_REALTIME); }
i64 __wrap__ZNSt6chrono3_V212steady_clock3nowEv() { return read_clock(CLOCK_MONOTONIC); }

int __real_getrusage(int who, rusage* usage);
int __wrap_getrusage(int who, rusage* usage) {
    const int result = __real_getrusage(who, usage);
    if (result != 0 || who == RUSAGE_CHILDREN) return result;
    usage->ru_utime = timeval_of(read_clock(CLOCK_PROCESS_CPUTIME_ID));
    usage->ru_stime = {};
    return 0;
}

decltype(::sleep) __real_sleep;
unsigned __wrap_sleep(unsigned seconds) {
    return sleep_for({seconds, 0}, [=] { return __real_sleep(seconds); });
}

decltype(::usleep) __real_usleep;
int __wrap_usleep(useconds_t microseconds) {
    return sleep_for(timespec_of(microseconds * i64{1000}), [=] { return __real_usleep(microseconds); });
}

decltype(::nanosleep) __real_nanosleep;
int __wrap_nanosleep(const timespec* length, timespec* left) {
    return sleep_for(length != nullptr ? *length : timespec{}, [=] { return __real_nanosleep(length, left); });
}

decltype(::clock_nanosleep) __real_clock_nanosleep;
int __wrap_clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
    const bool is_deadline = (flags & TIMER_ABSTIME) != 0 || time == nullptr;
    const Deadline deadline(is_deadline ? time : nullptr);
    return sleep_for(is_deadline ? timespec_of(deadline.left()) : *time,
                     [&] { return __real_clock_nanosleep(clock, flags, is_deadline ? deadline.real() : time, left); });
}

// With nothing to watch, this is a sleep.
decltype(::select) __real_select;
int __wrap_select(int count, fd_set* readable, fd_set* writable, fd_set* failed, timeval* length) {
    const auto wait = [=] { return __real_select(count, readable, writable, failed, length); };
    if (length == nullptr) return wait();
    const i64 end = present_clock().now + length->tv_sec * one_second + length->tv_usec * 1000;
    const int result = wait();
    if (result == 0) wake_at(end);
    return result;
}

// clang-format off
GRIDLENS_WRAP_WAIT(pthread_cond_timedwait, (void* signal, void* lock, const timespec* until), signal, lock)
GRIDLENS_WRAP_WAIT(pthread_cond_clockwait, (void* signal, void* lock, int clock, const timespec* until), signal, lock, clock)
GRIDLENS_WRAP_WAIT(pthread_mutex_timedlock, (void* lock, const timespec* until), lock)
GRIDLENS_WRAP_WAIT(pthread_mutex_clocklock, (void* lock, int clock, const timespec* until), lock, clock)
GRIDLENS_WRAP_WAIT(pthread_rwlock_timedrdlock, (void* lock, const timespec* until), lock)
GRIDLENS_WRAP_WAIT(pthread_rwlock_timedwrlock, (void* lock, const timespec* until), lock)
GRIDLENS_WRAP_WAIT(pthread_rwlock_clockrdlock, (void* lock, int clock, const timespec* until), lock, clock)
GRIDLENS_WRAP_WAIT(pthread_rwlock_clockwrlock, (void* lock, int clock, const timespec* until), lock, clock)
GRIDLENS_WRAP_WAIT(sem_timedwait, (void* semaphore, const timespec* until), semaphore)
GRIDLENS_WRAP_WAIT(sem_clockwait, (void* semaphore, int clock, const timespec* until), semaphore, clock)
GRIDLENS_WRAP_FUTURE(_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE)
GRIDLENS_WRAP_FUTURE(_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE)
// clang-format on

// C++20's semaphores wait with this.
long __real_syscall(long number, ...);
long __wrap_syscall(long number, long first, long second, long third, const timespec* fourth, long fifth, long sixth) {
    const bool has_deadline = number == SYS_futex && (second & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
    const Deadline deadline(has_deadline ? fourth : nullptr);
    const long result =
        __real_syscall(number, first, second, third, has_deadline ? deadline.real() : fourth, fifth, sixth);
    deadline.note_end(has_deadline && result == -1 && errno == ETIMEDOUT);
    return result;
}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace gridlens::capture::standin
