#include "gpu/check/elements.h"

#include <algorithm>

#include "gpu/check/repeats.h"

namespace gridlens::check {
namespace {

constexpr int flag_bits = 6;
constexpr u32 real_flags = (1U << flag_bits) - 1;
static_assert(ElementCell::read_earlier < real_flags);

History history_of(const ElementCell& cell) {
    return cell.writer == 0 ? 0 : u64{cell.flags >> flag_bits} << 32 | cell.sm;
}

void set_history(ElementCell& cell, History history) {
    cell.flags = (cell.flags & real_flags) | static_cast<u32>(history >> 32) << flag_bits;
    cell.sm = static_cast<u32>(history);
}

bool is_blank(const ElementCell& cell) { return (cell.writer | cell.reader | cell.flags) == 0; }

}  // namespace

Elements::Elements(const Array& array, const Touched& earlier, u32 block_threads, u32 sm_count)
    : element_bytes_(std::max(array.type.bytes, 1U)),
      block_threads_(block_threads),
      sm_count_(sm_count),
      whole_elements_(array.bytes / element_bytes_),
      store_(std::make_shared<HostStore>(ceil_div(array.bytes, element_bytes_) * sizeof(ElementCell))),
      cells_(store_->writable<ElementCell>()),
      touched_(earlier.elements) {
    if (earlier.elements == 0) return;
    earlier.cells->read(0, std::as_writable_bytes(cells_.first(whole_elements_)));
}

void Elements::accessed(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering) {
    if (access.adjacent && access.bytes == element_bytes_ && claim_run(warp, access, ordering)) return;
    if (access.operation == Operation::Read) {
        read(warp, access, telling_lanes(access), ordering);
    } else {
        write(warp, access, telling_lanes(access), ordering);
    }
}

bool Elements::claim_run(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering) {
    // A whole cell at a time, which the compiler would not do by itself.
    using Words = u32 __attribute__((vector_size(sizeof(ElementCell))));
    ElementCell* const run = &cells_[covered(access.offsets[0], 1, element_bytes_).first];
    Words seen = {}, cell = {0, warp.first_thread + 1, 0, warp.sm}, step = {0, 1, 0, 0};
    for (u32 lane = 0; lane < warp_size; ++lane) seen |= std::bit_cast<Words>(run[lane]);
    if (!is_blank(std::bit_cast<ElementCell>(seen))) return false;
    const bool writes = access.operation != Operation::Read;
    if (writes) {
        Write write = {warp.first_thread, ordering.now(), lists_.site_of(access.line), 0,
                       element_bytes_,    access.atomic()};
        if (Histories::first(write) == 0) return false;
        const auto cell_of = [](const Write& only) {
            ElementCell made = {only.thread + 1};
            set_history(made, Histories::first(only));
            return std::bit_cast<Words>(made);
        };
        // A history holds its thread's rank within one word, so every word goes up in even steps.
        cell = cell_of(write);
        ++write.thread;
        step = cell_of(write) - cell;
    }
    for (u32 lane = 0; lane < warp_size; ++lane, cell += step) run[lane] = std::bit_cast<ElementCell>(cell);
    (writes ? written_ : read_) += warp_size;
    touched_ += warp_size;
    return true;
}

void Elements::note_visit(ElementCell& cell, bool writes, const Ordering& ordering) {
    if (is_blank(cell)) ++touched_;
    const auto elsewhere = [&ordering](u32 visitor) { return visitor != 0 && !ordering.in_block(visitor - 1); };
    if (elsewhere(cell.writer) || elsewhere(cell.reader)) cell.flags |= ElementCell::several_blocks;
    if ((cell.flags & ElementCell::several_blocks) == 0) return;
    shared_by_blocks_ = true;
    passed_between_blocks_ |= writes || cell.writer != 0;
}

void Elements::note_sharing(const ElementCell& cell) {
    constexpr u32 several = ElementCell::several_readers | ElementCell::several_writers;
    if (cell.writer == 0 || cell.reader == 0 || (cell.writer == cell.reader && (cell.flags & several) == 0)) return;
    const bool across = (cell.flags & ElementCell::several_blocks) != 0;
    sharing_ = std::max(sharing_, across ? Sharing::AcrossBlocks : Sharing::WithinBlocks);
}

void Elements::read(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const Ordering& ordering) {
    constexpr u32 crowded = ElementCell::several_readers | ElementCell::several_blocks;
    // Copies, because the compiler must assume that a store to a cell changes any other u32.
    const u32 first_reader = warp.first_thread + 1, sm = warp.sm, bytes = access.bytes, size = element_bytes_;
    ElementCell* const cells = cells_.data();
    u64 blank = 0;
    for (const u32 lane : EachLane(lanes)) {
        const u32 reader = first_reader + lane;
        const IndexRange range = covered(access.offsets[lane], bytes, size);
        for (i64 index = range.first; index <= range.last; ++index) {
            ElementCell& cell = cells[index];
            if (is_blank(cell)) {
                cell = {0, reader, 0, sm};
                ++blank;
                continue;
            }
            if ((cell.flags & crowded) == crowded && cell.reader <= reader) continue;
            note_visit(cell, false, ordering);
            if (cell.reader == 0) ++read_;
            if (cell.reader != 0 && cell.reader != reader) cell.flags |= ElementCell::several_readers;
            if (cell.reader == 0 || reader < cell.reader) {
                cell.reader = reader;
                if (cell.writer == 0) cell.sm = sm;
            }
            note_sharing(cell);
        }
    }
    read_ += blank;
    touched_ += blank;
}

void Elements::write(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const Ordering& ordering) {
    const u32 size = element_bytes_;
    ElementCell* const cells = cells_.data();
    u64 blank = 0;
    for_each_write(
        warp, access, lanes, size, ordering.now(), lists_.site_of(access.line),
        [&](i64 index, const Write& write, i64 at) {
            ElementCell& cell = cells[index];
            const u32 writer = write.thread + 1;
            const History first = Histories::first(write);
            if (is_blank(cell) && write.end - write.begin == size && first != 0) {
                cell.writer = writer;
                set_history(cell, first);
                ++blank;
                return;
            }
            note_visit(cell, true, ordering);
            History history = history_of(cell);
            if (const auto race = lists_.add(history, write, size, ordering, access.before + at, access.values + at)) {
                races_.add(index, (cell.flags & ElementCell::raced) == 0, *race);
                cell.flags |= ElementCell::raced;
            }
            set_history(cell, history);
            if (cell.writer == 0) {
                ++written_;
            } else if (cell.writer != writer && (cell.flags & ElementCell::several_writers) == 0) {
                cell.flags |= ElementCell::several_writers;
                ++several_writers_;
            }
            if (cell.writer == 0 || writer < cell.writer) cell.writer = writer;
            note_sharing(cell);
        });
    written_ += blank;
    touched_ += blank;
}

void Elements::settle(std::span<ElementCell> cells) const {
    if (written_ == 0) return;
    // Neighbours mostly have writers in one block, which saves two divisions.
    u32 block_start = 0, sm = 0;
    for (ElementCell& cell : cells) {
        if (cell.writer == 0) continue;
        if (cell.writer - 1 - block_start >= block_threads_) {
            const u32 block = (cell.writer - 1) / block_threads_;
            block_start = block * block_threads_;
            sm = block % sm_count_;
        }
        cell.flags &= real_flags;
        cell.sm = sm;
    }
}

ElementCell Elements::cell(u64 index) const {
    ElementCell cell = cells_[index];
    settle({&cell, 1});
    return cell;
}

std::shared_ptr<HostStore> Elements::copy_cells() const {
    auto copy = std::make_shared<HostStore>(whole_elements_ * sizeof(ElementCell));
    std::ranges::copy(cells_.first(whole_elements_), copy->writable<ElementCell>().begin());
    settle(copy->writable<ElementCell>());
    return copy;
}

std::shared_ptr<HostStore> Elements::finish(BufferSummary& summary) {
    const bool has_spare = cells_.size() != whole_elements_;
    const ElementCell spare = has_spare ? cells_.back() : ElementCell{};
    summary.written = written_ - (spare.writer != 0 ? 1 : 0);
    summary.read = read_ - (spare.reader != 0 ? 1 : 0);
    summary.several_writers = several_writers_ - ((spare.flags & ElementCell::several_writers) != 0 ? 1 : 0);
    summary.untouched = whole_elements_ - (touched_ - (is_blank(spare) ? 0 : 1));
    if (summary.untouched != 0) summary.first_untouched = std::ranges::find_if(cells_, is_blank) - cells_.begin();
    if (has_spare) return copy_cells();
    settle(cells_);
    return store_;
}

}  // namespace gridlens::check
