// Blocks that wait for each other, and loops that are long or endless.
#include "gpu/launch/occupancy.h"
#include "gpu/sim/replay/replay.h"
#include "gpu/sim/replay/rerun.h"
#include "gpu/sim/simulator.h"
#include "tests/order/order_jobs.h"

namespace gridlens::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view progress_source = ORDER_PRELUDE R"(
// Each of these leaves in a[X] the number of the next block.
#define MEETING(name, wait) KERNEL(name) { \
    b[X] = B; __threadfence(); __syncthreads(); \
    if (T == 0) atomicAdd(flags, 1); \
    wait; \
    __syncthreads(); __threadfence(); \
    a[X] = b[(X + blockDim.x) % (blockDim.x * gridDim.x)]; }
#define MISSING (atomicAdd(flags, 0) < gridDim.x + n)
__device__ int polls, arrived[16];
MEETING(one_waits, while (T == 0 && MISSING) {})
MEETING(all_wait, while (VOLATILE(flags[0]) < gridDim.x + n) {})
MEETING(counts_tries, for (int k = 0; k < 2000000000 && MISSING; ++k) {})
MEETING(backs_off, for (int ns = 8; T == 0 && MISSING; ns = min(2 * ns, 256)) __nanosleep(ns))
MEETING(counts_in_memory, while (T == 0 && MISSING) atomicAdd(&polls, 1))
MEETING(polls_at_barrier, __shared__ bool again; do { __syncthreads(); if (T == 0) again = MISSING; __syncthreads(); } while (again))
MEETING(scans_flags, if (T == 0) atomicExch(&arrived[B], 1);
        for (bool all = false; !all;) { all = true; for (int k = 0; k < gridDim.x; ++k) all &= VOLATILE(arrived[k]) != 0; })
// Only neighbours wait for each other, so any number of blocks can run.
KERNEL(waits_for_next) {
    atomicExch(&b[B], 1);
    while (B + 1 < gridDim.x && atomicAdd(&b[B + 1], 0) == 0) {}
    a[B] = -1;
}
KERNEL(locked) { while (atomicCAS(flags, 0, 1) != 0) {} __threadfence(); b[0] += 1; __threadfence(); atomicExch(flags, 0); }

KERNEL(zero_step) { for (int i = X; i < 100; i += n) if (b[X] >= 0) b[X] += 1; }
KERNEL(narrow_counter) { for (unsigned char i = 0; i < 300; ++i) for (int k = 0; k < 3; ++k) b[X] += k; }
KERNEL(halves_to_zero) { for (int half = 16; half >= 0; half /= 2) { if (a[X] > half) b[X] += 1; __syncthreads(); } }
KERNEL(skips_increment) { for (int i = 0; i < a[5];) { if (a[i] == 3) continue; b[X] += a[i++]; } }
KERNEL(search) { int low = 0, high = 31; while (low < high) { int middle = (low + high) / 2; if (a[middle] <= 9) low = middle; else high = middle; } b[X] = low; }
KERNEL(never_converges) { float x = 1; while (fabsf(x * x - 2) > 1e-12f) x = (x + 2 / x) / 2; b[X] = x; }
KERNEL(full_table) { for (int slot = T; atomicCAS(&a[slot], -1, 0) != -1; slot = (slot + 1) % 64) {} }
KERNEL(lock_kept) { while (atomicCAS(flags, 0, 1) != 0) {} b[X] = 1; }
KERNEL(waits_behind_barrier) { if (T == 0) while (VOLATILE(flags[0]) == 0) {} __syncthreads(); VOLATILE(flags[0]) = 1; }
struct Cursor { int at, end; __device__ bool more() const { return at < end; } };
KERNEL(on_stack) { Cursor cursor = {0, 5}; while (cursor.more()) b[X] += cursor.at; }

