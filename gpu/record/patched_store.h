// Versions of an array's bytes that share all the pages in which they agree. Making a version costs what changes in
// it, however large the array is.
#pragma once

#include <memory>
#include <optional>

#include "gpu/record/byte_set.h"
#include "gpu/record/cell_store.h"

namespace gridlens {

/// Another store's bytes, but for some pages.
class PatchedStore final : public ComputedStore {
public:
    /// Pages are small, because a launch that works down a column uses one for each element.
    static constexpr u64 page_bytes = 512;

    /// Starts with the bytes of `from`. If that is patched too, the two share their origin and their pages.
    explicit PatchedStore(std::shared_ptr<const Store> from);

    u64 bytes() const override { return bytes_; }
    void read(u64 offset, std::span<std::byte> into) const override;

    /// For the store's maker, before anything else has it. False if those bytes were already there.
    bool write(u64 offset, std::span<const std::byte> bytes);

private:
    friend const Store& origin_of(const Store& store);
    friend void visit_memory(const Store& store, const MemoryVisitor& visitor);
    friend class StoreComparison;

    std::shared_ptr<const Store> origin_;  ///< is not patched itself
    u64 bytes_;
    int shift_;                   ///< the root stands for 2^shift_ bytes
    std::shared_ptr<void> root_;  ///< a page or further pointers; null where the origin's bytes stand
};

/// The store that has the pages which are not patched: for any other than a PatchedStore, that store itself.
const Store& origin_of(const Store& store);

void visit_memory(const Store& store, const MemoryVisitor& visitor);

// These compare stores of one size, by whole pages. Pages that the two share take no time.
std::optional<u64> first_difference(const Store& a, const Store& b);
std::vector<ByteRun> differences(const Store& a, const Store& b);

/// Makes `store` a version with `bytes` at `offset`. Others that hold the old version see no change, and the pointer
/// stays the same if the bytes were already there. `total` counts these bytes with those that the caller is about to
/// write; if it is much of the store, the new version is in one piece, which a launch reads faster.
void overwrite(std::shared_ptr<const Store>& store, u64 offset, std::span<const std::byte> bytes, u64 total);

}  // namespace gridlens
