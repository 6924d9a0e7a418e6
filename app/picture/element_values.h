// What a buffer's elements hold at a frame's time.
#pragma once

#include <span>

#include "app/run/frame.h"

namespace gridlens::picture {

struct ElementValues {
    u32 element_bytes = 0;
    std::vector<std::byte> bytes;  ///< of each element in turn; zeros where it is not set
    std::vector<bool> is_set;

    /// The bytes of the element at this place among those that were asked for; empty if nothing has set it.
    std::span<const std::byte> operator[](std::size_t place) const {
        return std::span(bytes).subspan(place * element_bytes, is_set[place] ? element_bytes : 0);
    }
};

/// The indices must rise, and be inside the buffer.
ElementValues values_at(const run::Frame& frame, std::size_t buffer, std::span<const u64> indices);

/// A value as a cell's label. Fractions are cut to three digits, which is what a cell has room for.
std::string short_value(const ValueType& type, std::span<const std::byte> value);

}  // namespace gridlens::picture
