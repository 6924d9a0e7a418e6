// What only a GPU can show: its own answers, large launches, cancelling, and the pool of GL buffers.
#include <gmock/gmock.h>

#include <chrono>
#include <set>
#include <thread>

#include "gpu/base/text.h"
#include "gpu/device/driver_backend.h"
#include "tests/device/cases.h"
#include "tests/device/engines.h"
#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

class GpuTest : public EngineTest {};

Dim3 dim_of(const std::map<std::string, std::string>& row, const std::string& name) {
    const auto part = [&](const char* axis) { return static_cast<u32>(std::stoul(row.at(name + axis))); };
    return {part("_x"), part("_y"), part("_z")};
}

TEST_P(GpuTest, RefusesWhatTheHardwareRefuses) {
    const auto backend = device::open_driver_backend();
    const auto code = backend->load(program("__global__ void nothing() {}")->module);
    for (const auto& row : read_table("launch_errors.csv")) {
        const LaunchShape shape = {dim_of(row, "grid"), dim_of(row, "block"), std::stoull(row.at("shared_bytes"))};
        const bool legal = row.at("error") == "cudaSuccess";
        const Job job = make_job("nothing", shape, {}, {});
        const LaunchSummary launch = run(job).launches.at(0);
        EXPECT_EQ(launch.refusal ? launch.refusal->cuda_error : "cudaSuccess", row.at("error"));
        EXPECT_EQ(launch.threads.masked, legal ? shape.threads() : 0);

        const auto launch_plain = [&] { backend->launch(*code, {job.launches[0].entry, shape}); };
        if (legal) {
            EXPECT_NO_THROW(launch_plain());
        } else {
            EXPECT_THAT(launch_plain, testing::ThrowsMessage<Unsupported>(testing::HasSubstr("INVALID_VALUE")));
        }
    }
    backend->wait(Control(), 0);
}

TEST_P(GpuTest, FormsWarpsAsTheTableSays) {
    for (const auto& row : read_table("warp_lanes.csv")) {
        const Dim3 block = dim_of(row, "block");
        const Record record = run(make_job("warp_and_lane", {{}, block},
                                           {ints("first", {block.count()}), ints("lanes", {block.count()})}, {}));
        const u64 rank = rank_of(dim_of(row, "thread"), block);
        EXPECT_EQ(record.cells.threads->cell<ThreadCell>(rank).thread_index(), dim_of(row, "thread"));
        EXPECT_EQ(record.cells.values[0]->cell<int>(rank), 32 * std::stoi(row.at("warp")));
        EXPECT_EQ(record.cells.values[1]->cell<int>(rank), std::stoi(row.at("lane")));
    }
}

TEST_P(GpuTest, RecordsSixteenMillionThreads) {
    EXPECT_EQ(run(vector_job("add", 1U << 24, 256)).launches[0].buffers[2].written, 1U << 24);
    for (const Job& job :
         {matrix_job("matrix", 4096, 4096, {16, 16}), matrix_job("matrix_unguarded", 4096, 4096, {24, 10})}) {
        const Record record = run(job);
        EXPECT_EQ(difference_from_simulator(job, record), "");
        u32 last_sm = 0;
        for (const ThreadCell& cell : record.cells.threads->cells<ThreadCell>(0, 1U << 20))
            last_sm = std::max<u32>(last_sm, cell.sm);
        EXPECT_GT(last_sm, record.sm_count / 2);
    }
}

TEST_P(GpuTest, CopesWithSixteenMillionThreadsOnOneElement) {
    constexpr int n = 1 << 24;
    const LaunchShape shape = {{n / 256}, {256}};
    for (const int differ : {0, 1}) {
        const Record record = run(int_job("one_element", shape, 1, 1, differ));
        const Fault race = record.launches[0].faults.at(0);
        EXPECT_EQ(std::tuple(race.elements, race.values_differ, race.thread, race.other_thread),
                  std::tuple(1U, differ != 0, 0U, std::optional<u64>(1)));
    }
    const Record counted = run(int_job("histogram", shape, n, 17, n));
    EXPECT_TRUE(counted.launches[0].faults.empty());
    int total = 0;
    for (const int count : counted.cells.values[1]->cells<int>()) total += count;
    EXPECT_EQ(total, n);
}

