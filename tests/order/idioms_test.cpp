// Idioms are notes and paint no cell. The slips that look like them stay findings.
#include "tests/order/order_jobs.h"

namespace gridlens::test {
namespace {

constexpr std::string_view idiom_source = ORDER_PRELUDE R"(
KERNEL(swap_loop) {
    int old = flags[0], expected;
    do { expected = old; old = atomicCAS(flags, expected, expected * 3 % 101 + X); } while (old != expected);
    b[X] = old;
}
KERNEL(swap_rereads) { for (int old = flags[0]; atomicCAS(flags, old, old + 2) != old; old = flags[0]) {} }
KERNEL(swap_once) { int old = flags[0]; atomicCAS(flags, old, old + 1); }
KERNEL(exchange_sum) { atomicExch(flags, flags[0] + 1); }

KERNEL(peek) {
    if (a[X] > flags[0]) atomicMax(&flags[0], a[X]);
    if (-a[X] < flags[1]) atomicMin(&flags[1], -a[X]);
}
KERNEL(peek_and) { if (X % 2 == 0 && b[X / 2] < 5) atomicAdd(&b[X / 3], 1); }
KERNEL(check_then_add) { if (flags[0] < 50) atomicAdd(flags, 1); }
KERNEL(count_then_test) { atomicAdd(flags, 1); if (flags[0] == n) b[X] = 1; }
KERNEL(largest_then_index) { atomicMax(&flags[0], a[X]); __syncthreads(); if (a[X] == flags[0]) atomicMax(&flags[1], X); }
KERNEL(count_as_index) { b[flags[0] % 1 + X] = 1; atomicAdd(flags, 1); }

KERNEL(changed) { if (a[X] % 3 == 0) flags[1] = 1; }
KERNEL(changed_to_argument) { if (a[X] % 3 == 0) flags[0] = n + 1; }
KERNEL(row_flags) { if (a[X] % 5 == 0) flags[X / 32] = 1; }
KERNEL(marks) { b[a[X] % 7] = 1; }
KERNEL(clamped) { int i = min((int)X, 99); b[i] = a[i] * 2 + n; }
KERNEL(all_clear) { __shared__ int count; count = 0; __syncthreads(); atomicAdd(&count, 1); __syncthreads(); b[X] = count; }
KERNEL(all_store_total) { __shared__ int s[64]; s[T] = a[X]; __syncthreads(); flags[B] = s[0] + s[63]; }
KERNEL(all_store_then_use) { __shared__ int scale; scale = a[B + 1]; b[X] = scale * T; }
KERNEL(set_once) { if (a[X] > 3 && !flags[0]) flags[0] = 1; }
// In a search, b has the levels and a the neighbours. Level 0 stands for a vertex that is not yet reached.
#define SEARCH(name, is_on_frontier) KERNEL(name) { \
    if (X < 2 || is_on_frontier) { int next = (a[X] / 2 + 70) % 128; if (b[next] == 0) { b[next] = n + 2; flags[0] = 1; } } }
SEARCH(search_level, b[X] == n + 1)
SEARCH(search_any_level, b[X] != 0)
KERNEL(flag_of_round) { if (a[X] % 3 == 0) flags[n] = 1; }
KERNEL(index_forgotten) { b[0] = 1; }
KERNEL(mask_index_forgotten) { if (a[X] > 3) b[0] = 1; }
KERNEL(block_forgotten) { b[T] = 1; }
KERNEL(equal_by_chance) { flags[0] = b[X]; }
KERNEL(blocks_equal_by_chance) { if (T == 0) flags[0] = b[B]; }
KERNEL(two_constants) { if (a[X] % 2 == 0) flags[0] = 1; else flags[0] = 2; }
KERNEL(flag_then_clear) { flags[0] = 1; __syncthreads(); if (X == 64) flags[0] = 0; }
KERNEL(flag_read_too_soon) { __shared__ int any; if (T == 0) any = 0; __syncthreads(); if (T > 40) any = 1; if (any) b[X] = 1; }
KERNEL(one_warp_adds) { if (X < 32) flags[0] += 1; }
KERNEL(claim) { if (!flags[0]) { flags[0] = 1; atomicAdd(&flags[1], 1); } }

KERNEL(keeps) { int own = a[X]; if (a[0] > own) own = a[0]; a[X] = own; }
KERNEL(edge_again) { if (X == 0) a[5] = 5; b[X] = a[5]; }
KERNEL(shift_of_equals) { if (X > 0) b[X - 1] = b[X]; }
KERNEL(sum_of_zeros) { if (X > 0) b[X] += b[X - 1]; }
KERNEL(cleared_too_late) { __shared__ int s[64]; s[T] = 0; b[X] = s[63 - T]; }
KERNEL(tile_of_equals) {
    __shared__ int s[64];
    int sum = 0;
    for (int round = 0; round < 2; ++round) { s[T] = b[X]; __syncthreads(); sum += s[63 - T]; }
    a[X] = sum;
}

KERNEL(volatile_flag) {
    __shared__ int data, ready;
    if (T == 0) ready = 0;
    __syncthreads();
    if (T == 40) { data = 7; if (n == 0) __threadfence_block(); VOLATILE(ready) = 1; }
    if (T == 0) { while (VOLATILE(ready) == 0) {} __threadfence_block(); b[B] = data; }
}
KERNEL(flag_tested_once) {
    if (X == 0) { b[0] = 7; __threadfence(); VOLATILE(flags[0]) = 1; }
    if (X == 64 && VOLATILE(flags[0])) { __threadfence(); a[0] = b[0]; }
}
KERNEL(ping_pong) {
    for (int round = 0; T == 0 && round < 3; ++round) {
        while (VOLATILE(flags[0]) != B) {}
        __threadfence(); b[0] += round; __threadfence();
        VOLATILE(flags[0]) = 1 - B;
    }
}
KERNEL(ticket_lock) {
    const int ticket = atomicAdd(&a[0], 1);
    while (VOLATILE(flags[0]) != ticket) {}
    __threadfence(); b[0] += 1; __threadfence();
    VOLATILE(flags[0]) += 1;
}
KERNEL(lock_without_atomic) {
    if (T != 0) return;
    while (VOLATILE(flags[0]) != 0) {}
    VOLATILE(flags[0]) = 1;
    __threadfence(); b[0] += 1; __threadfence();
    VOLATILE(flags[0]) = 0;
}
KERNEL(counter_without_atomic) { if (T == 0) { VOLATILE(flags[0]) += 1; while (VOLATILE(flags[0]) < gridDim.x) {} } }
KERNEL(lockstep_maximum) {
    __shared__ volatile int v[64];
    v[T] = a[X];
    __syncthreads();
    for (int gap = 16; T < 32 && gap > 0; gap /= 2) if (v[T] < v[T + gap]) v[T] = v[T + gap];
    if (T == 0) b[B] = v[0];
}
KERNEL(rounds_without_barrier) {
    __shared__ volatile int again;
    int left = T % 3;
    do { if (T == 0) again = 0; __syncthreads(); if (left-- > 0) again = 1; __syncthreads(); } while (again);
}

KERNEL(returns) { if (T >= 50 || n < 0) return; for (int k = 0; k < 2; ++k) { b[X] += k; __syncthreads(); } }
__device__ void body_with_return(int* b) { if (T < 3) { b[X] = 1; return; } __syncthreads(); b[X] = 2; }
KERNEL(returns_in_call) { body_with_return(b); }
KERNEL(returns_in_call_and_goes_on) { body_with_return(b); a[X] = 0; }
KERNEL(skips_and_goes_on) { if (T < 32) __syncthreads(); b[X] = 1; }
KERNEL(skips_in_loop) { for (int half = 32; half > 0; half /= 2) if (T < half) { b[X] += 1; __syncthreads(); } }
KERNEL(uneven_loop) { for (int i = T; i < 100; i += 64) { b[X] += 1; __syncthreads(); } }
KERNEL(returns_then_skips) { if (T >= 60) return; __syncthreads(); if (T < 32) __syncthreads(); b[X] = 1; }
)";

