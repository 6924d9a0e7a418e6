#include "gpu/record/recycled_store.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "gpu/base/system.h"

namespace gridlens {
namespace {

constexpr u64 recycled_from = u64{128} << 10, cache_line_bytes = 64;
/// The most that is kept for reuse. The system may take it back whenever it runs short.
constexpr u64 most_recycled_bytes = u64{512} << 20;
/// Offering memory to the system takes longer than a small launch, so this much is kept without that.
constexpr u64 most_held_bytes = u64{64} << 20;
constexpr u64 blank_recycled_from = u64{16} << 10;

struct Mapping {
    void* start = nullptr;
    u64 bytes = 0;
};

u64 mapped_bytes(u64 bytes) {
    const u64 unit = bytes < huge_page_bytes ? recycled_from : huge_page_bytes;
    return ceil_div(bytes, unit) * unit;
}

/// This class needs no destructor, so a store may outlive main().
class SpareMappings {
public:
    /// Mappings that keep their contents are taken only at their own size.
    constexpr explicit SpareMappings(bool keeps_contents)
        : keeps_contents_(keeps_contents), most_bytes_(keeps_contents ? most_held_bytes : most_recycled_bytes) {}

    /// The mapping that is nearest in size, if that is within a factor of two.
    Mapping take(u64 bytes) {
        const std::scoped_lock lock(mutex_);
        std::size_t best = count_;
        u64 least_gap = keeps_contents_ ? 0 : ~u64{0};
        for (std::size_t at = 0; at < count_; ++at) {
            const auto [small, large] = std::minmax(kept_[at].bytes, bytes);
            if (large / 2 >= small || large - small > least_gap) continue;
            least_gap = large - small;
            best = at;
        }
        return best == count_ ? Mapping{} : remove(best);
    }

    void keep(Mapping mapping) {
        if (mapping.bytes > most_bytes_) return unmap(mapping);
        const std::scoped_lock lock(mutex_);
        while (count_ == kept_.size() || bytes_ + mapping.bytes > most_bytes_) unmap(remove(0));
        if (mapping.bytes >= huge_page_bytes && bytes_ + mapping.bytes > most_held_bytes)
            discard_pages(mapping.start, mapping.bytes);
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

    bool keeps_contents_;
    u64 most_bytes_;
    std::mutex mutex_;
    std::array<Mapping, 512> kept_{};  ///< the oldest first
    std::size_t count_ = 0;
    u64 bytes_ = 0;
};

constinit SpareMappings spare_mappings(false), blank_mappings(true);

void* allocate_recycled(u64 bytes) {
    if (bytes < recycled_from)
        return std::aligned_alloc(cache_line_bytes, (bytes / cache_line_bytes + 1) * cache_line_bytes);
    bytes = mapped_bytes(bytes);
    const Mapping spare = spare_mappings.take(bytes);
    if (spare.start == nullptr) return map_pages(bytes);
    return spare.bytes == bytes ? spare.start : remap_pages(spare.start, spare.bytes, bytes);
}

void* allocate_blank(u64 bytes) {
    if (bytes < blank_recycled_from) return std::calloc(std::max<u64>(bytes, 1), 1);
    const Mapping spare = blank_mappings.take(mapped_bytes(bytes));
    return spare.start != nullptr ? spare.start : map_pages(mapped_bytes(bytes));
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

u64 RecycledStore::bytes_taken_by(u64 bytes) { return bytes < recycled_from ? bytes : mapped_bytes(bytes); }

BlankStore::BlankStore(u64 bytes) : ContiguousStore(allocate_blank(bytes), bytes) {}

BlankStore::~BlankStore() {
    if (bytes() < blank_recycled_from) {
        std::free(data());
    } else {
        blank_mappings.keep({data(), mapped_bytes(bytes())});
    }
}

std::shared_ptr<const Store> in_one_piece(std::shared_ptr<const Store> store) {
    if (store->host_data() != nullptr) return store;
    const auto copy = std::make_shared<RecycledStore>(store->bytes());
    store->read(0, copy->writable<std::byte>());
    return copy;
}

void release_recycled_memory() {
    spare_mappings.release();
    blank_mappings.release();
}

}  // namespace gridlens
