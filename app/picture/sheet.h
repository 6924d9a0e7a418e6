// The threads of a launch, or the elements of a buffer, at one moment: all that is needed to give each cell its code.
#pragma once

#include <span>

#include "app/picture/cell_code.h"
#include "app/picture/lens.h"
#include "app/run/frame.h"

namespace gridlens::picture {

struct Sheet {
    Lattice lattice;
    LaunchShape shape;
    scene::Colouring colouring = scene::Colouring::Block;
    std::shared_ptr<const Store> cells;

    // Memory only.
    std::optional<std::size_t> buffer;
    u64 lead = 0;      ///< the id of element 0
    u64 count = 0;     ///< of elements
    u32 channels = 1;  ///< of a sheet of pixels: the elements in each. `lead`, `count` and `outside` then count pixels.
    std::shared_ptr<const std::vector<OutsideCell>> outside;
    bool filled = false;  ///< the buffer had values before the first launch
    // A cell is painted as a fault only if a finding says so.
    bool unwritten = false;  ///< the untouched elements are a finding
    u32 fault_flags = 0;     ///< those of an ElementCell's flags that are findings

    Order order;
    std::optional<u64> finished;      ///< how many blocks of the order count; none after the launch's end
    std::map<u64, CellCode> patches;  ///< by id: the cells of the blocks in flight, where these are ahead of `finished`
};

Sheet thread_sheet(const run::Frame& frame, const Lattice& lattice);

/// What the Memory view lays out. Indices very far outside the buffer are left off.
MemoryExtent memory_extent(const run::Frame& frame, std::size_t buffer);
Sheet memory_sheet(const run::Frame& frame, std::size_t buffer, const MemoryLattice& lattice);

/// The id of a flat index, if the sheet has room for it.
std::optional<u64> id_of_index(const Sheet& sheet, i64 index);
/// The same for an index that counts cells, as those of `outside` do.
std::optional<u64> id_of_cell(const Sheet& sheet, i64 cell);

/// The thread or element with this id.
scene::Selection selection_of(const Sheet& sheet, u64 id);

/// Whether the block of this thread counts as finished.
bool is_finished(const Sheet& sheet, u64 launch_rank);

/// The code of each of these cells. The ids must rise, so that the record is read in few pieces.
std::vector<CellCode> codes_of(const Sheet& sheet, std::span<const u64> ids);

/// 1 + the launch rank of the thread that aimed at each id outside the buffer, by outside_place(); 0 where none did.
std::vector<u32> outside_owners(const Sheet& sheet);
inline u64 outside_place(const Sheet& sheet, u64 id) { return id < sheet.lead ? id : id - sheet.count; }

/// The code of each crossing of bands, row by row, from every cell in view.
std::vector<CellCode> resolve(const Sheet& sheet, const Bands& bands);
/// For a caller that keeps the sheet's outside_owners(). Any thread must be able to read the cells.
std::vector<CellCode> resolve(const Sheet& sheet, const Bands& bands, std::span<const u32> outside);

/// The code of each crossing from the patches alone, which is cheap.
std::vector<CellCode> resolve_patches(const Sheet& sheet, const Bands& bands);

/// Reads items of `size` bytes from a store, at rising positions, in as few reads as is sensible.
void gather(const Store& store, std::span<const u64> positions, u64 size, std::span<std::byte> into);

template <class T>
std::vector<T> gather(const Store& store, std::span<const u64> positions, u64 each = 1) {
    std::vector<T> items(positions.size() * each);
    gather(store, positions, each * sizeof(T), std::as_writable_bytes(std::span(items)));
    return items;
}

}  // namespace gridlens::picture
