// The barrier grain, and that a picture in the middle of a launch shows only what has happened.
#include "app/picture/links.h"
#include "app/picture/thread_card.h"
#include "tests/app/written_scene.h"

namespace gridlens::test {
namespace {

using scene::Grain;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

constexpr std::string_view tiled_scene = R"(code = '''
__global__ void tiled(const int* a, const int* b, int* c, int n) {
    __shared__ int sa[8][8], sb[8][8];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x, sum = 0;
    for (int m = 0; m < n; m += 8) {
        sa[y][x] = a[row * n + m + x];
        sb[y][x] = b[(m + y) * n + col];
        __syncthreads();
        for (int k = 0; k < 8; k++) sum += sa[y][k] * sb[k][x];
        __syncthreads();
    }
    if (col != 0)
        c[row * n + col] = sum;
}'''
sliders = { n = { value = 16, max = 4096 } }
launch = [{ kernel = "tiled", grid = ["n / 8", "n / 8"], block = [8, 8], args = ["a", "b", "c", "n"] }]
[buffers]
a = { shape = ["n", "n"], fill = "index" }
b = { shape = ["n", "n"], fill = "ones" }
c = { shape = ["n", "n"] }
)";
constexpr u32 load_line = 6, first_barrier = 8, second_barrier = 10, store_line = 13;

TEST(BarrierGrain, StopsAtEachBarrierOfABlockAndAtItsEnd) {
    WrittenScene tiled(tiled_scene);
    std::vector<std::string> times;
    std::vector<u32> lines, passed;
    for (int stop = 0; stop < 6; ++stop) {
        tiled.step(Grain::Barrier, 1);
        const run::Frame frame = tiled.run.frame();
        times.push_back(run::time_text(frame));
        lines.push_back(run::block_progress(frame).value().barrier_line);
        passed.push_back(run::block_progress(frame).value().barriers_passed);
    }
    EXPECT_THAT(times, ElementsAre("block (0, 0), barrier 1 of 4", "block (0, 0), barrier 2 of 4",
                                   "block (0, 0), barrier 3 of 4", "block (0, 0), barrier 4 of 4",
                                   "block (0, 0), finished", "block (1, 0), barrier 1 of 4"));
    EXPECT_THAT(lines, ElementsAre(first_barrier, second_barrier, first_barrier, second_barrier, 0, first_barrier));
    EXPECT_THAT(passed, ElementsAre(0, 1, 2, 3, 4, 0));
    // Both warps have filled the tile.
    EXPECT_EQ(tiled.run.frame().moment()->block->shared.at(0).values.back(), "119");
    tiled.step(Grain::Line, 1);
    tiled.run.state.cursor.grain = Grain::Barrier;
    EXPECT_EQ(run::time_text(tiled.run.frame()), "block (1, 0), past barrier 1");
    tiled.step(Grain::Barrier, 15);
    EXPECT_FALSE(tiled.run.state.cursor.time);
    EXPECT_FALSE(run::block_progress(tiled.run.frame()));
}

TEST(BarrierGrain, StopsForEachOfTheBlocksThatRunTogether) {
    WrittenScene tiled(tiled_scene);
    const Order order = tiled.run.state.cursor.order = {7, 2};
    for (u32 stop = 0; stop < 8; ++stop) {
        tiled.step(Grain::Barrier, 1);
        const run::BlockProgress progress = run::block_progress(tiled.run.frame()).value();
        EXPECT_EQ(progress.block, block_at(order, stop % 2, 4));
        EXPECT_EQ(progress.barriers_passed, stop / 2);
        EXPECT_EQ(progress.status, run::BlockProgress::Status::AtBarrier);
    }
}

TEST(BarrierGrain, GoesToTheFirstBarrierOfABlock) {
    WrittenScene tiled(tiled_scene);
    run::Timeline timeline(tiled.run.outcome());
    scene::Cursor& cursor = tiled.run.state.cursor = {Grain::Block, {7, 2}};
    const auto go_to = [&](u64 block) {
        cursor = timeline.moved(cursor, {run::Move::Kind::ToBlock, block}, tiled.run.control).cursor;
        return run::time_text(tiled.run.frame());
    };
    EXPECT_EQ(go_to(3), "block (1, 1), barrier 1 of 4");
    EXPECT_EQ(go_to(2), "block (0, 1), barrier 1 of 4");
    EXPECT_EQ(complaint([&] { go_to(4); }), "The launch has no such block.");
}

TEST(SoFar, TheArrowFollowsTheThreadFromTileToTile) {
    WrittenScene tiled(tiled_scene);
    tiled.run.state.view.buffer = "a";
    tiled.run.state.selection.thread = ThreadPlace{{0, 0, 0}, {5, 2, 0}};
    const auto linked_after = [&tiled](int barriers) {
        tiled.step(Grain::Barrier, barriers);
        const run::Frame frame = tiled.run.frame();
        return linked_ids(*lay_out_stage(frame, {0, 0, 1400, 900}, plain_style()).memory, frame);
    };
    EXPECT_THAT(linked_after(0), IsEmpty());
    EXPECT_THAT(linked_after(1), ElementsAre(37));
    EXPECT_THAT(linked_after(2), ElementsAre(45, 37));
    EXPECT_THAT(linked_after(3), ElementsAre(37, 45));
}

TEST(SoFar, AThreadsLinesEndAtTheCursor) {
    WrittenScene tiled(tiled_scene);
    tiled.run.state.selection.thread = ThreadPlace{{1, 0, 0}, {5, 2, 0}};
    tiled.step(Grain::Barrier, 5);
    EXPECT_THAT(tiled.worked_lines(), IsEmpty());
    tiled.step(Grain::Barrier, 1);
    EXPECT_EQ(tiled.worked_lines().back(), "__syncthreads()");
    EXPECT_THAT(tiled.worked_lines(), Contains("sa[2][5] = a[37] = 37"));
    EXPECT_THAT(tiled.worked_lines(), Not(Contains(StartsWith("c["))));
    tiled.step(Grain::Barrier, 4);
    const std::vector<std::string> at_end = tiled.worked_lines();
    EXPECT_EQ(at_end.back(), "c[45] = 632");
    tiled.run.state.cursor.time.reset();
    EXPECT_EQ(tiled.worked_lines(), at_end);
}

TEST(SoFar, AShortCardKeepsTheLatestLinesAndAccesses) {
    WrittenScene tiled(tiled_scene);
    tiled.run.state.selection.thread = ThreadPlace{{0, 0, 0}, {5, 2, 0}};
    tiled.step(Grain::Barrier, 3);
    picture::Drawing drawing;
    draw_thread(drawing, tiled.run.frame(), plain_style(), {{}, 2000}, 4);
    std::string card;
    for (const std::string& text : texts_of(drawing)) card += text;
    std::erase(card, ' ');
    EXPECT_THAT(card, testing::HasSubstr("earlierstepssa[2][5]=a[45]=45sb[2][5]=b[165]=1__syncthreads()"));
    EXPECT_THAT(card, testing::HasSubstr("a[45],b[165]and14earlier"));
}

TEST(SoFar, AStatementHasNoResultBeforeItIsComplete) {
    WrittenScene calls(R"(code = '''
__device__ int twice(int v) {
    int w = v + v;
    return w;
}
__global__ void k(int* a) {
    int sum = 100;
    sum += twice(a[1]);
    sum += a[2] *
           a[3];
    sum += __syncthreads_count(1);
    a[0] = sum;
}'''
buffers = { a = { shape = [4], fill = "index" } }
launch = [{ kernel = "k", grid = 1, block = 1, args = ["a"] }])");
    calls.run.state.selection.thread = ThreadPlace{{0, 0, 0}, {0, 0, 0}};
    const std::vector<std::string> whole = calls.worked_lines();
    std::size_t stops = 0;
    for (calls.step(Grain::Line, 1); calls.run.state.cursor.time; calls.step(Grain::Line, 1), ++stops) {
        // A line may still lack its result, but nothing in it may differ.
        for (const std::string& line : calls.worked_lines()) EXPECT_THAT(whole, Contains(StartsWith(line)));
    }
    EXPECT_GT(stops, 6U);
}

TEST(SoFar, AThreadsValuesAreThoseOfTheOrderShown) {
    WrittenScene tickets(R"(code = '''
__global__ void k(int* next, int* out) {
    int ticket = atomicAdd(next, 1);
    out[blockIdx.x] = ticket;
}'''
buffers = { next = { shape = [1], fill = "zeros" }, out = { shape = [9] } }
launch = [{ kernel = "k", grid = 9, block = 1, args = ["next", "out"] }])");
    const Order order = {5, 1};
    tickets.run.state.cursor = {Grain::Block, order, Time{6, 0}};
    for (u32 position = 0; position < 9; ++position) {
        const u32 block = block_at(order, position, 9);
        tickets.run.state.selection.thread = ThreadPlace{{block, 0, 0}, {0, 0, 0}};
        const std::vector<std::string> lines = tickets.worked_lines();
        EXPECT_EQ(lines.empty() ? "" : lines.back(),
                  position < 6 ? "out[" + std::to_string(block) + "] = " + std::to_string(position) : "");
    }
}

TEST(SoFar, LinesCountTheThreadsThatHaveRunThem) {
    WrittenScene tiled(tiled_scene);
    const auto counts_after = [&tiled](Grain grain, int steps) {
        tiled.step(grain, steps);
        const run::Frame frame = tiled.run.frame();
        return std::vector{run::line_threads(frame).at(load_line), run::line_threads(frame).at(store_line)};
    };
    EXPECT_THAT(counts_after(Grain::Warp, 0), ElementsAre(0, 0));
    EXPECT_THAT(counts_after(Grain::Warp, 1), ElementsAre(32, 0));
    EXPECT_THAT(counts_after(Grain::Barrier, 4), ElementsAre(64, 0));
    EXPECT_THAT(counts_after(Grain::Barrier, 2), ElementsAre(128, 56));
    EXPECT_THAT(counts_after(Grain::Launch, 1), ElementsAre(256, 240));
}

TEST(SoFar, ALineIsCountedOnceAWarpHasRunItAndNotBefore) {
    WrittenScene tiled(tiled_scene);
    const auto outcome = tiled.run.outcome();
    sim::Replay replay(outcome->job(), outcome->summary());
    std::map<u32, std::array<u32, 2>> lanes;
    u64 time = 0;
    for (const Tick& tick : replay.ticks({}, 0, tiled.run.control)) {
        lanes[tick.line].at(tick.warp) |= tick.lanes;
        for (const auto& [line, threads] : replay.moment({}, {0, ++time}, tiled.run.control).line_threads) {
            if (line == 1) continue;  // the kernel's heading is no step
            ASSERT_EQ(threads, std::popcount(lanes[line][0]) + std::popcount(lanes[line][1])) << line << " at " << time;
        }
    }
}

TEST(SoFar, ALargeLaunchLeavesOutTheCountsThatItDoesNotKnow) {
    WrittenScene tiled(tiled_scene);
    tiled.run.state.setup.values["n"] = 96;
    const auto outcome = tiled.run.outcome();
    sim::Replay replay(outcome->job(), outcome->summary(), sim::Form::Derived);
    const auto counts_at = [&](u64 wave) { return replay.moment({}, {wave, 0}, tiled.run.control).line_threads; };
    EXPECT_EQ(counts_at(2).at(store_line), 120U);
    EXPECT_EQ(counts_at(143).at(store_line), 96U * 95 - 64);
    EXPECT_EQ(counts_at(72).at(load_line), 72U * 64);
    EXPECT_FALSE(counts_at(72).contains(store_line));
}

}  // namespace
}  // namespace gridlens::test
