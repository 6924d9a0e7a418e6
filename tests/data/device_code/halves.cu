// The headers for 16-bit floats, which take other paths for each architecture. Model-written.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "common.h"

#define ROUNDED(name, x) name##_rn(x), name##_rz(x), name##_ru(x), name##_rd(x)
#define NEAR(kind, T, name) VALUE(near_##kind##_##name, T, name(a))

#define FAMILY(kind, T, word)                                                                                         \
    VALUE(kind##_operators, T, a + b, a - b, a * b, -a, a < b, a <= b, a == b, a != b, a > b, a >= b)                 \
    VALUE(kind##_arithmetic, T, __hadd_sat(a, b), __hsub_sat(a, b), __hmul_sat(a, b), __hadd_rn(a, b), __habs(a))     \
    VALUE(kind##_limits, T, __hmin(a, b), __hmax(a, b), __hmin_nan(a, b), __hmax_nan(a, b))                           \
    VALUE(kind##_tests, T, __hisnan(a), __hisinf(a), __hltu(a, b), __hgeu(a, b), __hequ(a, b))                        \
    VALUE(kind##_whole, T, hfloor(a), hceil(a), htrunc(a), hrint(a))                                                  \
    VALUE(kind##_to_numbers, T, float(a), ROUNDED(__##word##2int, a), ROUNDED(__##word##2uint, a),                    \
          ROUNDED(__##word##2short, a), ROUNDED(__##word##2ushort, a), ROUNDED(__##word##2ll, a),                     \
          ROUNDED(__##word##2ull, a), __##word##2char_rz(a), __##word##2uchar_rz(a))                                  \
    VALUE(float_to_##kind, float, ROUNDED(__float2##word, a), __floats2##word##2_rn(a, b))                            \
    VALUE(double_to_##kind, double, __double2##word(a))                                                               \
    VALUE(long_to_##kind, long, ROUNDED(__int2##word, a), ROUNDED(__uint2##word, a), ROUNDED(__short2##word, a),      \
          ROUNDED(__ll2##word, a), ROUNDED(__ull2##word, a))                                                          \
    VALUE(near_##kind##_divide, T, a / b)                                                                             \
    NEAR(kind, T, hsqrt) NEAR(kind, T, hrsqrt) NEAR(kind, T, hrcp) NEAR(kind, T, hexp) NEAR(kind, T, hexp2)           \
    NEAR(kind, T, hexp10) NEAR(kind, T, hlog) NEAR(kind, T, hlog2) NEAR(kind, T, hlog10) NEAR(kind, T, hsin)          \
    NEAR(kind, T, hcos) NEAR(kind, T, htanh)                                                                          \
    VALUE(kind##2_operators, T##2, a + b, a - b, a * b, -a, a < b, a == b, __habs2(a), __hadd2_sat(a, b))             \
    VALUE(kind##2_tests, T##2, __heq2(a, b), __hltu2(a, b), __hge2_mask(a, b), __hisnan2(a), __hmin2(a, b),           \
          __hmax2_nan(a, b))                                                                                          \
    VALUE(kind##2_parts, T##2, __low2float(a), __high2float(a), __lowhigh2highlow(a), __lows2##word##2(a, b),         \
          __highs2##word##2(a, b), h2floor(a), __shfl_xor_sync(~0u, a, 1))                                            \
    VALUE(near_##kind##2_divide, T##2, a / b)                                                                         \
    NEAR(kind##2, T##2, h2sqrt) NEAR(kind##2, T##2, h2exp) NEAR(kind##2, T##2, h2log) NEAR(kind##2, T##2, h2rcp)      \
    KERNEL(kind##2_atomics, T##2) {                                                                                   \
        __shared__ T##2 pairs[128];                                                                                   \
        pairs[threadIdx.x] = a;                                                                                       \
        const T##2 old = atomicAdd(&pairs[threadIdx.x], b);                                                           \
        atomicAdd(&pairs[threadIdx.x].y, c.x);                                                                        \
        return all(old, pairs[threadIdx.x]);                                                                          \
    }

FAMILY(half, __half, half)
FAMILY(brain, __nv_bfloat16, bfloat16)

#define FUSED(kind, T) \
    VALUE(kind##_fused, T, __hfma(a, b, c), __hfma_sat(a, b, c)) VALUE(kind##2_fused, T##2, __hfma2(a, b, c), __hcmadd(a, b, c))
FUSED(half, __half)

#if __CUDA_ARCH__ >= 800
FUSED(brain, __nv_bfloat16)
VALUE(half_relu, __half, __hfma_relu(a, b, c))
VALUE(brain2_relu, __nv_bfloat162, __hfma2_relu(a, b, c))
#endif
