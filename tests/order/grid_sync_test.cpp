// A grid's sync() orders all its blocks, on every path of the simulator and in a replay.
#include <gmock/gmock.h>

#include "gpu/launch/occupancy.h"
#include "gpu/ptx/grid_sync.h"
#include "gpu/sim/replay/replay.h"
#include "tests/order/order_jobs.h"

namespace gridlens::test {
namespace {

constexpr std::string_view grid_sync_source = "#include <cooperative_groups.h>\n" ORDER_PRELUDE R"(
namespace cg = cooperative_groups;
KERNEL(mirrors) {
    cg::grid_group grid = cg::this_grid();
    for (int k = 0; k < n; ++k) {
        b[X] = a[grid.size() - 1 - X] + 1;
        grid.sync();
        a[X] = b[X];
        grid.sync();
    }
}
KERNEL(until_settled) {
    cg::grid_group grid = cg::this_grid();
    for (int seen = -1; seen != VOLATILE(flags[0]);) {
        seen = VOLATILE(flags[0]);
        grid.sync();
        if (X == 70 && seen < n) flags[0] = seen + 1;
        grid.sync();
    }
    b[X] = flags[0];
}
KERNEL(races_after_sync) { cg::this_grid().sync(); b[X] = 1; a[X] = b[(X + 40) % 120]; }
KERNEL(writes_twice) { if (X == 100) flags[0] = 1; cg::this_grid().sync(); if (X == 0) flags[0] = 2; }
KERNEL(never_ends) { while (flags[0] == 0) cg::this_grid().sync(); }
__device__ void wait_for(cg::thread_group group) { group.sync(); }
KERNEL(syncs_any_group) { wait_for(cg::this_thread_block()); }
)";

Job cooperative_job(std::string_view kernel, int n = 0) {
    Job job = order_job(grid_sync_source, kernel, {{3}, {40}}, n);
    job.launches[0].cooperative_sms = h100_sms;
    return job;
}

TEST(GridSync, OrdersOnlyWhatLiesOnItsTwoSides) {
    const std::map<std::string, std::string> slips = {
        {"mirrors", ""}, {"until_settled", ""}, {"writes_twice", ""}, {"races_after_sync", "read-write-race b"}};
    for (const auto& [kernel, expected] : slips) {
        const Job job = cooperative_job(kernel, 5);
        const Record record = simulate(job);
        EXPECT_EQ(slips_in(record), expected) << kernel;
        Control control;
        for (const sim::Options& options :
             {sim::Options{.paths = sim::Paths::Plain}, sim::Options{.threads = 4, .chunk_ops = 16}})
            EXPECT_EQ(sim::run(job, control, options).launches, record.launches) << kernel;
    }
    EXPECT_EQ(values(simulate(cooperative_job("mirrors", 5)))[0], 124);
    EXPECT_THAT(values(simulate(cooperative_job("until_settled", 300)), 1), testing::Each(300));
    EXPECT_EQ(slips_in(simulate(cooperative_job("never_ends"))), "no-progress");
}

TEST(GridSync, IsOneBarrierOfOneWaveInAnyOrderOfBlocks) {
    const Job job = cooperative_job("mirrors", 2);
    const Record record = simulate(job);
    sim::Replay replay(job, record.launches[0]);
    Control control;
    for (const Order order : {Order{0, 3}, Order{7, 3}}) {
        const std::vector<Tick> ticks = replay.ticks(order, 0, control);
        EXPECT_TRUE(std::ranges::is_sorted(ticks, {}, &Tick::barriers));
        EXPECT_EQ(ticks.back().barriers, 4U);
        const Moment end = replay.moment(order, {0, ticks.size()}, control);
        EXPECT_EQ(end.cells->values[0]->cells<int>(), values(record));
    }
    // The header's own atomic and loads are no accesses.
    EXPECT_EQ(replay.trace(80, control).accesses.size(), 8U);
}

TEST(GridSync, IsNotTakenForTheSyncOfAnotherGroup) {
    const auto syncs = [](std::string_view kernel) {
        const Job job = cooperative_job(kernel);
        return ptx::syncs_grid(job.program->module, *job.program->module.find_function(job.launches[0].entry));
    };
    EXPECT_TRUE(syncs("mirrors"));
    EXPECT_FALSE(syncs("syncs_any_group"));
}

}  // namespace
}  // namespace gridlens::test
