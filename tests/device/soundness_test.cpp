// The engine under a driver that fails it: writes that never reach GL, a lost context, and a host without room.
#include "gpu/device/gpu.h"

#include <gmock/gmock.h>

#include "app/native/engine.h"
#include "gpu/base/system.h"
#include "gpu/base/text.h"
#include "gpu/device/backend.h"
#include "tests/device/cases.h"
#include "tests/device/simulated_backend.h"

namespace gridlens::test {
namespace {

class Soundness : public testing::Test {
protected:
    void open() { gpu_ = device::gpu_on(make_simulated_backend(driver_), driver_); }

    Record run(const Job& job) {
        if (!gpu_) open();
        Control control;
        return gpu_->run(job, control);
    }

    std::shared_ptr<SimulatedDriver> driver_ = std::make_shared<SimulatedDriver>();
    std::unique_ptr<device::Gpu> gpu_;
    Job job_ = vector_job("add", 1500, 64);  // two pages of each kind of cell
};

TEST_F(Soundness, StampsLeaveTheCellsAlone) {
    for (const Job& job : {job_, vector_job("add", 1024, 64), job_}) {
        const Record record = run(job);
        EXPECT_EQ(record.engine, Engine::GpuInterop);
        EXPECT_EQ(device::flaw_in(record), "");
        EXPECT_EQ(difference_from_simulator(job, record), "");
    }
}

TEST_F(Soundness, AnyBufferThatKeepsAnEarlierLaunchIsNoticed) {
    for (u32 stale = 0; stale < 8; ++stale) {
        SCOPED_TRACE(stale);
        gpu_.reset();
        driver_->drops = nullptr;
        run(job_);
        driver_->drops = [stale, seen = 0U](u32 /*buffer*/) mutable { return seen++ == stale; };
        const Record spoilt = run(job_);
        EXPECT_THAT(device::flaw_in(spoilt), testing::HasSubstr("copied through the host"));
        EXPECT_THROW(difference_from_simulator(job_, spoilt), Unsupported);

        const Record copied = run(job_);
        EXPECT_EQ(copied.engine, Engine::GpuHostCopy);
        EXPECT_THAT(gpu_->interop_refusal(), testing::HasSubstr("did not get what CUDA wrote"));
        EXPECT_EQ(device::flaw_in(copied) + difference_from_simulator(job_, copied), "");
    }
}

TEST_F(Soundness, InteropThatNeverWorksIsRefusedAtTheStart) {
    driver_->drops = [](u32 /*buffer*/) { return true; };
    EXPECT_EQ(run(job_).engine, Engine::GpuHostCopy);
}

TEST_F(Soundness, ALostContextIsNamedAndSpoilsEarlierRecords) {
    const Record before = run(job_);
    EXPECT_EQ(device::flaw_in(before), "");
    driver_->lost = true;
    EXPECT_THAT([this] { run(job_); }, testing::ThrowsMessage<device::GpuLost>(testing::HasSubstr("timed out")));
    gpu_.reset();
    EXPECT_THAT(device::flaw_in(before), testing::HasSubstr("timed out"));
}

TEST_F(Soundness, AThreadThatLoopsForLongIsLeftToTheSimulator) {
    open();
    Control control;
    const auto counted_to = [&](int turns) {
        const Record record = native::run_unless_stuck(*gpu_, int_job("count_up", {}, 1, 1, turns), control);
        EXPECT_TRUE(record.launches[0].faults.empty());
        return std::pair(record.engine, record.cells.values[1]->cell<int>(0));
    };
    EXPECT_EQ(counted_to(300), std::pair(Engine::GpuInterop, 300));
    EXPECT_EQ(counted_to(150'000), std::pair(Engine::Simulator, 150'000));
}

TEST_F(Soundness, AHostCopyTooLargeForTheHostIsRefusedWithItsSize) {
    Job huge = vector_job("add", 1U << 28, 256);
    huge.buffers.resize(most_buffers, huge.buffers[0]);
    const u64 bytes = (most_buffers * 20 + 16) << 28;
    if (has_room(bytes)) GTEST_SKIP() << "This computer has room for it.";
    driver_->free_bytes = 2 * bytes;
    gpu_ = device::gpu_on(make_simulated_backend(driver_), nullptr);
    EXPECT_THAT([&] { run(huge); }, testing::ThrowsMessage<Unsupported>(testing::HasSubstr(
                                        "Copying the record from the GPU needs " + byte_size(bytes))));
    EXPECT_EQ(difference_from_simulator(job_, run(job_)), "");
}

}  // namespace
}  // namespace gridlens::test
