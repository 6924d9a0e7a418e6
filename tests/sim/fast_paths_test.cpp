// The fast paths and the threads must leave exactly the plain path's record.
#include <fmt/format.h>

#include <random>
#include <thread>

#include "gpu/sim/launches.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {
namespace fast_paths {

// Every kernel takes the same arguments, so that any job can run any of them.
constexpr std::string_view source = R"(
#include <cassert>
#include <cstdio>
#define KERNEL(name, T) __global__ void name(T* a, T* b, T* c, int n, int off, int step)
#define T_RANK (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#define B_SIZE (blockDim.x * blockDim.y * blockDim.z)
#define B_RANK (blockIdx.x + gridDim.x * blockIdx.y)
#define RANK (int)(B_RANK * B_SIZE + T_RANK)
#define ADD { int i = RANK; if (i < n) c[i * step + off] = a[i] + b[i + off]; }
struct Padded { short s; char c; int i; };
__device__ float table[4096];
__constant__ float weights[32] = {1, 2, 3, 4, 5};
KERNEL(add, float) ADD
KERNEL(add_doubles, double) ADD
KERNEL(add_bytes, signed char) { int i = RANK; if (i < n) c[i * step + off] = (a[i] * 3 + b[i + off]) / 2; }
KERNEL(add_shorts, short) ADD
KERNEL(triples, float3) { int i = RANK; if (i < n) { c[i] = a[i + off]; if (step > 1) c[i].y += 1; } }
KERNEL(padded, Padded) { int i = RANK; if (i < n) { c[i].s = a[i].c; c[i].i = 1; if (step == 1) c[i].c = 2; b[i] = c[i]; } }
KERNEL(matrix, float) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned width = gridDim.x * blockDim.x + off;
    if (y * width + x >= n) return;
    float* row = c + (size_t)y * width;
    row[x] = a[y * width + x] + b[x] + b[y];
}
KERNEL(shifted, float) { int i = RANK + (off & 15); if (i < n) { c[i] = a[i] + b[i % 64 + 5]; b[i + 64] = step == 1 ? 1 : c[i]; } }
KERNEL(backwards, float) { int i = RANK; if (i < n) (c + n)[i - n] = (a + n - 1)[-i] + (b - off)[(long long)i + off]; }
KERNEL(in_place, float) { for (int i = RANK; i < n; i += gridDim.x * gridDim.y * B_SIZE) c[i] = 2 * a[i + off] + c[i]; }
KERNEL(again, float) { int i = RANK; if (i < n) { c[i] = 0; for (int k = 0; k <= step; ++k) c[i] += a[i + k * off]; } }
KERNEL(stencil, float) { int i = RANK; if (i > 0 && i < n) c[i] = a[i - 1] + a[i] + a[i + step]; }
KERNEL(halves, float) { int i = RANK; if (i < n) c[i / 32 * 32 + i % 16 + (i & 16) / 16 * off] = a[i % 16]; }
KERNEL(gather, int) { int i = RANK; if (i < n) c[i] = b[(a[i] * 37u + i * step) % (n + 1u)] / (i % 7 - 3) + off % (i - 9); }
KERNEL(crooked, float) { int i = RANK; if (i < n) ((float*)((char*)c + (i / 512 == step ? off : 0)))[i] = a[i]; }
KERNEL(either, float) { int i = RANK; if (i < n) c[i] = (i % (step + 40) < 35 ? a : b)[i]; }
KERNEL(late, float) { int i = RANK; if (i < n) c[i] = a[i]; if (i == n - 1) { if (step == 1) b[i] = c[3]; else a[off] = 1; } }
KERNEL(in_block, float) {
    int i = RANK;
    if (i < n) c[i] = a[i];
    if (off != 1) __syncthreads();
    if (i < n) b[i] = c[B_RANK * B_SIZE + (T_RANK + step) % B_SIZE];
}
KERNEL(sums, float) {
    __shared__ float part[1024];
    int t = T_RANK;
    if (RANK < n || off != 1) part[t] = a[RANK];
    __syncthreads();
    for (int half = B_SIZE / 2; half > 0; half /= 2) {
        if (t < half) part[t] += part[t + half];
        if (step != 2 || B_RANK < 3) __syncthreads();
    }
    if (t == 0) c[B_RANK] = part[0];
}
KERNEL(tiles, float) {
    extern __shared__ float tile[];
    int t = T_RANK;
    float sum = 0;
    for (int round = 0; round < 3; ++round) {
        tile[t / (step == 3 ? 2 : 1)] = a[round * B_SIZE + t];
        __syncthreads();
        for (int k = 0; k < 3; ++k) sum += tile[t / 16 * 16 + k] * tile[(t + off) % 16];
        if (step != 2) __syncthreads();
    }
    if (RANK < n) c[RANK] = sum;
}
KERNEL(leaves, float) { int i = RANK; if (i >= n) return; c[i] = 1; __syncthreads(); b[i] = c[i]; }
KERNEL(bins, int) { int i = RANK; if (i < n) b[i] = atomicAdd(&c[step == 1 ? B_RANK : a[i] % 50], 1); }
KERNEL(fenced, int) { int i = RANK; c[i] = i; __threadfence(); if (T_RANK == 0) atomicAdd(b + B_RANK * step, 1); }
KERNEL(lanes, int) {
    int i = RANK, lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    int value = __shfl_xor_sync(~0u, a[i], 1) + (b + lane)[lane];
    __syncwarp();
    if (i < n) c[i] = value + __popc(__activemask());
}
__device__ int twice(int v) { return 2 * v; }
__device__ int depth(int v) { return v <= 0 ? 0 : 1 + depth(v - 2); }
KERNEL(calls, int) {
    int i = RANK, own[4] = {i, off, step, n};
    int (*f)(int) = i % 3 == step ? twice : depth;
    if (i < n) c[i] = f(i % 6) + own[(a[i] & 3) + (off == 1)];
}
KERNEL(winding, int) {
    int i = RANK, x = i + 1, y = off, turns = 0;
    while (x != 1 && turns < i % 9) {
        int old = x;
        x = y;
        y = old % 2 ? 3 * old + 1 : old / 2;
        if (++turns == step + 3) break;
    }
    switch (x & 3) { case 0: y = -y; case 1: ++y; break; case 2: return; }
    if (i < n) c[i] = x + y;
}
KERNEL(statics, float) { int i = RANK; table[i + off] = weights[T_RANK % 32] + a[i]; if (i < n) c[i] = table[i + off]; }
KERNEL(talks, int) { int i = RANK; if (i < n) c[i] = i; if (i % 997 == 996) printf("%d\n", a[i]); assert(i != n * step); }
KERNEL(stuck, int) { int i = RANK; c[i] = 0; for (int k = 0; k < (i == n ? 1000 * step : 2); ++k) c[i] += k; }
KERNEL(scan, float) {
    __shared__ float part[256];
    int t = T_RANK;
    if (t != 5 || off != 3) part[t] = a[RANK];
    for (int d = 1; d < B_SIZE; d *= 2) {
        __syncthreads();
        float left = t >= d ? part[t - d] : 0;
        if (step != 2 || d != 4) __syncthreads();
        if (t >= d || step == 3) part[t] += left;
    }
    if (RANK < n) c[RANK] = part[t];
}
KERNEL(quiet_at_first, int) {
    __shared__ int s[2][257];
    int t = T_RANK, next = (t + 1) % B_SIZE;
    s[0][t] = 0, s[1][t] = a[RANK];
    __syncthreads();
    s[0][t] = 0;
    s[1][t] = s[1][t] + off;
    s[1][t] = t % 2;
    if (off == 9) __syncwarp();
    if (off == 16) { __threadfence_block(); atomicExch(&s[0][t], 1); }
    if (B_RANK == 2 && step == 2) c[t] = s[off & 1][next];
    if (B_RANK == 1 && step == 3) s[1][next] = next % 2;
    if (step == 0) ((volatile char*)s[0])[t + 4 * off] = 0;
    if (off == 32) b[t] = ((long long*)s[0])[t / 2];
    __syncthreads();
    if (RANK < n) c[RANK] = s[1][next] + s[0][t / 16];
}
KERNEL(shared_bins, int) {
    __shared__ int counts[50];
    for (int k = T_RANK; k < 50 - (off == 3); k += B_SIZE) counts[k] = 0;
    if (step != 2) __syncthreads();
    if (RANK < n) atomicAdd(&counts[a[RANK] % 50u], 1);
    if (step != 3) __syncthreads();
    for (int k = T_RANK; k < 50; k += B_SIZE) atomicMax(&c[k + off], counts[k]);
}
KERNEL(after_atomics, int) {
    int i = RANK;
    if (off == 9 && i == 70) c[1] = 0;
    for (int round = 0; round < step; ++round) {
        if ((a[i] + round) % 5 == 0 && i % 64 < 40 - round * 15) atomicAdd(&c[off == 16 ? B_RANK : (i / 3 + round) % 4], 1);
        if (off != 3) __syncthreads();
    }
    if (i % 101 == n % 101) c[off == 16 ? B_RANK : i % 4] = 7;
}
KERNEL(float_sums, float) {
    __shared__ float own;
    if (T_RANK == 0) own = 0;
    __syncthreads();
    float value = a[RANK] * (step == 1 ? 1e-39f : step == 2 ? -3e38f : 1);
    b[RANK] = atomicAdd(off == 1 && RANK % 2 ? &own : &c[RANK % 3 * off], value) + atomicAdd(&own, value);
}
KERNEL(swaps, double) {
    if (RANK >= n) return;
    unsigned long long *place = (unsigned long long*)&c[RANK % 40], old = step == 2 ? 0 : *place, seen;
    do old = atomicCAS(place, seen = old, __double_as_longlong(__longlong_as_double(old) + a[RANK])); while (old != seen);
    atomicAdd(&b[RANK / 16 + off], 0.5);
}
KERNEL(float_bins, float) {
    int i = RANK;
    float value = a[i] * (i % 3 == 0 ? 1e7f : i % 3 == 1 ? -1.1f : 1e-39f);
    if (i < n) atomicAdd(&c[step == 2 ? i % 48 : i * 7 % 23 + off], value);
    if (i % 32 == 0) atomicAdd(&table[step], value);
}
KERNEL(double_total, double) { if (RANK % 5 == 0) atomicAdd(c + off, a[RANK] / 3), atomicAdd(b + B_RANK % 3, 0.1); }
KERNEL(mixed_atomics, int) {
    int i = RANK;
    for (int k = 0; k < 12; ++k) atomicMax(&c[0], i % 64 + off);
    atomicAdd(&c[1 + i % 2], i), atomicMin(&c[1], 900 * B_RANK), atomicXor(&c[2], a[i]), atomicExch(&c[3], i);
    atomicInc((unsigned*)&c[4], 77), atomicAdd((float*)&c[5], 1.0f / (i + 1));
    asm("red.add.noftz.f16 [%0], %1;" :: "l"((short*)&c[6] + i % 2), "h"((short)(0x2000 + i % 4096)));
    if (i == n - 1 && step == 0) b[0] = c[off & 7];
    if (i == n - 1 && step == 2) b[0] = atomicAdd(&c[off & 7], 1);
    if (i == n - 1 && step == 3) c[off & 7] = 0;
}
KERNEL(long_sums, float) { float v = 1.0f / (RANK + 1); for (int k = 0; k < n; ++k) atomicAdd(c + T_RANK % 32, v); }
__device__ int ticket(int* counter) { return atomicAdd(counter, 1); }
KERNEL(tickets, int) { ticket(c); if (step != 1) b[RANK] = ticket(c + off); }
KERNEL(own_bins, int) { if (B_RANK < gridDim.x / 2) return; atomicAdd(&c[B_RANK], 1); __syncthreads(); b[RANK] = c[B_RANK]; }
KERNEL(rewrites, float) {
    int i = RANK;
    if (i >= n) return;
    c[i] = 1;
    c[i] = step == 1 ? 1 : a[i];
    if (off == 3) __syncthreads();
    c[i] = 1;
    if (off > 0 && i % 50 == 7) c[i + off] = 1;
}
__device__ float below(unsigned mask, float v, int by) { return 2 * __shfl_down_sync(mask, v, by, 16); }
KERNEL(shuffles, float) {
    int t = T_RANK;
    if (RANK >= n) return;
    float v = a[RANK];
    for (int by = 16; by > 0; by /= 2) v += __shfl_up_sync(~0u, v, by) + __shfl_sync(~0u, v, t + off, 8);
    unsigned odd = __ballot_sync(~0u, t % 3 == step);
    if (t % 3 == step) { v = below(off == 1 ? ~0u : odd, v, 3); b[t / 32] = v; }
    else if (off != 3) { v += below(off == 1 ? ~0u : ~odd, v, t % 4); b[t / 32] = v; }
    v += __shfl_xor_sync(t & 16 ? 0xffff0000 : off == 9 ? ~0u : 0xffff, v, 5);
    c[RANK] = v + __any_sync(__activemask(), v > 9) + __popc(__match_any_sync(__activemask(), t / 5));
}
__device__ float clipped(float x, float* log) { if (x < 3) return x; if (x > 50) *log = x; return 3; }
KERNEL(maths, float) {
    int i = RANK;
    if (i >= n) return;
    float x = a[i] * (i % 5 - 1) + off;
    c[i] = expf(-x) + sinf(x * (step == 2 ? 1e6f : 1)) + (x > 0 ? powf(x, 1.5f) + logf(x) : exp((double)x)) + min(i, off);
    if (i % 4 != step) c[i] += clipped(x, b + i / (1 + (off == 3)));
}
struct Body { float4 at; double mass; int tag; };
__device__ Body moved(Body body, float3 by) { body.at.x += by.x; body.at.z += by.z; body.mass *= 2; return body; }
__device__ int digits(int v) { char own[5]; for (int k = 0; k < 4; ++k) own[k] = v >> k; return own[v & 3] + own[v % 5]; }
KERNEL(stacks, float) {
    int i = RANK;
    Body bodies[2];
    for (int k = 0; k < 2; ++k) bodies[k].at = make_float4(a[i], k, i, 0), bodies[k].mass = k + 0.5;
    if (i % 2 || step != 2) bodies[0].tag = bodies[1].tag = i;
    int which = off == 1 ? i % 3 : off == 3 ? 2 : step == 3 ? i % 2 : 1;
    Body body = i % 4 ? moved(bodies[which], make_float3(1, 2, off)) : bodies[0];
    if (i < n) c[i] = body.at.x + body.at.z + body.mass + body.tag + (i % 3 ? digits(step == 0 ? i : 1) : 0);
}
KERNEL(five_points, float) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int width = gridDim.x * blockDim.x + off % 16, i = y * width + x;
    if (x == 0 || y == 0 || x >= width - 1 || i >= n) return;
    c[i] = a[i - 1] + a[i + 1] + a[i - width] + a[i + width] + b[(i * 7 + off) % 300] + b[x];
    if (step == 2 && i % 499 == 498) b[i % 300] = a[i + 1] = 0;
}
KERNEL(turned, float) {
    __shared__ float tile[16][17];
    __shared__ float3 corners[4][4];
    int x = T_RANK % 16, y = T_RANK / 16;
    tile[y][x] = a[RANK];
    if (x < 4 && y < 4) corners[y][x].y = x;
    __syncthreads();
    int far = step == 2 ? 1 << 30 : step == 3 ? -1 : 0;
    if (RANK < n) c[RANK] = tile[x][y] + tile[y + (x == 3) * far][x + off] + corners[y % 4][(unsigned)x / 4].y + ((float3*)b)[RANK / 3].z;
}
KERNEL(endless, int) {
    int i = RANK;
    for (int k = i % 3, last = -1; k != n; last = k, k = min(k + 1, 20000 + step) % (20001 + off)) c[i] += last;
}
)";

