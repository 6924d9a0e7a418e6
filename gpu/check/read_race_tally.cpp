#include "gpu/check/read_race_tally.h"

#include <utility>

namespace gridlens::check {
namespace {

Idiom idiom_of(const AccessPurpose& read, const AccessPurpose& write, bool across_blocks) {
    using enum ptx::ReadUse;
    const bool is_atomic = write.atomic() && !write.signals,
               is_strong = write.atomic() || write.strength != Strength::Plain;
    if (read.use == FirstOfSwap && is_atomic) return Idiom::FirstOfSwap;
    if (read.use == Peek && is_atomic) return Idiom::Peek;
    if ((read.use == Wait && is_strong) || (read.use == Test && write.fenced)) return Idiom::VolatileFlag;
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

}  // namespace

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
    if (index >= raced_.size()) raced_.resize(std::max(index + 1, 2 * raced_.size()));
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

void ReadRaceTally::report(const Array& array, std::vector<Fault>& faults) const {
    if (has_race()) {
        faults.push_back(with_array(array, fault_));
    } else if (idiom_) {
        faults.push_back(with_array(array, *idiom_));
    }
}

}  // namespace gridlens::check
