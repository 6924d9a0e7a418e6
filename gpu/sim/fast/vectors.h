// One handler's text, compiled for any processor and again for those with AVX2. Which one runs is chosen when a kernel
// is decoded, so the program starts on both.
#pragma once

#include <map>
#include <tuple>

#include "gpu/sim/warp.h"

namespace gridlens::sim {

#ifdef __x86_64__
#define GRIDLENS_WITH_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt")]]
#else
#define GRIDLENS_WITH_AVX2
#endif

// A compiler splits these where the processor's own are narrower. Clang ignores `aligned` in an alias.
typedef u64 FourWide __attribute__((vector_size(32), aligned(1), may_alias));  // NOLINT(modernize-use-using)

/// `body` is always_inline.
template <Handler body>
[[gnu::noinline]] GRIDLENS_WITH_AVX2 void with_avx2(const Op& op, OpContext& context) {
    body(op, context);
}

struct Versions {
    Handler baseline = nullptr, avx2 = nullptr;

    Handler at(DecodeMode mode) const { return mode == DecodeMode::FastAvx2 ? avx2 : baseline; }
};

#ifdef __x86_64__
template <Handler body>
inline constexpr Versions versions_of = {body, with_avx2<body>};
#else
template <Handler body>
inline constexpr Versions versions_of = {body, body};
#endif

template <class T>
[[gnu::always_inline]] inline T lane_of(const u32* row, u32 lane) {
    if constexpr (std::is_same_v<T, bool>) {
        return (*row & lane_bits[lane]) != 0;
    } else {
        T value;
        std::memcpy(&value, reinterpret_cast<const std::byte*>(row) + lane * sizeof(T), sizeof value);
        return value;
    }
}

/// Gives each running lane of `to` its `value(lane)`, which may read that lane of `to` and no other.
template <class T, class Value>
[[gnu::always_inline]] inline void put_each(OpContext& context, const Ref& to, const Value& value) {
    Row<T> spare;
    const bool all = context.may_write_all(to);
    auto* const row = reinterpret_cast<std::byte*>(all ? static_cast<void*>(context.registers() + to.word) : &spare);
#ifndef __clang__
#pragma GCC ivdep
#endif
#pragma GCC unroll 4
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const T result = value(lane);
        std::memcpy(row + lane * sizeof(T), &result, sizeof(T));
    }
    if (!all) context.blend(to, spare.data());
}

/// The version of `handler` for this mode, if it is one of vector_ops.cpp; otherwise `handler` itself.
Handler version_of(Handler handler, DecodeMode mode);

/// A faster handler for an op that has run_copy().
Handler copy_handler(const Op& op, DecodeMode mode);

/// Whether an access to numbers of this type can take the sum in place of its address.
bool can_access(const Scaled& scaled, Type type);
/// The handler that writes a simple `scaled` to `to[0]`.
Handler scaled_add_handler(DecodeMode mode);
/// Whether the op is a plain load, a plain store or an atomic, of one number.
bool accesses_row(const DecodedKernel& code, const Op& op);

/// Gives their handlers to the ops for which accesses_row() holds.
class RowAccesses {
public:
    RowAccesses(DecodedKernel& code, DecodeMode mode);

    /// `spare` is a wide row that nothing else uses. Every wide row of the constants must be the same in all its lanes.
    void prepare(Op& op, Ref spare);

private:
    DecodedKernel& code_;
    DecodeMode mode_;
    Ref zeros_;
    /// By a fixed pointer's word, an offset and a size: the row in which the prologue leaves where they lead.
    std::map<std::tuple<u32, i64, u8>, Ref> targets_;
};

}  // namespace gridlens::sim
