// The C++ type of an element, an argument or a variable, and how its bytes read as text.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

enum class ScalarKind : u8 { Signed, Unsigned, Float, Bool, Pointer };

/// One number inside a value. A Float has 2 (__half), 4 or 8 bytes.
struct Scalar {
    ScalarKind kind = ScalarKind::Signed;
    u32 bytes = 4;
    u32 offset = 0;
    std::string path;  ///< ".x", ".m[1]"; empty in a plain number
    bool operator==(const Scalar&) const = default;
};

struct ValueType {
    std::string name;  ///< as the source spells it, without const: "float", "float3", "size_t"
    u32 bytes = 0;
    std::vector<Scalar> scalars;  ///< in order of offset; bytes between them are padding

    bool is_scalar() const { return scalars.size() == 1 && scalars[0].path.empty(); }
    bool operator==(const ValueType&) const = default;
};

ValueType scalar_type(std::string name, ScalarKind kind, u32 bytes);

/// "517", "0.25" or "{1, 2, 3}". A float gets the fewest digits that read back as the same value.
std::string value_text(const ValueType& type, std::span<const std::byte> bytes);

/// "[1][2]": a flat index as the subscripts of an array with these extents.
std::string subscripts_text(u64 index, std::span<const u64> extents);

/// The number that a scalar holds; `value` is the bytes of the whole value around it.
double scalar_number(const Scalar& scalar, std::span<const std::byte> value);

}  // namespace gridlens
