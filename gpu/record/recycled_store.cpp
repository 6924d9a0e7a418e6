#include "gpu/record/recycled_store.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens {
namespace {

constexpr u64 recycled_from = u64{128} << 10, huge_page_bytes = u64{2} << 20, cache_line_bytes = 64;

struct Mapping {
    void* start = nullptr;
    u64 bytes = 0;
};

u64 mapped_bytes(u64 bytes) {
    return bytes < huge_page_bytes ? std::bit_ceil(bytes) : ceil_div(bytes, huge_page_bytes) * huge_page_bytes;
}

/// It needs no destructor, so a store may outlive main().
class SpareMappings {
public:
    /// The nearest in size, if that is within a factor of two.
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
        if (mapping.bytes >= huge_page_bytes) ::madvise(mapping.start, mapping.bytes, MADV_FREE);
        const std::scoped_lock lock(mutex_);
        while (count_ == kept_.size() || bytes_ + mapping.bytes > most_recycled_bytes) unmap(remove(0));
        kept_[count_++] = mapping;
        bytes_ += mapping.bytes;
    }

    void release() {
        const std::scoped_lock lock(mutex_);
        while (count_ != 0) unmap(remove(count_ - 1));
    }

    static void unmap(Mapping mapping) { ::munmap(mapping.start, mapping.bytes); }

private:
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

void* map_recycled(u64 bytes) {
    if (const Mapping spare = spare_mappings.take(bytes); spare.start != nullptr) {
        void* const resized =
            spare.bytes == bytes ? spare.start : ::mremap(spare.start, spare.bytes, bytes, MREMAP_MAYMOVE);
        if (resized != MAP_FAILED) return resized;
        SpareMappings::unmap(spare);
    }
    void* const fresh = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED) return nullptr;
    if (bytes >= huge_page_bytes) ::madvise(fresh, bytes, MADV_HUGEPAGE);
    return fresh;
}

}  // namespace

RecycledStore::RecycledStore(u64 bytes) : bytes_(bytes) {
    void* const memory = bytes < recycled_from
                             ? std::aligned_alloc(cache_line_bytes, (bytes / cache_line_bytes + 1) * cache_line_bytes)
                             : map_recycled(mapped_bytes(bytes));
    if (memory == nullptr) throw Unsupported(fmt::format("This computer has no room for {} more.", byte_size(bytes)));
    data_ = static_cast<std::byte*>(memory);
}

RecycledStore::~RecycledStore() {
    if (bytes_ < recycled_from) {
        std::free(data_);
    } else {
        spare_mappings.keep({data_, mapped_bytes(bytes_)});
    }
}

void RecycledStore::read(u64 offset, std::span<std::byte> into) const {
    if (offset > bytes_ || into.size() > bytes_ - offset) throw std::out_of_range("read past the end of a record");
    std::copy_n(data_ + offset, into.size(), into.begin());
}

std::shared_ptr<const Store> in_one_piece(std::shared_ptr<const Store> store) {
    if (store->host_data() != nullptr) return store;
    const auto copy = std::make_shared<RecycledStore>(store->bytes());
    store->read(0, {copy->data(), copy->bytes()});
    return copy;
}

void release_recycled_memory() { spare_mappings.release(); }

}  // namespace gridlens