// Each of these takes at least n iterations.
KERNEL(plain) { unsigned s = T; for (int k = 0; k < n; ++k) s = s * 5 + 1; b[X] = n + (s == 1u << 31); }
KERNEL(nested) { for (int k = 0; k < n; ++k) for (int j = 0; j < 2; ++j) b[X] += j; }
__device__ int twice_round(int x) { for (int j = 0; j < 2; ++j) x += j; return x; }
KERNEL(calls) { for (int k = 0; k < n; ++k) b[X] = twice_round(b[X]); }
KERNEL(in_memory) { while (b[X] < n) b[X] += 1; }
KERNEL(behind_flag) { __shared__ bool done[64]; done[T] = false; int k = 0; while (!done[T]) done[T] = ++k == n; b[X] = k; }
KERNEL(sets_own_flag) { int k = 0; while (!VOLATILE(b[X])) if (++k == n) VOLATILE(b[X]) = n; }
KERNEL(stack_counter) { Cursor cursor = {0, n}; while (cursor.more()) ++cursor.at; b[X] = cursor.at; }
KERNEL(until_all_end) { int left = T == 40 ? n : 0; while (__syncthreads_or(left > 0)) left -= left > 0; b[X] = n; }
KERNEL(until_warp_ends) { int left = T == 9 ? n : 0; while (__any_sync(~0u, left > 0)) left -= left > 0; b[X] = n; }
KERNEL(by_clock) { long long start = clock64(); while (clock64() - start < 1000LL * n) {} b[X] = n; }
KERNEL(waits_for_slow_warp) {
    if (T == 63) { unsigned s = 1; for (int k = 0; k < 4 * n; ++k) s += s / 7 + 1; atomicExch(flags, n + (s == 0)); }
    int seen; while ((seen = atomicAdd(flags, 0)) == 0) {}
    b[X] = seen;
}
KERNEL(gives_up) { int k = 0; while (k < n && atomicAdd(flags, 0) == 0) ++k; b[X] = k; }
)";

Job progress_job(std::string_view kernel, LaunchShape shape, int n = 0) {
    return order_job(progress_source, kernel, shape, n);
}

TEST(WaitingBlocks, RunTogetherInEveryKindOfWait) {
    for (const char* kernel : {"one_waits", "all_wait", "counts_tries", "backs_off", "counts_in_memory",
                               "polls_at_barrier", "scans_flags"}) {
        SCOPED_TRACE(kernel);
        const Job job = progress_job(kernel, {{7}, {40}});
        const Record record = simulate(job);
        EXPECT_EQ(slips_in(record), "");
        EXPECT_EQ(record.launches[0].blocks_together, 7U);
        const std::vector<int> next = values(record);
        for (u32 thread = 0; thread < next.size(); ++thread) ASSERT_EQ(next[thread], (thread / 40 + 1) % 7);
        Control control;
        for (const sim::Options& options :
             {sim::Options{.paths = sim::Paths::Plain}, sim::Options{.threads = 4, .chunk_ops = 16}})
            EXPECT_EQ(sim::run(job, control, options).launches, record.launches);
    }
}

TEST(WaitingBlocks, MakeRoomForLaterOnesAsTheyEnd) {
    const Record record = simulate(progress_job("waits_for_next", {{5000}, {1}}));
    EXPECT_THAT(record.launches[0].faults, IsEmpty());
    EXPECT_EQ(record.launches[0].blocks_together, 132U * 32);
    EXPECT_THAT(values(record), Each(-1));
}

TEST(WaitingBlocks, AreNotMadeOfALockThatIsPassedOn) {
    const Record record = simulate(progress_job("locked", {{3}, {64}}));
    EXPECT_EQ(record.launches[0].blocks_together, 1U);
    EXPECT_EQ(values(record, 1)[0], 192);
}

TEST(WaitingBlocks, ThatDoNotFitAreAFindingThatSaysSo) {
    const auto job_with = [](u32 blocks) { return progress_job("one_waits", {{blocks}, {32}, 48 << 10}); };
    EXPECT_EQ(slips_in(simulate(job_with(528))), "");
    EXPECT_THAT(message_in(job_with(529), FindingKind::NoProgress),
                HasSubstr("529 blocks, but only 528 can be resident together"));
    EXPECT_THAT(message_in(progress_job("one_waits", {{3}, {32}}, 1), FindingKind::NoProgress),
                HasSubstr("nothing changes it"));
}

