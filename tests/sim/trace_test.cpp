// Replay::trace and Replay::threads_of.
#include <fmt/format.h>

#include "gpu/sim/replay/replay.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::string_view trace_source = R"(
__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        const float* from = a + i;
        c[i] = *from + b[i];
    }
}
__device__ int grade(int v) {
    if (v > 3) // grade first
        return 1;
    if (v == 2) { // grade second
        return v;
    }
    return v ? 7 : 8; // grade last
}
__global__ void tests(int* o) {
    int i = threadIdx.x, x = 0;
    bool flag = false;
    if (i >= 7) return; // early
    if (i & 1) { // either
        x = 5;
    } else {
        x = i;
    }
    if (i > 2) x = 1; else x = 2; // one line
    if (!(i < 2)) x += 1; // negated
    if (i > 1 && i < 4) x += 1; // both
    if (i < 1 || i > 4) x += 1; // any
    if (i > 1 && // long first
        i < 4) { // long second
        x += 1;
    }
    if (i == 1) {} // empty
    if (i == 2) flag = true; // sets flag
    if (!flag) x += 1; // tests flag
    x = i > 3 ? x : 7; // choice
    x = i > x ? i : x; // larger
    flag = i > 2 && x > 1; // logic
    if (i > 3 ? 1 : i) o[0] = i ? x : 3; // mixed
    if (i == 0) x = 4; // chain first
    else if (i == 1) x = 8; // chain second
    else x = i > 4 ? 4 : 5; // chain last
    if (grade(i) == 1) x += 1; // calls
    switch (i) { case 0: x = 1; break; case 1: x = 4; break; default: x++; } // cases
    for (int j = 0; j < i; j++) { // counted
        if (j == 1) continue; // skips
        if (j == 3) // stops
            break;
        x += j;
    }
    for (int j = 0; j < 2; j++) ; // idle
    int k = i;
    while (k > 4) k--; // shrinks
    do {
        k++;
    } while (!(k > 2)); // again
    while (true) { // forever
        if (++k > 4) break; // leaves
    }
    o[1] = x + flag;
}
struct Point { float x, y, z; };
__global__ void points(Point* p) {
    __shared__ int seen[2][4];
    Point v = p[threadIdx.x];
    int pair[2];
    pair[0] = 3;
    pair[1] = 4;
    v.y += pair[threadIdx.x % 2];
    p[threadIdx.x] = v;
    seen[1][threadIdx.x] = p[threadIdx.x + 1].z;
}
__global__ void scopes(int* o, int n) {
    int t = 1;
    for (int j = 0; j < n; ++j) {
        int t = 10 + j; // inner
        o[0] = t;
    }
    o[0] = t; // outer
}
__global__ void relay(int* o) { int seen = atomicAdd(o, 1); o[1] = o[2] + seen; }
)";

ThreadTrace trace(const Job& job, u64 thread) {
    Control control;
    return sim::Replay(job, simulate(job).launches[job.shown]).trace(thread, control);
}

std::string listed(const std::vector<VariableValue>& variables) {
    std::string text;
    for (const VariableValue& v : variables)
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", v.name, v.text.value_or("?"));
    return text;
}

std::vector<TraceStep> steps_on(const ThreadTrace& trace, std::string_view text) {
    std::vector<TraceStep> steps = trace.steps;
    std::erase_if(steps, [line = line_of(trace_source, text)](const TraceStep& step) { return step.line != line; });
    return steps;
}

Job add_job(u32 blocks, int n) {
    const std::vector<u64> shape = {static_cast<u64>(n)};
    return job_of(trace_source, "add", {{blocks}, {256}},
                  {floats("a", shape, Fill::Index), floats("b", shape, Fill::Ones), floats("c", shape)}, {n});
}