struct Kernel {
    std::string name;
    ValueType type;
};

std::vector<Kernel> all_kernels() {
    using enum ScalarKind;
    const auto with_fields = [](const char* name, u32 bytes, const std::vector<std::pair<u32, ValueType>>& fields) {
        ValueType type = {name, bytes};
        for (const auto& [offset, field] : fields) {
            type.scalars.push_back(field.scalars[0]);
            type.scalars.back().offset = offset;
            type.scalars.back().path = fmt::format(".at{}", offset);
        }
        return type;
    };
    const ValueType single = scalar_type("float", Float, 4), whole = scalar_type("int", Signed, 4);
    const ValueType small = scalar_type("short", Signed, 2), byte = scalar_type("char", Signed, 1);
    std::vector<Kernel> kernels = {{"add_doubles", scalar_type("double", Float, 8)},
                                   {"swaps", scalar_type("double", Float, 8)},
                                   {"double_total", scalar_type("double", Float, 8)},
                                   {"add_bytes", byte},
                                   {"add_shorts", small},
                                   {"triples", with_fields("float3", 12, {{0, single}, {4, single}, {8, single}})},
                                   {"padded", with_fields("Padded", 8, {{0, small}, {2, byte}, {4, whole}})}};
    for (const char* name :
         {"add",      "matrix",   "shifted",  "backwards", "in_place",    "again",  "stencil",   "halves", "crooked",
          "either",   "late",     "in_block", "sums",      "tiles",       "leaves", "statics",   "scan",   "float_sums",
          "rewrites", "shuffles", "maths",    "stacks",    "five_points", "turned", "float_bins"})
        kernels.push_back({name, single});
    for (const char* name : {"gather", "bins", "fenced", "lanes", "calls", "winding", "talks", "stuck",
                             "quiet_at_first", "shared_bins", "after_atomics", "mixed_atomics", "tickets", "own_bins"})
        kernels.push_back({name, whole});
    return kernels;
}

