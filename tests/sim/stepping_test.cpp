// Replay::ticks and Replay::moment.
#include <fmt/format.h>

#include <random>

#include "gpu/sim/replay/replay.h"
#include "tests/sim/jobs.h"
#include "tests/support/moments.h"

namespace gridlens::test {
namespace {

using testing::ElementsAre;

constexpr std::string_view stepping_source = R"(
#define THREAD (threadIdx.y * blockDim.x + threadIdx.x)
#define INDEX ((blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x * blockDim.y + THREAD)
__global__ void guarded(int* in, int* out, int n) {
    int i = INDEX;
    if (i < n) {
        out[i] = in[i] * in[i];
    }
}
__global__ void unguarded(int* in, int* out, int n) { out[INDEX] = in[INDEX] + n; }
__global__ void overlapping(int* in, int* out, int n) { out[INDEX / 3] = in[INDEX % n]; }
__global__ void smooth(int* in, int* out, int n) {
    int i = INDEX;
    if (i >= n) return;
    for (int j = 0; j <= i % 3; ++j) out[i] += in[(i + j) % n];
}
__global__ void reversed(int* in, int* out, int n) {
    __shared__ int tile[80];
    int i = INDEX;
    tile[THREAD] = i < n ? in[i] : 0;
    __syncthreads();
    if (i < n) out[i] = tile[blockDim.x * blockDim.y - 1 - THREAD];
}
__global__ void histogram(int* in, int* out, int n) {
    if (INDEX < n) atomicAdd(&out[in[INDEX] % n], 1);
}
__device__ int doubled(int v) {
    return v + v;
}
__global__ void branches(int* out) {
    int i = threadIdx.x;
    int x = i > 1 && i < 4 ? 1 : 2;
    if (i % 2 == 0) {
        x = doubled(i);
    } else {
        x = atomicAdd(out, 1);
    }
    for (int j = 0; j < i - 3; ++j) {
        x += 10;
    }
    if (i > 0) {
        if (i == 1) return;
    }
    out[i] = x;
}
__global__ void endless(int* out) {
    while (out[0] == 0) {
        out[1] += 1;
    }
}
)";

/// Everything that a moment says about cells and values, whichever form it has.
struct Picture {
    std::vector<ThreadCell> threads;
    std::vector<ElementCell> elements;
    std::vector<std::byte> values;
};

Picture picture_of(const Moment& moment, const Job& job, const Record& record, u32 ignored_flags = 0) {
    Picture picture;
    for (u32 thread = 0; thread < job.launches[job.shown].shape.threads(); ++thread) {
        picture.threads.push_back(thread_at(moment, job, record, thread));
    }
    for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) {
        for (const OutsideCell& outside : record.launches[job.shown].buffers[buffer].outside) {
            picture.elements.push_back(element_at(moment, job, record, buffer, outside.index));
        }
        for (u32 index = 0; index < job.buffers[buffer].elements(); ++index) {
            picture.elements.push_back(element_at(moment, job, record, buffer, index));
            picture.elements.back().flags &= ~ignored_flags;
            for (const std::byte byte : value_at(moment, job, record, buffer, index)) picture.values.push_back(byte);
        }
    }
    return picture;
}

void expect_equal(const Picture& a, const Picture& b, bool with_values = true) {
    EXPECT_TRUE(a.threads == b.threads);
    EXPECT_TRUE(a.elements == b.elements);
    EXPECT_TRUE(!with_values || a.values == b.values);
}

void expect_same_flight(const Moment& a, const Moment& b) {
    EXPECT_TRUE(a.threads == b.threads && a.unfinished == b.unfinished && a.block == b.block);
}

struct SteppingCase {
    std::string kernel;
    Job job;
    Record record;
    Order order;
    std::vector<Time> times;  ///< all of them
};

