#include "gpu/record/recycled_store.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <mutex>

#include "gpu/base/system.h"

namespace gridlens {
namespace {

constexpr u64 recycled_from = u64{128} << 10, cache_line_bytes = 64;
/// The most that is kept for reuse. The system may take it back whenever it runs short.
constexpr u64 most_recycled_bytes = u64{512} << 20;

struct Mapping {
    void* start = nullptr;
    u64 bytes = 0;
};

u64 mapped_bytes(u64 bytes) {
    return bytes < huge_page_bytes ? std::bit_ceil(bytes) : ceil_div(bytes, huge_page_bytes) * huge_page_bytes;
}

/// This class needs no destructor, so a store may outlive main().
class SpareMappings {
public:
    /// The mapping that is nearest in size, if that is within a factor of two.
    Mapping take(u64 bytes) {
        const std::scoped_lock lock(mutex_);
        std::size_t best = count_;
        u64 least_gap = ~u64{0};
        for (std::size_t at = 0; at < count_; ++at) {
            const auto [small, large] = std::minmax(kept_[at].bytes, bytes);
            if (large / 2 >= small || large - small > least_gap) continue;
            least_gap = large - small;
            best = at;
        }
        return best == count_ ? Mapping{} : remove(best);
    }

    void keep(Mapping mapping) {
        if (mapping.bytes > most_recycled_bytes) return unmap(mapping);
        if (mapping.bytes >= huge_page_bytes) discard_pages(mapping.start, mapping.bytes);
        const std::scoped_lock lock(mutex_);
        while (count_ == kept_.size() || bytes_ + mapping.bytes > most_recycled_bytes) unmap(remove(0));
        kept_[count_++] = mapping;
        bytes_ += mapping.bytes;
    }

    void release() {
        const std::scoped_lock lock(mutex_);
        while (count_ != 0) unmap(remove(count_ - 1));
    }

private:
    static void unmap(Mapping mapping) { unmap_pages(mapping.start, mapping.bytes); }

    Mapping remove(std::size_t at) {
        const Mapping mapping = kept_[at];
        std::shift_left(kept_.data() + at, kept_.data() + count_--, 1);
        bytes_ -= mapping.bytes;
        return mapping;
    }

    std::mutex mutex_;
    std::array<Mapping, 512> kept_{};  ///< the oldest first
    std::size_t count_ = 0;
    u64 bytes_ = 0;
};

constinit SpareMappings spare_mappings;

void* allocate_recycled(u64 bytes) {
    if (bytes < recycled_from)
        return std::aligned_alloc(cache_line_bytes, (bytes / cache_line_bytes + 1) * cache_line_bytes);
    bytes = mapped_bytes(bytes);
    const Mapping spare = spare_mappings.take(bytes);
    if (spare.start == nullptr) return map_pages(bytes);
    return spare.bytes == bytes ? spare.start : remap_pages(spare.start, spare.bytes, bytes);
}

}  // namespace

RecycledStore::RecycledStore(u64 bytes) : ContiguousStore(allocate_recycled(bytes), bytes) {}

RecycledStore::~RecycledStore() {
    if (bytes() < recycled_from) {
        std::free(data());
    } else {
        spare_mappings.keep({data(), mapped_bytes(bytes())});
    }
}

std::shared_ptr<const Store> in_one_piece(std::shared_ptr<const Store> store) {
    if (store->host_data() != nullptr) return store;
    const auto copy = std::make_shared<RecycledStore>(store->bytes());
    store->read(0, copy->writable<std::byte>());
    return copy;
}

void release_recycled_memory() { spare_mappings.release(); }

}  // namespace gridlens
