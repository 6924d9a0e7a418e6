// What sim::run records: cells, counts and faults.
#include "gpu/base/system.h"
#include "gpu/sim/launches.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr std::string_view record_source = R"(
#include <cassert>
#include <cstdio>
__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}
__global__ void matrix(int* m, int cols) { m[threadIdx.y * cols + threadIdx.x] = threadIdx.x + 10 * threadIdx.y; }
__global__ void shifted(const int* in, int* out, int by) { out[threadIdx.x] = 100 + in[(int)threadIdx.x + by]; }
__global__ void quads(float* f) {
    asm volatile("st.v4.f32 [%0], {1.0, 2.0, 3.0, 4.0};" :: "l"(f + 4 * threadIdx.x));
}
__global__ void crooked(int* o) { *(int*)((char*)o + 4 * threadIdx.x + (threadIdx.x == 3)) = 1; }
__global__ void wild(int* o, int n) { int* p = n ? o : nullptr; p[threadIdx.x] = 1; }
__device__ int table[4] = {5, 6, 7};
__constant__ short weights[2] = {-3, 9};
__global__ void statics(int* o) { o[threadIdx.x] = table[threadIdx.x] + weights[threadIdx.x]; }
__global__ void bump(int* o) { o[0] = ++table[1]; }
__global__ void neighbours(int* o) {
    __shared__ int tile[8];
    extern __shared__ double extra[];
    tile[threadIdx.x] = 1;
    extra[threadIdx.x] = 2;
    __syncthreads();
    o[threadIdx.x] = tile[threadIdx.x - 1];
}
__global__ void stack(int* o, int n) { int own[4] = {1, 2, 3, 4}; o[0] = own[n]; }
__global__ void same(int* o, int step) { o[0] = 7 + step * (blockIdx.x * blockDim.x + threadIdx.x); }
__global__ void bytes(int* o) { ((char*)o)[threadIdx.x] = threadIdx.x; }
__global__ void count(int* o, int reset) { if (reset && threadIdx.x == 5) o[0] = 0; atomicAdd(o, 1); }
__global__ void turns(int* o, int how) {
    __shared__ int s;
    if (threadIdx.x == 0) { o[0] = 1; s = 1; }
    if (how == 1) __syncthreads();
    if (how == 2) __syncwarp();
    if (threadIdx.x == blockDim.x - 1) { o[0] = 2; s = 2; }
}
__global__ void checked(int* o) {
    assert(threadIdx.x < 3);
    o[threadIdx.x] = 1;
}
__global__ void talk(int n) { if (threadIdx.x < n) printf("%d|%5.2f|%s|%-3c|%llx|%*d%%%n\n", -(int)threadIdx.x, 1.5f, "hi", 'x', 1ull << 40, 3, 7); }
__global__ void loops(int* o, int n) {
    o[blockIdx.x * blockDim.x + threadIdx.x] = 1;
    for (int j = 0; j < n + blockIdx.x; ++j) o[-1] = j;
}
__device__ int sign(int v) {
    if (v > 5)
        return 1;
    return -1;
}
__global__ void lines(int* o) {
    int i = threadIdx.x, x;
    if (i >= 30)
        return; // early
    if (i % 3 == 0) {
        x = i; // then
    } else {
        x = 5; // else
    }
    for (int j = 0; j < i; j++) {
        if (j == 20)
            break;
        x += j;
    }
    if (i > 9 &&
        i < 12) {
        x = sign(i) + sign(i - 5);
    }
    o[i] = i > 3 ? x : 7;
}
__device__ void lacks() { asm volatile("pmevent 1;"); }
__global__ void exotic(int n) { if (n) lacks(); }
__global__ void heap(int* o) { o[0] = *(int*)malloc(4); }
)";

Record run(std::string_view kernel, LaunchShape shape, std::vector<Buffer> buffers,
           const std::vector<int>& scalars = {}) {
    return simulate(job_of(record_source, kernel, shape, std::move(buffers), scalars));
}

Job add_job(u32 blocks, u32 threads, int n) {
    const std::vector<u64> shape = {static_cast<u64>(n)};
    return job_of(record_source, "add", {{blocks}, {threads}},
                  {floats("a", shape, Fill::Index), floats("b", shape, Fill::Ones), floats("c", shape)}, {n});
}

std::vector<Fault> without_evidence(std::vector<Fault> faults) {
    for (Fault& fault : faults) fault.evidence = {};
    return faults;
}

Fault only_fault(const Record& record) {
    EXPECT_EQ(record.launches[0].faults.size(), 1);
    return without_evidence(record.launches[0].faults).at(0);
}