SteppingCase random_case(u32 seed) {
    std::mt19937 random(seed);
    const auto up_to = [&random](u64 most) { return 1 + static_cast<u32>(random() % most); };
    constexpr std::array kernels = {"guarded", "unguarded", "overlapping", "smooth", "reversed", "histogram"};
    const LaunchShape shape = {{up_to(3), up_to(2)}, {up_to(20), up_to(4)}};
    const u32 n = up_to(shape.threads() + 8);
    SteppingCase made = {kernels[seed % kernels.size()]};
    made.job = job_of(stepping_source, made.kernel, shape, {ints("in", {n}, Fill::Random), ints("out", {n})},
                      {static_cast<int>(n)});
    if (up_to(3) == 1) {
        const Launch first = {
            entry(*made.job.program, "guarded"), {{1}, {up_to(64)}}, {pointer(1), pointer(0), scalar(n / 2)}};
        made.job.launches.insert(made.job.launches.begin(), first);
        made.job.shown = 1;
    }
    made.record = simulate(made.job);
    if (seed / kernels.size() % 2 == 1) made.order = {up_to(3) - 1, up_to(4)};

    Control control;
    sim::Replay replay(made.job, made.record.launches.back());
    const u64 waves = wave_count(made.order, shape.grid.count());
    for (u64 wave = 0; wave < waves; ++wave) {
        const u64 ticks = replay.ticks(made.order, wave, control).size();
        for (u64 tick = 0; tick <= ticks; ++tick) made.times.push_back({wave, tick});
    }
    made.times.push_back({waves, 0});
    return made;
}

constexpr u32 case_count = 48;

TEST(Stepping, ToTheEndGivesTheFullRun) {
    Control control;
    for (u32 seed = 0; seed < case_count; ++seed) {
        const SteppingCase c = random_case(seed);
        SCOPED_TRACE(fmt::format("{}, seed {}", c.kernel, seed));
        Moment full = {.cells = c.record.cells};
        for (const BufferSummary& buffer : c.record.launches.back().buffers) full.outside.push_back(buffer.outside);
        const bool same_winners = c.kernel != "overlapping" || c.order == Order{};
        for (const sim::Form form : {sim::Form::Replayed, sim::Form::Derived}) {
            sim::Replay replay(c.job, c.record.launches.back(), form);
            for (const Time time : c.times) {
                const Moment moment = replay.moment(c.order, time, control);
                // The last tick of the last wave is the end too.
                if (time < c.times[c.times.size() - 2]) continue;
                expect_equal(picture_of(moment, c.job, c.record), picture_of(full, c.job, c.record), same_winners);
                EXPECT_TRUE(moment.unfinished.empty());
            }
        }
    }
}

TEST(Stepping, AMomentDoesNotDependOnTheWayThere) {
    Control control, cancelled;
    cancelled.cancel();
    for (u32 seed = 0; seed < case_count; ++seed) {
        const SteppingCase c = random_case(seed);
        SCOPED_TRACE(fmt::format("{}, seed {}", c.kernel, seed));
        sim::Replay replay(c.job, c.record.launches.back(), seed % 5 < 2 ? sim::Form::Derived : sim::Form::Replayed);
        std::vector<Moment> forward;
        forward.reserve(c.times.size());
        for (const Time time : c.times) forward.push_back(replay.moment(c.order, time, control));
        std::mt19937 random(seed);
        for (int jump = 0; jump < 5; ++jump) {
            const Moment& first = forward[random() % forward.size()];
            const Moment again = replay.moment(c.order, first.time, control);
            expect_equal(picture_of(again, c.job, c.record), picture_of(first, c.job, c.record));
            expect_same_flight(again, first);
            if (jump == 2) {
                EXPECT_THROW(replay.moment({77, 1}, {0, 1}, cancelled), Cancelled);
            }
        }
    }
}

TEST(Stepping, TheDerivedFormEqualsTheReplayedAtEveryTime) {
    Control control;
    u32 derived_cases = 0;
    for (u32 seed = 0; seed < case_count; ++seed) {
        const SteppingCase c = random_case(seed);
        const LaunchSummary& summary = c.record.launches.back();
        sim::Replay replayed(c.job, summary, sim::Form::Replayed), derived(c.job, summary, sim::Form::Derived);
        if (derived.moment(c.order, {}, control).cells) continue;
        ++derived_cases;
        const u32 early = summary.blocks_disjoint ? 0 : ElementCell::several_readers | ElementCell::several_blocks;
        std::vector<Tick> ticks;
        for (const Time time : c.times) {
            SCOPED_TRACE(fmt::format("{}, seed {}, wave {}, tick {}", c.kernel, seed, time.wave, time.tick));
            const Moment a = replayed.moment(c.order, time, control), b = derived.moment(c.order, time, control);
            expect_equal(picture_of(a, c.job, c.record, early), picture_of(b, c.job, c.record, early));
            expect_same_flight(a, b);
            if (time.tick == 1) ticks = derived.ticks(c.order, time.wave, control);
            ASSERT_TRUE(time.tick == 0 ? !a.block : a.block->tick == ticks.at(time.tick - 1));
            ASSERT_FALSE(HasFailure());
        }
    }
    EXPECT_GT(derived_cases, case_count / 2);
}

