// Global and constant memory: the job's buffers, then the module's variables.
#pragma once

#include <atomic>
#include <memory>

#include "gpu/base/control.h"
#include "gpu/record/events.h"
#include "gpu/record/patched_store.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::sim {

/// The bytes of one array. A segment copies pages from its source when they are first used, so running one block of a
/// huge launch costs no more than running one block of a small one.
class Segment {
public:
    static constexpr u64 page_bytes = PatchedStore::page_bytes;
    /// Where a launch goes from one page on to the next, the rest of a group is copied at once.
    static constexpr u64 group_bytes = 4096;

    explicit Segment(std::shared_ptr<const Store> source)
        : source_(std::move(source)), source_data_(source_->host_data()) {}

    /// After this call, several threads may use the segment at once, each for bytes that no other writes.
    void allocate();

    /// The array's first byte, with at least the range asked for in place. The range is not empty.
    std::byte* use(u64 offset, u64 bytes, bool may_write = true) {
        if (bytes > page_bytes) load(offset / page_bytes, ceil_div(offset + bytes, page_bytes));
        if (may_write) note_written();
        return use_little(offset, bytes);
    }

    /// Like use(), for at most a page. A caller that writes calls note_written().
    [[gnu::always_inline]] std::byte* use_little(u64 offset, u64 bytes) {
        const u64 first = offset / page_bytes, last = (offset + bytes - 1) / page_bytes;
        if (data_ == nullptr || !is_loaded(first) || !is_loaded(last)) load(first, last + 1);
        return data_;
    }
    void note_written() {
        if (!is_written()) std::atomic_ref(written_).store(true, std::memory_order_relaxed);
    }

    /// The source's own bytes, if it has them in one piece and nothing was written; otherwise null.
    const std::byte* unchanged() { return is_written() ? nullptr : source_data_; }

    /// Puts all the bytes in place, and returns the first. The next snapshot() is then in one piece.
    std::byte* complete(const Control& control = Control());

    /// The bytes as they are now. That is the source if they have not changed, and a PatchedStore if few pages were
    /// used. Changing a page later costs a copy of it.
    std::shared_ptr<const Store> snapshot();
    /// Like snapshot(), but copies the pages in use at once, and leaves the segment as it is.
    std::shared_ptr<const Store> copy() const;

private:
    static constexpr u64 group_pages = group_bytes / page_bytes;
    enum class GroupState : u8 { Unused, Loading, Used };

    bool is_loaded(u64 page) { return std::atomic_ref(loaded_[page]).load(std::memory_order_acquire) != 0; }
    bool is_written() { return std::atomic_ref(written_).load(std::memory_order_relaxed); }
    void load(u64 first_page, u64 end_page);
    void load_in_group(u64 first_page, u64 end_page);
    /// Calls `each(first, end)` for runs of the bytes that are in place.
    template <class Each>
    void for_each_loaded(const Each& each) const;

    std::shared_ptr<const Store> source_;
    const std::byte* source_data_;
    std::shared_ptr<RecycledStore> store_;
    std::byte* data_ = nullptr;
    std::vector<u8> loaded_;  ///< by page
    std::vector<GroupState> groups_;
    bool written_ = false, is_complete_ = false;
};

using Snapshot = std::vector<std::shared_ptr<const Store>>;

/// The memory before the first launch. Making it takes no time and no memory: the stores work out their bytes when they
/// are read.
Snapshot initial_memory(const Job& job);

struct Memory {
    explicit Memory(const Snapshot& snapshot) : segments(snapshot.begin(), snapshot.end()) {}
    Snapshot snapshot();

    std::vector<Segment> segments;
};

/// Throws Unsupported if this computer has less than `bytes` of memory to spare.
void require_room(u64 bytes);

}  // namespace gridlens::sim
