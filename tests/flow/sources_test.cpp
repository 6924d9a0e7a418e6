// Which elements a value comes from, and which it goes to. Each expectation is worked out from the kernel's text.
#include "gpu/flow/follower.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

using Named = std::map<std::string, std::vector<u32>>;

std::vector<u32> run_of(u32 first, u32 count, u32 step = 1) {
    std::vector<u32> indices(count);
    for (u32 at = 0; at < count; ++at) indices[at] = first + at * step;
    return indices;
}

struct Followed {
    explicit Followed(const Job& job) : follower(job, simulate(job).launches) {}

    flow::Element element(std::string_view name, u32 index) const {
        const auto arrays = follower.arrays();
        return {static_cast<u32>(std::ranges::find(arrays, name, &Array::name) - arrays.begin()), index};
    }
    Named named(const flow::Indices& indices) const {
        Named all;
        for (std::size_t array = 0; array < indices.size(); ++array) {
            if (!indices[array].empty()) all[follower.arrays()[array].name] = indices[array];
        }
        return all;
    }
    Named sources(std::string_view name, u32 index) {
        return named(follower.leading_to(element(name, index), {}, control).sources(element(name, index)));
    }
    Named feeds(std::string_view name, u32 index) {
        return named(follower.following(element(name, index), {}, control).feeds(element(name, index)));
    }

    flow::Follower follower;
    Control control;
};

constexpr std::string_view flowing = R"(
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
__device__ int table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
__device__ int ready[4];

__global__ void gather(const int* key, const int* in, int* out) {
  int i = threadIdx.x;
  if (in[7 - i] >= 0) out[i] = in[key[i] % 8] + __ldg(&table[key[i] % 8]);
}
__global__ void choose(const int* a, const int* b, int* out) {
  int i = threadIdx.x, x = a[i], y = b[i];
  out[i] = x < y ? x : y;
  out[4 + i] = min(x, y);
  out[8 + i] = x < y;
  out[12 + i] = i * x + (x & y);
}
struct Pair { int first, second; };
__device__ Pair swapped(Pair pair) { return {pair.second, pair.first}; }
__device__ int deep(const int* values, int count) { return count == 0 ? 0 : values[0] + deep(values + 1, count - 1); }
__global__ void through_calls(const int* in, int* out) {
  Pair pair = swapped({in[0], in[1]});
  out[0] = pair.first;
  int kept[4];
  for (int k = 0; k < 4; k++) kept[k] = in[2 + k];
  kept[1] = 0;
  out[1] = deep(kept, 3);
}
__global__ void wide(const int* in, int* out) {
  ((int4*)out)[0] = ((const int4*)in)[1];
  long long both = ((const long long*)in)[0];
  out[4] = both >> 32;
  out[5] = ((in[2] & 0xff) << 8 | (in[3] & 0xff)) >> 8;
}
__global__ void curves(const float* in, float* out) { out[threadIdx.x] = sinf(in[threadIdx.x] * 1e6f) + powf(2, in[0]); }
__global__ void bins(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&out[i % 3], in[i]);
}
__global__ void swap_in(const int* in, int* out) {
  int old = out[0], seen;
  do old = atomicCAS(out, seen = old, old + in[threadIdx.x]); while (old != seen);
  out[2 + threadIdx.x] = atomicExch(out + 1, in[threadIdx.x]);
}
__global__ void relay(const int* in, int* out) {
  int b = blockIdx.x;
  out[b] = in[b] + (b >= 2 ? out[b - 2] : 0);
}
__global__ void backwards(const int* in, volatile int* out) {
  int b = blockIdx.x;
  if (b < 3) while (atomicAdd(&ready[b + 1], 0) == 0) {}
  __threadfence();
  out[b] = in[b] + (b < 3 ? out[b + 1] : 0);
  __threadfence();
  atomicExch(&ready[b], 1);
}
__global__ void lanes(const int* in, int* out) {
  namespace cg = cooperative_groups;
  int t = threadIdx.x;
  out[t] = (int)__shfl_sync(~0u, (double)in[t], in[31 - t]);
  out[32 + t] = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), in[t], cg::plus<int>());
}
__global__ void add_next(int* data, int step) {
  if (threadIdx.x % (2 * step) == 0) data[threadIdx.x] += data[threadIdx.x + step];
}
)";

Job flow_job(std::string_view kernel, u32 blocks, u32 threads, std::vector<Buffer> buffers) {
    return job_of(flowing, kernel, {.grid = {blocks}, .block = {threads}}, std::move(buffers));
}

TEST(Sources, AnIndexOrAConditionIsNoSource) {
    Followed run(
        flow_job("gather", 1, 8, {ints("key", {8}, Fill::Ones), ints("in", {8}, Fill::Index), ints("out", {8})}));
    EXPECT_EQ(run.sources("out", 3), (Named{{"in", {1}}, {"table", {1}}}));
    EXPECT_EQ(run.feeds("key", 3), Named());
    EXPECT_EQ(run.feeds("table", 1), (Named{{"out", run_of(0, 8)}}));
    EXPECT_EQ(run.sources("in", 3), Named());
}

TEST(Sources, AChoiceHasOnlyTheChosenValueAndAZeroHidesNothing) {
    Followed run(
        flow_job("choose", 1, 4, {ints("a", {4}, Fill::Index), ints("b", {4}, Fill::Ones), ints("out", {16})}));
    EXPECT_EQ(run.sources("out", 0), (Named{{"a", {0}}}));
    EXPECT_EQ(run.sources("out", 3), (Named{{"b", {3}}}));
    EXPECT_EQ(run.sources("out", 7), (Named{{"a", {3}}, {"b", {3}}}));
    EXPECT_EQ(run.sources("out", 8), (Named{{"a", {0}}, {"b", {0}}}));
    EXPECT_EQ(run.sources("out", 12), (Named{{"a", {0}}, {"b", {0}}}));
}

