// What the kernels of this folder share. A thread takes three operands and gives one answer. The start of a kernel's
// name says what its operands are and how its answers are judged: see library_test.cpp.
#pragma once

#include <cstring>

using u32 = unsigned;
using u64 = unsigned long long;

__device__ inline u32 case_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T>
__device__ T operand(const u64* in, int which) {
    return *reinterpret_cast<const T*>(&in[4 * case_number() + which]);
}

template <class T>
__device__ u64 bits(T value) {
    u64 result = 0;
    memcpy(&result, &value, sizeof value);
    return result;
}

// Which NaN a double holds is not defined.
__device__ inline u64 bits(double value) { return value != value ? 0x7ff8000000000000 : __double_as_longlong(value); }

/// One number that depends on every bit of the values.
template <class... T>
__device__ u64 all(T... values) {
    u64 result = 0;
    ((result = (result ^ result >> 29) * 0x100000001b3 + bits(values)), ...);
    return result;
}

/// The function body that follows has the operands as a, b and c, and returns the answer.
#define KERNEL(name, T)                                                                                    \
    __device__ u64 name##_answer(T a, T b, T c);                                                           \
    extern "C" __global__ void name(const u64* in, u64* out) {                                             \
        out[2 * case_number()] = name##_answer(operand<T>(in, 0), operand<T>(in, 1), operand<T>(in, 2));   \
    }                                                                                                      \
    __device__ u64 name##_answer(T a, T b, T c)

#define VALUE(name, T, ...) \
    KERNEL(name, T) { return all(__VA_ARGS__); }