Record run_idiom(std::string_view kernel, int n = 0) {
    return simulate(order_job(idiom_source, kernel, {{2}, {64}}, n));
}

TEST(Idioms, AreNotesAndPaintNoCell) {
    using enum Idiom;
    const std::vector<std::pair<std::string, Idiom>> all = {{"swap_loop", FirstOfSwap},
                                                            {"swap_rereads", FirstOfSwap},
                                                            {"peek", Peek},
                                                            {"peek_and", Peek},
                                                            {"changed", SameValue},
                                                            {"changed_to_argument", SameValue},
                                                            {"row_flags", SameValue},
                                                            {"marks", SameValue},
                                                            {"clamped", SameValue},
                                                            {"all_clear", SameValue},
                                                            {"all_store_total", SameValue},
                                                            {"all_store_then_use", SameValue},
                                                            {"set_once", SameValue},
                                                            {"search_level", SameValue},
                                                            {"flag_of_round", SameValue},
                                                            {"keeps", OldValue},
                                                            {"edge_again", OldValue},
                                                            {"volatile_flag", VolatileFlag},
                                                            {"flag_tested_once", VolatileFlag},
                                                            {"ping_pong", VolatileFlag},
                                                            {"ticket_lock", VolatileFlag},
                                                            {"returns", EarlyReturn},
                                                            {"returns_in_call", EarlyReturn}};
    for (const auto& [kernel, idiom] : all) {
        SCOPED_TRACE(kernel);
        const Job job = order_job(idiom_source, kernel, {{2}, {64}});
        const Record record = simulate(job);
        EXPECT_EQ(slips_in(record), "");
        EXPECT_THAT(idioms_in(record), testing::Contains(idiom));
        EXPECT_EQ(raced_cells(record), 0U);
        EXPECT_GE(findings::verdict_of(job, record).notes.size(), idioms_in(record).size());
    }
}

