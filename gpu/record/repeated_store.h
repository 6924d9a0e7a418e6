// A run of bytes that repeats: what a buffer starts with when a scene gives its values.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "gpu/record/cell_store.h"

namespace gridlens {

class RepeatedStore final : public ComputedStore {
public:
    /// The pattern may be empty only if `bytes` is 0. Its last copy is cut short where it does not fit.
    RepeatedStore(std::vector<std::byte> pattern, u64 bytes) : pattern_(std::move(pattern)), bytes_(bytes) {
        if (pattern_.size() > bytes_) pattern_.resize(bytes_);
    }

    u64 bytes() const override { return bytes_; }
    std::span<const std::byte> pattern() const { return pattern_; }

    void read(u64 offset, std::span<std::byte> into) const override {
        check_range(offset, into.size());
        if (into.empty()) return;
        for (u64 from = offset % pattern_.size(); !into.empty(); from = 0) {
            const u64 count = std::min<u64>(into.size(), pattern_.size() - from);
            std::memcpy(into.data(), &pattern_[from], count);
            into = into.subspan(count);
        }
    }

private:
    std::vector<std::byte> pattern_;
    u64 bytes_;
};

/// Bytes that give the whole of a store when they are repeated.
inline std::vector<std::byte> pattern_of(const Store& store) {
    const auto* repeated = dynamic_cast<const RepeatedStore*>(&store);
    return store.cells<std::byte>(0, repeated != nullptr ? repeated->pattern().size() : store.bytes());
}

}  // namespace gridlens
