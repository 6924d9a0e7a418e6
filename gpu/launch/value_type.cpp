#include "gpu/launch/value_type.h"

#include "gpu/base/reals.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace gridlens {
namespace {

u64 bits_of(const Scalar& scalar, std::span<const std::byte> value) {
    u64 bits = 0;
    std::memcpy(&bits, value.subspan(scalar.offset, scalar.bytes).data(), scalar.bytes);
    return bits;
}

i64 sign_extended(u64 bits, u32 bytes) {
    const u32 spare = 64 - 8 * bytes;
    return static_cast<i64>(bits << spare) >> spare;
}

std::string scalar_text(const Scalar& scalar, std::span<const std::byte> value) {
    const u64 bits = bits_of(scalar, value);
    switch (scalar.kind) {
        case ScalarKind::Signed: return std::to_string(sign_extended(bits, scalar.bytes));
        case ScalarKind::Unsigned: return std::to_string(bits);
        case ScalarKind::Bool: return bits != 0 ? "true" : "false";
        case ScalarKind::Pointer: return fmt::format("{:#x}", bits);
        case ScalarKind::Float: break;
    }
    const double number = scalar_number(scalar, value);
    if (scalar.bytes == 2) return fmt::format("{:.5g}", number);
    return scalar.bytes == 8 ? fmt::format("{}", number) : fmt::format("{}", static_cast<float>(number));
}

}  // namespace

ValueType scalar_type(std::string name, ScalarKind kind, u32 bytes) {
    return {std::move(name), bytes, {{kind, bytes, 0, ""}}};
}

std::string subscripts_text(u64 index, std::span<const u64> extents) {
    std::string text;
    for (std::size_t axis = extents.size(); axis-- > 0;) {
        const u64 size = std::max<u64>(extents[axis], 1);
        text.insert(0, fmt::format("[{}]", index % size));
        index /= size;
    }
    return text;
}

double scalar_number(const Scalar& scalar, std::span<const std::byte> value) {
    const u64 bits = bits_of(scalar, value);
    if (scalar.kind == ScalarKind::Signed) return static_cast<double>(sign_extended(bits, scalar.bytes));
    if (scalar.kind != ScalarKind::Float) return static_cast<double>(bits);
    if (scalar.bytes == 2) return half_value(static_cast<u16>(bits));
    return scalar.bytes == 4 ? std::bit_cast<float>(static_cast<u32>(bits)) : std::bit_cast<double>(bits);
}

std::string value_text(const ValueType& type, std::span<const std::byte> bytes) {
    if (type.is_scalar()) return scalar_text(type.scalars[0], bytes);
    std::string text = "{";
    for (const Scalar& scalar : type.scalars) {
        if (text.size() > 1) text += ", ";
        text += scalar_text(scalar, bytes);
    }
    return text + "}";
}

}  // namespace gridlens
