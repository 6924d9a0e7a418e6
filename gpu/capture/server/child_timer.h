// The time limits of a run. Waiting for a processor does not count, so a busy computer stops no program sooner.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <thread>

#include "gpu/capture/server/run.h"

namespace gridlens::capture {

/// Counts, on a thread of its own, the program's processor time, the time that it sleeps while Gridlens has nothing to
/// do for it, and Gridlens's processor time. Make it on the thread that serves the program.
class ChildTimer {
public:
    /// Sleep is free for a program that may be waiting for a person.
    ChildTimer(pid_t program, const RunOptions& options, bool sleep_is_free, Control& outer);

    /// The control is cancelled when the outer control is, and when a limit is reached.
    Control& control() { return control_; }

    /// The limit that has been reached, if any.
    std::optional<std::chrono::milliseconds> reached() const;

    /// Whether the serving thread is waiting for the program.
    void set_waiting(bool waiting) { waiting_ = waiting; }

private:
    void watch(const std::stop_token& stop);
    bool nothing_can_run() const;

    pid_t program_, server_;
    clockid_t program_clock_ = 0, server_clock_ = 0, gridlens_clock_ = CLOCK_PROCESS_CPUTIME_ID;
    std::chrono::nanoseconds gridlens_start_{};
    std::chrono::milliseconds host_limit_;
    std::optional<std::chrono::milliseconds> total_limit_;
    bool sleep_is_free_;
    Control control_;
    std::atomic<bool> waiting_ = false;
    std::atomic<const std::chrono::milliseconds*> reached_ = nullptr;
    std::jthread watcher_;
};

}  // namespace gridlens::capture
