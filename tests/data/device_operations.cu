// Single PTX instructions on edge operands, for comparing the simulator's arithmetic with a GPU's. Thread (x, y) takes
// operands x and y. Each line writes one row of results: its line number, and then a value for each thread.
#include <cuda_fp16.h>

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
__device__ u64 bits(unsigned short x) { return x; }
__device__ u64 bits(unsigned x) { return x; }
__device__ u64 bits(u64 x) { return x; }

#define PUT(value) put(out, __LINE__, value)
#define OP(type, letter, text, ...) { type r; asm volatile(text ";" : "=" letter(r) : __VA_ARGS__); PUT(bits(r)); }
#define WORD(text) OP(unsigned, "r", text, "r"(a), "r"(b), "r"(c))
#define LONG(text) OP(u64, "l", text, "l"(la), "l"(lb), "r"(a), "r"(b))
#define SINGLE(text) OP(float, "f", text, "f"(fa), "f"(fb), "f"(fc), "r"(a), "l"(la), "d"(da))
#define DOUBLE(text) OP(double, "d", text, "d"(da), "d"(db), "d"(dc), "l"(la))
#define TO_WORD(text) OP(unsigned, "r", text, "f"(fa), "f"(fb), "d"(da), "l"(la))
#define TO_LONG(text) OP(u64, "l", text, "f"(fa), "d"(da))
#define ATOMIC(type, first, call) { type* p = (type*)&out[1 + rank]; *p = first; call; PUT(bits(*p)); }

__global__ void integers(u64* out) {
    const auto [a, b, c, la, lb, fa, fb, fc, da, db, dc] = operands();
    WORD("add.sat.s32 %0, %1, %2");
    WORD("mul.lo.s32 %0, %1, %2");
    WORD("mul.hi.s32 %0, %1, %2");
    WORD("mul.hi.u32 %0, %1, %2");
    WORD("mul24.lo.s32 %0, %1, %2");
    WORD("mul24.hi.u32 %0, %1, %2");
    WORD("div.s32 %0, %1, %2");
    WORD("div.u32 %0, %1, %2");
    WORD("rem.s32 %0, %1, %2");
    WORD("rem.u32 %0, %1, %2");
    WORD("min.s32 %0, %1, %2");
    WORD("max.u32 %0, %1, %2");
    WORD("shl.b32 %0, %1, %2");
    WORD("shr.s32 %0, %1, %2");
    WORD("shr.u32 %0, %1, %2");
    WORD("set.lt.u32.s32 %0, %1, %2");
    WORD("abs.s32 %0, %1");
    WORD("neg.s32 %0, %1");
    WORD("popc.b32 %0, %1");
    WORD("clz.b32 %0, %1");
    WORD("brev.b32 %0, %1");
    WORD("bfind.s32 %0, %1");
    WORD("bfind.shiftamt.u32 %0, %1");
    WORD("cnot.b32 %0, %1");
    WORD("cvt.s32.s8 %0, %1");
    WORD("cvt.u32.u16 %0, %1");
    WORD("cvt.sat.u8.s32 %0, %1");
    WORD("cvt.sat.s16.s32 %0, %1");
    WORD("cvt.sat.s32.u32 %0, %1");
    WORD("mad.hi.s32 %0, %1, %2, %3");
    WORD("sad.s32 %0, %1, %2, %3");
    WORD("sad.u32 %0, %1, %2, %3");
    WORD("bfe.s32 %0, %1, %2, %3");
    WORD("bfe.u32 %0, %1, %2, %3");
    WORD("prmt.b32 %0, %1, %2, %3");
    WORD("shf.l.wrap.b32 %0, %1, %2, %3");
    WORD("shf.r.clamp.b32 %0, %1, %2, %3");
    WORD("dp4a.s32.u32 %0, %1, %2, %3");
    WORD("bfi.b32 %0, %1, %2, %3, 9");
    WORD("lop3.b32 %0, %1, %2, %3, 0xca");
    WORD("add.cc.u32 %0, %1, %2; addc.u32 %0, 0, 0");
    WORD("sub.cc.u32 %0, %1, %2; subc.u32 %0, 0, 0");
    LONG("mul.lo.s64 %0, %1, %2");
    LONG("mul.hi.s64 %0, %1, %2");
    LONG("mul.hi.u64 %0, %1, %2");
    LONG("div.s64 %0, %1, %2");
    LONG("div.u64 %0, %1, %2");
    LONG("rem.s64 %0, %1, %2");
    LONG("rem.u64 %0, %1, %2");
    LONG("min.s64 %0, %1, %2");
    LONG("shl.b64 %0, %1, %4");
    LONG("shr.s64 %0, %1, %4");
    LONG("mul.wide.s32 %0, %3, %4");
    LONG("mad.wide.u32 %0, %3, %4, %1");
    LONG("brev.b64 %0, %1");
    LONG("abs.s64 %0, %1");
}