TEST(Trace, OfAWorkingAndAMaskedThread) {
    const ThreadTrace working = trace(add_job(3, 600), 517);
    const u32 line = line_of(trace_source, "c[i] =");
    EXPECT_EQ(std::tie(working.state, working.warp, working.lane), std::tuple(ThreadState::Writes, 0, 5));
    ASSERT_EQ(working.steps.size(), 5);
    EXPECT_EQ(listed(working.steps[0].before), "a=a b=b c=c n=600 i=?");
    EXPECT_EQ(listed(working.steps[0].after), "a=a b=b c=c n=600 i=517");
    EXPECT_EQ(working.steps[1].condition, true);
    EXPECT_EQ(listed(working.variables), "a=a b=b c=c n=600 i=517 from=&a[517]");
    EXPECT_THAT(working.accesses,
                ElementsAre(Access{Operation::Read, MemorySpace::Global, 0, "a", 517, false, line, "517"},
                            Access{Operation::Read, MemorySpace::Global, 1, "b", 517, false, line, "1"},
                            Access{Operation::Write, MemorySpace::Global, 2, "c", 517, false, line, "518"}));
    EXPECT_EQ(working.steps[3].accesses, working.accesses);

    const ThreadTrace masked = trace(add_job(3, 600), 600);
    EXPECT_EQ(masked.state, ThreadState::Masked);
    EXPECT_EQ(masked.steps[1].condition, false);
    EXPECT_EQ(listed(masked.variables), "a=a b=b c=c n=600 i=600");
    EXPECT_THROW(trace(add_job(3, 600), 768), BadInput);
}

TEST(Trace, RunsOnlyTheThreadsBlockWhereBlocksAreIndependent) {
    // The whole launch would need 19 GiB.
    Control control;
    sim::Replay replay(add_job(1 << 20, 1 << 28), {});
    EXPECT_EQ(replay.trace(200'000'001, control).accesses.at(2).index, 200'000'001);
}

TEST(Trace, ConditionsAreTheSourcesOwn) {
    const Job job = job_of(trace_source, "tests", {{1}, {8}}, {ints("o", {2})});
    for (int i = 0; i < 8; ++i) {
        const ThreadTrace thread = trace(job, i);
        const auto expect = [&](std::string_view text, const std::string& expected) {
            std::string found;
            for (const TraceStep& step : steps_on(thread, text))
                found += !step.condition ? "" : *step.condition ? "T" : "F";
            EXPECT_EQ(found, expected) << text << " in thread " << i;
        };
        const auto is = [](bool truth) { return std::string(truth ? "T" : "F"); };
        const auto times = [](int count, char letter) { return std::string(std::max(count, 0), letter); };
        expect("// early", is(i >= 7));
        if (i >= 7) continue;
        expect("// either", is(i % 2 == 1));
        expect("// one line", is(i > 2));
        expect("// negated", is(i >= 2));
        expect("// both", is(i > 1 && i < 4));
        expect("// any", is(i < 1 || i > 4));
        expect("// long first", i > 1 ? "" : "F");
        expect("// long second", i > 1 ? is(i < 4) : "");
        expect("// empty", is(i == 1));
        expect("// sets flag", is(i == 2));
        expect("// tests flag", is(i != 2));
        for (const char* text : {"// choice", "// larger", "// logic", "// chain last", "// cases", "// grade last"})
            expect(text, "");
        expect("// mixed", is(i != 0));
        expect("// chain first", is(i == 0));
        expect("// chain second", i == 0 ? "" : is(i == 1));
        expect("// grade first", is(i > 3));
        expect("// grade second", i > 3 ? "" : is(i == 2));
        expect("// calls", is(i > 3));
        expect("// counted", i > 3 ? "TTTT" : times(i, 'T') + "F");
        expect("// skips", std::string("FTFF").substr(0, i));
        expect("// stops", std::string("FFT").substr(0, i > 1 ? i - 1 : i));
        expect("// idle", "TTF");
        expect("// shrinks", times(i - 4, 'T') + "F");
        expect("// again", times(2 - i, 'T') + "F");
        const int passes = i < 3 ? 2 : 1;
        expect("// forever", times(passes, 'T'));
        expect("// leaves", times(passes - 1, 'F') + "T");
    }
}

