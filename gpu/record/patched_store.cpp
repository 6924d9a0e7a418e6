#include "gpu/record/patched_store.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "gpu/record/recycled_store.h"

namespace gridlens {
namespace {

constexpr u64 patch_bytes = PatchedStore::page_bytes;
constexpr int patch_shift = std::countr_zero(patch_bytes), fork_shift = 4;
constexpr u64 fork_slots = 1 << fork_shift;

using Patch = std::array<std::byte, patch_bytes>;
using Fork = std::array<std::shared_ptr<void>, fork_slots>;

const void* below(const void* fork, u64 slot) {
    return fork == nullptr ? nullptr : (*static_cast<const Fork*>(fork))[slot].get();
}

void visit_patches(const void* node, int shift, const MemoryVisitor& visitor) {
    if (node == nullptr || !visitor(node, shift == patch_shift ? sizeof(Patch) : sizeof(Fork))) return;
    for (u64 slot = 0; shift != patch_shift && slot < fork_slots; ++slot)
        visit_patches(below(node, slot), shift - fork_shift, visitor);
}

}  // namespace

/// Reads a store a piece at a time, without a copy where it is in one piece.
class PieceReader {
public:
    static constexpr u64 most_bytes = 16 * patch_bytes;

    explicit PieceReader(const Store& store) : store_(store), data_(store.host_data()) {}

    /// The bytes stay until the next call.
    const std::byte* at(u64 offset, u64 bytes) {
        if (data_ != nullptr) return data_ + offset;
        store_.read(offset, std::span(room_).first(bytes));
        return room_.data();
    }

private:
    const Store& store_;
    const std::byte* data_;
    std::array<std::byte, most_bytes> room_;
};

namespace {

bool holds_bytes(const Store& store, u64 offset, std::span<const std::byte> bytes) {
    PieceReader reader(store);
    for (u64 done = 0; done < bytes.size(); done += PieceReader::most_bytes) {
        const u64 count = std::min<u64>(bytes.size() - done, PieceReader::most_bytes);
        if (std::memcmp(reader.at(offset + done, count), &bytes[done], count) != 0) return false;
    }
    return true;
}

}  // namespace

/// Lists the pages in which two stores differ.
class StoreComparison {
public:
    StoreComparison(const Store& a, const Store& b, bool wants_all) : a_(a), b_(b), size_(a.bytes()), all_(wants_all) {
        const auto *const one = dynamic_cast<const PatchedStore*>(&a), *const other =
                                                                           dynamic_cast<const PatchedStore*>(&b);
        if (&origin_of(a) != &origin_of(b)) {
            compare(0, size_);
        } else if (one != other) {
            walk(one != nullptr ? one->root_.get() : nullptr, other != nullptr ? other->root_.get() : nullptr, 0,
                 (one != nullptr ? one : other)->shift_);
        }
    }

    std::vector<ByteRun> runs;

private:
    bool goes_on() const { return all_ || runs.empty(); }

    void walk(const void* a, const void* b, u64 first, int shift) {
        if (a == b) return;
        if (shift == patch_shift) return compare(first, std::min(first + patch_bytes, size_));
        shift -= fork_shift;
        for (u64 slot = 0; slot < fork_slots && goes_on(); ++slot)
            walk(below(a, slot), below(b, slot), first + (slot << shift), shift);
    }

    void compare(u64 first, u64 end) {
        for (; first < end && goes_on(); first += PieceReader::most_bytes) {
            const u64 bytes = std::min(end - first, PieceReader::most_bytes);
            const std::byte *const a = a_.at(first, bytes), *const b = b_.at(first, bytes);
            if (std::memcmp(a, b, bytes) == 0) continue;
            for (u64 at = 0; at < bytes; at += patch_bytes) {
                const u64 count = std::min(bytes - at, patch_bytes);
                if (std::memcmp(a + at, b + at, count) == 0) continue;
                if (runs.empty() || runs.back().end != first + at) runs.push_back({first + at});
                runs.back().end = first + at + count;
            }
        }
    }

