#include "gpu/check/read_races.h"

#include <algorithm>
#include <utility>

namespace gridlens::check {
namespace {

constexpr u64 cache_line_bytes = 128;

Idiom idiom_of(const AccessPurpose& read, const AccessPurpose& write, bool across_blocks) {
    using enum ptx::ReadUse;
    const bool is_atomic = write.atomic() && !write.signals;
    if (read.use == FirstOfSwap && is_atomic) return Idiom::FirstOfSwap;
    if (read.use == Peek && is_atomic) return Idiom::Peek;
    if ((read.use == Wait && write.is_strong()) || (read.use == Test && write.fenced)) return Idiom::VolatileFlag;
    if ((read.use == TestBeforeSet || read.use == OtherLevel || read.reads_back) &&
        agree(write.agreement, across_blocks))
        return Idiom::SameValue;
    return write.silent ? Idiom::OldValue : Idiom::None;
}

void set_example(Fault& fault, u64 index, const ElementAccess& read, const ElementAccess& write) {
    fault.index = static_cast<i64>(index);
    fault.thread = read.thread();
    fault.line = read.line;
    fault.other_thread = write.thread();
    fault.evidence.other_line = write.line;
    fault.evidence.other_operation = write.operation;
    fault.evidence.is_volatile = read.strength == Strength::Volatile;
}

bool may_race(const ElementAccess& a, const ElementAccess& b) {
    return (a.operation == Operation::Read) != (b.operation == Operation::Read) && a.begin < b.end && b.begin < a.end &&
           !(a.atomic() && b.atomic());
}

/// Whether the load may be served from the SM's cache.
bool uses_cache(const WarpAccess& load) {
    return load.operation == Operation::Read && load.strength == Strength::Plain &&
           (load.instruction == nullptr || !(load.instruction->has("cg") || load.instruction->has("cv")));
}

}  // namespace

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

void ReadRaceTally::judge(u64 index, u64 offset, const ElementAccess& old, const ElementAccess& visit,
                          const AccessContext& context) {
    const BlockOrdering& ordering = context.ordering;
    const u32 thread = visit.thread();
    const bool reads = visit.operation == Operation::Read, across_blocks = !ordering.in_block(old.first_thread);
    // A volatile read of a flag comes before the same thread's store to it, as in `serving = serving + 1`.
    const bool needs_no_fence = old.atomic() || (visit.signals && old.strength == Strength::Volatile);
    for (const u32 lane : EachLane(old.lanes)) {
        const u32 other = old.first_thread + lane;
        if (ordering.synced(other, old.stamp, thread)) continue;
        ElementAccess racer = old;
        racer.lanes = 1U << lane;
        const ElementAccess &read = reads ? visit : racer, &write = reads ? racer : visit;
        const u64 latest = ordering.observed_by(thread);
        const u64 release = latest == 0 ? Handoffs::never : ordering.release_of(other, old.stamp, needs_no_fence);
        if (release <= (reads ? ordering.acquired_by(thread, other) : latest)) continue;
        if (const Idiom idiom = idiom_of(read, write, across_blocks); idiom != Idiom::None)
            return add_idiom(idiom, index, read, write);
        if (release > latest) return add_race(index, read, write, across_blocks, 0);
        const bool may_be_stale = across_blocks && context.cache != nullptr;
        if (const u32 line = may_be_stale ? context.cache->read_before(context.warp, offset + visit.begin, release) : 0;
            line != 0)
            return add_race(index, read, write, across_blocks, line);
        add_idiom(Idiom::UnfencedReader, index, read, write);
    }
}

void ReadRaceTally::add_race(u64 index, const ElementAccess& read, const ElementAccess& write, bool across_blocks,
                             u32 cached_line) {
    const bool tolerated = write.atomic() && !write.signals && cached_line == 0, first = raced_.empty();
    if (index >= raced_.size()) raced_.resize(std::max<u64>(index + 1, 2 * raced_.size()));
    if (!raced_[index]) ++fault_.elements;
    raced_[index] = true;
    fault_.evidence.across_blocks |= across_blocks;
    fault_.evidence.across_warps |= read.first_thread != write.first_thread;
    if (!first && std::pair(tolerated, static_cast<i64>(index)) >= std::pair(fault_.tolerated, fault_.index)) return;
    fault_.tolerated = tolerated;
    fault_.evidence.cached_line = cached_line;
    set_example(fault_, index, read, write);
}

void ReadRaceTally::add_idiom(Idiom idiom, u64 index, const ElementAccess& read, const ElementAccess& write) {
    if (idiom_ && std::pair(idiom, static_cast<i64>(index)) >= std::pair(idiom_->idiom, idiom_->index)) return;
    idiom_ = {.kind = FindingKind::ReadWriteRace, .operation = Operation::Read, .tolerated = true, .idiom = idiom};
    set_example(*idiom_, index, read, write);
}

ReadRaces::ReadRaces(const Array& array, AccessRoles& roles, bool one_block)
    : roles_(roles),
      element_bytes_(std::max(array.type.bytes, 1U)),
      elements_(ceil_div(array.bytes, element_bytes_)),
      one_block_(one_block) {}

void ReadRaces::forget_accesses() {
    heads_->clear();
    pool_.clear();
    free_ = 0;
    has_agreed_store_ = false;
}

void ReadRaces::accessed(const WarpPlace& warp, const WarpAccess& access, u32 silent, const BlockOrdering& ordering,
                         ReadRaceTally& tally) {
    if (!heads_) heads_ = std::make_unique<Heads>(elements_);
    const AccessContext context = {warp, ordering, !one_block_ && uses_cache(access) ? &cache_ : nullptr};
    ElementAccess visit = {{access.operation, access.strength}, warp.first_thread, 0, ordering.now(), access.line};
    const bool reads = visit.operation == Operation::Read, is_strong = visit.is_strong();
    if (visit.operation != Operation::Atomic) {
        const ptx::AccessRole& role = roles_.of(access);
        visit.use = role.use;
        visit.agreement = role.agreement;
        visit.signals = role.signals;
        has_agreed_store_ |= role.agreement != ptx::Agreement::None;
    }
    for (const u32 lane : EachLane(access.done)) {
        visit.lanes = 1U << lane;
        visit.silent = has_lane(silent, lane);
        visit.fenced = !reads && is_strong && ordering.has_fenced(visit.thread());
        for_each_covered(access.offsets[lane], access.bytes, element_bytes_, [&](i64 index, u32 begin, u32 end) {
            visit.begin = begin;
            visit.end = end;
            visit.reads_back = reads && has_agreed_store_ && reads_back((*heads_)[index], visit);
            add(index, visit, context, tally);
        });
    }
    if (context.cache != nullptr) cache_.add(warp, access, ordering);
}

bool ReadRaces::reads_back(u32 head, const ElementAccess& read) const {
    for (u32 at = head; at != 0; at = pool_[at - 1].next) {
        const ElementAccess& old = pool_[at - 1];
        if (old.agreement != ptx::Agreement::None && old.first_thread == read.first_thread &&
            (old.lanes & read.lanes) != 0 && old.begin <= read.begin && read.end <= old.end)
            return true;
    }
    return false;
}

void ReadRaces::add(u64 index, const ElementAccess& visit, const AccessContext& context, ReadRaceTally& tally) {
    const BlockOrdering& ordering = context.ordering;
    u32& head = (*heads_)[index];
    if (head == 0) heads_->used.push_back(static_cast<u32>(index));
    bool merged = false, has_other_warp = false, has_other_block = false;
    for (u32* link = &head; *link != 0;) {
        ElementAccess& old = pool_[*link - 1];
        if (may_race(old, visit)) tally.judge(index, index * element_bytes_, old, visit, context);
        bool needed = true;
        // Among like visits, one from another warp and one from another block stand for all the rest.
        if (static_cast<const AccessPurpose&>(old) == visit && old.begin == visit.begin && old.end == visit.end) {
            if (!ordering.in_block(old.first_thread)) {
                needed = !std::exchange(has_other_block, true);
            } else if (ordering.before_barrier(old.stamp)) {
                needed = false;
            } else if (old.first_thread != visit.first_thread) {
                needed = !std::exchange(has_other_warp, true);
            } else if (old.stamp == visit.stamp && old.line == visit.line) {
                old.lanes |= visit.lanes;
                merged = true;
            } else {
                old.lanes &= ~visit.lanes;
                needed = old.lanes != 0;
            }
        }
        if (needed) {
            link = &old.next;
        } else {
            free_ = std::exchange(*link, std::exchange(old.next, free_));
        }
    }
    if (merged) return;
    if (free_ == 0) {
        pool_.emplace_back();
        free_ = static_cast<u32>(pool_.size());
    }
    const u32 at = std::exchange(free_, pool_[free_ - 1].next);
    pool_[at - 1] = visit;
    pool_[at - 1].next = std::exchange(head, at);
}

}  // namespace gridlens::check
