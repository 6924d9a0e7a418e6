// The requests that stand for calls of cuBLAS.
#pragma once

#include <array>

#include "gpu/base/numbers.h"

namespace gridlens::capture {

enum class BlasType : u8 { Half, BFloat16, Float, Double, Int8, Int32, Other };
constexpr u32 bytes_of(BlasType type) {
    return type == BlasType::Double ? 8 : type <= BlasType::BFloat16 ? 2 : type == BlasType::Int8 ? 1 : 4;
}

/// A matrix of cuBLAS as it is stored, or a vector as one column. Steps are in elements.
struct BlasMatrix {
    u64 address = 0;
    u32 rows = 0, columns = 0;
    i32 row_step = 1;  ///< if it is negative, the last row is at `address`
    u32 column_step = 0;
    i64 batch_step = 0;
    BlasType type = BlasType::Float;
    char name = 0;  ///< as in cuBLAS's manual: 'A', 'x', or 'r' for a result that is one number; 0 for no matrix
    bool transposed = false;
};

/// alpha or beta.
struct BlasFactor {
    BlasType type = BlasType::Float;
    u64 bits = 0;
    u64 address = 0;  ///< on the device; 0 if `bits` has the value
};

/// result = alpha * a * b + beta * addend, where `b` may be no matrix. A term whose factor is 0 is not read.
struct ComputeBlas {
    BlasMatrix a, b, addend, result;
    BlasFactor alpha, beta;
    u32 batches = 1;
    /// For a product of a vector with itself: its root, or the sum of the magnitudes in its place.
    enum class Norm : u8 { None, Euclidean, Absolute } norm = Norm::None;
    bool for_host = false;  ///< the result is one number, whose bits are given and not stored
};

/// A call of cuBLAS that has refused its arguments.
struct FailBlas {
    std::array<char, 40> status{};
    std::array<char, 160> reason{};
    u64 result = 0;  ///< the address that it was to write; 0 for none
};

}  // namespace gridlens::capture