TEST(Trace, ACallOfTheUsersFunctionSplitsItsStatement) {
    const ThreadTrace thread = trace(job_of(trace_source, "tests", {{1}, {8}}, {ints("o", {2})}), 2);
    EXPECT_EQ(steps_on(thread, "// calls").size(), 2);
    const TraceStep inside = steps_on(thread, "return v;").at(0);
    EXPECT_EQ(inside.depth, 1);
    EXPECT_EQ(listed(inside.after), "v=2");
}

TEST(Trace, StructsAndArrays) {
    const Buffer points = {
        "p",
        {"Point",
         12,
         {{ScalarKind::Float, 4, 0, ".x"}, {ScalarKind::Float, 4, 4, ".y"}, {ScalarKind::Float, 4, 8, ".z"}}},
        {3},
        Fill::Index};
    const Job job = job_of(trace_source, "points", {{1}, {3}}, {points});
    const ThreadTrace thread = trace(job, 1);
    EXPECT_EQ(listed(steps_on(thread, "pair[0] =").at(0).after), "p=p v={1, 1, 1} pair=?");
    EXPECT_EQ(listed(thread.variables), "p=p v={1, 5, 1} pair={3, 4}");
    std::vector<std::string> accesses;
    accesses.reserve(thread.accesses.size());
    for (const Access& access : thread.accesses)
        accesses.push_back(fmt::format("{}[{}] {}", access.array, access.index, access.value));
    EXPECT_THAT(accesses, ElementsAre("p[1] {1, 1, 1}", "p[1] {1, 5, 1}", "p[2] 2", "seen[5] 2"));
    const Access blocked = trace(job, 2).accesses.at(2);
    EXPECT_TRUE(blocked.out_of_bounds);
    EXPECT_THAT(blocked.value, IsEmpty());
}

TEST(Trace, FollowsScopesAndKeepsBothEndsOfALongRun) {
    const ThreadTrace thread = trace(job_of(trace_source, "scopes", {{1}, {1}}, {ints("o", {1})}, {5000}), 0);
    const std::vector<TraceStep> inner = steps_on(thread, "// inner");
    EXPECT_EQ(listed(inner.at(1).before), "o=o n=5000 t=? j=1");
    EXPECT_EQ(listed(inner.at(1).after), "o=o n=5000 t=11 j=1");
    EXPECT_EQ(listed(inner.back().after), "o=o n=5000 t=5009 j=4999");
    EXPECT_EQ(listed(steps_on(thread, "// outer").at(0).before), "o=o n=5000 t=1");
    EXPECT_EQ(thread.steps.size(), 4096);
    EXPECT_GE(thread.steps_left_out, 4 * 5000 - 4096);
    EXPECT_EQ(thread.accesses.size() + thread.accesses_left_out, 5001);
}

TEST(Trace, SeesEarlierBlocksAndLaunches) {
    Job job = job_of(trace_source, "relay", {{3}, {40}}, {ints("o", {3})});
    job.launches.push_back(job.launches[0]);
    job.shown = 1;
    EXPECT_EQ(listed(trace(job, 85).variables), "o=o seen=205");
}

TEST(ThreadsOf, ListsEachThreadOnceInOrder) {
    Control control;
    const Job job = job_of(trace_source, "relay", {{70}, {1000}}, {ints("o", {2})});
    sim::Replay replay(job, simulate(job).launches[0]);
    const ElementThreads counter = replay.threads_of(0, 0, control);
    EXPECT_EQ(std::tie(counter.writer_count, counter.reader_count), std::tuple(70000, 0));
    ASSERT_EQ(counter.writers.size(), 65536);
    EXPECT_EQ(counter.writers.back(), 65535);
    EXPECT_EQ(replay.threads_of(0, 2, control).reader_count, 70000);
    EXPECT_EQ(replay.threads_of(0, 3, control).reader_count, 0);
}

}  // namespace
}  // namespace gridlens::test
