#include "app/render/helpers.h"

#include <future>
#include <vector>

#include "gpu/base/worker.h"

namespace gridlens::render {

void share_out(u64 parts, const std::function<void(u64)>& work) {
    // Kept, because Linux often starts a new thread on its maker's core, and moves it only when this work is over.
    thread_local std::deque<Worker> helpers;
    while (helpers.size() + 1 < parts) helpers.emplace_back(nullptr);
    std::vector<std::future<void>> ends;
    ends.reserve(parts);
    for (u64 part = parts; part-- > 0;) {
        const auto task = std::make_shared<std::packaged_task<void()>>([&work, part] { work(part); });
        ends.push_back(task->get_future());
        part == 0 ? (*task)() : helpers[part - 1].post([task] { (*task)(); });
    }
    for (const std::future<void>& end : ends) end.wait();  // all of them, before any one's failure is thrown
    for (std::future<void>& end : ends) end.get();
}

}  // namespace gridlens::render
