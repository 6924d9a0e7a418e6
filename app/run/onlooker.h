// What is done so far of a long run in the simulator, passed from the thread that runs it to the one that draws.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "app/run/runner.h"

namespace gridlens::run {

/// Holds the latest unfinished outcome of one run. Such an outcome has no findings and no notes, and its record is as
/// sim::Options::on_partial describes.
class Onlooker {
public:
    /// `wake`, if set, is called on the run's thread after each new one.
    explicit Onlooker(std::function<void()> wake) : wake_(std::move(wake)) {}

    /// Does `run`, and looks on at the simulate_outcome() calls that it makes on this thread.
    std::shared_ptr<const Outcome> watch(const std::function<std::shared_ptr<const Outcome>()>& run);

    /// Null before the first, and once the run has ended. Any thread may call it.
    std::shared_ptr<const Outcome> latest() const;
    /// Likewise, whether the run is past compiling.
    bool compiled() const { return compiled_; }

private:
    friend void note_compiled();
    friend Record simulate_outcome(const Outcome& outcome, Control& control);
    void keep(std::shared_ptr<const Outcome> outcome);

    std::function<void()> wake_;
    mutable std::mutex mutex_;
    std::shared_ptr<const Outcome> latest_;
    std::atomic<bool> compiled_ = false;
};

/// Tells this thread's onlooker, if it has one.
void note_compiled();

/// Runs the outcome's job in the simulator.
Record simulate_outcome(const Outcome& outcome, Control& control);

}  // namespace gridlens::run
