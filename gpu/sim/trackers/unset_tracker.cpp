#include "gpu/sim/trackers/unset_tracker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/ptx/names.h"
#include "gpu/sim/decode/unset_registers.h"
#include "gpu/sim/stack.h"

namespace gridlens::sim {
namespace {

/// After the first use, or after this many stores, following the values for much longer would only add to a count.
constexpr u64 most_unset_stores = u64{1} << 16;
constexpr u64 most_ops_after_fault = u64{1} << 23;

/// A variable is set, but for the unset values that were stored in it.
check::SetsByArray with_variables(const LaunchStart& start,
                                  std::span<const std::shared_ptr<const UnsetValues>> stored) {
    check::SetsByArray sets = start.sets;
    for (std::size_t array = sets.size(); array < stored.size(); ++array) {
        const auto set = stored[array] ? std::make_shared<ByteSet>(start.memory[array]->bytes(), true) : nullptr;
        for (const UnsetValues::Layer& layer : set ? stored[array]->layers() : std::vector<UnsetValues::Layer>())
            layer.bytes.for_each_run([&set](u64 first, u64 bytes) { set->assign(first, bytes, false); });
        sets.push_back(set);
    }
    return sets;
}

constexpr u32 last_origin_bit = 63;

u64 origin_bit(u32 origin) { return u64{1} << std::min(origin, last_origin_bit); }

/// The number that has this byte of a value; null for padding.
const Scalar* scalar_at(const ValueType& type, u32 byte) {
    const auto after = std::ranges::upper_bound(type.scalars, byte, {}, &Scalar::offset);
    return after != type.scalars.begin() && byte - after[-1].offset < after[-1].bytes ? &after[-1] : nullptr;
}

/// "a[3].x", "tile[1][2]" or "sum". A buffer has one index, as its pointer does.
std::string element_text(const Array& array, u64 index, u32 byte) {
    const bool flat = array.buffer || saturating_product(array.extents) != array.elements();
    const std::string text = flat ? fmt::format("[{}]", index) : subscripts_text(index, array.extents);
    const Scalar* const scalar = scalar_at(array.type, byte);
    return array.name.empty() ? "" : array.name + text + (scalar != nullptr ? scalar->path : "");
}

/// Whether a tainted byte is part of a value. Padding is not. Nor is a field that is partly set, as bit-fields and the
/// members of a union are.
bool counts_as_value(const Array& array, const TaintMemory& memory, u64 offset) {
    if (array.type.is_scalar() || array.type.bytes == 0) return true;
    const u64 start = offset - offset % array.type.bytes;
    const Scalar whole = {.bytes = array.type.bytes};
    const Scalar* const field =
        array.type.scalars.empty() ? &whole : scalar_at(array.type, static_cast<u32>(offset - start));
    if (field == nullptr) return false;
    for (u64 byte = start + field->offset; byte < start + field->offset + field->bytes; ++byte) {
        const TaintMemory::Word* const word = memory.find(byte);
        if (word == nullptr || (word->bits >> 8 * (byte % TaintMemory::word_bytes) & 0xff) != 0xff) return false;
    }
    return true;
}

}  // namespace

UnsetTracker::UnsetTracker(const LaunchStart& start, std::span<const std::shared_ptr<const UnsetValues>> stored,
                           std::span<const Fault> faults)
    : TaintTracker(start),
      kernel_(ptx::source_name(start.launch.entry)),
      inherited_(stored),
      first_sets_(start.sets),
      set_(executor().arrays(), with_variables(start, stored)) {
    for (const Array& array : executor().arrays()) {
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

/// The label is 0 between two frames, where no variable is.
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
    const bool stored_to = number < inherited_.size() && inherited_[number];
    if (stored_to) {
        for (const UnsetValues::Explanation& fault : inherited_[number]->faults_in(offset, 1)) {
            const u32 origin = origin_for(fault.get(), 0, [&] { return Origin{.inherited = fault}; });
            label = merged(label, label_for(origin, 0, 0, lane));
        }
    }
    if (label != 0) return label;
    const Array& array = executor().arrays()[number];
    const u32 origin = origin_for(&array, 0, [&] {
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
        const u32 shared = place.array - executor().arrays().first_shared();
        if (shared < executor().code().shared.size() && executor().code().tile_memory[shared]) return stored;
        set = set_.find(context().warp.place.slot, place.array);
        if (set == nullptr || set->has_all(place.offset, place.bytes)) return stored;
    }
    // The bytes of one number are mostly unset together, and then they have one label.
    const u32 size = set == nullptr ? 1 : std::max(executor().arrays()[place.array].type.bytes, 1U);
    const u32 step =
        set != nullptr && size >= place.bytes && !set->has_any(place.offset, place.bytes) ? place.bytes : 1;
    for (u32 at = 0; at < place.bytes; at += step) {
        const i64 offset = place.offset + at;
        if (set != nullptr ? set->has_all(offset, 1) : context().warp.stack.is_set(lane, offset)) continue;
        const Label label = set != nullptr ? unset_in_array(lane, place.array, offset) : unset_in_stack(lane, offset);
        if (label == 0) continue;
        stored = {stored.bits | bits_of({.bytes = static_cast<u8>(step)}, ~u64{0}) << 8 * at,
                  merged(stored.label, label)};
    }
    return stored;
}

void UnsetTracker::stored(u32 lane, const Place& place, Taint value) {
    const Array& array = executor().arrays()[place.array];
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
    if (!aborted_ && !std::exchange(finishing_, true)) limit_work(executor().work() + most_ops_after_fault);
}

bool UnsetTracker::is_only_a_race(const Element& element) const {
    return element.raced || (reached_limit() && !element.overwritten && origins_[element.origin].has_race);
}

const std::vector<u64>& UnsetTracker::origin_bits() {
    origin_bits_.resize(std::max<std::size_t>(origin_bits_.size(), 1));
    for (auto label = static_cast<Label>(origin_bits_.size()); label < labels_.end(); ++label) {
        if (const Element* const element = labels_.leaf(label)) {
            origin_bits_.push_back(is_only_a_race(*element) ? 0 : origin_bit(element->origin));
        } else {
            const auto [first, second] = labels_.parts(label);
            origin_bits_.push_back(origin_bits_[first] | origin_bits_[second]);
        }
    }
    return origin_bits_;
}

Fault UnsetTracker::fault_of(const Element& example, std::vector<u32> indices) const {
    const Origin& origin = origins_[example.origin];
    if (!std::ranges::is_sorted(indices)) std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    Fault fault = with_array(origin.array, {.kind = FindingKind::UninitializedRead,
                                            .elements = indices.size(),
                                            .index = example.index,
                                            .operation = Operation::Read});
    fault.evidence.accumulates = example.accumulates;
    const bool is_variable = origin.array.space == MemorySpace::Local && !origin.shuffle;
    fault.evidence.unset = {.shuffle = origin.shuffle,
                            .wholly_unset = origin.wholly_unset,
                            .origin_line = is_variable ? origin.line : example.line,
                            .origin_thread = example.thread,
                            .element = element_text(origin.array, example.index, example.byte),
                            .kernel = kernel_,
                            .counted_all = !labels_.is_full() && (aborted_ || !reached_limit()),
                            .indices = std::move(indices)};
    return fault;
}

std::vector<UnsetTracker::Use> UnsetTracker::uses() {
    std::map<u32, std::pair<const Element*, std::vector<u32>>> found;  // by origin
    for (Label label = 1; label < labels_.end(); ++label) {
        const Element* const element = labels_.leaf(label);
        if (element == nullptr || !element->use || is_only_a_race(*element)) continue;
        auto& [example, indices] = found[element->origin];
        if (example == nullptr || element->index < example->index) example = element;
        indices.push_back(element->index);
    }
    std::vector<Use> uses;
    for (auto& [origin, elements] : found) {
        const Element& example = *elements.first;
        const UnsetValues::Explanation& inherited = origins_[origin].inherited;
        Fault fault = inherited ? *inherited : fault_of(example, std::move(elements.second));
        fault.thread = example.use_thread;
        fault.line = example.use_line;
        fault.evidence.unset.use = example.use.value_or(UnsetUse::Branch);
        fault.evidence.unset.from_earlier_launch = inherited != nullptr;
        if (example.use == UnsetUse::AtomicTarget) fault.operation = Operation::Atomic;
        uses.push_back({std::move(fault), inherited});
    }
    return uses;
}

std::vector<UnsetValues::Layer> UnsetTracker::left_in(u32 number) {
    struct Left {
        ByteSet bytes;
        const Element* example = nullptr;
        TaintMemory::Word store;
        u64 offset = 0;  ///< of that store
        std::vector<u32> indices;
    };
    const Array& array = executor().arrays()[number];
    const TaintMemory& memory = taint_in(number);
    if (memory.empty() || aborted_) return {};
    const std::vector<u64>& bits = origin_bits();
    std::map<u64, Left> found;  // by origin_bit()
    std::vector<bool> seen;
    const auto add = [&](u64 offset, u64 bytes, const TaintMemory::Word& word) {
        for (u64 left = bits[word.label]; left != 0; left &= left - 1) {
            ByteSet& set = found[left & (0 - left)].bytes;
            if (set.size() == 0) set = ByteSet(array.bytes, false);
            set.add(offset, bytes);
        }
        labels_.visit(word.label, seen, [&](Label part) {
            const Element* const element = labels_.leaf(part);
            if (element == nullptr || is_only_a_race(*element)) return;
            Left& left = found.at(origin_bit(element->origin));
            if (left.example == nullptr || (left.offset == offset && element->index < left.example->index)) {
                left.example = element;
                left.store = word;
                left.offset = offset;
            }
            if (element->origin == left.example->origin) left.indices.push_back(element->index);
        });
    };
    memory.for_each([&](u64 start, const TaintMemory::Word& word) {
        if (word.bits == ~0U && array.type.is_scalar()) return add(start, TaintMemory::word_bytes, word);
        for (u64 offset = start; offset < start + TaintMemory::word_bytes; ++offset) {
            if ((word.bits >> 8 * (offset - start) & 0xff) != 0 && counts_as_value(array, memory, offset))
                add(offset, 1, word);
        }
    });
    std::vector<UnsetValues::Layer> layers;
    for (auto& [bit, left] : found) {
        UnsetValues::Explanation explanation = origins_[left.example->origin].inherited;
        if (!explanation) {
            Fault fault = fault_of(*left.example, std::move(left.indices));
            const u32 size = std::max(array.type.bytes, 1U);
            fault.thread = left.store.thread;
            fault.line = left.store.line;
            fault.evidence.unset.use = UnsetUse::Result;
            fault.evidence.unset.result = element_text(array, left.offset / size, static_cast<u32>(left.offset % size));
            explanation = std::make_shared<const Fault>(std::move(fault));
        }
        layers.push_back({std::move(left.bytes), std::move(explanation)});
    }
    return layers;
}

}  // namespace gridlens::sim
