#include "gpu/capture/server/blas_arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "gpu/base/reals.h"

namespace gridlens::capture {
namespace {

template <class T>
T number_at(const std::byte* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <class T>
void put_number(std::byte* bytes, T value) {
    std::memcpy(bytes, &value, sizeof value);
}

u16 bfloat16_bits(float value) {
    const u32 bits = std::bit_cast<u32>(value);
    return static_cast<u16>(std::isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/// Several partial sums let the processor work on several products at a time.
double dot_product(const double* a, const double* b, std::size_t count) {
    using Pair = double __attribute__((vector_size(16)));
    const auto pair_at = [](const double* at) { return Pair{at[0], at[1]}; };
    Pair first = {}, second = {}, third = {}, fourth = {};
    std::size_t at = 0;
    for (; at + 8 <= count; at += 8) {
        first += pair_at(a + at) * pair_at(b + at);
        second += pair_at(a + at + 2) * pair_at(b + at + 2);
        third += pair_at(a + at + 4) * pair_at(b + at + 4);
        fourth += pair_at(a + at + 6) * pair_at(b + at + 6);
    }
    const Pair all = first + second + third + fourth;
    double sum = all[0] + all[1];
    for (; at < count; ++at) sum += a[at] * b[at];
    return sum;
}

}  // namespace

double blas_value(BlasType type, const std::byte* bytes) {
    switch (type) {
        case BlasType::Half: return half_value(number_at<u16>(bytes));
        case BlasType::BFloat16: return std::bit_cast<float>(u32{number_at<u16>(bytes)} << 16);
        case BlasType::Double: return number_at<double>(bytes);
        case BlasType::Int8: return number_at<std::int8_t>(bytes);
        case BlasType::Int32: return number_at<i32>(bytes);
        default: return number_at<float>(bytes);
    }
}

void store_blas_value(BlasType type, double value, std::byte* bytes) {
    switch (type) {
        case BlasType::Half: return put_number(bytes, half_bits(value));
        case BlasType::BFloat16: return put_number(bytes, bfloat16_bits(static_cast<float>(value)));
        case BlasType::Double: return put_number(bytes, value);
        case BlasType::Int8: return put_number(bytes, static_cast<u8>(std::llrint(value)));
        case BlasType::Int32: return put_number(bytes, static_cast<u32>(std::llrint(value)));
        default: return put_number(bytes, static_cast<float>(value));
    }
}

void add_product(std::span<double> sums, double alpha, std::span<const double> rows, std::span<const double> columns,
                 std::size_t depth, Control& control) {
    if (depth == 0) return;
    const std::size_t height = rows.size() / depth, width = columns.size() / depth;
    // This many columns stay in the cache while all the rows pass.
    const std::size_t panel = std::max<std::size_t>(1, 16384 / depth);
    for (std::size_t first = 0; first < width; first += panel) {
        for (std::size_t row = 0; row < height; ++row) {
            if (row % 256 == 0) control.throw_if_cancelled();
            for (std::size_t column = first; column < std::min(first + panel, width); ++column)
                sums[column * height + row] += alpha * dot_product(&rows[row * depth], &columns[column * depth], depth);
        }
    }
}

}  // namespace gridlens::capture
