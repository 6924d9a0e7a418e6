#include "gpu/check/shared_races.h"

namespace gridlens::check {

void SharedRaces::block_begins(u32 slot) {
    if (slot >= blocks_.size()) blocks_.resize(slot + 1);
    blocks_[slot].lists.clear();
    for (auto& [array, histories] : blocks_[slot].elements) histories.clear();
}

void SharedRaces::written(const WarpPlace& warp, const WarpAccess& access, const Array& array,
                          const Ordering& ordering) {
    BlockState& block = blocks_[warp.slot];
    const u32 size = array.type.bytes;
    std::vector<History>& histories = block.elements[access.array];
    histories.resize(ceil_div(array.bytes, size));
    for_each_write(warp, access, size, ordering.now(), block.lists.site_of(access.line),
                   [&](i64 index, const Write& write, i64 at) {
                       const auto race = block.lists.add(histories[index], write, size, ordering, access.before + at,
                                                         access.values + at);
                       if (!race) return;
                       ArrayState& state = arrays_[access.array];
                       state.raced.resize(histories.size());
                       state.tally.add(index, !state.raced[index], *race);
                       state.raced[index] = true;
                   });
}

void SharedRaces::report(std::span<const Array> arrays, std::vector<Fault>& faults) const {
    for (const auto& [array, state] : arrays_) state.tally.report(arrays[array], faults);
}

}  // namespace gridlens::check
