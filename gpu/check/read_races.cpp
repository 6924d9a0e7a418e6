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

constexpr std::size_t most_deferred = 1 << 16, most_holders = 1 << 14;

// The parts of a holder. The low bits of their ranks tell a block's threads apart.
constexpr u32 holder_thread = 1023, holder_several = 1024, holder_wrote = 2048, holder_round = 4096;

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

ReadRaces::ReadRaces(const Array& array, AccessRoles& roles, bool one_block, bool shortcuts)
    : roles_(roles),
      element_bytes_(std::max(array.type.bytes, 1U)),
      elements_(ceil_div(array.bytes, element_bytes_)),
      one_block_(one_block),
      may_defer_(one_block && array.bytes >> 32 == 0),
      shortcuts_(shortcuts) {}

ReadRaces::DeferredAccess::DeferredAccess(const WholeAccess& whole, const WarpAccess& access) : WholeAccess(whole) {
#pragma GCC unroll 8
    for (u32 lane = 0; lane < warp_size; ++lane) offsets[lane] = static_cast<u32>(access.offsets[lane]);
}

bool ReadRaces::deferred_are_disjoint() {
    if (!shortcuts_) return false;
    holders_.resize(std::min<u64>(std::bit_ceil(elements_), most_holders));
    if (scanned_ == 0) round_ += holder_round;
    if (round_ == 0) {
        std::ranges::fill(holders_, 0);
        round_ = holder_round;
    }
    u32* const holders = holders_.data();
    const u32 round = round_, size = element_bytes_;
    const u64 kept_bits = holders_.size() - 1;
    u32 clashes = 0;
    for (; scanned_ < deferred_.size(); ++scanned_) {
        const DeferredAccess& deferred = deferred_[scanned_];
        const ElementAccess visit = deferred.visit;
        const u32 wrote = visit.operation == Operation::Read ? 0 : holder_wrote;
        const auto hold = [&](u64 index, u32 lane) {
            u32& holder = holders[index & kept_bits];
            const u32 own = round | ((visit.first_thread + lane) & holder_thread);
            const u32 differences = holder ^ own;
            holder = wrote | (differences >= holder_round          ? own
                              : (differences & holder_thread) != 0 ? holder | holder_several
                                                                   : holder);
            clashes |= holder & holder >> 1;
        };
        const int shift = std::countr_zero(size);
        for (const u32 lane : EachLane(visit.end == size ? visit.lanes : 0))
            hold(deferred.offsets[lane] >> shift, lane);
        for (const u32 lane : EachLane(visit.end == size ? 0 : visit.lanes)) {
            const IndexRange range = covered(deferred.offsets[lane], visit.end, size);
            for (i64 index = range.first; index <= range.last; ++index) hold(index, lane);
        }
    }
    return (clashes & holder_several) == 0;
}

void ReadRaces::clear() {
    for (const u32 index : used_) heads_->writable<u32>()[index] = 0;
    used_.clear();
    pool_.clear();
    deferred_.clear();
    free_ = 0;
    scanned_ = 0;
    read_ = written_ = entered_ = has_agreed_store_ = false;
}

void ReadRaces::accessed(const WarpPlace& warp, const WarpAccess& access, u32 silent, const BlockOrdering& ordering,
                         ReadRaceTally& tally) {
    const WholeAccess whole = {{{access.operation, access.strength},
                                warp.first_thread,
                                access.done,
                                ordering.now(),
                                access.line,
                                0,
                                access.bytes},
                               access.instruction,
                               silent};
    (access.operation == Operation::Read ? read_ : written_) = true;
    const bool defers = may_defer_ && !entered_ && deferred_.size() < most_deferred;
    if (defers) deferred_.emplace_back(whole, access);
    if (defers && (!(read_ && written_) || deferred_are_disjoint())) return;
    entered_ = true;
    const AccessContext context = {warp, ordering, !one_block_ && uses_cache(access) ? &cache_ : nullptr};
    for (const DeferredAccess& deferred : deferred_) enter(deferred, deferred.offsets, context, tally);
    deferred_.clear();
    if (!defers) enter(whole, access.offsets, context, tally);
    if (context.cache != nullptr) cache_.add(warp, access, ordering);
}

template <class Offsets>
void ReadRaces::enter(const WholeAccess& whole, const Offsets& offsets, const AccessContext& context,
                      ReadRaceTally& tally) {
    if (!heads_) heads_ = std::make_unique<HostStore>(elements_ * sizeof(u32));
    ElementAccess visit = whole.visit;
    const bool reads = visit.operation == Operation::Read, is_strong = visit.is_strong();
    if (visit.operation != Operation::Atomic) {
        const ptx::AccessRole& role = roles_.of(whole.instruction, visit.line);
        visit.use = role.use;
        visit.agreement = role.agreement;
        visit.signals = role.signals;
        has_agreed_store_ |= role.agreement != ptx::Agreement::None;
    }
    for (const u32 lane : EachLane(whole.visit.lanes)) {
        visit.lanes = 1U << lane;
        visit.silent = has_lane(whole.silent, lane);
        visit.fenced = !reads && is_strong && context.ordering.has_fenced(visit.thread());
        for_each_covered(offsets[lane], whole.visit.end, element_bytes_, [&](i64 index, u32 begin, u32 end) {
            visit.begin = begin;
            visit.end = end;
            visit.reads_back = reads && has_agreed_store_ && reads_back(heads_->writable<u32>()[index], visit);
            add(index, visit, context, tally);
        });
    }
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
    u32& head = heads_->writable<u32>()[index];
    if (head == 0) used_.push_back(static_cast<u32>(index));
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