TEST(Idioms, DoNotExcuseTheSlipsThatLookLikeThem) {
    const std::vector<std::pair<std::string, std::string>> all = {{"swap_once", "read-write-race flags"},
                                                                  {"exchange_sum", "read-write-race flags"},
                                                                  {"check_then_add", "read-write-race flags"},
                                                                  {"count_then_test", "read-write-race flags"},
                                                                  {"largest_then_index", "read-write-race flags"},
                                                                  {"count_as_index", "read-write-race flags"},
                                                                  {"index_forgotten", "write-race b"},
                                                                  {"mask_index_forgotten", "write-race b"},
                                                                  {"block_forgotten", "write-race b"},
                                                                  {"equal_by_chance", "write-race flags"},
                                                                  {"blocks_equal_by_chance", "write-race flags"},
                                                                  {"two_constants", "write-race flags"},
                                                                  {"flag_then_clear", "write-race flags"},
                                                                  {"flag_read_too_soon", "read-write-race any"},
                                                                  {"search_any_level", "read-write-race b"},
                                                                  {"one_warp_adds", "write-race flags"},
                                                                  {"claim", "read-write-race flags"},
                                                                  {"shift_of_equals", "read-write-race b"},
                                                                  {"sum_of_zeros", "read-write-race b"},
                                                                  {"cleared_too_late", "read-write-race s"},
                                                                  {"tile_of_equals", "read-write-race s"},
                                                                  {"lock_without_atomic", "write-race flags"},
                                                                  {"counter_without_atomic", "read-write-race flags"},
                                                                  {"lockstep_maximum", "read-write-race v"},
                                                                  {"rounds_without_barrier", "read-write-race again"},
                                                                  {"returns_in_call_and_goes_on", "barrier-divergence"},
                                                                  {"skips_and_goes_on", "barrier-divergence"},
                                                                  {"skips_in_loop", "barrier-divergence"},
                                                                  {"uneven_loop", "barrier-divergence"},
                                                                  {"returns_then_skips", "barrier-divergence"}};
    for (const auto& [kernel, slip] : all) EXPECT_THAT(slips_in(run_idiom(kernel)), testing::HasSubstr(slip)) << kernel;
    EXPECT_EQ(slips_in(run_idiom("volatile_flag", 1)), "read-write-race data") << "the flag has no fence";
}

TEST(Idioms, LeaveOnlyTheElementsOfASlipPainted) {
    constexpr std::string_view both = ORDER_PRELUDE "KERNEL(both) { flags[0] = 1; flags[1] = X; }";
    const Record record = simulate(order_job(both, "both", {{2}, {64}}));
    const Fault& fault = record.launches[0].faults.at(0);
    EXPECT_EQ(std::tuple(fault.idiom, fault.index, fault.elements), std::tuple(Idiom::None, 1, 1U));
    EXPECT_EQ(raced_cells(record), 1U);
}

}  // namespace
}  // namespace gridlens::test
