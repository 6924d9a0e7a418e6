#include "gpu/check/read_races.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gridlens::check {
namespace {

constexpr std::size_t most_noted = 1 << 16, most_holders = 1 << 14;

// The parts of a holder. The low bits of their ranks tell a block's threads apart.
constexpr u32 holder_thread = 1023, holder_several = 1024, holder_wrote = 2048, holder_round = 4096;

bool may_race(const Visit& a, const Visit& b) {
    return (a.operation == Operation::Read) != (b.operation == Operation::Read) && a.begin < b.end && b.begin < a.end &&
           !(a.atomic() && b.atomic());
}

}  // namespace

ReadRaces::ReadRaces(const Array& array, Roles& roles, bool one_block, bool shortcuts)
    : roles_(roles),
      element_bytes_(std::max(array.type.bytes, 1U)),
      elements_(ceil_div(array.bytes, element_bytes_)),
      one_block_(one_block),
      may_note_(one_block && array.bytes >> 32 == 0),
      shortcuts_(shortcuts) {}

ReadRaces::Noted::Noted(const Whole& whole, const WarpAccess& access) : Whole(whole) {
#pragma GCC unroll 8
    for (u32 lane = 0; lane < warp_size; ++lane) offsets[lane] = static_cast<u32>(access.offsets[lane]);
}

bool ReadRaces::keeps_apart() {
    if (!shortcuts_) return false;
    holders_.resize(std::min(std::bit_ceil(elements_), most_holders));
    if (sifted_ == 0) round_ += holder_round;
    if (round_ == 0) {
        std::ranges::fill(holders_, 0);
        round_ = holder_round;
    }
    u32* const holders = holders_.data();
    const u32 round = round_, size = element_bytes_;
    const u64 kept_bits = holders_.size() - 1;
    u32 clashes = 0;
    for (; sifted_ < noted_.size(); ++sifted_) {
        const Noted& noted = noted_[sifted_];
        const Visit visit = noted.visit;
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
        for (const u32 lane : EachLane(visit.end == size ? visit.lanes : 0)) hold(noted.offsets[lane] >> shift, lane);
        for (const u32 lane : EachLane(visit.end == size ? 0 : visit.lanes)) {
            const IndexRange range = covered(noted.offsets[lane], visit.end, size);
            for (i64 index = range.first; index <= range.last; ++index) hold(index, lane);
        }
    }
    return (clashes & holder_several) == 0;
}

void ReadRaces::clear() {
    for (const u32 index : used_) heads_->writable<u32>()[index] = 0;
    used_.clear();
    pool_.clear();
    noted_.clear();
    free_ = 0;
    sifted_ = 0;
    read_ = written_ = entered_ = has_agreed_store_ = false;
}

void ReadRaces::accessed(const WarpPlace& warp, const WarpAccess& access, u32 silent, const Ordering& ordering,
                         ReadRaceTally& tally) {
    const Whole whole = {{{access.operation, access.strength},
                          warp.first_thread,
                          access.done,
                          ordering.now(),
                          access.line,
                          0,
                          access.bytes},
                         access.instruction,
                         silent};
    (access.operation == Operation::Read ? read_ : written_) = true;
    const bool notes = may_note_ && !entered_ && noted_.size() < most_noted;
    if (notes) noted_.emplace_back(whole, access);
    if (notes && (!(read_ && written_) || keeps_apart())) return;
    entered_ = true;
    const Visitor visitor = {warp, ordering, !one_block_ && CachedLines::uses_cache(access) ? &cache_ : nullptr};
    for (const Noted& noted : noted_) enter(noted, noted.offsets, visitor, tally);
    noted_.clear();
    if (!notes) enter(whole, access.offsets, visitor, tally);
    if (visitor.cache != nullptr) cache_.add(warp, access, ordering);
}

template <class Offsets>
void ReadRaces::enter(const Whole& whole, const Offsets& offsets, const Visitor& visitor, ReadRaceTally& tally) {
    if (!heads_) heads_ = std::make_unique<HostStore>(elements_ * sizeof(u32));
    const i64 size = element_bytes_, bytes = whole.visit.end;
    Visit visit = whole.visit;
    const bool reads = visit.operation == Operation::Read,
               is_strong = visit.atomic() || visit.strength != Strength::Plain;
    if (visit.operation != Operation::Atomic) {
        const ptx::AccessRole& role = roles_.of(whole.instruction, visit.line);
        visit.use = role.use;
        visit.agreement = role.agreement;
        visit.signals = role.signals;
        has_agreed_store_ |= role.agreement != ptx::Agreement::None;
    }
    for (const u32 lane : EachLane(whole.visit.lanes)) {
        const i64 offset = offsets[lane];
        const IndexRange range = covered(offset, whole.visit.end, element_bytes_);
        visit.lanes = 1U << lane;
        visit.silent = has_lane(whole.silent, lane);
        visit.fenced = !reads && is_strong && visitor.ordering.has_fenced(visit.thread());
        for (i64 index = range.first; index <= range.last; ++index) {
            visit.begin = static_cast<u32>(std::max<i64>(offset - index * size, 0));
            visit.end = static_cast<u32>(std::min(offset + bytes - index * size, size));
            visit.reads_back = reads && has_agreed_store_ && reads_back(heads_->writable<u32>()[index], visit);
            add(index, visit, visitor, tally);
        }
    }
}

bool ReadRaces::reads_back(u32 head, const Visit& read) const {
    for (u32 at = head; at != 0; at = pool_[at - 1].next) {
        const Visit& old = pool_[at - 1];
        if (old.agreement != ptx::Agreement::None && old.first_thread == read.first_thread &&
            (old.lanes & read.lanes) != 0 && old.begin <= read.begin && read.end <= old.end)
            return true;
    }
    return false;
}

void ReadRaces::add(u64 index, const Visit& visit, const Visitor& visitor, ReadRaceTally& tally) {
    const Ordering& ordering = visitor.ordering;
    u32& head = heads_->writable<u32>()[index];
    if (head == 0) used_.push_back(static_cast<u32>(index));
    bool merged = false, has_other_warp = false, has_other_block = false;
    for (u32* link = &head; *link != 0;) {
        Visit& old = pool_[*link - 1];
        if (may_race(old, visit)) tally.judge(index, index * element_bytes_, old, visit, visitor);
        bool needed = true;
        // Among like visits, one from another warp and one from another block stand for all the rest.
        if (static_cast<const Purpose&>(old) == visit && old.begin == visit.begin && old.end == visit.end) {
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
