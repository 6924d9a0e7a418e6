// Shuffles, votes and atomics on edge operands, which the GPU engine must keep as it instruments. Thread (x, y) takes
// operands x and y. Each line writes one row of results: its line number, and then a value for each thread.
using u64 = unsigned long long;
constexpr int edges = 24;

__device__ const unsigned words[edges] = {
    0, 1, 2, 3, 7, 8, 31, 32, 33, 63, 64, 255, 256, 0x7fff, 0x8000, 0xffff, 0x00ffffff, 0x12345678, 0x7fffffff,
    0x80000000, 0x80000001, 0xdeadbeef, 0xfffffffe, 0xffffffff};
// Zeros, subnormals, ties, the ends of the integer types, infinities and a NaN.
__device__ const unsigned singles[edges] = {
    0, 0x80000000, 1, 0x807fffff, 0x00800000, 0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x3fc00000, 0x40200000,
    0xc0200000, 0x3dcccccd, 0x3f800001, 0x477fe000, 0x4b800001, 0x4f000000, 0xcf000001, 0x4f800000, 0x5f800000,
    0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00000};

struct Operands {
    unsigned a, b, c;
    u64 la, lb;
    float fa, fb, fc;
    double da, db, dc;
};

__device__ Operands operands() {
    const int x = threadIdx.x, y = threadIdx.y, z = (x * 7 + y * 5) % edges;
    Operands in = {words[x], words[y], words[z]};
    in.la = x % 2 ? u64(words[x]) << 32 | words[x] : (long long)int(words[x]);
    in.lb = y % 3 ? (long long)int(words[y]) : u64(words[y]) << 32;
    in.fa = __uint_as_float(singles[x]), in.fb = __uint_as_float(singles[y]), in.fc = __uint_as_float(singles[z]);
    in.da = in.fa * (y % 2 ? 1.0 : 1.0000000001), in.db = in.fb, in.dc = in.fc;
    return in;
}

__device__ void put(u64*& out, int line, u64 value) {
    const int rank = threadIdx.y * edges + threadIdx.x;
    if (rank == 0) out[0] = line;
    out[1 + rank] = value;
    out += 1 + edges * edges;
}
// Which NaN comes out is not defined.
__device__ u64 bits(float x) { return x != x ? 1234 : __float_as_uint(x); }
__device__ u64 bits(double x) { return x != x ? 1234 : __double_as_longlong(x); }
__device__ u64 bits(unsigned x) { return x; }
__device__ u64 bits(u64 x) { return x; }

#define PUT(value) put(out, __LINE__, value)
#define ATOMIC(type, first, call) { type* p = (type*)&out[1 + rank]; *p = first; call; PUT(bits(*p)); }

__global__ void together(u64* out) {
    const auto [a, b, c, la, lb, fa, fb, fc, da, db, dc] = operands();
    const int rank = threadIdx.y * edges + threadIdx.x;
    PUT(__shfl_sync(~0u, a, b));
    PUT(__shfl_sync(~0u, a, c, 8));
    PUT(__shfl_up_sync(~0u, a, 3));
    PUT(__shfl_up_sync(~0u, a, c % 32, 16));
    PUT(__shfl_down_sync(~0u, la, 5, 8));
    PUT(__shfl_xor_sync(~0u, a, c % 32));
    PUT(__shfl_xor_sync(~0u, a, 9, 4));
    PUT(__ballot_sync(~0u, a > b));
    PUT(__all_sync(~0u, b > 7));
    PUT(__any_sync(~0u, a == c));
    PUT(__match_any_sync(~0u, c));
    PUT(__syncthreads_count(a < b));
    PUT(__syncthreads_and(a + 1));
    PUT(__syncthreads_or(a == 7));
    ATOMIC(unsigned, a, atomicAdd(p, b));
    ATOMIC(unsigned, a, atomicInc(p, b));
    ATOMIC(unsigned, a, atomicDec(p, b));
    ATOMIC(unsigned, a, atomicMin((int*)p, int(b)));
    ATOMIC(unsigned, a, atomicMax(p, b));
    ATOMIC(unsigned, a, atomicCAS(p, b, c));
    ATOMIC(unsigned, a, atomicXor(p, b));
    ATOMIC(u64, la, atomicExch(p, lb));
    ATOMIC(u64, la, atomicMin((long long*)p, (long long)lb));
    ATOMIC(float, fa, atomicAdd(p, fb));
    ATOMIC(double, da, atomicAdd(p, db));
}
