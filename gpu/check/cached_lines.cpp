#include "gpu/check/cached_lines.h"

#include <utility>

namespace gridlens::check {
namespace {

constexpr u64 cache_line_bytes = 128;

}  // namespace

bool CachedLines::uses_cache(const WarpAccess& load) {
    return load.operation == Operation::Read && load.strength == Strength::Plain &&
           (load.instruction == nullptr || !(load.instruction->has("cg") || load.instruction->has("cv")));
}

void CachedLines::add(const WarpPlace& warp, const WarpAccess& load, const BlockOrdering& ordering) {
    if (warp.slot >= blocks_.size()) blocks_.resize(warp.slot + 1);
    BlockReads& own = blocks_[warp.slot];
    if (own.block != warp.block) own = {warp.block};
    std::pair latest = {~u64{0}, u64{0}};
    for (const u32 lane : EachLane(load.done)) {
        const std::pair next = {load.offsets[lane] / cache_line_bytes, ordering.observed_by(warp.first_thread + lane)};
        if (std::exchange(latest, next) == next) continue;
        const Read read = {next.second, load.line};
        Read& known = own.reads.try_emplace(next.first, read).first->second;
        if (read.latest < known.latest) known = read;
    }
}

u32 CachedLines::read_before(const WarpPlace& warp, u64 offset, u64 release) const {
    if (warp.slot >= blocks_.size() || blocks_[warp.slot].block != warp.block) return 0;
    const std::unordered_map<u64, Read>& reads = blocks_[warp.slot].reads;
    const auto found = reads.find(offset / cache_line_bytes);
    return found != reads.end() && found->second.latest < release ? found->second.line : 0;
}

}  // namespace gridlens::check
