// Whole kernels whose results are known: divergence, synchronisation, calls and CUDA's libraries.
#include <cmath>

#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::string_view kernels_source = R"(
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#define T threadIdx.x
__global__ void rejoins(int* o) {
    int n = 0;
    for (int j = 0; j < T; ++j) n += T % 2 ? j : 1;
    o[T] = n < 0 ? 0 : __activemask();
}
__global__ void halves(int* o) {
    __shared__ int s[64];
    if (T >= 60) return;
    if (T % 2) { s[T] = T; __syncthreads(); o[T] = s[59 - T]; }
    else { s[T] = T; __syncthreads(); o[T] = s[59 - T]; }
}
__global__ void swaps(int* o) {
    int got;
    if (T < 16) { got = __shfl_xor_sync(~0u, T, 16); __syncwarp(); }
    else { got = __shfl_xor_sync(~0u, T * 2, 16); __syncwarp(); }
    o[T] = got;
}
__global__ void lock(int* o) {
    while (atomicCAS(o, 0, 1) != 0) {}
    ((volatile int*)o)[1] += 1;
    atomicExch(o, 0);
}
__global__ void waits(int* o) {
    __shared__ volatile int flag;
    if (T == 0) flag = 0;
    __syncthreads();
    if (T == 63) flag = 5;
    while (flag == 0) {}
    o[T] = flag;
}
__global__ void stuck(int* o) { if (T < 16) __syncwarp(); else __syncthreads(); }
__global__ void polls(int* o) {
    int lanes = __ballot_sync(~0u, T % 4 == 0), alike = __match_any_sync(~0u, T / 30);
    int count = __syncthreads_count(T < 40), all = __syncthreads_and(T < 40), any = __syncthreads_or(T == 63);
    int up = __shfl_up_sync(~0u, T, 3, 8), down = __shfl_down_sync(~0u, T, 3), pick = __shfl_sync(~0u, T, 9, 8);
    if (T == 33) { o[0] = lanes; o[1] = alike; o[2] = count; o[3] = all; o[4] = any; o[5] = up; o[6] = down; o[7] = pick; }
}
__global__ void tiles(int* o) {
    namespace cg = cooperative_groups;
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    int sum = T;
    for (int by = 4; by > 0; by /= 2) sum += tile.shfl_down(sum, by);
    tile.sync();
    if (tile.thread_rank() == 0) o[T / 8] = sum;
    cg::this_thread_block().sync();
}
__device__ int fibonacci(int n) { int kept[1] = {n}; return n < 2 ? n : fibonacci(n - 1) + fibonacci(kept[0] - 2); }
__global__ void recurses(int* o) { o[T] = fibonacci(T); }
__device__ int forever(int n) { return forever(n + 1) + 1; }
__global__ void bottomless(int* o) { o[0] = forever(0); }
struct Shape { __device__ virtual int sides() const = 0; };
struct Triangle : Shape { __device__ int sides() const override { return 3; } };
struct Square : Shape { __device__ int sides() const override { return 4; } };
struct Trio { char a; double b; short c[3]; };
__device__ Trio changed(Trio t, int at) { t.c[at] += t.a; t.b *= 2; return t; }
__global__ void objects(int* o) {
    Triangle triangle; Square square;
    const Shape* shape = T % 2 ? (Shape*)&triangle : &square;
    Trio t = changed({-2, 50, {10, 20, 30}}, T % 3);
    o[T] = shape->sides() + t.b + t.c[1];
}
__global__ void maths(float* o) {
    float x = 0.37f + T * T * T * 9;
    o += 8 * T;
    o[0] = sinf(x); o[1] = expf(1 / x); o[2] = logf(x); o[3] = powf(x, 1.5f); o[4] = sqrtf(x);
    o[5] = cos((double)x * 1e9); o[6] = fmodf(x, 7) + atan2(1.0, (double)x);
    o[7] = __half2float(__hfma(__float2half(T), __float2half(0.5f), __float2half(1)));
}
__global__ void product(const int* a, int* c, int n) {
    __shared__ int left[8][8], right[8][8];
    int x = blockIdx.x * 8 + T, y = blockIdx.y * 8 + threadIdx.y, sum = 0;
    for (int t = 0; t < n; t += 8) {
        left[threadIdx.y][T] = a[y * n + t + T];
        right[threadIdx.y][T] = a[(t + threadIdx.y) * n + x];
        __syncthreads();
        for (int k = 0; k < 8; ++k) sum += left[threadIdx.y][k] * right[k][T];
        __syncthreads();
    }
    c[y * n + x] = sum;
}
)";

