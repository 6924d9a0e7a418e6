// The part of the UnsetTracker that makes faults of what it has found.
#include <fmt/format.h>

#include <algorithm>

#include "gpu/check/races.h"
#include "gpu/sim/trackers/unset_tracker.h"

namespace gridlens::sim {
namespace {

constexpr u32 last_origin_bit = 63;

u64 origin_bit(u32 origin) { return u64{1} << std::min(origin, last_origin_bit); }

/// The number that has this byte of a value; null for padding.
const Scalar* scalar_at(const ValueType& type, u32 byte) {
    const auto after = std::ranges::upper_bound(type.scalars, byte, {}, &Scalar::offset);
    return after != type.scalars.begin() && byte - after[-1].offset < after[-1].bytes ? &after[-1] : nullptr;
}

/// "a[3].x", "tile[1][2]" or "sum". A buffer has one index, as its pointer does.
std::string element_text(const Array& array, u64 index, u32 byte) {
    std::string text;
    if (array.buffer || saturating_product(array.extents) != array.elements()) text = fmt::format("[{}]", index);
    for (std::size_t axis = text.empty() ? array.extents.size() : 0; axis-- > 0; index /= array.extents[axis])
        text.insert(0, fmt::format("[{}]", index % array.extents[axis]));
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
    const Array& array = machine().arrays()[number];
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
