// The part of the UnsetTracker that runs with the launch. unset_faults.cpp makes faults of what it has found.
#include "gpu/sim/trackers/unset_tracker.h"

#include <algorithm>
#include <utility>

#include "gpu/ptx/names.h"
#include "gpu/sim/stack.h"
#include "gpu/sim/trackers/unset_registers.h"

namespace gridlens::sim {
namespace {

/// After the first use, or after this many stores, following the values for much longer would only add to a count.
constexpr u64 most_unset_stores = u64{1} << 16;
constexpr u64 most_ops_after_fault = u64{1} << 23;

/// A variable is set, but for the unset values that were stored in it.
check::Sets with_variables(const LaunchStart& start, std::span<const std::shared_ptr<const UnsetValues>> stored) {
    check::Sets sets = start.sets;
    for (std::size_t array = sets.size(); array < stored.size(); ++array) {
        const auto set = stored[array] ? std::make_shared<ByteSet>(start.memory[array]->bytes(), true) : nullptr;
        for (const UnsetValues::Layer& layer : set ? stored[array]->layers() : std::vector<UnsetValues::Layer>())
            layer.bytes.for_each_run([&set](u64 first, u64 bytes) { set->assign(first, bytes, false); });
        sets.push_back(set);
    }
    return sets;
}

}  // namespace

UnsetTracker::UnsetTracker(const LaunchStart& start, std::span<const std::shared_ptr<const UnsetValues>> stored,
                           std::span<const Fault> faults)
    : TaintTracker(start),
      kernel_(ptx::source_name(start.launch.entry)),
      inherited_(stored),
      first_sets_(start.sets),
      set_(machine().arrays(), with_variables(start, stored)) {
    for (const Array& array : machine().arrays()) {
        has_race_.push_back(std::ranges::any_of(faults, [&array](const Fault& fault) {
            return (fault.kind == FindingKind::ReadWriteRace || fault.kind == FindingKind::WriteRace) &&
                   fault.idiom == Idiom::None && fault.space == array.space && fault.array == array.name;
        }));
    }
}

void UnsetTracker::block_begins(u32 slot) {
    TaintTracker::block_begins(slot);
    set_.block_begins(slot);
    for (Origin& origin : origins_) {
        if (origin.array.space == MemorySpace::Shared)
            std::erase_if(origin.leaves, [slot](const auto& leaf) { return leaf.first * page_leaves >> 32 == slot; });
    }
}

/// What a thread leaves undone after a failed assertion is no further fault.
void UnsetTracker::failed(const Fault& fault) {
    if (fault.kind != FindingKind::Assertion) return;
    aborted_ = true;
    limit_work(0);
}

template <class Make>
u32 UnsetTracker::origin_for(const void* key, u32 line, const Make& make) {
    const auto [entry, fresh] = origin_numbers_.try_emplace({key, line}, origins_.size());
    if (fresh) origins_.push_back(make());
    return entry->second;
}

u64 UnsetTracker::leaf_key(const Origin& origin, u64 index) const {
    return origin.array.space == MemorySpace::Shared ? u64{context().warp.place.slot} << 32 | index : index;
}

Label UnsetTracker::label_for(u32 number, u64 index, u32 byte, u32 lane) {
    Origin& origin = origins_[number];
    if (labels_.is_full() && origin.latest != 0) return origin.latest;
    const u64 key = leaf_key(origin, index);
    Label& label = origin.leaves[key / page_leaves][key % page_leaves];
    if (label == 0) origin.latest = label = labels_.add({number, static_cast<u32>(index), byte, thread(lane), line()});
    return label;
}

void UnsetTracker::taint_register(const UnsetRegister& unset) {
    const u32 origin = origin_for(&unset, 0, [&unset] {
        return Origin{{.name = unset.name, .space = MemorySpace::Local, .type = {.bytes = 1}, .bytes = 1}, unset.line};
    });
    for (const u32 lane : EachLane(lanes())) set_taint(unset.ref, lane, {~u64{0}, label_for(origin, 0, 0, lane)});
}

void UnsetTracker::entered() {
    for (const UnsetRegister& unset : context().frame->routine->unset_registers) {
        if (!unset.folded) taint_register(unset);
    }
}

void UnsetTracker::calculated() {
    for (const UnsetRegister& unset : context().frame->routine->unset_registers) {
        if (assigns_folded_value(op(), unset)) taint_register(unset);
    }
}

/// 0 between two frames, where no variable is.
Label UnsetTracker::unset_in_stack(u32 lane, i64 offset) {
    const std::optional<PlacedVariable> variable = variable_at(*context().frame, offset);
    if (!variable) return 0;
    const ptx::SourceVariable& source = *variable->source;
    const u32 origin = origin_for(&source, 0, [&] {
        const u64 bytes = source.type.bytes * saturating_product(source.extents);
        return Origin{{source.name, MemorySpace::Local, std::nullopt, source.type, bytes, source.extents},
                      variable->in_user_file ? source.line : 0};
    });
    const i64 inside = offset - variable->begin;
    return label_for(origin, inside / source.type.bytes, static_cast<u32>(inside % source.type.bytes), lane);
}

Label UnsetTracker::unset_in_array(u32 lane, u32 number, i64 offset) {
    Label label = 0;
    if (number < inherited_.size() && inherited_[number]) {
        for (const UnsetValues::Explanation& fault : inherited_[number]->faults_in(offset, 1))
            label = merged(
                label, label_for(origin_for(fault.get(), 0, [&] { return Origin{.inherited = fault}; }), 0, 0, lane));
    }
    if (label != 0) return label;
    const Array& array = machine().arrays()[number];
    const u32 origin = origin_for(&array, 0, [&] {
        const bool stored_to = number < inherited_.size() && inherited_[number];
        return Origin{.array = array,
                      .wholly_unset = array.buffer && first_sets_[number]->count() == 0 && !stored_to,
                      .has_race = has_race_[number]};
    });
    const u32 size = std::max(array.type.bytes, 1U);
    return label_for(origin, offset / size, static_cast<u32>(offset % size), lane);
}

Taint UnsetTracker::loaded(u32 lane, const Place& place, Taint stored) {
    const check::SetBytes* set = nullptr;
    if (!is_stack(place)) {
        const u32 shared = place.array - machine().first_shared_array();
        if (shared < machine().code().shared.size() && machine().code().tile_memory[shared]) return stored;
        set = set_.find(context().warp.place.slot, place.array);
        if (set == nullptr || set->has_all(place.offset, place.bytes)) return stored;
    }
    // The bytes of one number are mostly unset together, and then they have one label.
    const u32 size = set == nullptr ? 1 : std::max(machine().arrays()[place.array].type.bytes, 1U);
    const u32 step =
        set != nullptr && size >= place.bytes && !set->has_any(place.offset, place.bytes) ? place.bytes : 1;
    for (u32 at = 0; at < place.bytes; at += step) {
        const i64 offset = place.offset + at;
        if (set != nullptr ? set->has_all(offset, 1) : context().warp.stack_set[lane][offset] != std::byte{}) continue;
        const Label label = set != nullptr ? unset_in_array(lane, place.array, offset) : unset_in_stack(lane, offset);
        if (label == 0) continue;
        stored = {stored.bits | bits_of({.bytes = static_cast<u8>(step)}, ~u64{0}) << 8 * at,
                  merged(stored.label, label)};
    }
    return stored;
}

void UnsetTracker::stored(u32 lane, const Place& place, Taint value) {
    const Array& array = machine().arrays()[place.array];
    if (value && array.space == MemorySpace::Global && ++global_stores_ == most_unset_stores) finish_soon();
    const auto number = origin_numbers_.find({&array, 0});
    if (number == origin_numbers_.end() || op().formula != nullptr) return;
    Origin& origin = origins_[number->second];
    const u32 size = std::max(array.type.bytes, 1U);
    const IndexRange range = covered(place.offset, place.bytes, size);
    for (i64 index = range.first; index <= range.last; ++index) {
        const u64 key = leaf_key(origin, index);
        const auto page = origin.leaves.find(key / page_leaves);
        if (page == origin.leaves.end() || page->second[key % page_leaves] == 0) continue;
        Element& element = *labels_.leaf(page->second[key % page_leaves]);
        if (static_cast<u64>(index * size + element.byte - place.offset) >= place.bytes) continue;
        const bool first = !std::exchange(element.overwritten, true), by_reader = element.thread == thread(lane);
        element.accumulates |= first && by_reader && value && element.line == line();
        element.raced |= has_race_[place.array] && !by_reader && (first || !value);
    }
}

Taint UnsetTracker::shuffled(u32 lane, u32 source, std::optional<Taint> value) {
    if (value) return *value;
    const u32 origin = origin_for(this, line(), [this] {
        return Origin{.array = {.space = MemorySpace::Local}, .line = line(), .shuffle = true};
    });
    return {~u64{0}, label_for(origin, source, 0, lane)};
}

void UnsetTracker::used(u32 lane, UnsetUse use, Label label) {
    if (aborted_) return;
    labels_.visit(label, used_, [&](Label part) {
        Element* const element = labels_.leaf(part);
        if (element == nullptr) return;
        element->use = use;
        element->use_thread = thread(lane);
        element->use_line = line();
    });
    finish_soon();
}

void UnsetTracker::finish_soon() {
    if (!aborted_ && !std::exchange(finishing_, true)) limit_work(machine().work() + most_ops_after_fault);
}

}  // namespace gridlens::sim