TEST(Stepping, ATraceUpToATimeHasTheAccessesOfTheTicksSoFar) {
    Control control;
    for (u32 seed = 0; seed < case_count; ++seed) {
        const SteppingCase c = random_case(seed);
        SCOPED_TRACE(fmt::format("{}, seed {}", c.kernel, seed));
        const LaunchShape& shape = c.job.launches.back().shape;
        const u64 thread = std::mt19937(seed)() % shape.threads(), rank = thread % shape.block.count();
        sim::Replay replay(c.job, c.record.launches.back(), sim::Form::Replayed);
        sim::Replay derived(c.job, c.record.launches.back(), sim::Form::Derived);
        std::vector<Access> accesses;
        for (const Time time : c.times) {
            const Moment moment = replay.moment(c.order, time, control);
            const std::optional<BlockState>& block = moment.block;
            if (block && block->tick.block == thread / shape.block.count() && block->tick.warp == rank / warp_size)
                std::ranges::copy(block->lanes[rank % warp_size].accesses, std::back_inserter(accesses));
            const ThreadTrace trace = replay.trace_until(thread, c.order, time, control);
            ASSERT_TRUE(trace.accesses == accesses);
            ASSERT_EQ(trace.next.has_value(), std::ranges::binary_search(moment.unfinished, thread));
            ASSERT_EQ(derived.moment(c.order, time, control).line_threads, moment.line_threads);
        }
        EXPECT_EQ(replay.moment(c.order, c.times.back(), control).line_threads, c.record.launches.back().line_threads);
        EXPECT_EQ(replay.trace_until(thread, c.order, {}, control).state, ThreadState::NotRun);
        EXPECT_TRUE(replay.trace_until(thread, c.order, c.times.back(), control).accesses == accesses);
    }
}

TEST(Stepping, ATraceFindsABlockThatAnEarlierWaveBroughtIn) {
    constexpr std::string_view source = R"(
__global__ void relay(volatile int* out) {
    while (blockIdx.x + 1 < gridDim.x && out[blockIdx.x + 1] == 0) {}
    out[blockIdx.x] = blockIdx.x + 1;
})";
    Control control;
    const Job job = job_of(source, "relay", {{3}, {1}}, {ints("out", {3}, Fill::Zeros)});
    sim::Replay replay(job, simulate(job).launches[0]);
    for (const Time time : {Time{1, 0}, Time{3, 0}}) {
        for (u32 thread = 0; thread < 3; ++thread)
            EXPECT_EQ(replay.trace_until(thread, {}, time, control).accesses.back().value, std::to_string(thread + 1));
    }
}