TEST(Sources, TheFieldsOfAStructAndTheElementsOfALocalArrayStayApart) {
    Followed run(flow_job("through_calls", 1, 1, {ints("in", {6}, Fill::Random), ints("out", {2})}));
    EXPECT_EQ(run.sources("out", 0), (Named{{"in", {1}}}));
    EXPECT_EQ(run.sources("out", 1), (Named{{"in", {2, 4}}}));
}

TEST(Sources, TheBytesOfAWideValueStayApart) {
    Followed run(flow_job("wide", 1, 1, {ints("in", {8}, Fill::Random), ints("out", {6})}));
    EXPECT_EQ(run.sources("out", 2), (Named{{"in", {6}}}));
    EXPECT_EQ(run.sources("out", 4), (Named{{"in", {1}}}));
    EXPECT_EQ(run.sources("out", 5), (Named{{"in", {2}}}));
}

TEST(Sources, ALibraryFunctionsResultComesFromItsArgumentsAndNotFromItsTables) {
    Followed run(flow_job("curves", 1, 4, {floats("in", {4}, Fill::Index), floats("out", {4})}));
    EXPECT_EQ(run.sources("out", 3), (Named{{"in", {0, 3}}}));
}

TEST(Sources, AtomicsGatherValuesFromAllBlocks) {
    Followed run(flow_job("bins", 4, 6, {ints("in", {24}, Fill::Index), ints("out", {3}, Fill::Zeros)}));
    EXPECT_EQ(run.sources("out", 1), (Named{{"in", run_of(1, 8, 3)}, {"out", {1}}}));
    EXPECT_EQ(run.feeds("in", 8), (Named{{"out", {2}}}));
    const flow::History history = run.follower.leading_to({1, 1}, {}, run.control);
    EXPECT_EQ(history.text(history.latest({1, 1}).at(0)), "92");
}

TEST(Sources, AnExchangeReplacesAValueAndASwapLoopAddsToIt) {
    Followed run(flow_job("swap_in", 1, 4, {ints("in", {4}, Fill::Ones), ints("out", {6}, Fill::Zeros)}));
    EXPECT_EQ(run.sources("out", 0), (Named{{"in", run_of(0, 4)}, {"out", {0}}}));
    EXPECT_EQ(run.sources("out", 1), (Named{{"in", {3}}}));
    EXPECT_EQ(run.sources("out", 2), (Named{{"out", {1}}}));
    EXPECT_EQ(run.sources("out", 4), (Named{{"in", {1}}}));
}

TEST(Sources, ValuesPassFromBlockToBlock) {
    Followed run(flow_job("relay", 8, 1, {ints("in", {8}, Fill::Index), ints("out", {8})}));
    EXPECT_EQ(run.sources("out", 5), (Named{{"in", {1, 3, 5}}}));
    EXPECT_EQ(run.control.progress(), 1);
    EXPECT_EQ(run.feeds("in", 2), (Named{{"out", {2, 4, 6}}}));
    const flow::History own = run.follower.block(5, run.control);
    EXPECT_EQ(run.named(own.sources({1, 5})), (Named{{"in", {5}}, {"out", {3}}}));
    EXPECT_EQ(own.text(own.latest({1, 5}).at(0)), "9");
    EXPECT_TRUE(std::ranges::none_of(own.values(), &flow::Value::unset));
}

TEST(Sources, BlocksThatWaitForLaterOnesAreFollowed) {
    Followed run(flow_job("backwards", 4, 1, {ints("in", {4}, Fill::Index), ints("out", {4})}));
    EXPECT_EQ(run.sources("out", 1), (Named{{"in", {1, 2, 3}}}));
    EXPECT_EQ(run.feeds("in", 2), (Named{{"out", {0, 1, 2}}}));
    EXPECT_EQ(run.named(run.follower.block(1, run.control).sources({1, 1})), (Named{{"in", {1}}, {"out", {2}}}));
}

TEST(Sources, ValuesPassThroughShuffles) {
    Followed run(flow_job("lanes", 1, 32, {ints("in", {32}, Fill::Index), ints("out", {64})}));
    EXPECT_EQ(run.sources("out", 4), (Named{{"in", {27}}}));
    EXPECT_EQ(run.sources("out", 32 + 11), (Named{{"in", run_of(8, 8)}}));
}

TEST(Sources, AreAsTheyStoodBeforeTheShownLaunch) {
    Job job = job_of(flowing, "add_next", {.block = {8}}, {ints("data", {8}, Fill::Index)}, {1});
    job.launches.push_back(job.launches[0]);
    job.launches[1].arguments[1] = scalar(2);
    job.shown = 1;
    Followed run(job);
    EXPECT_EQ(run.sources("data", 4), (Named{{"data", {4, 6}}}));
    EXPECT_EQ(run.follower.before(0, run.control).cell<int>(4), 4 + 5);
    EXPECT_EQ(run.follower.after(0, run.control).cell<int>(4), 4 + 5 + 6 + 7);
}

TEST(Sources, AFootprintHasEachElementOnceAndAnAtomicReadsAndWrites) {
    Followed run(flow_job("bins", 4, 6, {ints("in", {24}, Fill::Index), ints("out", {3}, Fill::Zeros)}));
    const flow::Footprint footprint = run.follower.footprint(2, run.control);
    EXPECT_EQ(run.named(footprint.read), (Named{{"in", run_of(12, 6)}, {"out", run_of(0, 3)}}));
    EXPECT_EQ(run.named(footprint.written), (Named{{"out", run_of(0, 3)}}));
}

}  // namespace
}  // namespace gridlens::test
