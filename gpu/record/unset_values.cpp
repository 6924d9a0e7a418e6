#include "gpu/record/unset_values.h"

#include <algorithm>

namespace gridlens {

bool same_origin(const Fault& a, const Fault& b) {
    const UnsetTrail &one = a.evidence.unset, &other = b.evidence.unset;
    return a.space == b.space && a.array == b.array && one.shuffle == other.shuffle &&
           (a.space != MemorySpace::Local || one.origin_line == other.origin_line);
}

std::vector<UnsetValues::Explanation> UnsetValues::faults_in(u64 first, u64 bytes) const {
    std::vector<Explanation> faults;
    for (const Layer& layer : layers_) {
        if (layer.bytes.has_any(first, bytes)) faults.push_back(layer.fault);
    }
    return faults;
}

void UnsetValues::add(Layer layer) {
    if (layer.bytes.count() == 0) return;
    const auto known = std::ranges::find_if(layers_, [&layer](const Layer& any) {
        return same_origin(*any.fault, *layer.fault) && any.fault->line == layer.fault->line;
    });
    if (known == layers_.end()) return layers_.push_back(std::move(layer));
    layer.bytes.for_each_run([&known](u64 first, u64 bytes) { known->bytes.add(first, bytes); });
}

void UnsetValues::forget(u64 first, u64 bytes) {
    for (Layer& layer : layers_) layer.bytes.assign(first, bytes, false);
    std::erase_if(layers_, [](const Layer& layer) { return layer.bytes.count() == 0; });
}

void UnsetValues::forget(const ByteSet& bytes) {
    for (Layer& layer : layers_)
        bytes.for_each_run([&layer](u64 first, u64 count) { layer.bytes.assign(first, count, false); });
    std::erase_if(layers_, [](const Layer& layer) { return layer.bytes.count() == 0; });
}

void UnsetValues::copy(u64 first, const UnsetValues& other, u64 other_first, u64 bytes) {
    std::vector<Layer> copied;
    for (const Layer& layer : other.layers_) {
        if (!layer.bytes.has_any(other_first, bytes)) continue;
        copied.push_back({ByteSet(size_, false), layer.fault});
        copied.back().bytes.copy(first, layer.bytes, other_first, bytes);
    }
    forget(first, bytes);
    for (Layer& layer : copied) add(std::move(layer));
}

}  // namespace gridlens