TEST(Stepping, LanesPartAndRejoinLineByLine) {
    Control control;
    const Job job = job_of(stepping_source, "branches", {{1}, {6}}, {ints("out", {6})});
    sim::Replay replay(job, simulate(job).launches[0]);
    std::vector<std::pair<int, u32>> seen;
    const auto kernel_line = static_cast<int>(line_of(stepping_source, "void branches"));
    for (const Tick& tick : replay.ticks({}, 0, control))
        seen.emplace_back(static_cast<int>(tick.line) - kernel_line, tick.lanes);
    const std::vector<std::pair<int, u32>> expected = {{1, 0b111111},  {2, 0b111111},  {3, 0b111111},  {4, 0b010101},
                                                       {-2, 0b010101}, {4, 0b010101},  {6, 0b101010},  {8, 0b111111},
                                                       {9, 0b110000},  {8, 0b110000},  {9, 0b100000},  {8, 0b100000},
                                                       {11, 0b111111}, {12, 0b111110}, {14, 0b111101}, {15, 0b111101}};
    EXPECT_EQ(seen, expected);

    const auto lane = [&](u64 tick, u32 number) { return replay.moment({}, {0, tick}, control).block->lanes[number]; };
    EXPECT_EQ(lane(5, 4).variables, (std::vector<VariableValue>{{"v", "4", true, true}}));
    EXPECT_EQ(lane(5, 3).variables, (std::vector<VariableValue>{{"v", std::nullopt, true, true}}));
    EXPECT_EQ(lane(7, 3).variables.at(2).text, "1");
    EXPECT_EQ(lane(7, 3).accesses.at(0).operation, Operation::Atomic);
    EXPECT_EQ(lane(7, 4).variables.at(2).text, "8");
    EXPECT_EQ(lane(7, 4).status, LaneStatus::Waiting);
    EXPECT_EQ(lane(15, 1).status, LaneStatus::Exited);
    EXPECT_EQ(lane(7, 6).status, LaneStatus::Absent);
    EXPECT_THROW(replay.moment({}, {0, 17}, control), BadInput);
    EXPECT_THROW(replay.ticks({}, 1, control), BadInput);
}

TEST(Stepping, WarpsWaitAtABarrierWhileSharedMemoryFills) {
    Control control;
    const Job job =
        job_of(stepping_source, "reversed", {{2}, {70}}, {ints("in", {140}, Fill::Index), ints("out", {140})}, {140});
    sim::Replay replay(job, simulate(job).launches[0]);
    const Order order = {0, 2};
    std::string turns;
    for (const Tick& tick : replay.ticks(order, 0, control))
        turns += tick.ends_slice ? fmt::format("{}{} ", tick.block, tick.warp) : "";
    EXPECT_EQ(turns, "00 10 01 11 02 12 00 10 01 11 02 12 ");

    const Moment moment = replay.moment(order, {0, 10}, control);
    const u32 barrier = line_of(stepping_source, "__syncthreads");
    EXPECT_THAT(moment.block->warps,
                ElementsAre(testing::FieldsAre(WarpStatus::AtBarrier, barrier, testing::Gt(0)),
                            testing::FieldsAre(WarpStatus::Running, barrier - 2, testing::Gt(0)), WarpState{}));
    const SharedArray& tile = moment.block->shared.at(0);
    EXPECT_EQ(std::tie(tile.name, tile.type, tile.values[31], tile.values[32]),
              std::tuple("tile", "int", "101", std::nullopt));
    EXPECT_EQ(moment.unfinished.size(), 128);
}

TEST(Stepping, AHugeLaunchIsDerived) {
    Control control;
    constexpr u32 n = 1 << 26;
    const Job job =
        job_of(stepping_source, "guarded", {{n / 256}, {256}}, {ints("in", {n}, Fill::Ones), ints("out", {n})}, {n});
    const Order order = {5, 1};
    const Moment moment = sim::Replay(job, {}).moment(order, {200'000, 3}, control);
    EXPECT_FALSE(moment.cells);
    ASSERT_EQ(moment.elements[1].size(), 32);
    EXPECT_EQ(moment.elements[1].begin()->first, i64{block_at(order, 200'000, n / 256)} * 256);
}

TEST(Stepping, AnEndlessLoopStopsAtTheBudgetOrTheLimit) {
    Control control;
    Job job = job_of(stepping_source, "endless", {{2}, {1}}, {ints("out", {2})});
    job.loop_budget = 10;
    const LaunchSummary summary = simulate(job).launches[0];
    sim::Replay replay(job, summary);
    EXPECT_EQ(replay.ticks({}, 0, control).size(), 22);
    EXPECT_THAT(replay.ticks({}, 1, control), ElementsAre(Tick{1, 0, 0, 0, true}));
    EXPECT_EQ(replay.moment({}, {1, 1}, control).cells->threads->cell<ThreadCell>(1).state(), ThreadState::NotRun);
    EXPECT_EQ(replay.trace(1, control).state, ThreadState::NotRun);
    job.loop_budget = sim::most_ticks;
    EXPECT_THROW(sim::Replay(job, summary).ticks({}, 0, control), Unsupported);
}

}  // namespace
}  // namespace gridlens::test
