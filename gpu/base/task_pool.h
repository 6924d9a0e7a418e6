// The one pool of threads, and its two uses: parallel loops and serial queues. The pool starts a thread when it has no
// idle one, so work that blocks never holds up other work. Its threads last as long as the process. On a system without
// threads, all work runs on the caller.
#pragma once

#include <functional>
#include <memory>

#include "gpu/base/numbers.h"

namespace gridlens {

/// Calls `body` once with each index below `count`, on at most `threads` threads, and returns when every call has
/// ended. The caller is one of the threads, so loops may nest, and no call may wait for a later one. Indices are handed
/// out in rising order. `worker` is below `threads`, and is the same for all calls on one thread; the caller's is 0.
/// After a call throws, no further index is handed out, and the exception of the lowest index is rethrown.
void parallel_for(u64 count, u32 threads, const std::function<void(u64 index, u32 worker)>& body);

/// How many threads a loop can have without taking a core from another loop; at least 1, the caller.
u32 free_cores();

/// Runs tasks one at a time, in the order in which they were posted. The destructor waits for all of them.
class TaskQueue {
public:
    enum class Affinity : u8 {
        AnyThread,
        OneThread,  ///< for tasks that share what belongs to a thread, such as a GL or CUDA context
    };

    /// `after_each`, if set, is called on the task's thread after each task.
    explicit TaskQueue(std::function<void()> after_each = {}, Affinity affinity = Affinity::AnyThread);
    TaskQueue(const TaskQueue&) = delete;
    TaskQueue& operator=(const TaskQueue&) = delete;
    ~TaskQueue();

    /// Any thread may post. The task must not throw.
    void post(std::function<void()> task);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace gridlens
