#include "gpu/base/worker.h"

namespace gridlens {

Worker::Worker(std::function<void()> done) : done_(std::move(done)), thread_([this] { loop(); }) {}

Worker::~Worker() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void Worker::post(std::function<void()> task) {
    {
        const std::scoped_lock lock(mutex_);
        tasks_.push_back(std::move(task));
    }
    changed_.notify_one();
}

void Worker::loop() {
    for (;;) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return closing_ || !tasks_.empty(); });
        if (tasks_.empty()) return;
        const std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        task();
        if (done_) done_();
    }
}

struct Task::Shared {
    Control control;
    std::mutex mutex;
    std::condition_variable ended;
    bool done = false;
    std::shared_ptr<const void> value;
    std::string error;
};

Task::Task(Worker& worker, std::function<std::shared_ptr<const void>(Control&)> work)
    : shared_(std::make_shared<Shared>()) {
    worker.post([shared = shared_, work = std::move(work)] {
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

std::shared_ptr<const void> Task::value() const { return shared_->value; }

std::string Task::error() const { return shared_->error; }

}  // namespace gridlens