    PieceReader a_, b_;
    u64 size_;
    bool all_;
};

PatchedStore::PatchedStore(std::shared_ptr<const Store> from)
    : origin_(std::move(from)), bytes_(origin_->bytes()), shift_(patch_shift) {
    while (u64{1} << shift_ < bytes_) shift_ += fork_shift;
    const auto* const patched = dynamic_cast<const PatchedStore*>(origin_.get());
    if (patched == nullptr) return;
    root_ = patched->root_;
    origin_ = std::shared_ptr(patched->origin_);
}

void PatchedStore::read(u64 offset, std::span<std::byte> into) const {
    check_range(offset, into.size());
    while (!into.empty()) {
        const void* node = root_.get();
        int shift = shift_;
        while (node != nullptr && shift != patch_shift) {
            shift -= fork_shift;
            node = below(node, (offset >> shift) % fork_slots);
        }
        const u64 span = u64{1} << shift, count = std::min<u64>(into.size(), span - offset % span);
        if (node == nullptr) {
            origin_->read(offset, into.first(count));
        } else {
            std::memcpy(into.data(), static_cast<const Patch*>(node)->data() + offset % span, count);
        }
        offset += count;
        into = into.subspan(count);
    }
}

bool PatchedStore::write(u64 offset, std::span<const std::byte> bytes) {
    check_range(offset, bytes.size());
    bool changed = false;
    for (u64 count = 0; !bytes.empty(); offset += count, bytes = bytes.subspan(count)) {
        const u64 skip = offset % page_bytes, start = offset - skip;
        count = std::min<u64>(bytes.size(), page_bytes - skip);
        Patch patch;
        read(start, std::span(patch).first(std::min(page_bytes, bytes_ - start)));
        if (std::memcmp(&patch[skip], bytes.data(), count) == 0) continue;
        std::memcpy(&patch[skip], bytes.data(), count);
        std::shared_ptr<void>* node = &root_;
        for (int shift = shift_; shift != patch_shift;) {
            if (node->use_count() != 1)
                *node =
                    *node ? std::make_shared<Fork>(*static_cast<const Fork*>(node->get())) : std::make_shared<Fork>();
            shift -= fork_shift;
            node = &(*static_cast<Fork*>(node->get()))[(offset >> shift) % fork_slots];
        }
        *node = std::make_shared<Patch>(patch);
        changed = true;
    }
    return changed;
}

const Store& origin_of(const Store& store) {
    const auto* const patched = dynamic_cast<const PatchedStore*>(&store);
    return *(patched != nullptr ? patched->origin_.get() : &store);
}

void visit_memory(const Store& store, const MemoryVisitor& visitor) {
    const Store& origin = origin_of(store);
    const bool is_recycled = dynamic_cast<const RecycledStore*>(&origin) != nullptr;
    visitor(&origin, is_recycled ? RecycledStore::bytes_taken_by(origin.bytes()) : origin.bytes());
    if (const auto* const patched = dynamic_cast<const PatchedStore*>(&store))
        visit_patches(patched->root_.get(), patched->shift_, visitor);
}

std::optional<u64> first_difference(const Store& a, const Store& b) {
    const StoreComparison comparison(a, b, false);
    return comparison.runs.empty() ? std::nullopt : std::optional(comparison.runs[0].first);
}

std::vector<ByteRun> differences(const Store& a, const Store& b) { return StoreComparison(a, b, true).runs; }

void overwrite(std::shared_ptr<const Store>& store, u64 offset, std::span<const std::byte> bytes, u64 total) {
    const auto* whole = dynamic_cast<const ContiguousStore*>(store.get());
    if (whole == nullptr || store.use_count() != 1) {
        if (holds_bytes(*store, offset, bytes)) return;
        if (total < store->bytes() / 2) {
            const auto patched = std::make_shared<PatchedStore>(store);
            patched->write(offset, bytes);
            store = patched;
            return;
        }
        const auto copy = std::make_shared<RecycledStore>(store->bytes());
        const u64 end = offset + bytes.size();
        store->read(0, copy->writable<std::byte>().first(offset));
        store->read(end, copy->writable<std::byte>().subspan(end));
        store = copy;
        whole = copy.get();
    }
    std::ranges::copy(bytes, const_cast<ContiguousStore*>(whole)->data() + offset);
}

}  // namespace gridlens
