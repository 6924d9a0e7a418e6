// The patterns that make an access quick to check: lanes on neighbouring elements, and accesses or lanes that can show
// nothing new. The worst mistakes make millions of the latter: an endless loop, or every lane on the same element.
#pragma once

#include <cstring>

#include "gpu/check/row_access.h"

namespace gridlens::check {

/// One filter follows either the loads or the stores of one array.
class RepeatFilter {
public:
    /// Whether the same lanes have just made this access several times over, and changed the same values each time.
    bool adds_nothing(const WarpPlace& warp, const WarpAccess& access, u32 stamp) {
        if (key_.first_thread == warp.first_thread && key_.offset == access.offsets[first_lane(access.done)])
            return is_repeated(warp, access, stamp);
        key_.first_thread = warp.first_thread;
        key_.offset = access.offsets[first_lane(access.done)];
        key_.lanes = 0;
        return false;
    }
    /// An access has gone past the filter.
    void interrupt() { key_.lanes = 0; }

private:
    struct Key {
        i64 offset = 0;  ///< of the first lane
        u32 first_thread = 0, lanes = 0, line = 0, stamp = 0, bytes = 0;
        bool atomic = false;
        bool operator==(const Key&) const = default;
    };

    bool is_repeated(const WarpPlace& warp, const WarpAccess& access, u32 stamp);

    Key key_;
    std::array<i64, warp_size> offsets_{};
    u32 changed_ = 0;  ///< lanes
    u32 times_ = 0;
};

/// Whether each of the 16 lanes from `first` on is `stride` bytes past the one before.
inline bool has_stride(const WarpAccess& access, u32 first, i64 stride) {
    const i64* const offsets = &access.offsets[first];
    if (offsets[half_lanes - 1] - offsets[0] != stride * (half_lanes - 1)) return false;
    i64 gaps = 0;
#pragma GCC unroll 14
    for (u32 lane = 0; lane < half_lanes - 2; ++lane) gaps |= (offsets[lane + 1] - offsets[lane]) ^ stride;
    return gaps == 0;
}

/// The lanes that were done, without the access's strength. Each offset divided by `bytes` must fit in 32 bits.
RowAccess narrowed(const WarpAccess& access);

/// With a constant size, a comparison is one instruction.
inline bool same_bytes(const std::byte* a, const std::byte* b, u32 bytes) {
    return (bytes == 4 ? std::memcmp(a, b, 4) : bytes == 8 ? std::memcmp(a, b, 8) : std::memcmp(a, b, bytes)) == 0;
}

/// The lanes of a store or an atomic that changed their value in memory.
u32 lanes_that_change(const WarpAccess& access);

/// The lanes that were done. Where they all read one address, or write one value to it, the two lowest and the highest
/// stand for them all.
u32 representative_lanes(const WarpAccess& access);

}  // namespace gridlens::check
