#include "gpu/check/races.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gridlens::check {
namespace {

/// 0 for the same thread, 1 for its warp, 2 for its block and 3 for another block.
u32 distance(const Ordering& ordering, u32 earlier, u32 later) {
    if (earlier == later) return 0;
    if (!ordering.in_block(earlier)) return 3;
    return ordering.warp_of(earlier) == ordering.warp_of(later) ? 1 : 2;
}

/// Puts `write` first, and drops the writes that can show no race that it would not show too.
void supersede(std::vector<Write>& writes, Write write, const Ordering& ordering) {
    u32 distances_kept = 1;
    std::size_t kept = 0;
    for (const Write& old : writes) {
        const bool inside = write.begin <= old.begin && old.end <= write.end;
        if (inside && !write.atomic) continue;
        if (old.atomic && write.atomic && old.begin == write.begin && old.end == write.end) {
            // Atomics do not order each other, so the latest at each distance stands for the rest.
            const u32 bit = 1U << distance(ordering, old.thread, write.thread);
            if ((distances_kept & bit) != 0) continue;
            distances_kept |= bit;
        } else if (!old.atomic && !write.atomic && old.thread == write.thread && old.stamp == write.stamp &&
                   old.begin <= write.end && write.begin <= old.end) {
            // A struct is written field by field.
            write.begin = std::min(write.begin, old.begin);
            write.end = std::max(write.end, old.end);
            write.changed |= old.changed;
            write.contested |= old.contested;
            continue;
        }
        writes[kept++] = old;
    }
    writes.resize(kept);
    writes.insert(writes.begin(), write);
}

}  // namespace

void Histories::clear() {
    nodes_.clear();
    free_ = 0;
}

void Histories::open(History history, u32 element_bytes) {
    writes_.clear();
    if ((history & packed) != 0) {
        const auto field = [history](int shift, int bits) {
            return static_cast<u32>(history >> shift) & ((1U << bits) - 1);
        };
        writes_.push_back({field(thread_shift, 28), field(stamp_shift, stamp_bits), field(begin_shift, 6),
                           element_bytes - field(rest_shift, 6), field(0, 1) != 0, field(1, 1) != 0, field(2, 1) != 0});
        return;
    }
    for (auto at = static_cast<u32>(history); at != 0;) {
        Node& node = nodes_[at - 1];
        writes_.push_back(node.write);
        const u32 next = std::exchange(node.next, free_);
        free_ = std::exchange(at, next);
    }
}

History Histories::close(u32 element_bytes) {
    const Write& write = writes_.front();
    const u64 rest = element_bytes - write.end;
    const History whole = first(write.thread, write.stamp, write.atomic);
    if (writes_.size() == 1 && whole != 0 && write.begin < 64 && rest < 64) {
        return whole | u64{write.begin} << begin_shift | rest << rest_shift | (write.changed ? 2 : 0) |
               (write.contested ? 4 : 0);
    }
    u32 head = 0;
    for (auto next = writes_.rbegin(); next != writes_.rend(); ++next) {
        if (free_ == 0) {
            nodes_.emplace_back();
            free_ = static_cast<u32>(nodes_.size());
        }
        const u32 at = std::exchange(free_, nodes_[free_ - 1].next);
        nodes_[at - 1] = {*next, std::exchange(head, at)};
    }
    return head;
}

std::optional<Race> Histories::add(History& history, Write write, u32 element_bytes, const Ordering& ordering,
                                   const std::byte* before, const std::byte* after) {
    open(history, element_bytes);
    std::optional<Race> race;
    for (const Write& old : writes_) {
        const u32 begin = std::max(old.begin, write.begin);
        const u32 end = std::min(old.end, write.end);
        if (begin >= end || (old.atomic && write.atomic)) continue;
        const bool again = old.thread == write.thread && old.stamp == write.stamp;
        if (!again && ordering.ordered(old.thread, old.stamp, write.thread)) continue;
        const u32 skip = begin - write.begin;
        write.changed |= old.changed || std::memcmp(before + skip, after + skip, end - begin) != 0;
        write.contested |= old.contested || !again;
        if (!again && (!race || old.thread < race->other_thread)) race = Race{old.thread};
    }
    // A thread that rewrites what it raced for is still in that race, now perhaps with another value.
    if (write.contested && !race) race = Race{write.thread};
    if (race) race->values_differ = write.changed;
    supersede(writes_, write, ordering);
    history = close(element_bytes);
    return race;
}

void RaceTally::add(i64 index, bool first, u32 thread, Race race, const WarpAccess& access) {
    fault_.values_differ |= race.values_differ;
    if (first) ++fault_.elements;
    const u64 low = std::min(thread, race.other_thread);
    const u64 high = std::max(thread, race.other_thread);
    if (low == high) return;
    if (fault_.other_thread &&
        std::tie(index, low, high) >= std::tie(fault_.index, fault_.thread, *fault_.other_thread))
        return;
    fault_.index = index;
    fault_.thread = low;
    fault_.other_thread = high;
    fault_.operation = access.operation;
    fault_.line = access.line;
}

void RaceTally::report(const Array& array, std::vector<Fault>& faults) const {
    if (fault_.elements != 0) faults.push_back(about(array, fault_));
}

Fault about(const Array& array, Fault fault) {
    fault.space = array.space;
    fault.buffer = array.buffer;
    fault.array = array.name;
    fault.array_elements = array.elements();
    return fault;
}

}  // namespace gridlens::check
