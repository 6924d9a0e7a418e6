// What the launches so far have done to a buffer. Passing this on costs only what a launch touches.
#pragma once

#include <memory>
#include <mutex>

#include "gpu/record/cell_store.h"
#include "gpu/record/used_elements.h"

namespace gridlens::check {

/// A buffer's cells as a launch starts with them: only the `..._earlier` flags are set.
class EarlierCells final : public CellStore<ElementCell> {
public:
    /// Before a job's first launch. `set` is as in BufferUse.
    EarlierCells(const Buffer& buffer, const std::shared_ptr<const ByteSet>& set);
    /// After a launch that started with `before`, and left these cells.
    EarlierCells(const EarlierCells& before, std::shared_ptr<const Store> cells, const BufferSummary& summary);

    /// Adds the flags to `count` cells at `to`, which may have any alignment.
    void add_flags(u64 first, u64 count, std::byte* to) const;
    /// The flags of `count` cells; none unless it is plain that they all have the same.
    std::optional<u32> common_flags(u64 first, u64 count) const;

    u64 touched_in(ElementRun run) const;
    /// The lowest element from `first` on that no launch has touched; the number of elements if there is none.
    u64 next_untouched(u64 first) const;

private:
    struct Sets {
        ByteSet given, given_set;  ///< the bytes that were used before the job, and that were set then
        ByteSet read, written;     ///< by the job's launches
        ByteSet touched;           ///< in any of these ways
    };

    const Sets& sets() const;
    void write_cells(u64 first, u64 count, std::byte* to) const override;

    u64 elements_, element_bytes_;
    // Most launches have none after them, so the latest one's cells go into the sets only when those are needed.
    mutable std::once_flag folded_;
    mutable Sets sets_;
    mutable std::shared_ptr<const Store> latest_;
    BufferSummary latest_counts_;
};

struct BufferUse {
    std::shared_ptr<const EarlierCells> cells;
    u64 elements = 0;  ///< how many were read or written
    u64 first_untouched = 0;
    std::shared_ptr<const ByteSet> set;  ///< the bytes that something has set; null if all are
};

/// The buffer's use before a job's first launch.
BufferUse buffer_use_before(const Buffer& buffer);

/// Adds a launch that left these cells. `summary` comes with the elements that this launch alone leaves untouched, and
/// is given those that all the launches leave.
void add_launch(BufferUse& use, std::shared_ptr<const Store> cells, BufferSummary& summary);

}  // namespace gridlens::check
