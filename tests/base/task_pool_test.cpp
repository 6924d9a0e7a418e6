#include "gpu/base/task_pool.h"

#include <gmock/gmock.h>

#include <latch>
#include <numeric>
#include <set>
#include <thread>

#include "gpu/base/system.h"
#include "gpu/base/task.h"

namespace gridlens {
namespace {

TEST(ParallelLoop, RunsEachIndexOnceWhenLoopsNest) {
    std::vector<int> calls(40 * 50);
    parallel_for(40, 4,
                 [&](u64 row, u32) { parallel_for(50, 3, [&](u64 column, u32) { ++calls[row * 50 + column]; }); });
    EXPECT_THAT(calls, testing::Each(1));
}

TEST(ParallelLoop, HasAsManyThreadsAsItAsksForEvenBeyondTheCores) {
    const u32 threads = usable_cores() + 3;
    std::latch all_there(threads);
    std::vector<std::thread::id> thread_of(threads);
    parallel_for(threads, threads, [&](u64, u32 worker) {
        thread_of.at(worker) = std::this_thread::get_id();
        all_there.arrive_and_wait();
    });
    EXPECT_EQ(thread_of[0], std::this_thread::get_id());
    EXPECT_EQ(std::set(thread_of.begin(), thread_of.end()).size(), threads);
    EXPECT_EQ(free_cores(), usable_cores());
}

TEST(ParallelLoop, LeavesNoCoreFreeWhileItUsesAll) {
    std::latch started(usable_cores()), looked(usable_cores());
    parallel_for(usable_cores(), usable_cores(), [&](u64, u32) {
        started.arrive_and_wait();
        EXPECT_EQ(free_cores(), 1);
        looked.arrive_and_wait();
    });
}

TEST(ParallelLoop, RethrowsTheFailureOfTheLowestIndex) {
    std::latch later_one_fails(1);
    const auto body = [&](u64 index, u32) {
        if (index == 3) later_one_fails.wait();
        if (index == 4) later_one_fails.count_down();
        if (index >= 3) throw BadInput(std::to_string(index));
    };
    EXPECT_THAT([&] { parallel_for(1000, 2, body); }, testing::ThrowsMessage<BadInput>("3"));
}

TEST(ParallelLoop, ReusesItsThreads) {
    std::mutex mutex;
    std::set<std::thread::id> threads;
    for (int loop = 0; loop < 2000; ++loop) {
        parallel_for(2, 2, [&](u64, u32) {
            const std::scoped_lock lock(mutex);
            threads.insert(std::this_thread::get_id());
        });
    }
    EXPECT_LE(threads.size(), usable_cores() + 16);  // as many as the other tests may have left idle
}

TEST(TaskQueue, RunsItsTasksInOrderAndWaitsForThem) {
    std::vector<int> order, expected(500);
    std::iota(expected.begin(), expected.end(), 0);
    int ended = 0;
    {
        TaskQueue queue([&] { ++ended; });
        for (const int number : expected) queue.post([&order, number] { order.push_back(number); });
    }
    EXPECT_EQ(order, expected);
    EXPECT_EQ(ended, 500);
}

TEST(TaskQueue, CanKeepOneThreadToItself) {
    std::set<std::thread::id> own, others;
    TaskQueue pinned({}, TaskQueue::Affinity::OneThread), loose;
    const auto note_thread = [](TaskQueue& queue, std::set<std::thread::id>& threads) {
        const Task task(queue, [&threads](Control&) { return threads.insert(std::this_thread::get_id()), nullptr; });
        ASSERT_TRUE(task.wait(std::chrono::hours(1)));
    };
    for (int round = 0; round < 100; ++round) {
        note_thread(pinned, own);
        note_thread(loose, others);
    }
    ASSERT_EQ(own.size(), 1);
    EXPECT_FALSE(others.contains(*own.begin()));
}

TEST(TaskQueue, ABlockedTaskHoldsUpNoOtherQueueAndIsCancelledWhenDropped) {
    TaskQueue first, second;
    const Task endless(first, [](Control& control) -> std::shared_ptr<const void> {
        for (;; std::this_thread::yield()) control.throw_if_cancelled();
    });
    const Future<int> quick(second, [](Control&) { return std::make_shared<int>(7); });
    ASSERT_TRUE(quick.wait(std::chrono::hours(1)));
    EXPECT_EQ(*quick.value(), 7);
    EXPECT_FALSE(endless.wait({}));
}

TEST(Control, PassesCancellationDownAndProgressUp) {
    Control parent;
    Control apart(&parent), second_half(&parent, {0.5F, 1});
    second_half.set_progress(0.5F);
    apart.set_progress(1);
    EXPECT_EQ(parent.progress(), 0.75F);
    apart.cancel();
    EXPECT_FALSE(second_half.cancelled());
    parent.cancel();
    EXPECT_THROW(second_half.throw_if_cancelled(), Cancelled);
}

}  // namespace
}  // namespace gridlens