class JobMaker {
public:
    explicit JobMaker(u32 seed) : random_(seed), seed_(seed) {}

    Job job() {
        static const std::vector<Kernel> kernels = all_kernels();
        const Kernel& kernel = kernels[seed_ % kernels.size()];
        const Dim3 block =
            pick<Dim3>({{32}, {64}, {128}, {256}, {16, 16}, {16, 4}, {32, 4}, {48}, {8, 4, 2}, {7, 5}, {1}});
        const LaunchShape shape = {{3 + below(7), 1 + below(3)}, block, 4 * block.count()};
        const auto threads = static_cast<u32>(shape.threads());
        Job job = {program(source)};
        job.loop_budget = 1500;
        for (const char* name : {"a", "b", "c"})
            job.buffers.push_back(buffer(name, one_in(12) ? pick(kernels).type : kernel.type, threads));
        const bool placed = one_in(6);
        const auto address = [](u64 buffer) { return (buffer + 1) << 24; };
        for (u32 buffer = 0; placed && buffer < 3; ++buffer) {
            job.placements.push_back(
                {address(buffer) - 64, address(buffer) + job.buffers[buffer].bytes() + 64, address(buffer), buffer});
        }
        for (u32 count = one_in(3) ? 2 + below(2) : 1; count > 0; --count) {
            const bool first = job.launches.empty();
            Launch launch = {entry(*job.program, first || one_in(2) ? kernel.name : pick(kernels).name), shape};
            for (u64 buffer = 0; buffer < 3; ++buffer) {
                const u64 given = one_in(16) ? below(3) : (buffer + job.launches.size()) % 3;
                launch.arguments.push_back(placed ? scalar(address(given)) : pointer(given));
            }
            launch.arguments.push_back(scalar(one_in(2) ? threads : threads - below(threads / 3)));
            launch.arguments.push_back(scalar(pick<int>({0, 0, 0, 0, 1, 3, 9, 16, 32, -1, -16, 100})));
            launch.arguments.push_back(scalar(pick<int>({1, 1, 1, 1, 1, 2, 3, 0})));
            job.launches.push_back(launch);
        }
        job.shown = below(job.launches.size());
        return job;
    }

private:
    u32 below(u64 bound) { return static_cast<u32>(random_() % bound); }
    bool one_in(u32 times) { return below(times) == 0; }
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[below(choices.size())];
    }

    std::shared_ptr<const ByteSet> some_of(u64 bytes) {
        const auto set = std::make_shared<ByteSet>(bytes, false);
        for (u32 range = 0; range < 3; ++range) {
            const u32 first = one_in(2) ? 0 : below(bytes);
            set->add(first, below(bytes - first));
        }
        return set;
    }

    Buffer buffer(std::string name, const ValueType& type, u32 threads) {
        const bool is_output = name == "c";
        Buffer made = {
            std::move(name), type, {pick<u64>({threads, threads + 200, 3 * threads + 100, threads - threads / 8})}};
        made.fill = one_in(is_output ? 2 : 12) ? Fill::Unset : pick<Fill>({Fill::Index, Fill::Random, Fill::Ones});
        if (one_in(10)) made.spare_bytes = below(type.bytes);
        if (one_in(12)) made.set = some_of(made.bytes());
        if (one_in(8)) made.touched = some_of(made.bytes());
        return made;
    }

    std::mt19937 random_;
    u32 seed_;
};

