// Work off the UI thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "gpu/base/control.h"

namespace gridlens {

using Clock = std::chrono::steady_clock;

/// A thread that does tasks in turn. Its destructor waits for those that it has been given.
class Worker {
public:
    /// `done` is called on the worker's thread after each task.
    explicit Worker(std::function<void()> done);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    /// The task must not throw.
    void post(std::function<void()> task);

private:
    void loop();

    std::function<void()> done_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_;
    bool closing_ = false;
    std::thread thread_;
};

/// One piece of work on a worker. Dropping it cancels the work.
class Task {
public:
    Task(Worker& worker, std::function<std::shared_ptr<const void>(Control&)> work);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

    /// Whether it ends within that time.
    bool wait(Clock::duration patience) const;
    float progress() const;
    Clock::duration age() const { return Clock::now() - start_; }
    /// By its progress so far, whether it is worth waiting for when its result is already out of date.
    bool nearly_done() const;

    /// Once it has ended, one of these is set.
    std::shared_ptr<const void> value() const;
    std::string error() const;

private:
    struct Shared;
    std::shared_ptr<Shared> shared_;
    Clock::time_point start_ = Clock::now();
};

/// The latest answer to a question that keeps changing. A newer question cancels an older one, unless that is
/// nearly answered: otherwise a slider that never rests would never get a picture.
template <class Key, class Value>
class Latest {
public:
    struct Answer {
        Key key;
        std::shared_ptr<const Value> value;  ///< null on an error
        std::string error;
    };

    /// Call it every frame. It waits a moment for quick work, so that most answers come in the frame that asks.
    template <class Work>
    void want(const Key& key, Worker& worker, const Work& work,
              Clock::duration patience = std::chrono::milliseconds(12)) {
        collect({});
        if (has(key) || (task_ && asked_ != key && !task_->nearly_done())) task_.reset();
        if (has(key) || task_) return;
        asked_ = key;
        task_ = std::make_unique<Task>(
            worker, [work](Control& control) -> std::shared_ptr<const void> { return work(control); });
        collect(patience);
    }

    void want_nothing() {
        task_.reset();
        answer_.reset();
    }

    bool has(const Key& key) const { return answer_ && answer_->key == key; }
    /// To any question; null if there has been none.
    const Answer* answer() const { return answer_.get(); }
    const Task* task() const { return task_.get(); }

private:
    void collect(Clock::duration patience) {
        if (!task_ || !task_->wait(patience)) return;
        answer_ = std::make_unique<Answer>(
            Answer{asked_, std::static_pointer_cast<const Value>(task_->value()), task_->error()});
        asked_ = {};
        task_.reset();
    }

    Key asked_{};
    std::unique_ptr<Task> task_;
    std::unique_ptr<Answer> answer_;
};

}  // namespace gridlens
