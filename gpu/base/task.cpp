#include "gpu/base/task.h"

#include <condition_variable>
#include <mutex>

namespace gridlens {

void sleep_for(Clock::duration duration, const Control& control) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable never_notified;
    for (const Clock::time_point end = Clock::now() + duration; Clock::now() < end; control.throw_if_cancelled())
        never_notified.wait_until(lock, std::min(end, Clock::now() + std::chrono::milliseconds(4)));
}

struct Task::Shared {
    Control control;
    std::mutex mutex;
    std::condition_variable ended;
    bool done = false;
    std::shared_ptr<const void> value;
    std::string error;
};

Task::Task(TaskQueue& queue, std::function<std::shared_ptr<const void>(Control&)> work)
    : shared_(std::make_shared<Shared>()) {
    queue.post([shared = shared_, work = std::move(work)] {
        try {
            shared->control.throw_if_cancelled();
            shared->value = work(shared->control);
        } catch (const std::bad_alloc&) {
            shared->error = "This computer ran out of memory.";
        } catch (const std::exception& error) {
            shared->error = error.what();
        }
        const std::scoped_lock lock(shared->mutex);
        shared->done = true;
        shared->ended.notify_all();
    });
}

Task::~Task() { shared_->control.cancel(); }

bool Task::wait(Clock::duration patience) const {
    std::unique_lock lock(shared_->mutex);
    return shared_->ended.wait_for(lock, patience, [this] { return shared_->done; });
}

float Task::progress() const { return shared_->control.progress(); }

bool Task::nearly_done() const {
    const float seconds = std::chrono::duration<float>(age()).count();
    const float done = progress();
    return done > 0 ? seconds * (1 - done) < 0.3F * done : seconds < 0.3F;
}

std::shared_ptr<const void> Task::untyped_value() const { return shared_->value; }

std::string Task::error() const { return shared_->error; }

}  // namespace gridlens
