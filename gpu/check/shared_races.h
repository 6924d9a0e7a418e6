// Write-races in shared memory, which starts afresh in each block.
#pragma once

#include <map>

#include "gpu/check/races.h"

namespace gridlens::check {

class SharedRaces {
public:
    void block_begins(u32 slot);
    void written(const WarpPlace& warp, const WarpAccess& access, const Array& array, const Ordering& ordering);
    void report(std::span<const Array> arrays, std::vector<Fault>& faults) const;

private:
    struct BlockState {
        Histories lists;
        std::map<u32, std::vector<History>> elements;  ///< by array
    };
    /// An index counts once, however many blocks race on it.
    struct ArrayState {
        RaceTally tally;
        std::vector<bool> raced;
    };

    std::vector<BlockState> blocks_;
    std::map<u32, ArrayState> arrays_;
};

}  // namespace gridlens::check
