// The lines of one array that each block in flight may hold in its SM's cache. Another block's store does not reach
// that copy, so a reader with no fence of its own gets the old value from it.
#pragma once

#include "gpu/check/ordering.h"

namespace gridlens::check {

class CachedLines {
public:
    /// Whether the load may be served from the SM's cache.
    static bool uses_cache(const WarpAccess& load);

    void add(const WarpPlace& warp, const WarpAccess& load, const BlockOrdering& ordering);

    /// The source line on which the warp's block read this byte's cache line before it had observed `release`; 0 if
    /// there is none.
    u32 read_before(const WarpPlace& warp, u64 offset, u64 release) const;

private:
    struct Read {
        u64 latest = 0;  ///< the latest release that the reader knew of
        u32 line = 0;
    };
    struct BlockReads {
        u32 block = 0;
        std::unordered_map<u64, Read> reads;  ///< by cache line: the read that had observed the fewest releases
    };

    std::vector<BlockReads> blocks_;  ///< by slot
};

}  // namespace gridlens::check
