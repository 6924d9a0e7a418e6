// The parts that need neither a GPU nor a run: ptxas on the instrumenter's output, the pool, and a missing driver.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "gpu/compile/compiler.h"
#include "gpu/device/gpu.h"
#include "gpu/device/instrument.h"
#include "gpu/device/pool.h"
#include "gpu/ptx/print.h"
#include "tests/device/cases.h"
#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

std::string instrumented(const std::string& file, std::string_view kernel) {
    const auto compiled = program(data_source(file));
    const ptx::Function& function = *compiled->module.find_function(entry(*compiled, kernel));
    const device::KernelAnalysis analysis =
        device::analyse_kernel(*compiled, device::lay_out_statics(*compiled), function);
    return ptx::print(device::instrument(compiled->module, analysis));
}

TEST(Instrumenter, GivesCodeThatPtxasAccepts) {
    const Scratch scratch;
    const std::filesystem::path ptxas = compile::find_nvcc()->path.parent_path() / "ptxas";
    const auto accepts = [&](const std::string& text) {
        const std::string command = fmt::format("'{}' -arch=sm_75 -O1 -maxrregcount=64 -w -o /dev/null '{}'",
                                                ptxas.string(), scratch.write("kernel.ptx", text).string());
        return std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor): both paths are the test's own
    };
    for (const char* kernel : {"calls", "maths", "faults", "take_turns", "reduce_shared", "four_each"}) {
        EXPECT_TRUE(accepts(instrumented("device_kernels.cu", kernel))) << kernel;
    }
    EXPECT_TRUE(accepts(instrumented("device_operations.cu", "together")));
}

TEST(Instrumenter, KeepsTheDriverFromFusingArithmetic) {
    const std::string text = instrumented("device_kernels.cu", "add");
    EXPECT_THAT(text, testing::HasSubstr("mul.rn.f32"));
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("add.f32")));
}

TEST(Pool, CountsAnItemIdleOnlyFromItsReturn) {
    device::Pool<int> pool;
    auto lease = pool.take(100, [](u64 /*bytes*/) { return 1; }).lease;
    for (int round = 0; round < 20; ++round) pool.end_round();
    lease.reset();
    pool.end_round();
    EXPECT_EQ(pool.idle_bytes(), 100U);
    for (int round = 0; round < 4; ++round) pool.end_round();
    EXPECT_EQ(pool.idle_bytes(), 0U);
}

TEST(Pool, StaysSmallWhileSizesSweepUpAndDown) {
    device::Pool<std::shared_ptr<int>> pool;
    const auto counter = std::make_shared<int>();
    u64 made = 0;
    std::shared_ptr<const void> shown;
    const void* shown_item = nullptr;
    for (u64 step = 1; step < 2000; ++step) {
        const u64 bytes = 100'000 * std::min(step, 2000 - step);
        ASSERT_GE(device::stepped_size(bytes), bytes);
        const auto loan = pool.take(device::stepped_size(bytes), [&](u64 /*bytes*/) {
            ++made;
            return std::shared_ptr(counter);
        });
        ASSERT_NE(loan.item, shown_item);
        shown = loan.lease;
        shown_item = loan.item;
        pool.end_round();
        ASSERT_LE(counter.use_count() - 1, 6);
        ASSERT_LE(pool.idle_bytes(), 8 * device::stepped_size(bytes));
    }
    EXPECT_LE(made, 80U);
}

TEST(Gpu, OpensOrSaysWhyNot) {
    try {
        const auto gpu = device::Gpu::open();
        EXPECT_GE(gpu->info().major, 7);
        EXPECT_NE(gpu->interop_refusal(), "");
    } catch (const Unsupported& absent) {
        EXPECT_THAT(absent.what(), testing::ContainsRegex("driver|capability"));
    }
}

}  // namespace
}  // namespace gridlens::test
