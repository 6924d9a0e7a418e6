#include "gpu/capture/server/child_timer.h"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <condition_variable>
#include <ctime>

#include "gpu/platform/process.h"

namespace gridlens::capture {
namespace {

constexpr std::chrono::milliseconds between_samples{20};

std::chrono::nanoseconds time_on(clockid_t clock) {
    timespec time = {};
    ::clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool is_asleep(const std::filesystem::path& thread) {
    const auto state = process_state(thread);
    return state && state->is_asleep;
}

}  // namespace

ChildTimer::ChildTimer(pid_t program, const RunOptions& options, bool sleep_is_free, Control& outer)
    : program_(program),
      server_(static_cast<pid_t>(::syscall(SYS_gettid))),
      host_limit_(options.host_time),
      total_limit_(options.total_time),
      sleep_is_free_(sleep_is_free),
      control_(&outer, {0, 1}) {
    if (::clock_getcpuclockid(program, &program_clock_) != 0 ||
        ::pthread_getcpuclockid(::pthread_self(), &server_clock_) != 0) {
        throw Unsupported("cannot measure the program's processor time");
    }
    if (options.one_thread) gridlens_clock_ = server_clock_;
    gridlens_start_ = time_on(gridlens_clock_);
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

std::optional<std::chrono::milliseconds> ChildTimer::reached() const {
    const std::chrono::milliseconds* const limit = reached_;
    return limit != nullptr ? std::optional(*limit) : std::nullopt;
}

// The threads are looked at one after another. The answer holds only if none has run, and so woken another, meanwhile.
bool ChildTimer::nothing_can_run() const {
    const std::chrono::nanoseconds before = time_on(program_clock_) + time_on(server_clock_);
    if (!waiting_) return false;
    std::error_code gone;
    for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", program_), gone), end; thread != end;
         thread.increment(gone)) {
        if (!is_asleep(thread->path())) return false;
    }
    return is_asleep(fmt::format("/proc/self/task/{}", server_)) &&
           time_on(program_clock_) + time_on(server_clock_) == before;
}

void ChildTimer::watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never_notified;
    std::chrono::nanoseconds slept{};
    while (!control_.cancelled() &&
           !never_notified.wait_for(lock, stop, between_samples, [&stop] { return stop.stop_requested(); })) {
        if (!sleep_is_free_ && nothing_can_run()) slept += between_samples;
        const std::chrono::nanoseconds host = time_on(program_clock_) + slept;
        if (host > host_limit_) {
            reached_ = &host_limit_;
        } else if (total_limit_ && host + (time_on(gridlens_clock_) - gridlens_start_) > *total_limit_) {
            reached_ = &*total_limit_;
        }
        if (reached_ != nullptr) control_.cancel();
    }
}

}  // namespace gridlens::capture
