// Global and constant memory: the job's buffers, then the module's variables.
#pragma once

#include <memory>

#include "gpu/record/events.h"

namespace gridlens::sim {

/// The bytes of one array. It copies pages from its source when they are first used, so running one block of a huge
/// launch costs no more than running one block of a small one.
class Segment {
public:
    explicit Segment(std::shared_ptr<const Store> source) : source_(std::move(source)) {}

    /// The array's first byte, with at least the range asked for in place.
    std::byte* use(u64 offset, u64 bytes, bool may_write = true) {
        if (!complete_ && (offset < known_begin_ || offset + bytes > known_end_)) load(offset, bytes);
        written_ |= may_write;
        return data_;
    }

    /// Puts all the bytes in place, which makes use() free.
    std::byte* complete();

    /// The bytes as they are now. Changing them later costs a copy. If nothing was written, that is the source.
    std::shared_ptr<const Store> snapshot();

private:
    void load(u64 offset, u64 bytes);
    void allocate();

    std::shared_ptr<const Store> source_;
    std::shared_ptr<HostStore> store_;
    std::byte* data_ = nullptr;
    std::vector<bool> loaded_;
    u64 known_begin_ = 0, known_end_ = 0;  ///< the pages of the latest load()
    bool complete_ = false, written_ = false;
};

using Snapshot = std::vector<std::shared_ptr<const Store>>;

/// Before the first launch. It takes no time and no memory: the stores work out their bytes when they are read.
Snapshot initial_memory(const Job& job);

struct Memory {
    explicit Memory(const Snapshot& snapshot) : segments(snapshot.begin(), snapshot.end()) {}
    Snapshot snapshot();

    std::vector<Segment> segments;
};

/// Throws Unsupported if this computer has less than `bytes` of memory to spare.
void require_room(u64 bytes);

}  // namespace gridlens::sim