std::string bytes_of(const Store& store, u64 first = 0) {
    std::string bytes(store.bytes() - first, '?');
    store.read(first, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

/// Where the runs of members begin and end.
std::vector<u64> edges_of(const std::shared_ptr<const ByteSet>& set) {
    if (!set || set->full()) return {};
    std::vector<u64> edges = {set->find(0, true)};
    while (edges.back() != set->size()) edges.push_back(set->find(edges.back(), edges.size() % 2 == 0));
    return edges;
}

/// The first part in which they differ; empty if none.
std::string difference(const Record& one, const Record& other) {
    if (one.launches != other.launches) return "summaries";
    if (one.output != other.output) return "output";
    if (bytes_of(*one.cells.threads) != bytes_of(*other.cells.threads)) return "thread cells";
    for (std::size_t at = 0; at < one.cells.values.size(); ++at) {
        if (bytes_of(*one.cells.elements[at]) != bytes_of(*other.cells.elements[at])) return "element cells";
        if (bytes_of(*one.cells.values[at]) != bytes_of(*other.cells.values[at])) return "values";
        if (edges_of(one.cells.set[at]) != edges_of(other.cells.set[at])) return "set bytes";
    }
    for (std::size_t at = 0; at < one.cells.variables.size(); ++at) {
        if (bytes_of(*one.cells.variables[at]) != bytes_of(*other.cells.variables[at])) return "variables";
    }
    return "";
}

Record run_with(const Job& job, const sim::Options& options) {
    Control control;
    return sim::run(job, control, options);
}

Job sum_job(std::string_view kernel, u32 blocks, int n, int off = 0) {
    const u64 size = u64{blocks} * 128;
    return job_of(source, kernel, {{blocks}, {128}},
                  {floats("a", {size}, Fill::Index), floats("b", {size}, Fill::Ones), floats("c", {size})},
                  {n, off, 1});
}

TEST(FastPaths, SetBytesOfAnArrayWhoseFirstAccessWasBlocked) {
    Job job = sum_job("crooked", 8, 1024, 3);
    job.launches[0].arguments[5] = scalar(0);
    EXPECT_THAT(edges_of(run_with(job, {.threads = 1}).cells.set[2]), testing::ElementsAre(2048, 4096));
}

TEST(FastPaths, GiveThePlainRecord) {
    const char* const asked = std::getenv("GRIDLENS_SEEDS");
    const u32 seeds = asked != nullptr ? static_cast<u32>(std::stoul(asked)) : 900;
    sim::ParallelCounts shared;
    std::map<FindingKind, u32> found;
    for (u32 seed = 0; seed < seeds; ++seed) {
        const Job job = JobMaker(seed).job();
        const Record plain = run_with(job, {.paths = sim::Paths::Plain});
        for (const Fault& fault : plain.launches[0].faults) ++found[fault.kind];
        for (const sim::Options& options :
             {sim::Options{.threads = 1, .paths = sim::Paths::Baseline},
              {.threads = 1},
              {.threads = 2 + seed % 3, .chunk_ops = 40 + seed % 300, .parallel_counts = &shared}}) {
            ASSERT_EQ(difference(run_with(job, options), plain), "")
                << "seed " << seed << ", " << job.launches[0].entry << ", " << options.threads << " threads";
        }
    }
    // The jobs are worth comparing only if they go every way.
    using enum FindingKind;
    for (const FindingKind kind : {OutOfBounds, WriteRace, ReadWriteRace, UninitializedRead, Misaligned, Assertion,
                                   BarrierDivergence, NoProgress, DivisionByZero})
        EXPECT_GT(found[kind], 0U) << static_cast<int>(kind);
    EXPECT_GT(shared.blocks, 3 * seeds);
    EXPECT_GT(shared.restarts, seeds / 20);
}

TEST(FastPaths, ProveALoopEndlessAtThePlainIteration) {
    for (const int off : {-19990, 5}) {
        const Job job = job_of(source, "endless", {{1}, {3}},
                               {ints("a", {1}), ints("b", {1}), ints("c", {3}, Fill::Zeros)}, {-1, off, 1});
        const Record plain = run_with(job, {.paths = sim::Paths::Plain});
        EXPECT_EQ(plain.launches[0].faults.at(0).halt, Halt::Stuck);
        EXPECT_EQ(difference(run_with(job, {}), plain), "") << off;
    }
}

TEST(FastPaths, CountThePlainWork) {
    // A budget stops a launch at the same instruction either way.
    for (u32 seed = 0; seed < all_kernels().size(); ++seed) {
        Job job = JobMaker(seed).job();
        job.launches.resize(1);
        job.shown = 0;
        sim::Memory plain_memory(sim::initial_memory(job)), tuned_memory(sim::initial_memory(job));
        sim::Executor plain(job, job.launches[0], plain_memory, sim::DecodeMode::Plain);
        sim::Executor tuned(job, job.launches[0], tuned_memory, sim::fastest_mode());
        Control control;
        for (sim::Executor* machine : {&plain, &tuned}) sim::run_blocks(*machine, 0, 3, control);
        EXPECT_EQ(tuned.work(), plain.work()) << job.launches[0].entry;
    }
}

TEST(FastPaths, ShareOutIndependentBlocksEvenPastTheEnd) {
    const Job job = sum_job("add", 2000, 2000 * 128, 5);
    sim::ParallelCounts shared;
    const Record record = run_with(job, {.threads = 3, .chunk_ops = 1 << 12, .parallel_counts = &shared});
    EXPECT_GT(shared.blocks, 1900U);
    EXPECT_EQ(shared.restarts, 0U);
    EXPECT_EQ(record.launches[0].threads.out_of_bounds, 5U);
    EXPECT_EQ(difference(record, run_with(job, {.paths = sim::Paths::Plain})), "");
}

/// Runs a kernel whose blocks meet in `c` on three threads, and expects the plain record.
sim::ParallelCounts share_out_atomics(std::string_view kernel, int off, int step, Fill fill = Fill::Zeros) {
    constexpr int threads = 200 * 128;
    const Job job =
        job_of(source, kernel, {{200}, {128}},
               {floats("a", {threads}, Fill::Random), floats("b", {threads}, Fill::Zeros), floats("c", {256}, fill)},
               {threads, off, step});
    sim::ParallelCounts shared;
    const Record record = run_with(job, {.threads = 3, .chunk_ops = 1 << 11, .parallel_counts = &shared});
    EXPECT_EQ(difference(record, run_with(job, {.paths = sim::Paths::Plain})), "") << kernel << ' ' << step;
    return shared;
}

TEST(FastPaths, ShareOutBlocksThatMeetOnlyInAtomicsWithUnusedResults) {
    for (const char* kernel : {"float_bins", "double_total", "mixed_atomics", "shared_bins"})
        EXPECT_GT(share_out_atomics(kernel, 0, 1).blocks, 190U) << kernel;
    // Whole runs of cells meet, and some lanes are out of bounds.
    EXPECT_GT(share_out_atomics("float_bins", 0, 2).blocks, 190U);
    EXPECT_GT(share_out_atomics("float_bins", 240, 1).blocks, 190U);
}

TEST(FastPaths, WaitForEarlierBlocksWhenALogOfAtomicsIsFull) {
    const Job job = job_of(source, "long_sums", {{4}, {1024}},
                           {floats("a", {1}), floats("b", {1}), floats("c", {32}, Fill::Zeros)}, {4200, 0, 0});
    sim::ParallelCounts shared;
    EXPECT_EQ(difference(run_with(job, {.threads = 3, .parallel_counts = &shared}), run_with(job, {.threads = 1})), "");
    EXPECT_EQ(shared.blocks, 3U);
}

TEST(FastPaths, KeepRankOrderWhereAThreadCouldSeeAnAtomic) {
    for (const int step : {0, 2, 3}) EXPECT_EQ(share_out_atomics("mixed_atomics", 1, step).blocks, 0U) << step;
    EXPECT_EQ(share_out_atomics("tickets", 0, 2).blocks, 0U);
    EXPECT_EQ(share_out_atomics("own_bins", 0, 1).blocks, 0U);
    EXPECT_EQ(share_out_atomics("float_bins", 0, 1, Fill::Unset).blocks, 0U);
}

TEST(FastPaths, KeepRunsInRowsOfAnyLength) {
    for (const int off : {-5, 3, 8, 15}) {
        const u64 size = u64{48} * (320 + off);
        const Job job = job_of(source, "matrix", {{20, 3}, {16, 16}},
                               {floats("a", {size}, Fill::Index), floats("b", {size}, Fill::Ones), floats("c", {size})},
                               {static_cast<int>(size), off, 1});
        const Record plain = run_with(job, {.paths = sim::Paths::Plain}), fast = run_with(job, {.threads = 1});
        EXPECT_EQ(difference(fast, plain), "") << off;
        EXPECT_EQ(difference(run_with(job, {.threads = 3, .chunk_ops = 1 << 10}), plain), "") << off;
        const auto& cells = dynamic_cast<const check::CellPages&>(*fast.cells.elements[0]);
        EXPECT_LT(cells.bytes_in_use(), cells.bytes() * 2 / 3) << off;
    }
}

TEST(FastPaths, StartAgainWhenTheLastBlockReadsWhatTheFirstWrote) {
    const Job job = sum_job("late", 200, 200 * 128);
    sim::ParallelCounts shared;
    const Record record = run_with(job, {.threads = 2, .chunk_ops = 1 << 10, .parallel_counts = &shared});
    EXPECT_EQ(shared.blocks, 0U);
    EXPECT_EQ(shared.restarts, 1U);
    EXPECT_FALSE(record.launches[0].blocks_independent);
    EXPECT_EQ(values<float>(record, 1).back(), 3);
}

TEST(FastPaths, CellsCanBeReadFromAnyByte) {
    const Record record = simulate(sum_job("add", 5, 600));
    for (const auto& store : {record.cells.threads, record.cells.elements[0], record.cells.elements[2]}) {
        const std::string whole = bytes_of(*store);
        for (const u64 first : {1, 16, 23, 300, 4097}) EXPECT_TRUE(bytes_of(*store, first) == whole.substr(first));
    }
}

void expect_part_of(const Record& part, const Record& whole) {
    const ThreadCounts& counts = part.launches[0].threads;
    const u64 done = counts.launched - counts.not_run;
    ASSERT_TRUE(done > 0 && done % 128 == 0 && counts.not_run > 0) << done;
    EXPECT_TRUE(part.launches[0].faults.empty());
    const auto begins_like = [done](const Store& store, const Store& full, u64 size) {
        std::string expected = bytes_of(full).substr(0, done * size);
        expected.resize(full.bytes());
        return bytes_of(store) == expected;
    };
    EXPECT_TRUE(begins_like(*part.cells.threads, *whole.cells.threads, sizeof(ThreadCell)));
    for (const int buffer : {0, 1, 2})
        EXPECT_TRUE(begins_like(*part.cells.elements[buffer], *whole.cells.elements[buffer], sizeof(ElementCell)));
    EXPECT_TRUE(begins_like(*part.cells.values[2], *whole.cells.values[2], sizeof(float)));
    EXPECT_TRUE(bytes_of(*part.cells.values[0]) == bytes_of(*whole.cells.values[0]));
}

TEST(PartialRecords, HoldExactlyTheFinishedBlocks) {
    // Several threads are paused only every few milliseconds, so the launch is a long one.
    const Job job = sum_job("add", 8000, 8000 * 128);
    for (const u32 threads : {1, 2}) {
        std::vector<Record> parts;
        const auto keep = [&parts](Record part) { parts.push_back(std::move(part)); };
        const Record whole = run_with(job, {.threads = threads, .on_partial = keep, .partial_every = {}});
        ASSERT_FALSE(parts.empty());
        expect_part_of(parts.front(), whole);
        expect_part_of(parts.back(), whole);
        EXPECT_EQ(whole.launches[0].threads.not_run, 0U);
        EXPECT_EQ(whole.launches[0].buffers[2].written, 8000U * 128);
    }
}

TEST(FastPaths, StopWhenCancelled) {
    // Left alone, it would take minutes.
    Job job = sum_job("again", 4000, 4000 * 128);
    job.launches[0].arguments.back() = scalar(5000);
    for (const u32 threads : {1, 3}) {
        Control control;
        const std::jthread canceller([&control] {
            while (control.progress() == 0) std::this_thread::yield();
            control.cancel();
        });
        EXPECT_THROW(sim::run(job, control, {.threads = threads}), Cancelled);
    }
}

}  // namespace fast_paths
}  // namespace
}  // namespace gridlens::test