TEST(Record, VectorAdd) {
    const Record record = simulate(add_job(4, 48, 100));
    const LaunchSummary& summary = record.launches[0];
    EXPECT_EQ(summary.threads, (ThreadCounts{192, 92, 0, 0, 8, 1, 3}));
    EXPECT_EQ(summary.line_threads.at(line_of(record_source, "if (i < n)")), 192);
    EXPECT_EQ(summary.line_threads.at(line_of(record_source, "c[i] =")), 100);
    EXPECT_EQ(summary.buffers[0], (BufferSummary{.read = 100}));
    EXPECT_EQ(summary.buffers[2], (BufferSummary{.written = 100, .store_line = line_of(record_source, "c[i] =")}));
    EXPECT_THAT(summary.faults, IsEmpty());
    EXPECT_TRUE(summary.blocks_independent && summary.blocks_disjoint);
    for (u32 i = 0; i < 192; ++i) {
        const bool works = i < 100;
        const u32 flags = ThreadCell::ran | (works ? ThreadCell::read | ThreadCell::wrote : 0);
        const ThreadCell expected = {i / 48, i % 48 | flags, works ? static_cast<i32>(i) : 0, works ? u16{3} : u16{0},
                                     static_cast<u16>(i / 48)};
        ASSERT_EQ(record.cells.threads->cell<ThreadCell>(i), expected) << i;
        if (!works) continue;
        ASSERT_EQ(record.cells.values[2]->cell<float>(i), static_cast<float>(i + 1));
        ASSERT_EQ(record.cells.elements[0]->cell<ElementCell>(i), (ElementCell{0, i + 1, 0, i / 48}));
        ASSERT_EQ(record.cells.elements[2]->cell<ElementCell>(i), (ElementCell{i + 1, 0, 0, i / 48}));
    }
}

TEST(Record, LaunchesShareBuffersAndTheShownOneIsKept) {
    Job job = add_job(1, 64, 100);
    job.launches.push_back(job.launches[0]);
    job.launches.push_back(job.launches[0]);
    job.launches[1].shape = {{1}, {80}};
    job.launches[1].arguments[0] = pointer(2);
    job.launches[2].shape = {{1}, {1025}};
    const Record first = simulate(job);
    EXPECT_EQ(values<float>(first, 2)[5], 6);
    EXPECT_EQ(first.launches[0].buffers[2].untouched, 36);
    EXPECT_EQ(first.launches[1].buffers[2].first_untouched, 80);
    EXPECT_TRUE(first.launches[2].refusal);
    EXPECT_EQ(first.launches[2].buffers[2], (BufferSummary{.untouched = 20, .first_untouched = 80}));
    job.shown = 1;
    const Record second = simulate(job);
    EXPECT_EQ(second.launches, first.launches);
    EXPECT_EQ(values<float>(second, 2)[5], 7);
    EXPECT_EQ(second.cells.elements[2]->cell<ElementCell>(5), (ElementCell{6, 6, ElementCell::written_earlier, 0}));
    job.shown = 2;
    EXPECT_EQ(simulate(job).cells.threads->bytes(), 0);
}

TEST(Record, ThreeByThreeThreadsOnATwoByTwoMatrix) {
    const Record record = run("matrix", {{1}, {3, 3}}, {ints("m", {2, 2})}, {2});
    const LaunchSummary& summary = record.launches[0];
    EXPECT_EQ(summary.threads.out_of_bounds, 4);
    EXPECT_EQ(summary.buffers[0].several_writers, 1);
    EXPECT_THAT(summary.buffers[0].outside, ElementsAre(OutsideCell{4, {6}}, OutsideCell{5, {8}}, OutsideCell{6, {9}}));
    const u32 line = line_of(record_source, "void matrix");
    EXPECT_THAT(without_evidence(summary.faults), ElementsAre(Fault{FindingKind::OutOfBounds,
                                                                    MemorySpace::Global,
                                                                    0,
                                                                    "m",
                                                                    4,
                                                                    3,
                                                                    true,
                                                                    "",
                                                                    4,
                                                                    5,
                                                                    {},
                                                                    Operation::Write,
                                                                    line},
                                                              Fault{FindingKind::WriteRace, MemorySpace::Global, 0, "m",
                                                                    4, 1, true, "", 2, 2, 3, Operation::Write, line}));
}

