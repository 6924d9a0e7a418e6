#include "gpu/flow/history.h"

#include <algorithm>
#include <unordered_set>

namespace gridlens::flow {
namespace {

template <class T>
void sort_distinct(std::vector<T>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

Indices sorted(Indices indices) {
    for (std::vector<u32>& each : indices) sort_distinct(each);
    return indices;
}

}  // namespace

Counters History::counters(Phase phase, u32 line) const {
    Counters all;
    for (const u32 each : {line, shuffle_line}) {
        const auto found = counters_.find({phase, each});
        if (found != counters_.end()) all.insert(found->second.begin(), found->second.end());
    }
    return all;
}

std::string History::loses_from(u32 launch) const {
    const auto found = loses_from_.find(launch);
    return found == loses_from_.end() ? "" : found->second;
}

std::span<const std::byte> History::bytes(ValueId value) const {
    return std::span(bytes_).subspan(offsets_[value], arrays_[values_[value].element.array].type.bytes);
}

std::string History::text(ValueId value) const {
    return value_text(arrays_[values_[value].element.array].type, bytes(value));
}

std::vector<ValueId> History::operands(ValueId value) const {
    std::vector<ValueId> found;
    std::unordered_set<Label> seen;
    for (std::vector<Label> pending = {operands_[value]}; !pending.empty();) {
        const Label label = pending.back();
        pending.pop_back();
        if (label >= union_flag) {
            const auto& parts = unions_[label - union_flag];
            if (seen.insert(label).second) pending.insert(pending.end(), parts.begin(), parts.end());
        } else if (label != 0) {
            found.push_back(label - 1);
        }
    }
    sort_distinct(found);
    return found;
}

std::vector<ValueId> History::latest(Element element) const {
    std::vector<ValueId> found;
    const u64 size = arrays_[element.array].type.bytes;
    for (u64 at = element.index * size; at < (element.index + u64{1}) * size; ++at) {
        if (const Label label = memory_[element.array].label(at); label != 0) found.push_back(label - 1);
    }
    sort_distinct(found);
    return found;
}

ValueSet History::ancestors(std::span<const ValueId> values) const {
    ValueSet found(values_.size());
    std::vector<bool> seen(unions_.size());
    std::vector<Label> pending;
    for (const ValueId value : values) pending.push_back(value + 1);
    while (!pending.empty()) {
        const Label label = pending.back();
        pending.pop_back();
        if (label >= union_flag) {
            if (seen[label - union_flag]) continue;
            seen[label - union_flag] = true;
            pending.push_back(unions_[label - union_flag][0]);
            pending.push_back(unions_[label - union_flag][1]);
        } else if (label != 0 && !found[label - 1]) {
            found[label - 1] = true;
            pending.push_back(operands_[label - 1]);
        }
    }
    return found;
}

ValueSet History::descendants(std::span<const ValueId> values) const {
    ValueSet found(values_.size());
    for (const ValueId value : values) found[value] = true;
    std::vector<bool> in_union;
    const auto has = [&](Label label) -> bool {
        return label >= union_flag ? in_union[label - union_flag] : label != 0 && found[label - 1];
    };
    for (ValueId value = 0; value < values_.size(); ++value) {
        // The unions up to a value's own were made before the value, and so are of earlier values.
        const Label label = operands_[value];
        while (label >= union_flag && in_union.size() <= label - union_flag)
            in_union.push_back(std::ranges::any_of(unions_[in_union.size()], has));
        if (has(label)) found[value] = true;
    }
    return found;
}

Indices History::starts_in(const ValueSet& values) const {
    Indices indices(arrays_.size());
    for (ValueId value = 0; value < values.size(); ++value) {
        const auto [array, index] = values_[value].element;
        if (values[value] && values_[value].origin == Origin::Start && outlives_block(arrays_[array]))
            indices[array].push_back(index);
    }
    return sorted(std::move(indices));
}

Indices History::sources(Element element) const {
    std::vector<ValueId> parts = latest(element);
    std::erase_if(parts, [this](ValueId value) { return values_[value].origin == Origin::Start; });
    return starts_in(ancestors(parts));
}

Indices History::feeds(Element element) const {
    std::vector<ValueId> starts;
    for (ValueId value = 0; value < values_.size(); ++value) {
        if (values_[value].origin == Origin::Start && values_[value].element == element) starts.push_back(value);
    }
    const ValueSet fed = descendants(starts);
    Indices indices(arrays_.size());
    for (ValueId value = 0; value < values_.size(); ++value) {
        const Element to = values_[value].element;
        if (fed[value] && values_[value].origin != Origin::Start && std::ranges::binary_search(latest(to), value))
            indices[to.array].push_back(to.index);
    }
    return sorted(std::move(indices));
}

}  // namespace gridlens::flow
