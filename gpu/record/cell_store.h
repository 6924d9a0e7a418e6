// Stores whose cells are worked out as they are read, and a way to go through any store's cells without copying it
// whole.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "gpu/record/store.h"

namespace gridlens {

/// A store that works its bytes out on the host, at little more than the cost of a copy.
class ComputedStore : public Store {};

/// Whether any thread can read single cells of the store cheaply.
inline bool is_on_host(const Store& store) {
    return store.host_data() != nullptr || dynamic_cast<const ComputedStore*>(&store) != nullptr;
}

template <class Cell>
class CellStore : public ComputedStore {
public:
    explicit CellStore(u64 count) : count_(count) {}

    u64 bytes() const final { return count_ * sizeof(Cell); }

    void read(u64 offset, std::span<std::byte> into) const final {
        check_range(offset, into.size());
        while (!into.empty()) {
            const u64 skip = offset % sizeof(Cell);
            u64 part = into.size() - into.size() % sizeof(Cell);
            if (skip == 0 && part != 0) {
                write_cells(offset / sizeof(Cell), part / sizeof(Cell), into.data());
            } else {
                std::array<std::byte, sizeof(Cell)> one;
                write_cells(offset / sizeof(Cell), 1, one.data());
                part = std::min<u64>(into.size(), sizeof(Cell) - skip);
                std::memcpy(into.data(), &one[skip], part);
            }
            offset += part;
            into = into.subspan(part);
        }
    }

private:
    /// `to` may have any alignment.
    virtual void write_cells(u64 first, u64 count, std::byte* to) const = 0;

    u64 count_;
};

/// Lets a reader take a run of alike cells at once from a store that keeps its cells as runs.
template <class Cell>
class CellRuns {
public:
    /// Cells in a row that differ only in which lane of one warp they name, and in a thread's element.
    struct Run {
        Cell first;
        u32 count = 0;  ///< 0 where the cells have to be read. A run may reach past the store's end.
    };

    virtual ~CellRuns() = default;
    virtual Run run_from(u64 index) const = 0;
};

/// Reads a store in chunks, which is quick for indices that rise or stay close together.
template <class Cell>
class CellReader {
public:
    explicit CellReader(const Store& store) : store_(store) {}

    u64 size() const { return store_.bytes() / sizeof(Cell); }

    Cell operator[](u64 index) {
        if (index - first_ >= cells_.size()) {
            constexpr u64 chunk = 1024;
            first_ = index - index % chunk;
            cells_.resize(std::min(chunk, size() - first_));
            store_.read(first_ * sizeof(Cell), std::as_writable_bytes(std::span(cells_)));
        }
        return cells_[index - first_];
    }

private:
    const Store& store_;
    u64 first_ = 0;
    std::vector<Cell> cells_;
};

}  // namespace gridlens
