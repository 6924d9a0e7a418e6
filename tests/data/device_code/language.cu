// C++ as courses write it in device code. Model-written.
#include <cuComplex.h>

#include <cassert>
#include <cstdio>
#include <new>

#include "common.h"

template <class T, int n>
struct Polynomial {
    T terms[n];
    __device__ T operator()(T x) const {
        T sum = 0;
        for (const T term : terms) sum = sum * x + term;
        return sum;
    }
};

template <class F, class T>
__device__ T twice(F f, T x) { return f(f(x)); }

KERNEL(int_functors_and_lambdas, u32) {
    u32 calls = 0;
    const u32 first = twice([&calls, b](u32 x) { return x * b + ++calls; }, a);
    return all(first, calls, twice(Polynomial<u32, 3>{{a, b, c}}, c), twice(Polynomial<double, 2>{{0.5, 1.0 * b}}, 0.1));
}

struct Shape {
    __device__ virtual u32 area() const = 0;
    __device__ virtual u32 corners() const { return 0; }
};
struct Named {
    char letter = 'n';
    __device__ virtual char name() const { return letter; }
};
struct Disc : Shape {
    u32 radius;
    __device__ explicit Disc(u32 r) : radius(r) {}
    __device__ u32 area() const override { return 3 * radius * radius; }
};
struct Box : Named, Shape {
    u32 width, height;
    __device__ Box(u32 w, u32 h) : width(w), height(h) {}
    __device__ u32 area() const override { return width * height; }
    __device__ u32 corners() const override { return name() - 'j'; }
};

KERNEL(int_virtual_functions, u32) {
    const Disc disc(a);
    const Box box(a, b);
    const Shape* shapes[] = {&disc, &box};
    return all(shapes[c % 2]->area(), shapes[c % 2]->corners());
}

struct Counted {
    u32* count;
    __device__ explicit Counted(u32* total) : count(total) { ++*count; }
    __device__ virtual ~Counted() { *count *= 3; }
};
struct CountedTwice : Counted {
    using Counted::Counted;
    __device__ ~CountedTwice() override { *count += 5; }
};

// A virtual destructor brings in operator delete, which must not matter until something calls it.
KERNEL(int_destructors_and_placement, u32) {
    alignas(CountedTwice) char room[sizeof(CountedTwice)];
    Counted* const made = b % 2 ? new (room) CountedTwice(&a) : new (room) Counted(&a);
    { const CountedTwice scoped(&c); }
    made->~Counted();
    return all(a, c);
}

__device__ u32 sum_of(u32 a, u32 b) { return a + b; }
__device__ u32 divisor_of(u32 a, u32 b) { return b == 0 ? a : divisor_of(b, a % b); }
__device__ u32 (*operations[])(u32, u32) = {sum_of, divisor_of};
VALUE(int_function_pointers_and_recursion, u32, operations[c % 2](a, b))

KERNEL(int_control, u32) {
    u32 total = 0;
    for (u32 turn = 0; turn < a % 13; ++turn) {
        switch ((b >> turn) % 8) {
            case 0: continue;
            case 1: total += c;
            case 2: total ^= turn; break;
            case 3: total *= 3; break;
            case 4: return total;
            case 5: goto done;
            default: do total += 7; while (total % 4 != 0);
        }
    }
done:
    assert(total == total + 0 * a);
    return ~total;
}

struct Mixed {
    char letter;
    double weight;
    short counts[3];
    bool flag;
    unsigned low : 3;
    int high : 11;
};

__device__ Mixed changed(Mixed mixed, int by) {
    mixed.counts[u32(by) % 3] += by;
    mixed.high -= by % 100;
    mixed.flag = !mixed.flag;
    return mixed;
}

KERNEL(int_structs, int) {
    const Mixed m = changed({char(a), b / 3.0, {short(a), short(b), short(c)}, a < b, u32(c) % 8, b % 900}, c % 999);
    return all(m.letter, m.weight, m.counts[0], m.counts[1], m.counts[2], m.flag, +m.low, +m.high);
}

__device__ float4 operator+(float4 p, float4 q) { return {p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w}; }
__device__ double4_32a swapped(double4_32a p) { return {p.w, p.z, p.y, p.x}; }
__device__ uchar4 halved(uchar4 p) { return make_uchar4(p.x / 2, p.y / 2, p.z / 2, p.w); }
__device__ char3 turned(char3 p) { return make_char3(p.y, p.z, p.x); }
__device__ double4_32a wide_cells[512];

KERNEL(float_vectors, float) {
    __shared__ float4 fours[128];
    __shared__ double2 twos[128];
    fours[threadIdx.x] = make_float4(a, b, c, 1);
    twos[threadIdx.x] = make_double2(a, b);
    wide_cells[case_number()] = swapped({a, b, c, 2});
    __syncthreads();
    const float4 sum = fours[threadIdx.x] + fours[threadIdx.x ^ 1];
    const double2 two = twos[127 - threadIdx.x];
    const double4_32a wide = wide_cells[case_number() ^ 2];
    const float3 three = make_float3(sum.x, sum.y, sum.z);
    return all(three.x, three.y, three.z, sum.w, two.x, two.y, wide.x, wide.y, wide.z, wide.w);
}