Record run(std::string_view kernel, u32 threads, u64 results) {
    return simulate(job_of(kernels_source, kernel, {{1}, {threads}}, {ints("o", {results})}));
}

std::vector<int> clean_results(std::string_view kernel, u32 threads, u64 results) {
    const Record record = run(kernel, threads, results);
    EXPECT_THAT(record.launches[0].faults, IsEmpty());
    return values(record);
}

TEST(Divergence, LanesRejoinAfterLoopsOfDifferentLengths) {
    EXPECT_THAT(clean_results("rejoins", 20, 20), Each(0xfffff));
}

TEST(Divergence, HalvesMeetAtDifferentBarriersAndExitedThreadsCountAsArrived) {
    const Record record = run("halves", 64, 60);
    EXPECT_EQ(record.launches[0].faults.at(0).kind, FindingKind::BarrierDivergence);
    const std::vector<int> results = values(record);
    for (int i = 0; i < 60; ++i) EXPECT_EQ(results[i], 59 - i);
}

TEST(Divergence, HalvesShuffleFromDifferentPlaces) {
    const std::vector<int> results = clean_results("swaps", 32, 32);
    for (int i = 0; i < 32; ++i) EXPECT_EQ(results[i], i < 16 ? 2 * (i + 16) : i - 16);
}

TEST(Divergence, SpinningLetsOtherLanesAndWarpsRun) {
    EXPECT_THAT(values(run("lock", 100, 2)), ElementsAre(0, 100));
    EXPECT_THAT(values(run("waits", 64, 64)), Each(5));
}

TEST(Divergence, ADeadlockIsNoProgress) {
    EXPECT_EQ(run("stuck", 32, 1).launches[0].faults.at(0).kind, FindingKind::NoProgress);
}

TEST(Kernels, VotesShufflesAndTiles) {
    EXPECT_THAT(clean_results("polls", 64, 8), ElementsAre(0x11111111, 0x0fffffff, 40, 0, 1, 33, 36, 33));
    EXPECT_THAT(clean_results("tiles", 24, 3), ElementsAre(28, 92, 156));
}

TEST(Kernels, RecursionVirtualCallsAndStructs) {
    EXPECT_THAT(clean_results("recurses", 10, 10), ElementsAre(0, 1, 1, 2, 3, 5, 8, 13, 21, 34));
    EXPECT_THAT(run("bottomless", 1, 1).launches[0].faults.at(0).detail, testing::HasSubstr("1,024 deep"));
    EXPECT_THAT(clean_results("objects", 5, 5), ElementsAre(124, 121, 124, 123, 122));
}

TEST(Kernels, TheMathsLibrary) {
    const Record record = simulate(job_of(kernels_source, "maths", {{1}, {32}}, {floats("o", {32, 8})}));
    EXPECT_THAT(record.launches[0].faults, IsEmpty());
    const std::vector<float> results = values<float>(record);
    for (u32 t = 0; t < 32; ++t) {
        const double x = 0.37F + static_cast<float>(t * t * t * 9);
        const std::array expected = {std::sin(x),
                                     std::exp(1 / x),
                                     std::log(x),
                                     std::pow(x, 1.5),
                                     std::sqrt(x),
                                     std::cos(x * 1e9),
                                     std::fmod(x, 7) + std::atan2(1.0, x),
                                     t / 2.0 + 1};
        for (u32 at = 0; at < 8; ++at)
            EXPECT_NEAR(results[8 * t + at], expected[at], 5e-7 * std::abs(expected[at])) << t << ", " << at;
    }
}

TEST(Kernels, ATiledProduct) {
    constexpr u32 n = 24;
    const Record record = simulate(
        job_of(kernels_source, "product", {{3, 3}, {8, 8}}, {ints("a", {n, n}, Fill::Random), ints("c", {n, n})}, {n}));
    EXPECT_THAT(record.launches[0].faults, IsEmpty());
    EXPECT_TRUE(record.launches[0].blocks_independent && !record.launches[0].blocks_disjoint);
    const std::vector<int> a = values(record, 0), c = values(record, 1);
    for (u32 at = 0; at < n * n; ++at) {
        int sum = 0;
        for (u32 k = 0; k < n; ++k) sum += a[at / n * n + k] * a[k * n + at % n];
        ASSERT_EQ(c[at], sum);
    }
}

}  // namespace
}  // namespace gridlens::test