TEST(Bounds, ABlockedLoadGivesZero) {
    const Record record = run("shifted", {{1}, {4}}, {ints("in", {4}, Fill::Ones), ints("out", {4})}, {-2});
    EXPECT_THAT(values(record, 1), ElementsAre(100, 100, 101, 101));
    EXPECT_EQ(only_fault(record).index, -2);
    EXPECT_EQ(only_fault(record).operation, Operation::Read);
    EXPECT_EQ(only_fault(run("shifted", {{1}, {1}}, {ints("in", {4}), ints("out", {4})}, {2'000'000'000})).array, "in");
}

TEST(Bounds, AWideAccessTouchesEachElementOrNone) {
    const Record record = run("quads", {{1}, {2}}, {floats("f", {6})});
    EXPECT_THAT(values<float>(record), ElementsAre(1, 2, 3, 4, 0, 0));
    EXPECT_EQ(record.launches[0].buffers[0].written, 4);
    EXPECT_EQ(only_fault(record).index, 6);
    EXPECT_EQ(only_fault(record).elements, 2);
}

TEST(Bounds, MisalignedAndWildAccessesAreBlocked) {
    const Record record = run("crooked", {{1}, {5}}, {ints("o", {5})});
    EXPECT_THAT(values(record), ElementsAre(1, 1, 1, 0, 1));
    EXPECT_EQ(only_fault(record).kind, FindingKind::Misaligned);
    const Fault fault = only_fault(run("wild", {{1}, {5}}, {ints("o", {5})}, {0}));
    EXPECT_EQ(std::tie(fault.kind, fault.array, fault.elements), std::tuple(FindingKind::OutOfBounds, "", 5));
}

TEST(Bounds, VariablesSharedArraysAndTheStack) {
    const Record statics = run("statics", {{1}, {5}}, {ints("o", {5})});
    EXPECT_THAT(values(statics), ElementsAre(2, 15, 7, 0, 0));
    const auto brief = [](const Record& record) {
        std::vector<std::tuple<MemorySpace, std::string, u64, u64, i64>> faults;
        for (const Fault& f : record.launches[0].faults)
            faults.emplace_back(f.space, f.array, f.array_elements, f.elements, f.index);
        return faults;
    };
    EXPECT_THAT(brief(statics), ElementsAre(std::tuple(MemorySpace::Global, "table", 4, 1, 4),
                                            std::tuple(MemorySpace::Constant, "weights", 2, 3, 2)));
    EXPECT_THAT(brief(run("neighbours", {{2}, {8}, 48}, {ints("o", {8})})),
                ElementsAre(std::tuple(MemorySpace::Shared, "extra", 6, 2, 6),
                            std::tuple(MemorySpace::Shared, "tile", 8, 1, 4294967295),
                            std::tuple(MemorySpace::Global, "o", 8, 8, 0)));
    EXPECT_THAT(values(run("stack", {{1}, {1}}, {ints("o", {1})}, {3})), ElementsAre(4));
    EXPECT_EQ(only_fault(run("stack", {{1}, {1}}, {ints("o", {1})}, {4})).space, MemorySpace::Local);
}

TEST(Record, AVariableKeepsItsValueBetweenLaunchesButNotBetweenRuns) {
    Job job = job_of(record_source, "bump", {{1}, {1}}, {ints("o", {1})});
    job.launches.push_back(job.launches[0]);
    job.shown = 1;
    EXPECT_THAT(values(simulate(job)), ElementsAre(8));
    EXPECT_THAT(values(simulate(job)), ElementsAre(8));
}

TEST(Races, SayWhetherTheValuesDiffer) {
    for (const LaunchShape shape : {LaunchShape{{1}, {2}}, LaunchShape{{2}, {1}}}) {
        EXPECT_FALSE(only_fault(run("same", shape, {ints("o", {1})}, {0})).values_differ);
        const Record record = run("same", shape, {ints("o", {1})}, {1});
        EXPECT_TRUE(only_fault(record).values_differ);
        EXPECT_EQ(record.launches[0].blocks_independent, shape.grid.x == 1);
    }
}

TEST(Races, NotBetweenDifferentBytesOrAtomics) {
    const Record bytes = run("bytes", {{1}, {8}}, {ints("o", {2})});
    EXPECT_THAT(bytes.launches[0].faults, IsEmpty());
    EXPECT_EQ(bytes.launches[0].buffers[0].several_writers, 2);
    const Record counted = run("count", {{3}, {70}}, {ints("o", {1}, Fill::Zeros)}, {0});
    EXPECT_THAT(counted.launches[0].faults, IsEmpty());
    EXPECT_THAT(values(counted), ElementsAre(210));
    EXPECT_EQ(counted.launches[0].buffers[0], (BufferSummary{.written = 1, .several_writers = 1}));
    EXPECT_EQ(only_fault(run("count", {{1}, {70}}, {ints("o", {1}, Fill::Zeros)}, {1})).kind, FindingKind::WriteRace);
}

TEST(Races, OnlyBarriersOrder) {
    const auto races = [](u32 threads, int how) {
        return run("turns", {{1}, {threads}}, {ints("o", {1})}, {how}).launches[0].faults.size();
    };
    EXPECT_EQ(races(32, 0), 2);
    EXPECT_EQ(races(32, 2), 0);
    EXPECT_EQ(races(64, 2), 2);
    EXPECT_EQ(races(64, 1), 0);
    EXPECT_EQ(only_fault(run("turns", {{2}, {64}}, {ints("o", {1})}, {1})).space, MemorySpace::Global);
}

TEST(Record, AFailedAssertionEndsItsThread) {
    const Record record = run("checked", {{1}, {5}}, {ints("o", {5})});
    EXPECT_THAT(values(record), ElementsAre(1, 1, 1, 0, 0));
    EXPECT_EQ(only_fault(record), (Fault{.kind = FindingKind::Assertion,
                                         .detail = "threadIdx.x < 3",
                                         .thread = 3,
                                         .line = line_of(record_source, "assert(thr")}));
}

TEST(Record, KeepsBoundedOutput) {
    const Record record = run("talk", {{1}, {3}}, {}, {2});
    EXPECT_EQ(record.output, "0| 1.50|hi|x  |10000000000|  7%%n\n-1| 1.50|hi|x  |10000000000|  7%%n\n");
    EXPECT_EQ(record.launches[0].threads.masked, 1);
    EXPECT_EQ(run("talk", {{40}, {1024}}, {}, {1024}).output.size(), 1 << 20);
}

TEST(Record, NoProgressStopsTheLaunchAndKeepsFindings) {
    Job job = job_of(record_source, "loops", {{3}, {64}}, {ints("o", {192})}, {100});
    job.loop_budget = 100;
    const LaunchSummary summary = simulate(job).launches[0];
    ASSERT_EQ(summary.faults.size(), 2);
    EXPECT_EQ(summary.faults[0].kind, FindingKind::OutOfBounds);
    EXPECT_EQ(summary.faults[1], (Fault{.kind = FindingKind::NoProgress,
                                        .detail = "100 iterations of one thread's loops",
                                        .thread = 64,
                                        .line = line_of(record_source, "j < n +"),
                                        .halt = Halt::OutOfSteps}));
    EXPECT_EQ(summary.threads.not_run, 96);
    job.loop_budget = 102;
    EXPECT_EQ(simulate(job).launches[0].threads.not_run, 0);
}

TEST(Record, CountsTheThreadsOfEachLine) {
    const auto counts = run("lines", {{1}, {40}}, {ints("o", {40})}).launches[0].line_threads;
    const std::vector<std::pair<std::string_view, u64>> expected = {
        {"i >= 30", 40}, {"// early", 10}, {"i % 3", 30},    {"// then", 10}, {"// else", 20}, {"j < i", 30},
        {"j == 20", 29}, {"break", 9},     {"x += j", 29},   {"i > 9", 30},   {"i < 12", 20},  {"x = sign", 2},
        {"v > 5", 2},    {"return 1", 2},  {"return -1", 1}, {"i > 3 ?", 30}};
    for (const auto& [text, threads] : expected) EXPECT_EQ(counts.at(line_of(record_source, text)), threads) << text;
}

TEST(Refusals, NameWhatIsLackingAndTheLine) {
    EXPECT_NO_THROW(run("exotic", {{1}, {1}}, {}, {0}));
    EXPECT_THAT([] { run("exotic", {{1}, {1}}, {}, {1}); },
                ThrowsMessage<Unsupported>(HasSubstr("Line " + std::to_string(line_of(record_source, "pmevent")) +
                                                     " needs the PTX instruction pmevent")));
    EXPECT_THAT([] { run("heap", {{1}, {1}}, {ints("o", {1})}); },
                ThrowsMessage<Unsupported>(HasSubstr("Line " + std::to_string(line_of(record_source, "malloc")) +
                                                     " needs malloc in a kernel")));
}

TEST(Refusals, BadArgumentsTooMuchMemoryAndCancelling) {
    EXPECT_THAT([] { run("exotic", {{1}, {1}}, {}); }, ThrowsMessage<BadInput>(HasSubstr("takes 1 argument")));
    Job huge = add_job(1, 1, 1);
    huge.buffers[0] = {"a", {"Page", 1 << 20, {}}, {most_elements}};
    EXPECT_THAT([&] { simulate(huge); }, ThrowsMessage<Unsupported>(HasSubstr("to spare")));
    Control control;
    control.cancel();
    EXPECT_THROW(sim::run(add_job(1, 1, 1), control), Cancelled);
}

TEST(Room, AProgramsLaunchNeedsRoomOnlyForRunsOfCells) {
    Job job = add_job(1, 1, 1);
    // The data fits twice over, and its single cells do not fit.
    job.buffers[0].shape = {spare_memory() / 10};
    EXPECT_THROW(sim::require_room_for(job, 1), Unsupported);
    job.placements.emplace_back();
    EXPECT_NO_THROW(sim::require_room_for(job, 1));
}

}  // namespace
}  // namespace gridlens::test
