#include "gpu/check/write_races.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gridlens::check {
namespace {

/// Puts `write` first, and drops the writes that can show no race that it would not show too.
void supersede(std::vector<ElementWrite>& writes, ElementWrite write, const BlockOrdering& ordering, bool is_idiom) {
    u32 distances_kept = 1;
    std::size_t kept = 0;
    for (const ElementWrite& old : writes) {
        const bool inside = write.begin <= old.begin && old.end <= write.end;
        const bool beside = is_idiom && !ordering.ordered(old.thread, old.stamp, write.thread);
        if (inside && !write.atomic && !beside) continue;
        if ((beside || (old.atomic && write.atomic)) && old.begin == write.begin && old.end == write.end) {
            // Atomics do not order each other, nor do an idiom's stores: the latest at each distance stands for the
            // rest.
            const u32 bit = 1U << ordering.distance(old.thread, write.thread);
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

/// The idiom, if any, of a store that races only with stores of the same value.
Idiom idiom_of_store(const WriteSource& source, bool across_blocks) {
    const ptx::AccessRole& role = source.roles.of(source.access);
    if (agree(role.agreement, across_blocks)) return Idiom::SameValue;
    return role.keeps_old ? Idiom::OldValue : Idiom::None;
}

}  // namespace

u32 WriteHistories::find_site(u32 line) {
    const auto site = static_cast<u32>(std::ranges::find(lines_, line) - lines_.begin());
    if (site == lines_.size()) lines_.push_back(line);
    return site;
}

ElementWrite WriteHistories::unpacked(WriteHistory history, u32 element_bytes) {
    const auto field = [history](int shift, int bits) {
        return static_cast<u32>(history >> shift) & ((1U << bits) - 1);
    };
    return {.thread = thread_of(history),
            .stamp = field(stamp_shift, stamp_bits),
            .site = field(site_shift, site_bits),
            .begin = field(begin_shift, edge_bits),
            .end = element_bytes - field(rest_shift, edge_bits),
            .atomic = field(0, 1) != 0,
            .changed = field(1, 1) != 0,
            .contested = field(2, 1) != 0};
}

WriteHistory WriteHistories::begin_atomics(WriteHistory history) {
    const ElementWrite only = unpacked(history, 0);
    if (!only.atomic || history != first(only)) return 0;
    atomics_.push_back({history});
    return only_atomics | (atomics_.size() - 1);
}

void WriteHistories::add_out_of_order(LatestAtomics& latest, WriteHistory whole, const BlockOrdering& ordering) {
    LatestAtomics next = {whole};
    for (const WriteHistory old : latest) {
        if (old == 0) continue;
        WriteHistory& place = next[ordering.distance(thread_of(old), thread_of(whole))];
        if (place == 0) place = old;
    }
    latest = next;
}

void WriteHistories::open(WriteHistory history, u32 element_bytes) {
    writes_.clear();
    if ((history & packed) != 0) return writes_.push_back(unpacked(history, element_bytes));
    if ((history & only_atomics) != 0) {
        for (const WriteHistory one : atomics_[static_cast<u32>(history)]) {
            if (one != 0) writes_.push_back(unpacked(one, element_bytes));
        }
        return;
    }
    for (auto at = static_cast<u32>(history); at != 0;) {
        Node& node = nodes_[at - 1];
        writes_.push_back(node.write);
        const u32 next = std::exchange(node.next, free_);
        free_ = std::exchange(at, next);
    }
}

WriteHistory WriteHistories::close(u32 element_bytes) {
    const ElementWrite& write = writes_.front();
    const u64 rest = element_bytes - write.end;
    const WriteHistory whole = first(write);
    if (writes_.size() == 1 && whole != 0 && (write.begin | rest) >> edge_bits == 0) {
        return whole | u64{write.begin} << begin_shift | rest << rest_shift | (write.changed ? changed_bit : 0) |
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

std::optional<WriteRace> WriteHistories::add(WriteHistory& history, ElementWrite write, u32 element_bytes,
                                             const BlockOrdering& ordering, const WriteSource& source, i64 at) {
    const std::byte *const before = source.access.before + at, *const after = source.access.values + at;
    // Most often the element is new, or its one writer is going round a loop.
    if (const WriteHistory whole = first(write); whole != 0 && write.end - write.begin == element_bytes) {
        if (history == 0 || (history | changed_bit) == (whole | changed_bit)) {
            const bool changes = history == whole && !write.atomic && std::memcmp(before, after, element_bytes) != 0;
            history |= whole | (changes ? changed_bit : 0);
            return std::nullopt;
        }
    }
    open(history, element_bytes);
    const auto racer = [this](const ElementWrite& any) {
        return RacingWrite{any.thread, lines_[any.site], any.atomic ? Operation::Atomic : Operation::Write};
    };
    std::optional<WriteRace> race;
    bool across_blocks = false;
    for (const ElementWrite& old : writes_) {
        const u32 begin = std::max(old.begin, write.begin);
        const u32 end = std::min(old.end, write.end);
        if (begin >= end || (old.atomic && write.atomic)) continue;
        const bool again = old.thread == write.thread && old.stamp == write.stamp;
        if (!again && ordering.ordered(old.thread, old.stamp, write.thread, old.atomic)) continue;
        const u32 skip = begin - write.begin;
        write.changed |= old.changed || (!again && old.atomic != write.atomic) ||
                         std::memcmp(before + skip, after + skip, end - begin) != 0;
        write.contested |= old.contested;
        across_blocks |= !ordering.in_block(old.thread);
        if (!again && (!race || old.thread < race->other.thread)) race = WriteRace{racer(write), racer(old)};
    }
    if (race && !write.changed && !write.contested) race->idiom = idiom_of_store(source, across_blocks);
    const bool is_idiom = race && race->idiom != Idiom::None;
    write.contested |= race && !is_idiom;
    // A thread that rewrites what it raced for is still in that race, now perhaps with another value.
    if (write.contested && !race) race = WriteRace{racer(write), racer(write)};
    if (race) race->values_differ = write.changed;
    supersede(writes_, write, ordering, is_idiom);
    history = close(element_bytes);
    return race;
}

void WriteRaceTally::Example::add(i64 at, const WriteRace& race) {
    if (racers.empty() || at < index) *this = {at, race.idiom};
    if (at != index || (racers.size() == 2 && std::min(race.own.thread, race.other.thread) > racers[1].thread)) return;
    racers.insert(racers.end(), {race.own, race.other});
    std::ranges::sort(racers);
    racers.erase(std::ranges::unique(racers, {}, &RacingWrite::thread).begin(), racers.end());
    racers.resize(std::min<std::size_t>(racers.size(), 2));
}

void WriteRaceTally::add(i64 index, bool first, const WriteRace& race) {
    if (race.idiom != Idiom::None) return idioms_.add(index, race);
    values_differ_ |= race.values_differ;
    if (first) ++elements_;
    races_.add(index, race);
}

void WriteRaceTally::report(const Array& array, std::vector<Fault>& faults) const {
    if (empty()) return;
    const auto& [index, idiom, racers] = has_race() ? races_ : idioms_;
    Fault& fault = faults.emplace_back(with_array(array, {.kind = FindingKind::WriteRace,
                                                          .elements = elements_,
                                                          .values_differ = values_differ_,
                                                          .index = index,
                                                          .thread = racers.front().thread,
                                                          .other_thread = racers.back().thread,
                                                          .operation = racers.front().operation,
                                                          .line = racers.front().line,
                                                          .idiom = idiom}));
    fault.evidence.other_line = racers.back().line;
    fault.evidence.other_operation = racers.back().operation;
}

}  // namespace gridlens::check