VALUE(int_small_vectors, u32, halved(make_uchar4(a, b, c, a >> 8)), turned(make_char3(a, b, c)).y, make_short2(a, b))
VALUE(int_small_types, int, char(a) / (char(b) | 1), short(a) >> (b & 15), (unsigned char)(a + b), short(a) * char(c))
VALUE(long_arithmetic, long, u64(a) * b + c, a / (b >> 1 | 2), a % (b >> 1 | 2), u64(a) / (b | 1), a >> (b & 63),
      double(a), float(u64(b)))

KERNEL(long_128_bits, u64) {
    const unsigned __int128 product = (unsigned __int128)a * b + c, quotient = product / (c | 1);
    const __int128 negative = -__int128(product >> 1);
    return all(u64(product >> 64), u64(quotient), u64(product % (b | 1)), u64(negative >> (c & 127)),
               u64(negative / __int128(a | 1)), double(product), negative < __int128(b));
}

KERNEL(int_memcpy_and_memset, u32) {
    __shared__ char bytes[128][12];
    const u32 words[] = {a, b, c};
    u32 copy[3] = {};
    memset(bytes[threadIdx.x], a, 12);
    memcpy(bytes[threadIdx.x] + b % 4, words, c % 9);
    memcpy(copy, bytes[threadIdx.x], sizeof copy);
    return all(copy[0], copy[1], copy[2]);
}

__constant__ float weights[4] = {0.25f, -1.5f, 3, 1e-3f};
__device__ const short steps[3][2] = {{1, -2}, {3, -4}, {5, -6}};
__device__ int4 corners[2] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
__device__ const char* const names[] = {"zero", "one"};
__device__ u32 cells[512];

KERNEL(int_tables_and_cache_hints, u32) {
    u32* const cell = &cells[case_number()];
    __stcg(cell, a);
    __stwt(cell, __ldcv(cell) + 1);
    __threadfence_block();
    __threadfence();
    __threadfence_system();
    return all(weights[a % 4], __ldg(&steps[b % 3][c % 2]), __ldg(&corners[a % 2]).z, names[a % 2][b % 3], __ldcg(cell),
               __isGlobal(cell), __isShared(cell), __isConstant(weights), __isLocal(&a));
}

KERNEL(int_clocks, u32) {
    const long long start = clock64();
    while (clock64() - start < 3000) __nanosleep(10);
    const u32 before = clock();
    return all(clock64() > start, u32(clock()) - before < 1u << 30, warpSize);
}

KERNEL(long_random_numbers, u64) {
    u32 inside = 0;
    for (int draw = 0; draw < 20; ++draw) {
        a = a * 6364136223846793005 + 1442695040888963407;
        b ^= b << 13, b ^= b >> 7, b ^= b << 17;
        const float x = (a >> 40) / 16777216.0f;
        const double y = (b >> 11) * 0x1p-53;
        inside += x * x + y * y < 1;
    }
    return all(a, b, inside);
}

KERNEL(float_complex, float) {
    const cuFloatComplex p = make_cuFloatComplex(a, b), q = make_cuFloatComplex(c, 2);
    const cuDoubleComplex r = cuCdiv(cuCmul(cuComplexFloatToDouble(p), {1, 2}), cuComplexFloatToDouble(q));
    return all(cuCaddf(p, q), cuCmulf(p, q), cuCdivf(p, q), cuCabsf(p), cuCfmaf(p, q, q), r.x, r.y, cuCabs(r));
}

extern "C" __global__ void prints(const u64*, u64* out) {
    if (case_number() != 0) return;
    const char word[] = "local";
    const double zero = out[1];
    printf("plain, 100%% and\ttabs\n");
    printf("%d %i %u %o %x %X %c|\n", -1, 42, -1, 8, 255, 255, 'q');
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%#x] [%#o] [%8.3x]\n", 42, 42, -42, 42, 42, 7, 255, 8, 10);
    printf("%ld %lu %lld %llu %llx %d\n", -1L, ~0UL, -(1LL << 40), 1ULL << 63, 0xabcdef0123ULL, 5);
    printf("%hd %hu %hx %d\n", 70000, -1, -1, 5);
    printf("%f %e %g %E %G %a %A %lf\n", 1.5f, 12345.678, 1e-5, 0.00012, 1e20, 1.0, 0.1, 2.5);
    printf("%F %d\n", 1.5, 5);
    printf("[%8.2f] [%-8.2f] [%+.0f] [%08.3f] [%#.0f] [%.10g] [%.20f]\n", 3.14159, 2.5, 2.5, -1.5, 1.0, 1 / 3.0, 0.1f);
    printf("%f %f %f %f %g\n", 1 / zero, -1 / zero, zero / zero, float(zero) / float(zero), -zero);
    printf("%f %f %f %f\n", sqrt(zero - 1), sqrtf(zero - 1), log(zero - 1), logf(zero - 1));
    printf("[%s] [%8s] [%-8s] [%.2s] [%s] [%3c]\n", "text", "right", "left", "cut", names[1], 'c');
    printf("[%s]\n", word);
    printf("[%s]\n", static_cast<const char*>(nullptr));
    printf("[%p] [%p] [%12p]\n", nullptr, reinterpret_cast<void*>(0x1234), reinterpret_cast<void*>(0xab));
    printf("[%*d] [%-*d]\n", 4, 7, 4, 7);
    printf("%d %d %d\n", char(-3), short(-4), true);
    printf("%y %d\n", 5);
    const int none = printf("no arguments\n"), two = printf("%d %f\n", 1, 2.0);
    printf("answers %d %d\n", none, two);
}
