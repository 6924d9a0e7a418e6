// Makes a handler that does all 32 lanes in one loop, which the compiler turns into vector code, of a function for one
// lane.
#pragma once

#include <cmath>
#include <map>

#include "gpu/sim/fast/vectors.h"

namespace gridlens::sim {

struct FastHandler {
    Versions run;
    std::array<Width, 4> widths;  ///< of the destination, then the sources
};

template <class T>
constexpr Width width = std::is_same_v<T, bool> ? Width::Bit
                        : sizeof(T) == 8        ? Width::Wide
                                                : Width::Narrow;

template <auto function, class Result, class... Sources>
[[gnu::always_inline]] inline void run_lanes(const Op& op, OpContext& context) {
    const std::array rows = {context.words(op.from[0]), context.words(op.from[1]), context.words(op.from[2])};
    const auto each = [rows]<std::size_t... n>(u32 lane, std::index_sequence<n...>) {
        return function(lane_of<Sources>(rows[n], lane)...);
    };
    const auto result = [each](u32 lane) { return each(lane, std::index_sequence_for<Sources...>()); };
    if constexpr (std::is_same_v<Result, bool>) {
        u32 bits = 0;
#pragma GCC unroll 4
        for (u32 lane = 0; lane < warp_size; ++lane) bits |= lane_bits[lane] & -static_cast<u32>(result(lane));
        context.set_predicate(op.to[0], bits);
    } else {
        put_each<Result>(context, op.to[0], result);
    }
}

template <auto function, bool widens, class Result, class... Sources>
constexpr FastHandler describe(Result (* /*signature*/)(Sources...)) {
    constexpr Handler run = run_lanes<function, Result, Sources...>;
    // Code for 64 bits is rare once addresses are fused. And which of two NaNs a double gets depends on the
    // instruction.
    if constexpr (widens && sizeof(Result) <= 4 && ((sizeof(Sources) <= 4) && ...)) {
        return {versions_of<run>, {width<Result>, width<Sources>...}};
    } else {
        return {{run, run}, {width<Result>, width<Sources>...}};
    }
}

template <Handler run>
constexpr Versions everywhere = {run, run};

template <auto function>
constexpr FastHandler fast = describe<function, true>(+function);

/// Like `fast`, for an instruction that is too rare, or gains too little, to be worth compiling twice.
template <auto function>
constexpr FastHandler fast_once = describe<function, false>(+function);

template <class T>
[[gnu::always_inline]] inline T all_if(bool holds) {
    return T{0} - T{holds};
}

inline u32 canonical(float value) { return std::isnan(value) ? 0x7fffffff : std::bit_cast<u32>(value); }

inline float without_subnormals(float value) {
    return std::fabs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value;
}

/// By the spelling of an instruction.
using HandlerTable = std::map<std::string, FastHandler>;

/// Comes after plain arithmetic has been added.
void add_maths_handlers(HandlerTable& table);

}  // namespace gridlens::sim