TEST(WaitingBlocks, FitAsOnAnH100) {
    EXPECT_EQ(resident_blocks({{}, {1024}}, 0, 0), 132U * 2);
    EXPECT_EQ(resident_blocks({{}, {1024}}, 0, 33), 132U);
    EXPECT_EQ(resident_blocks({{}, {96}}, 0, 32), 132U * 21);
    EXPECT_EQ(resident_blocks({{}, {96}}, 0, 40), 132U * 16);
    EXPECT_EQ(resident_blocks({{}, {32}}, 100 << 10, 0), 132U * 2);
}

TEST(WaitingBlocks, CanBeTracedAndSteppedInAnyOrder) {
    const Job job = progress_job("one_waits", {{4}, {40}});
    const Record record = simulate(job);
    Control control;
    sim::Replay replay(job, record.launches[0]);
    for (const u64 thread : {0, 41, 159}) {
        const ThreadTrace trace = replay.trace(thread, control);
        EXPECT_EQ(trace.state, ThreadState::Writes);
        EXPECT_EQ(std::tuple(trace.accesses.back().array, trace.accesses.back().value),
                  std::tuple("a", std::to_string((thread / 40 + 1) % 4)));
    }
    EXPECT_EQ(replay.threads_of(1, 45, control).readers, std::vector<u32>{5});
    for (const Order order : {Order{}, Order{.seed = 3, .together = 2}, Order{.together = 4}}) {
        std::set<u32> blocks;
        const std::vector<Tick> ticks = replay.ticks(order, 0, control);
        for (const Tick& tick : ticks) blocks.insert(tick.block);
        EXPECT_EQ(blocks.size(), 4U);
        const u64 last = wave_count(order, 4) - 1;
        for (const Time time :
             {Time{0, ticks.size()}, Time{last, replay.ticks(order, last, control).size()}, Time{last + 1}})
            EXPECT_EQ(replay.moment(order, time, control).cells->values[0]->cells<int>(), values(record));
    }
}

TEST(WaitingBlocks, AreObservedOneAtATime) {
    struct Ends : sim::Observer {
        void warp_ends(const WarpPlace& warp, std::span<const u32> /*lines*/, std::span<const u32> /*lanes*/) override {
            blocks.push_back(warp.block);
        }
        std::vector<u32> blocks;
    } some, all;
    const Job job = progress_job("one_waits", {{4}, {32}});
    sim::Rerun rerun(job, simulate(job).launches);
    Control control;
    rerun.blocks(std::array{0U, 2U}, some, control);
    EXPECT_THAT(some.blocks, testing::UnorderedElementsAre(0, 2));
    rerun.all_launches(all, control);
    EXPECT_THAT(all.blocks, testing::UnorderedElementsAre(0, 1, 2, 3));
}

TEST(EndlessLoops, AreProvedLongBeforeTheLimit) {
    for (const char* kernel : {"zero_step", "narrow_counter", "halves_to_zero", "skips_increment", "search",
                               "never_converges", "full_table", "lock_kept", "waits_behind_barrier", "on_stack"}) {
        SCOPED_TRACE(kernel);
        Job job = progress_job(kernel, {{2}, {64}});
        job.loop_budget = 1 << 21;
        const Record record = simulate(job);
        ASSERT_THAT(slips_in(record), HasSubstr("no-progress"));
        EXPECT_EQ(record.launches[0].faults.back().halt, Halt::Stuck);
        Control control;
        EXPECT_EQ(sim::run(job, control, {.paths = sim::Paths::Plain}).launches, record.launches);
    }
}

TEST(LongLoops, EndOrAreNotJudged) {
    constexpr int iterations = 20000;
    for (const char* kernel : {"plain", "nested", "calls", "in_memory", "behind_flag", "sets_own_flag", "stack_counter",
                               "until_all_end", "until_warp_ends", "by_clock", "waits_for_slow_warp", "gives_up"}) {
        SCOPED_TRACE(kernel);
        Job job = progress_job(kernel, {{1}, {64}}, iterations);
        const Record record = simulate(job);
        EXPECT_EQ(slips_in(record), "");
        EXPECT_THAT(values(record, 1), Each(iterations));
        job.loop_budget = 1000;
        const findings::Verdict verdict = verdict_for(job);
        EXPECT_THAT(verdict.findings, IsEmpty());
        EXPECT_THAT(verdict.not_judged, testing::AllOf(HasSubstr("1,000 iterations"), HasSubstr("--loop-limit")));
    }
}

}  // namespace
}  // namespace gridlens::test
