// Cancellable work on a queue of the task pool, for a caller that must not block, such as the window.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "gpu/base/control.h"
#include "gpu/base/task_pool.h"

namespace gridlens {

using Clock = std::chrono::steady_clock;

/// Waits for `duration`. Throws Cancelled within a few milliseconds of a cancel.
void sleep_for(Clock::duration duration, const Control& control);

inline constexpr Clock::duration usual_patience = std::chrono::milliseconds(12);

/// One piece of work on a queue. Dropping the task cancels the work.
class Task {
public:
    Task(TaskQueue& queue, std::function<std::shared_ptr<const void>(Control&)> work);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

    /// Whether the work ends within `patience`.
    bool wait(Clock::duration patience) const;
    float progress() const;
    Clock::duration age() const { return Clock::now() - start_; }
    /// Whether the work, by its progress so far, is worth waiting for when its result is already out of date.
    bool nearly_done() const;

    /// Once the work has ended: what it returned, or null if it threw.
    std::shared_ptr<const void> untyped_value() const;
    /// Once the work has ended: the message of what it threw, or else empty.
    std::string error() const;

private:
    struct Shared;
    std::shared_ptr<Shared> shared_;
    Clock::time_point start_ = Clock::now();
};

/// A task whose work returns a shared pointer to a `Value`.
template <class Value>
class Future : public Task {
public:
    Future(TaskQueue& queue, std::function<std::shared_ptr<const Value>(Control&)> work)
        : Task(queue, std::move(work)) {}

    std::shared_ptr<const Value> value() const { return std::static_pointer_cast<const Value>(untyped_value()); }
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

    /// Call this every frame. It waits a moment for quick work, so that most answers come in the frame that asks.
    /// That moment counts from the work's start, so an earlier call with no patience gives the work a head start.
    template <class Work>
    void want(const Key& key, TaskQueue& queue, const Work& work, Clock::duration patience = usual_patience) {
        collect({});
        if (has(key) || (task_ && asked_ != key && !task_->nearly_done())) task_.reset();
        if (has(key) || (task_ && asked_ != key)) return;
        if (!task_) task_ = std::make_unique<Future<Value>>(queue, work);
        asked_ = key;
        collect(std::max(patience - task_->age(), Clock::duration::zero()));
    }

    void want_nothing() {
        task_.reset();
        answer_.reset();
    }

    bool has(const Key& key) const { return answer_ && answer_->key == key; }
    /// The last answer, to whichever question; null if there has been none.
    const Answer* answer() const { return answer_.get(); }
    const Task* task() const { return task_.get(); }

private:
    void collect(Clock::duration patience) {
        if (!task_ || !task_->wait(patience)) return;
        answer_ = std::make_unique<Answer>(Answer{asked_, task_->value(), task_->error()});
        asked_ = Key();
        task_.reset();
    }

    Key asked_{};
    std::unique_ptr<Future<Value>> task_;
    std::unique_ptr<Answer> answer_;
};

}  // namespace gridlens
