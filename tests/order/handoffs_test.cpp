// Data that one block hands to another through a fence and an atomic.
#include "tests/order/order_jobs.h"

namespace gridlens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view handoff_source = ORDER_PRELUDE R"(
__device__ void add_up(int* a, int* b) { int sum = 0; for (int k = 0; k < gridDim.x; ++k) sum += b[k * 32]; a[0] = sum; }
KERNEL(last_block) {
    __shared__ bool is_last;
    if (n == 5) __threadfence();
    if (T == 1) b[B * 32] = B;
    if (n != 3 && n != 5) __threadfence();
    __syncthreads();
    if (T == 0 && n == 3) __threadfence();
    if (T == 0) is_last = atomicAdd(flags, 1) == gridDim.x - 1;
    if (T == 0 && n == 2) __threadfence();
    __syncthreads();
    if (n == 0 || n == 3 || n == 5) __threadfence();
    if (n == 4) __threadfence_block();
    if (is_last && T == 2) add_up(a, b);
}
KERNEL(thrown_away) {
    if (T != 0) return;
    b[B * 32] = B;
    __threadfence();
    atomicAdd(flags, 1);
    if (B == gridDim.x - 1) add_up(a, b);
}
KERNEL(never_read) {
    __shared__ bool is_last;
    if (T == 0) { b[B * 32] = B; __threadfence(); is_last = atomicAdd(flags, 1) == gridDim.x - 1; }
    __syncthreads();
    if (X == blockDim.x * gridDim.x - 1) add_up(a, b);
}
KERNEL(through_warp_and_block) {
    __shared__ int warps_done;
    if (T == 0) warps_done = 0;
    __syncthreads();
    if (T == 1) b[B * 32] = B;
    __syncwarp();
    if (T % 32 != 0) return;
    __threadfence_block();
    if (atomicAdd(&warps_done, 1) != 1) return;
    __threadfence();
    if (atomicAdd(flags, 1) != gridDim.x - 1) return;
    __threadfence();
    add_up(a, b);
}
// The receiver is block `n % 2`. It reads b[n / 2 % 100] early, and from n = 1000 on it takes a precaution.
KERNEL(early_read) {
    if (T == 0 && B != n % 2) { b[0] = 42; __threadfence(); atomicExch(flags, 1); }
    if (B != n % 2) return;
    if (T == 33) a[1] = b[n % 1000 / 2];  // the early read
    __syncthreads();
    if (T != 0) return;
    while (atomicAdd(flags, 0) == 0) {}
    if (n / 1000 == 1) __threadfence();
    a[0] = n / 1000 == 2 ? VOLATILE(b[0]) : n / 1000 == 3 ? __ldcg(b) : b[0];
}
KERNEL(no_fence) {
    if (X == 0) { b[0] = 42; atomicExch(flags, 1); }
    if (X == 64) { while (atomicAdd(flags, 0) == 0) {} a[0] = b[0]; }
}
KERNEL(cleared_in_kernel) {
    if (X == 0) flags[0] = 0;
    __syncthreads();  // no grid barrier
    atomicAdd(flags, a[X]);
}
__device__ void wait_for_all() { __syncthreads(); }
KERNEL(two_phases) {
    b[X] = X;
    if (n == 0) wait_for_all();
    a[X] = b[(X + 64) % 128];
}
KERNEL(no_barrier) { b[X] = X; a[X] = b[(X + 64) % 128]; __syncthreads(); }
)";

Job handoff_job(std::string_view kernel, int n = 0, u32 blocks = 2) {
    return order_job(handoff_source, kernel, {{blocks}, {64}}, n);
}

TEST(Handoffs, AreCleanWithAFenceOnEachSide) {
    for (const int n : {0, 2, 3})
        EXPECT_THAT(simulate(handoff_job("last_block", n, 4)).launches[0].faults, IsEmpty()) << n;
    EXPECT_THAT(simulate(handoff_job("through_warp_and_block", 0, 4)).launches[0].faults, IsEmpty());
}

TEST(Handoffs, GiveAReaderWithNoFenceANote) {
    for (const int n : {1, 4}) {
        const Record record = simulate(handoff_job("last_block", n, 4));
        EXPECT_EQ(slips_in(record), "");
        EXPECT_THAT(idioms_in(record), ElementsAre(Idiom::UnfencedReader));
        EXPECT_EQ(raced_cells(record), 0U);
    }
}

TEST(Handoffs, NeedAFenceAfterTheWrite) {
    EXPECT_EQ(slips_in(simulate(handoff_job("last_block", 5, 4))), "read-write-race b");
    EXPECT_THAT(message_in(handoff_job("no_fence"), FindingKind::ReadWriteRace), HasSubstr("without a fence"));
}

TEST(Handoffs, ReachOnlyAThreadThatActsOnTheResult) {
    for (const char* kernel : {"thrown_away", "never_read"})
        EXPECT_THAT(message_in(handoff_job(kernel, 0, 4), FindingKind::ReadWriteRace), HasSubstr("decides nothing"))
            << kernel;
}

TEST(Handoffs, AreRacesWhereTheBlockHadReadTheCacheLine) {
    for (const int receiver : {0, 1}) {
        SCOPED_TRACE(receiver);
        EXPECT_THAT(message_in(handoff_job("early_read", 2 * 31 + receiver), FindingKind::ReadWriteRace),
                    HasSubstr(fmt::format("cache line on line {}", line_of(handoff_source, "the early read"))));
        for (const int safe : {2 * 32, 1002, 2002, 3002})
            EXPECT_EQ(slips_in(simulate(handoff_job("early_read", safe + receiver))), "") << safe;
    }
}

TEST(GridBarrierCause, IsGivenOnlyWhereABarrierStandsBetweenTheAccesses) {
    EXPECT_THAT(message_in(handoff_job("cleared_in_kernel"), FindingKind::WriteRace),
                testing::AllOf(HasSubstr(fmt::format("barrier on line {} waits only for the threads of its own block",
                                                     line_of(handoff_source, "no grid barrier"))),
                               HasSubstr("before the launch")));
    EXPECT_THAT(message_in(handoff_job("two_phases"), FindingKind::ReadWriteRace), HasSubstr("two launches"));
    EXPECT_THAT(message_in(handoff_job("no_barrier"), FindingKind::ReadWriteRace), HasSubstr("No barrier reaches"));
}

}  // namespace
}  // namespace gridlens::test
