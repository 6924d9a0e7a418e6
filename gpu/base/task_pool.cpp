#include "gpu/base/task_pool.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "gpu/base/system.h"

namespace gridlens {

struct PoolWork {
    std::function<void()> run;  ///< does not throw
    u32 running = 0;            ///< on how many threads; the pool's mutex guards it
};

namespace {

/// Threads are kept, because Linux often starts a new one on its maker's core, and moves it only after a frame's time.
class ThreadPool {
public:
    /// The pool is never destroyed, so its threads may still be waiting when the process ends.
    static ThreadPool& instance() {
        static auto* const pool = new ThreadPool;
        return *pool;
    }

    /// Has one more thread run `work`. Returns false on a system without threads.
    bool offer(PoolWork& work) {
        std::unique_lock lock(mutex_);
        if (idle_ == offers_.size()) {
            if (!start_thread([this] { serve(); })) return false;
            ++idle_;
        }
        offers_.push_back(&work);
        lock.unlock();
        offered_.notify_one();
        return true;
    }

    /// Takes back the offers of `work` that no thread has taken yet, and waits for the threads that have.
    void withdraw(const PoolWork& work) {
        std::unique_lock lock(mutex_);
        std::erase(offers_, &work);
        finished_.wait(lock, [&work] { return work.running == 0; });
    }

private:
    [[noreturn]] void serve() {
        for (std::unique_lock lock(mutex_);;) {
            offered_.wait(lock, [this] { return !offers_.empty(); });
            PoolWork& work = *offers_.front();
            offers_.pop_front();
            --idle_;
            ++work.running;
            lock.unlock();
            work.run();
            lock.lock();
            ++idle_;
            if (--work.running == 0) finished_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable offered_, finished_;
    std::deque<PoolWork*> offers_;
    std::size_t idle_ = 0;  ///< threads; never fewer than there are offers
};

/// The threads that run loops, without the loops' callers.
std::atomic<u32> loop_helpers = 0;

class ParallelLoop {
public:
    ParallelLoop(u64 count, const std::function<void(u64, u32)>& body) : count_(count), body_(body) {}

    void take_part(u32 worker) {
        for (u64 index = 0; !failed_ && (index = next_++) < count_;) {
            try {
                body_(index, worker);
            } catch (...) {
                const std::scoped_lock lock(mutex_);
                if (!failed_.exchange(true) || index < failure_.first) failure_ = {index, std::current_exception()};
            }
        }
    }

    void rethrow_failure() const {
        if (failed_) std::rethrow_exception(failure_.second);
    }

private:
    u64 count_;
    const std::function<void(u64, u32)>& body_;
    std::atomic<u64> next_ = 0;
    std::atomic<bool> failed_ = false;
    std::mutex mutex_;
    std::pair<u64, std::exception_ptr> failure_;
};

}  // namespace

void parallel_for(u64 count, u32 threads, const std::function<void(u64 index, u32 worker)>& body) {
    ParallelLoop loop(count, body);
    std::atomic<u32> workers = 1;
    PoolWork help = {[&] {
        ++loop_helpers;
        loop.take_part(workers++);
        --loop_helpers;
    }};
    ThreadPool& pool = ThreadPool::instance();
    u64 offers = 0;
    try {
        while (offers + 1 < std::min<u64>(threads, count) && pool.offer(help)) ++offers;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the loop needs no thread but the caller
    }
    loop.take_part(0);
    if (offers != 0) pool.withdraw(help);
    loop.rethrow_failure();
}

u32 free_cores() {
    const u32 cores = usable_cores();
    return cores - std::min(loop_helpers.load(), cores - 1);
}

struct TaskQueue::State {
    /// Runs tasks until there are none; with `keeps_thread`, until the queue closes.
    void drain(bool keeps_thread) {
        for (std::unique_lock lock(mutex);; lock.lock()) {
            if (keeps_thread) changed.wait(lock, [this] { return closing || !tasks.empty(); });
            if (tasks.empty()) {
                draining = false;
                return changed.notify_all();
            }
            const std::function<void()> task = std::move(tasks.front());
            tasks.pop_front();
            lock.unlock();
            task();
            if (after_each) after_each();
        }
    }

    std::function<void()> after_each;
    PoolWork work;
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> tasks;
    bool draining = false, closing = false;
};

TaskQueue::TaskQueue(std::function<void()> after_each, Affinity affinity) : state_(std::make_unique<State>()) {
    state_->after_each = std::move(after_each);
    state_->work.run = [state = state_.get(), affinity] { state->drain(affinity == Affinity::OneThread); };
}

TaskQueue::~TaskQueue() {
    std::unique_lock lock(state_->mutex);
    state_->closing = true;
    state_->changed.notify_all();
    state_->changed.wait(lock, [this] { return !state_->draining; });
    lock.unlock();
    ThreadPool::instance().withdraw(state_->work);
}

void TaskQueue::post(std::function<void()> task) {
    std::unique_lock lock(state_->mutex);
    const bool has_thread = state_->draining || ThreadPool::instance().offer(state_->work);
    state_->draining = true;
    state_->tasks.push_back(std::move(task));
    state_->changed.notify_all();
    lock.unlock();
    if (!has_thread) state_->drain(false);
}

}  // namespace gridlens
