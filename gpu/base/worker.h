// To be removed: include task.h, and use TaskQueue.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "gpu/base/task.h"

namespace gridlens {

struct Worker : TaskQueue {
    explicit Worker(std::function<void()> done) : TaskQueue(std::move(done), Affinity::OneThread) {}
};

}  // namespace gridlens