__global__ void floats(u64* out) {
    const auto [a, b, c, la, lb, fa, fb, fc, da, db, dc] = operands();
    SINGLE("add.f32 %0, %1, %2");
    SINGLE("add.rz.f32 %0, %1, %2");
    SINGLE("add.rm.f32 %0, %1, %2");
    SINGLE("sub.rp.f32 %0, %1, %2");
    SINGLE("add.ftz.f32 %0, %1, %2");
    SINGLE("add.sat.f32 %0, %1, %2");
    SINGLE("mul.f32 %0, %1, %2");
    SINGLE("mul.rz.f32 %0, %1, %2");
    SINGLE("mul.ftz.f32 %0, %1, %2");
    SINGLE("div.rn.f32 %0, %1, %2");
    SINGLE("div.rm.f32 %0, %1, %2");
    SINGLE("min.f32 %0, %1, %2");
    SINGLE("max.f32 %0, %1, %2");
    SINGLE("copysign.f32 %0, %1, %2");
    SINGLE("fma.rn.f32 %0, %1, %2, %3");
    SINGLE("fma.rm.f32 %0, %1, %2, %3");
    SINGLE("mul.f32 %0, %1, %2; add.f32 %0, %0, %3");
    SINGLE("sqrt.rn.f32 %0, %1");
    SINGLE("sqrt.rp.f32 %0, %1");
    SINGLE("rcp.rn.f32 %0, %1");
    SINGLE("abs.f32 %0, %1");
    SINGLE("neg.f32 %0, %1");
    SINGLE("cvt.rni.f32.f32 %0, %1");
    SINGLE("cvt.rzi.f32.f32 %0, %1");
    SINGLE("cvt.rmi.f32.f32 %0, %1");
    SINGLE("cvt.rpi.f32.f32 %0, %1");
    SINGLE("cvt.sat.f32.f32 %0, %1");
    SINGLE("cvt.rn.f32.s32 %0, %4");
    SINGLE("cvt.rz.f32.u32 %0, %4");
    SINGLE("cvt.rn.f32.u64 %0, %5");
    SINGLE("cvt.rm.f32.s64 %0, %5");
    SINGLE("cvt.rn.f32.f64 %0, %6");
    SINGLE("cvt.rp.f32.f64 %0, %6");
    DOUBLE("add.f64 %0, %1, %2");
    DOUBLE("add.rz.f64 %0, %1, %2");
    DOUBLE("mul.f64 %0, %1, %2");
    DOUBLE("div.rn.f64 %0, %1, %2");
    DOUBLE("min.f64 %0, %1, %2");
    DOUBLE("max.f64 %0, %1, %2");
    DOUBLE("fma.rn.f64 %0, %1, %2, %3");
    DOUBLE("sqrt.rn.f64 %0, %1");
    DOUBLE("cvt.rni.f64.f64 %0, %1");
    DOUBLE("cvt.rn.f64.u64 %0, %4");
    TO_WORD("cvt.rzi.s32.f32 %0, %1");
    TO_WORD("cvt.rni.s32.f32 %0, %1");
    TO_WORD("cvt.rmi.s32.f32 %0, %1");
    TO_WORD("cvt.rzi.u32.f32 %0, %1");
    TO_WORD("cvt.rpi.u32.f32 %0, %1");
    TO_WORD("cvt.rzi.s16.f32 %0, %1");
    TO_WORD("cvt.rzi.u8.f32 %0, %1");
    TO_WORD("cvt.rzi.s32.f64 %0, %3");
    TO_WORD("cvt.rzi.u32.f64 %0, %3");
    TO_WORD("set.lt.u32.f32 %0, %1, %2");
    TO_WORD("set.geu.u32.f32 %0, %1, %2");
    TO_WORD("set.ne.u32.f32 %0, %1, %2");
    TO_WORD("set.equ.u32.f32 %0, %1, %2");
    TO_WORD("set.nan.u32.f32 %0, %1, %2");
    TO_WORD("popc.b64 %0, %4");
    TO_WORD("clz.b64 %0, %4");
    TO_LONG("cvt.rzi.s64.f32 %0, %1");
    TO_LONG("cvt.rzi.u64.f32 %0, %1");
    TO_LONG("cvt.rni.s64.f64 %0, %2");
    TO_LONG("cvt.rzi.u64.f64 %0, %2");
    PUT(bits(__half2float(__float2half(fa))));
    PUT(bits(__half2float(__hadd(__float2half(fa), __float2half(fb)))));
    PUT(bits(__half2float(__hfma(__float2half(fa), __float2half(fb), __float2half(fc)))));
}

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
