// What an atomic makes of an element's value. The commonest kinds have functions that a loop can inline.
#pragma once

#include <cmath>

#include "gpu/sim/fast/lane_handlers.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {

/// Calls `use(next)`, where `next(old, first, second)` is the new value for those operands, all of the op's size.
/// `flushes` is whether subnormal floats count as zero.
template <class T, class Use>
[[gnu::always_inline]] inline auto with_atomic_function(const Op& op, bool flushes, const Use& use) {
    const bool adds = static_cast<AtomicKind>(op.variant) == AtomicKind::Add;
    if (adds && !op.type.is_float()) return use([](T old, T more, T /*second*/) { return static_cast<T>(old + more); });
    if constexpr (sizeof(T) == sizeof(float)) {
        const auto add_floats = [flushes](T old, T more, T /*second*/) {
            const auto number = [flushes](float value) { return flushes ? without_subnormals(value) : value; };
            const float a = std::bit_cast<float>(old), b = std::bit_cast<float>(more), sum = a + b;
            // A subnormal cannot change a sum that is so large.
            return std::fabs(sum) > 0x1p-90F ? std::bit_cast<u32>(sum) : canonical(number(number(a) + number(b)));
        };
        if (adds && !op.type.pair) return use(add_floats);
    }
    return use([&op](T old, T first, T second) { return static_cast<T>(op.formula(op, {old, first, second}).first); });
}

}  // namespace gridlens::sim
