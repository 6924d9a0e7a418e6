#include "app/run/onlooker.h"

#include <utility>

#include "gpu/sim/options.h"

namespace gridlens::run {
namespace {

thread_local Onlooker* present_onlooker = nullptr;

/// Drawing a new record holds the window up for a time that grows with its cells, which must stay a small part.
std::chrono::milliseconds between_glimpses(const Job& job) {
    constexpr u64 cells_a_millisecond = 16000;
    u64 elements = 0;
    for (const Buffer& buffer : job.buffers) elements = std::max(elements, buffer.elements());
    const u64 threads = std::min(job.launches[job.shown].shape.threads(), most_threads);
    return std::chrono::milliseconds(400 + (threads + std::min(elements, most_elements)) / cells_a_millisecond);
}

}  // namespace

std::shared_ptr<const Outcome> Onlooker::watch(const std::function<std::shared_ptr<const Outcome>()>& run) {
    const auto leave = [](Onlooker* onlooker) {
        present_onlooker = nullptr;
        onlooker->keep(nullptr);
    };
    const std::unique_ptr<Onlooker, decltype(leave)> presence(present_onlooker = this);
    return run();
}

std::shared_ptr<const Outcome> Onlooker::latest() const {
    const std::scoped_lock lock(mutex_);
    return latest_;
}

void Onlooker::keep(std::shared_ptr<const Outcome> outcome) {
    const std::scoped_lock lock(mutex_);
    latest_.swap(outcome);
}

void note_compiled() {
    if (present_onlooker != nullptr) present_onlooker->compiled_ = true;
}

Record simulate_outcome(const Outcome& outcome, Control& control) {
    sim::Options options;
    if (Onlooker* const onlooker = present_onlooker; onlooker != nullptr) {
        options.partial_every = between_glimpses(outcome.job());
        options.on_partial = [&outcome, onlooker](Record so_far) {
            onlooker->keep(std::make_shared<Outcome>(
                Outcome{outcome.scene, outcome.setup, outcome.listing, outcome.plan, std::move(so_far)}));
            if (onlooker->wake_) onlooker->wake_();
        };
    }
    return sim::run(outcome.job(), control, options);
}

}  // namespace gridlens::run
