#include "gpu/check/array_checks.h"

namespace gridlens::check {

ArrayChecks::ArrayChecks(const Array& array, const BufferUse& earlier, Sharing followed, LaunchSettings settings)
    : array_(array),
      roles_(array, settings),
      set_before_(array.space == MemorySpace::Shared ? std::make_shared<ByteSet>(array.bytes, false) : earlier.set),
      followed_(followed),
      shortcuts_(settings.shortcuts) {
    for (const Operation operation : {Operation::Read, Operation::Write, Operation::Atomic}) {
        takes_rows_[static_cast<u8>(operation)] =
            shortcuts_ && followed == Sharing::None && !AccessChecks::need_coalesced(array, operation);
    }
    if (array.space != MemorySpace::Global) return;
    elements_.emplace(array, earlier, settings, roles_);
    if (followed == Sharing::AcrossBlocks) reads_.emplace(array, roles_, false);
}

ArrayChecks::PerBlock& ArrayChecks::add_blocks(u32 slot) {
    while (slot >= blocks_.size()) blocks_.emplace_back(PhaseLog(array_, shortcuts_), ReadRaces(array_, roles_, true));
    return blocks_[slot];
}

void ArrayChecks::block_begins(u32 slot) {
    if (slot >= blocks_.size()) return;
    PerBlock& block = blocks_[slot];
    block.log.clear();
    block.reads.clear();
    block.lists.clear();
    block.writes.clear();
}

void ArrayChecks::block_synced(u32 slot) {
    if (slot >= blocks_.size()) return;
    blocks_[slot].log.clear();
    blocks_[slot].reads.clear();
}

void ArrayChecks::accessed(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering) {
    readers_.accessed(warp, access, array_);
    if (access.operation == Operation::Write) note_store_line(access.line);
    if (access.done == 0) return;
    if ((access.operation == Operation::Read ? loads_ : stores_).adds_nothing(warp, access, ordering.now())) return;
    if (access.strength != Strength::Volatile || !roles_.of(access).signals) return find_races(warp, access, ordering);
    // A GPU treats a volatile store to a flag as an atomic one.
    WarpAccess signal = access;
    signal.strength = Strength::Atomic;
    find_races(warp, signal, ordering);
}

u32 ArrayChecks::silent_lanes_of(const WarpAccess& access) {
    return access.operation == Operation::Write ? silent_lanes(access, roles_.of(access), set_before_.get()) : 0;
}

void ArrayChecks::find_races(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering) {
    if (elements_) elements_->accessed(warp, access, ordering);
    if (reads_) return reads_->accessed(warp, access, silent_lanes_of(access), ordering, read_races_);
    if (array_.space != MemorySpace::Shared && followed_ != Sharing::WithinBlocks) return;
    if (PhaseLog& log = in_block(warp.slot).log; log.is_open()) {
        // The log does not keep whether a fence came before a store.
        const bool may_signal = access.operation != Operation::Read && access.strength != Strength::Plain;
        const bool can_wait = !(may_signal && ordering.has_fences());
        if (can_wait && log.add(narrowed(access), warp.first_thread, ordering.now(), access.strength)) return;
        close_log(warp, ordering);
    }
    find_races_in_block(warp, access, ordering);
}

void ArrayChecks::close_log(const WarpPlace& warp, const BlockOrdering& ordering) {
    blocks_[warp.slot].log.close([&](const WarpAccess& access, u32 first_thread, u32 stamp) {
        const WarpPlace earlier = {warp.slot, warp.block, ordering.warp_of(first_thread), first_thread};
        find_races_in_block(earlier, access, ordering.barriers_at(stamp));
    });
}

void ArrayChecks::find_races_in_block(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering) {
    blocks_[warp.slot].reads.accessed(warp, access, silent_lanes_of(access), ordering, read_races_);
    if (array_.space == MemorySpace::Shared && access.operation != Operation::Read)
        write_shared(warp, access, ordering);
}

void ArrayChecks::write_shared(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering) {
    PerBlock& block = blocks_[warp.slot];
    const u32 size = array_.type.bytes;
    block.writes.resize(ceil_div(array_.bytes, size));
    const u32 site = block.lists.site_of(access.line);
    for_each_write(
        warp, access, access.done, size, ordering.now(), site, [&](i64 index, const ElementWrite& write, i64 at) {
            const auto race = block.lists.add(block.writes[index], write, size, ordering, {access, roles_}, at);
            if (!race) return;
            raced_.resize(block.writes.size());
            shared_races_.add(index, !raced_[index], *race);
            if (race->idiom == Idiom::None) raced_[index] = true;
        });
}

void ArrayChecks::mark(CellPages& cells) const {
    const u64 count = cells.bytes() / sizeof(ElementCell);
    const auto mark_range = [&](u64 first, u64 end) {
        for (u64 index = first; index < std::min(end, count); ++index) {
            if (const u32 flags = marks(index); flags != 0) cells.at(index).flags |= flags;
        }
    };
    if (readers_.mark_any()) return mark_range(0, count);
    // Only an element that was touched can be in a race.
    for (const u64 page : read_races_.has_race() ? cells.used() : std::span<const u32>())
        mark_range(page * CellPages::page_cells, (page + 1) * CellPages::page_cells);
}

bool ArrayChecks::can_be_absorbed(bool atomics_may_meet) const {
    if (!read_races_.empty() || !shared_races_.empty()) return false;
    if (!elements_) return true;
    const bool is_apart = !elements_->passed_between_blocks() || (atomics_may_meet && has_only_atomics());
    return is_apart && elements_->races().empty() && !reads_;
}

bool ArrayChecks::absorb(ArrayChecks& other, bool is_deferred) {
    other.settle();
    const std::scoped_lock lock(absorbing_);
    readers_.absorb(other.readers_);
    if (other.has_stores_) note_store_line(other.store_line_);
    if (!elements_) return true;
    elements_->absorb(*other.elements_);
    return is_deferred ? has_only_atomics() : !elements_->passed_between_blocks();
}

std::shared_ptr<const Store> ArrayChecks::finish(BufferSummary& summary, BufferUse& touched) {
    const std::shared_ptr<CellPages> cells = elements_->finish(summary);
    mark(*cells);
    summary.store_line = store_line_;
    summary.outside = outside();
    add_launch(touched, cells, summary);
    return cells;
}

void ArrayChecks::report(LaunchSummary& launch) {
    readers_.report(array_, launch.faults);
    read_races_.report(array_, launch.faults);
    (elements_ ? elements_->races() : shared_races_).report(array_, launch.faults);
    if (elements_ && elements_->passed_between_blocks()) launch.blocks_independent = false;
    if (elements_ && elements_->shared_by_blocks()) launch.blocks_disjoint = false;
}

}  // namespace gridlens::check