TEST_P(GpuTest, EndsARunningKernelWhenCancelled) {
    Job job = int_job("endless", {{10'000}, {256}}, 1, 2, 1 << 30);
    run(job);
    job.launches[0].arguments[2] = scalar(0);
    Control control;
    const std::jthread canceller([&control] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        control.cancel();
    });
    EXPECT_THROW(run(job, control), Cancelled);
    const Job good = vector_job("add", 1000, 64);
    EXPECT_EQ(difference_from_simulator(good, run(good)), "");
}

TEST_P(GpuTest, ShowsProgressDuringOneLongKernel) {
    // Each thread goes round a loop 50,000 times, in many waves of blocks.
    const Job job = int_job("count_up", {{100'000}, {256}}, 1, 1, 50'000);
    Control control;
    std::set<float> seen;
    {
        const std::jthread watcher([&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
                seen.insert(control.progress());
                if (seen.size() > 3) control.cancel();
            }
        });
        EXPECT_THROW(run(job, control), Cancelled);
    }
    EXPECT_LT(*seen.rbegin(), 1);
}

TEST_P(GpuTest, RefusesWhatAnotherProgramLeftNoRoomFor) {
    const auto other = device::open_driver_backend();
    std::vector<device::Memory> taken;
    while (other->free_bytes() > u64{2} << 30) taken.push_back(other->allocate(u64{1} << 29));
    const u64 made = buffers_->made;
    EXPECT_THAT([this] { run(vector_job("add", 1U << 26, 256)); },
                testing::ThrowsMessage<Unsupported>(testing::HasSubstr("need " + byte_size(u64{76} << 26))));
    EXPECT_EQ(buffers_->made, made);
}

TEST_P(GpuTest, ReusesItsBuffersDuringADrag) {
    Record shown;
    u64 most_alive = 0;
    for (u32 step = 1; step <= 300; ++step) {
        Record next = run(vector_job("add", 1000 * step, 128));
        ASSERT_EQ(next.launches[0].buffers[2].written, 1000 * step);
        // The window drops the last record on its own thread.
        std::jthread([old = std::exchange(shown, std::move(next))]() mutable { old = {}; }).join();
        most_alive = std::max(most_alive, buffers_->alive);
    }
    EXPECT_LE(most_alive, 24U);
    EXPECT_LE(buffers_->made, 120U);
}

TEST_P(GpuTest, LetsRecordsBeReadElsewhereAndOutliveIt) {
    const Record record = run(matrix_job("matrix", 3, 5, {8, 4}));
    run(matrix_job("wrong_stride", 3, 5, {8, 4}));
    std::jthread([&record] { EXPECT_EQ(record.cells.values[1]->cell<float>(7), 8.0F); }).join();
    gpu_.reset();
    EXPECT_EQ(buffers_->alive, 0U);
    if (record.engine == Engine::GpuHostCopy) return;
    EXPECT_THROW(record.cells.values[1]->cell<float>(7), Unsupported);
    EXPECT_THROW(record.cells.threads->cell<ThreadCell>(7), Unsupported);
}

TEST_P(GpuTest, StopsAnEndlessLoopAtTheUsualBudget) {
    EXPECT_EQ(run(int_job("spin", {{4}, {64}}, 1, 256, 1)).launches[0].faults.at(0).kind, FindingKind::NoProgress);
}

class InteropTest : public EngineTest {};

TEST_P(InteropTest, GivesUpIdleBuffersToMakeRoom) {
    run(vector_job("add", 100, 64));
    buffers_->most_alive = buffers_->alive;
    const Job larger = vector_job("add", 100'000, 64);
    EXPECT_EQ(difference_from_simulator(larger, run(larger)), "");
}

TEST_P(InteropTest, FallsBackToTheHostWhenRefused) {
    const Job small = vector_job("add", 100, 64), larger = vector_job("add", 100'000, 64);
    const Record before = run(small);
    buffers_->unusable = true;
    Control control;
    const Record after = gpu_->run(larger, control);
    EXPECT_EQ(after.engine, Engine::GpuHostCopy);
    EXPECT_THAT(gpu_->interop_refusal(), testing::HasSubstr("register a GL buffer"));
    EXPECT_EQ(difference_from_simulator(larger, after), "");
    EXPECT_EQ(difference_from_simulator(small, before), "");
    EXPECT_NE(device::Gpu::open(buffers_)->interop_refusal(), "");
}

INSTANTIATE_TEST_SUITE_P(Way, GpuTest, testing::Values(Way::HostCopy, Way::Interop), way_name);
INSTANTIATE_TEST_SUITE_P(Way, InteropTest, testing::Values(Way::Interop), way_name);

}  // namespace
}  // namespace gridlens::test
