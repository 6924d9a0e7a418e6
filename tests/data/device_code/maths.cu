// CUDA's maths library and its intrinsics. Model-written.
#include "common.h"

#define BOTH(how, name, ...) \
    VALUE(how##float_##name, float, name##f(__VA_ARGS__)) VALUE(how##double_##name, double, name(__VA_ARGS__))
#define EXACT1(name) BOTH(, name, a)
#define EXACT2(name) BOTH(, name, a, b)
#define NEAR1(name) BOTH(near_, name, a)
#define NEAR2(name) BOTH(near_, name, a, b)

EXACT1(sqrt) EXACT1(fabs) EXACT1(floor) EXACT1(ceil) EXACT1(trunc) EXACT1(round) EXACT1(rint) EXACT1(nearbyint)
EXACT1(lrint) EXACT1(llrint) EXACT1(lround) EXACT1(llround) EXACT1(logb) EXACT1(ilogb)
EXACT2(fmin) EXACT2(fmax) EXACT2(fdim) EXACT2(fmod) EXACT2(remainder) EXACT2(copysign) EXACT2(nextafter)
NEAR1(sin) NEAR1(cos) NEAR1(tan) NEAR1(sinpi) NEAR1(cospi) NEAR1(asin) NEAR1(acos) NEAR1(atan) NEAR1(sinh) NEAR1(cosh)
NEAR1(tanh) NEAR1(asinh) NEAR1(acosh) NEAR1(atanh) NEAR1(exp) NEAR1(exp2) NEAR1(exp10) NEAR1(expm1) NEAR1(log)
NEAR1(log2) NEAR1(log10) NEAR1(log1p) NEAR1(rsqrt) NEAR1(cbrt) NEAR1(rcbrt) NEAR1(erf) NEAR1(erfc) NEAR1(erfinv)
NEAR1(erfcinv) NEAR1(erfcx) NEAR1(normcdf) NEAR1(normcdfinv) NEAR1(tgamma) NEAR1(lgamma) NEAR1(j0) NEAR1(j1) NEAR1(y0)
NEAR1(y1) NEAR1(cyl_bessel_i0) NEAR1(cyl_bessel_i1)
NEAR2(pow) NEAR2(atan2) NEAR2(hypot) NEAR2(rhypot)
BOTH(, fma, a, b, c)
BOTH(, ldexp, a, int(bits(b) % 600) - 300)
BOTH(, scalbn, a, int(bits(b) % 60) - 30)
BOTH(near_, norm3d, a, b, c)
BOTH(near_, rnorm3d, a, b, c)
BOTH(near_, norm4d, a, b, c, a)
BOTH(near_, rnorm4d, a, b, c, a)
BOTH(near_, jn, 3, a)
BOTH(near_, yn, 3, a)
VALUE(float_large_angles, float, sinf(a * 1e9f), cosf(a * 1e9f), sin(a * 1e200), cos(a * 1e200))
VALUE(near_double_whole_power, double, pow(a, int(bits(b) % 9) - 4))

#define PARTS(T, f)                                                                                   \
    KERNEL(T##_parts, T) {                                                                            \
        int exponent, quotient;                                                                       \
        T whole;                                                                                      \
        const T mantissa = frexp##f(a, &exponent), fraction = modf##f(a, &whole);                     \
        const T rest = remquo##f(a, b, &quotient);                                                    \
        return all(mantissa, exponent, fraction, whole, rest, quotient);                              \
    }                                                                                                 \
    KERNEL(T##_sincos, T) {                                                                           \
        T sine, cosine, sine_pi, cosine_pi;                                                           \
        sincos##f(a, &sine, &cosine);                                                                 \
        sincospi##f(a, &sine_pi, &cosine_pi);                                                         \
        return all(sine, cosine, sine_pi, cosine_pi);                                                 \
    }                                                                                                 \
    VALUE(T##_classes, T, isnan(a), isinf(a), isfinite(a), signbit(a))                                \
    VALUE(T##_operators, T, a + b, a - b, a * b, a / b, a * b + c, a < b, a >= b, a != b, min(a, b))  \
    VALUE(T##_casts, T, int(a), u32(a), (long long)a, u64(a), short(a), (unsigned char)a, bool(a), float(a))
PARTS(float, f)
PARTS(double, )

#define ROUNDED(name, ...) name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), name##_rd(__VA_ARGS__)
VALUE(float_fadd_rounded, float, ROUNDED(__fadd, a, b))
VALUE(float_fsub_rounded, float, ROUNDED(__fsub, a, b))
VALUE(float_fmul_rounded, float, ROUNDED(__fmul, a, b))
VALUE(float_fdiv_rounded, float, ROUNDED(__fdiv, a, b))
VALUE(float_fmaf_rounded, float, ROUNDED(__fmaf, a, b, c))
VALUE(float_frcp_rounded, float, ROUNDED(__frcp, a))
VALUE(float_fsqrt_rounded, float, ROUNDED(__fsqrt, a))
VALUE(float_float2int_rounded, float, ROUNDED(__float2int, a))
VALUE(float_float2uint_rounded, float, ROUNDED(__float2uint, a))
VALUE(float_float2ll_rounded, float, ROUNDED(__float2ll, a))
VALUE(float_float2ull_rounded, float, ROUNDED(__float2ull, a))
VALUE(double_dadd_rounded, double, ROUNDED(__dadd, a, b))
VALUE(double_dsub_rounded, double, ROUNDED(__dsub, a, b))
VALUE(double_dmul_rounded, double, ROUNDED(__dmul, a, b))
VALUE(double_ddiv_rounded, double, ROUNDED(__ddiv, a, b))
VALUE(double_fma_rounded, double, ROUNDED(__fma, a, b, c))
VALUE(double_drcp_rounded, double, ROUNDED(__drcp, a))
VALUE(double_dsqrt_rounded, double, ROUNDED(__dsqrt, a))
VALUE(double_double2float_rounded, double, ROUNDED(__double2float, a))
VALUE(double_double2int_rounded, double, ROUNDED(__double2int, a))
VALUE(double_double2uint_rounded, double, ROUNDED(__double2uint, a))
VALUE(double_double2ll_rounded, double, ROUNDED(__double2ll, a))
VALUE(double_double2ull_rounded, double, ROUNDED(__double2ull, a))
VALUE(int_int2float_rounded, int, ROUNDED(__int2float, a))
VALUE(int_uint2float_rounded, int, ROUNDED(__uint2float, a))
VALUE(long_ll2float_rounded, long, ROUNDED(__ll2float, a))
VALUE(long_ull2float_rounded, long, ROUNDED(__ull2float, a))
VALUE(long_ll2double_rounded, long, ROUNDED(__ll2double, a))
VALUE(long_ull2double_rounded, long, ROUNDED(__ull2double, a))
VALUE(float_saturate, float, __saturatef(a))
VALUE(double_halves, double, __double2hiint(a), __double2loint(a), __hiloint2double(__double2loint(a), 7))
VALUE(near_float_frsqrt, float, __frsqrt_rn(a))
VALUE(near_float_fdividef, float, __fdividef(a, b))
VALUE(rough_float_sinf, float, __sinf(a))
VALUE(rough_float_cosf, float, __cosf(a))
VALUE(rough_float_expf, float, __expf(a))
VALUE(rough_float_exp10f, float, __exp10f(a))
VALUE(rough_float_logf, float, __logf(a))
VALUE(rough_float_log2f, float, __log2f(a))
VALUE(rough_float_log10f, float, __log10f(a))
VALUE(rough_float_tanf, float, __tanf(a / 8))
VALUE(rough_float_powf, float, __powf(fabsf(a) + 0.5f, b))

VALUE(int_bits, int, __popc(a), __clz(a), __ffs(a), __brev(a), __byte_perm(a, b, c), __fns(a, b & 31, c % 8))
VALUE(int_funnels, int, __funnelshift_l(a, b, c), __funnelshift_lc(a, b, c), __funnelshift_r(a, b, c),
      __funnelshift_rc(a, b, c))
VALUE(int_products, int, __mulhi(a, b), __umulhi(a, b), __mul24(a, b), __umul24(a, b))
VALUE(int_averages, int, __hadd(a, b), __rhadd(a, b), __uhadd(a, b), __urhadd(a, b), __sad(a, b, c), __usad(a, b, c))
VALUE(int_dots, int, __dp4a(a, b, c), __dp4a(u32(a), u32(b), u32(c)), __dp2a_lo(a, b, c), __dp2a_hi(a, b, c))
VALUE(int_limits, int, abs(a), min(a, b), max(u32(a), u32(b)))
VALUE(long_bits, long, __popcll(a), __clzll(a), __ffsll(a), __brevll(a), __mul64hi(a, b), __umul64hi(a, b), llabs(a))

#define SIMD1(name) VALUE(int_##name, u32, __##name##2(a), __##name##4(a))
#define SIMD2(name) VALUE(int_##name, u32, __##name##2(a, b), __##name##4(a, b))
SIMD1(vabs) SIMD1(vabsss) SIMD1(vneg) SIMD1(vnegss)
SIMD2(vadd) SIMD2(vaddss) SIMD2(vaddus) SIMD2(vsub) SIMD2(vsubss) SIMD2(vsubus) SIMD2(vabsdiffs) SIMD2(vabsdiffu)
SIMD2(vavgs) SIMD2(vavgu) SIMD2(vhaddu) SIMD2(vmaxs) SIMD2(vmaxu) SIMD2(vmins) SIMD2(vminu) SIMD2(vsads) SIMD2(vsadu)
SIMD2(vcmpeq) SIMD2(vcmpne) SIMD2(vcmpges) SIMD2(vcmpgeu) SIMD2(vcmpgts) SIMD2(vcmpgtu) SIMD2(vcmples) SIMD2(vcmpleu)
SIMD2(vcmplts) SIMD2(vcmpltu) SIMD2(vseteq) SIMD2(vsetne) SIMD2(vsetges) SIMD2(vsetgeu) SIMD2(vsetgts) SIMD2(vsetgtu)
SIMD2(vsetles) SIMD2(vsetleu) SIMD2(vsetlts) SIMD2(vsetltu)
