// What a buffer holds before the first launch. The functions are constexpr so that the GPU can fill with the same code.
#pragma once

#include <bit>

#include "gpu/launch/value_type.h"

namespace gridlens {

/// An Unset buffer holds zeros, but counts as never set.
enum class Fill : u8 { Unset, Zeros, Ones, Index, Random };

/// The bits of the __half nearest to `whole` / 2^`shift`, for a result that is zero, normal or too large.
constexpr u16 half_bits(u64 whole, int shift) {
    if (whole == 0) return 0;
    const u32 single = std::bit_cast<u32>(static_cast<float>(whole)) - (static_cast<u32>(shift + 112) << 23);
    const u32 rounded = (single + 0xfff + ((single >> 13) & 1)) >> 13;
    return static_cast<u16>(rounded < 0x7c00 ? rounded : 0x7c00);
}

/// The bits of scalar number `scalar` of `element`, in buffer number `buffer`. Index gives every scalar of an
/// element the element's index. Random gives integers from 0 to 99, and floats from 0 to 1 in steps of 1/256.
constexpr u64 fill_bits(Fill fill, ScalarKind kind, u32 bytes, u64 buffer, u64 element, u64 scalar) {
    if (fill == Fill::Unset || fill == Fill::Zeros || kind == ScalarKind::Pointer) return 0;
    const bool random = fill == Fill::Random;
    const u64 whole = random ? mix(mix(buffer << 32 | scalar) + element) : fill == Fill::Ones ? 1 : element;
    if (kind == ScalarKind::Bool) return whole & 1;
    if (kind != ScalarKind::Float) return random ? whole % 100 : whole;
    if (bytes == 2) return random ? half_bits(whole % 256, 8) : half_bits(whole, 0);
    const double number = random ? static_cast<double>(whole % 256) / 256 : static_cast<double>(whole);
    return bytes == 4 ? std::bit_cast<u32>(static_cast<float>(number)) : std::bit_cast<u64>(number);
}

}  // namespace gridlens
