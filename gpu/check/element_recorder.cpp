#include "gpu/check/element_recorder.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gridlens::check {
namespace {

constexpr u32 run_cells = CellPages::run_cells, page_cells = CellPages::page_cells;
static_assert(run_cells == half_lanes);

}  // namespace

ElementRecorder::ElementRecorder(const Array& array, const BufferUse& earlier, LaunchSettings settings,
                                 AccessRoles& roles)
    : element_bytes_(std::max(array.type.bytes, 1U)),
      settings_(settings),
      roles_(roles),
      whole_elements_(array.bytes / element_bytes_),
      cells_(std::make_shared<CellPages>(whole_elements_, earlier.elements != 0 ? earlier.cells : nullptr,
                                         MarkSpeller(settings.block_threads, settings.sm_count))) {}

void ElementRecorder::note_access(ElementCell& cell, u32 count, bool writes, const BlockOrdering& ordering) {
    if (is_blank(cell)) touched_ += count;
    const auto elsewhere = [&ordering](u32 visitor) { return visitor != 0 && !ordering.in_block(visitor - 1); };
    if (elsewhere(cell.writer) || elsewhere(cell.reader)) cell.flags |= ElementCell::several_blocks;
    if ((cell.flags & ElementCell::several_blocks) == 0) return;
    shared_by_blocks_ = true;
    passed_between_blocks_ |= writes || cell.writer != 0;
}

void ElementRecorder::note_sharing(const ElementCell& cell) {
    constexpr u32 several = ElementCell::several_readers | ElementCell::several_writers;
    if (cell.writer == 0 || cell.reader == 0 || (cell.writer == cell.reader && (cell.flags & several) == 0)) return;
    const bool across = (cell.flags & ElementCell::several_blocks) != 0;
    sharing_ = std::max(sharing_, across ? Sharing::AcrossBlocks : Sharing::WithinBlocks);
}

void ElementRecorder::read_again(ElementCell& cell, u32 count, u32 reader, u32 sm, const BlockOrdering& ordering) {
    note_access(cell, count, false, ordering);
    if (cell.reader == 0) read_ += count;
    if (cell.reader != 0 && cell.reader != reader) cell.flags |= ElementCell::several_readers;
    if (cell.reader == 0 || reader < cell.reader) {
        cell.reader = reader;
        if (cell.writer == 0) cell.sm = sm;
    }
    note_sharing(cell);
}

void ElementRecorder::accessed(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering) {
    if (settings_.shortcuts && access.bytes == element_bytes_ &&
        access.atomic() == (access.operation == Operation::Atomic) && whole_elements_ >> 32 == 0 &&
        record_row(warp, narrowed(access), ordering))
        return;
    const u32 lanes = representative_lanes(access);
    access.operation == Operation::Read ? read(warp, access, lanes, ordering) : write(warp, access, lanes, ordering);
}

template <class Each>
[[gnu::always_inline]] inline void ElementRecorder::for_each_of_half(u64 index, const Each& each) {
    const auto lead = static_cast<u32>((0 - index) % half_lanes);
    for (u32 lane = 0; lane < half_lanes;) {
        const u64 at = index + lane;
        const auto count = static_cast<u32>(std::min<u64>(half_lanes - lane, page_cells - at % page_cells));
        if (ElementCell* const run = cells_->run(at, lead)) {
            // A run that began in the page before still counts from the half's first lane.
            each(*run, count, 0);
        } else {
            ElementCell* const cells = &cells_->at(at);
            for (u32 step = 0; step < count; ++step) each(cells[step], 1, lane + step);
        }
        lane += count;
    }
}

void ElementRecorder::count_marked(MarkedLanes found) {
    read_ += found.fresh;
    touched_ += found.fresh;
    shared_by_blocks_ |= found.has_blocks;
}

[[gnu::always_inline]] inline void ElementRecorder::read_element(u64 index, u32 reader, u32 sm,
                                                                 const BlockOrdering& ordering) {
    ReadMark* const marks = marks_of(index / page_cells);
    if (marks == nullptr) return read_cell(cells_->at(index), 1, reader, sm, ordering);
    ReadMark& mark = marks[index % page_cells];
    if (mark == 0) {
        ++read_;
        ++touched_;
        mark = reader;
    } else if (mark < mark_several_blocks || (mark & mark_reader) > reader) {
        mark = marked(mark, reader, ordering.first_thread(), ordering.threads());
        if (mark >= mark_several_blocks) shared_by_blocks_ = true;
    }
}

[[gnu::always_inline]] inline void ElementRecorder::read_half(u32 index, u32 lanes, u32 reader, u32 sm,
                                                              const BlockOrdering& ordering) {
    const u32 lead = (0 - index) % half_lanes;
    // The half may reach into a second page.
    for (u32 lane = 0, count = 0; lanes >> lane != 0; lane += count) {
        const u32 at = index + lane, place = at % page_cells;
        count = std::min(half_lanes - lane, page_cells - place);
        const u32 part = lanes >> lane & ((1U << count) - 1);
        if (ElementCell* const run = lanes == whole_half ? cells_->run(at, lead) : nullptr) {
            // A run that began in the page before still counts from the half's first lane.
            read_cell(*run, count, reader, sm, ordering);
        } else if (ReadMark* const marks = part != 0 ? marks_of(at / page_cells) : nullptr) {
            const u32 skip = place - std::min(place, page_cells - half_lanes);
            count_marked(mark_half(marks + place - skip, part << skip, reader + lane - skip, ordering));
        } else {
            for (const u32 step : EachLane(part))
                read_cell(cells_->at(at + step), 1, reader + lane + step, sm, ordering);
        }
    }
}

[[gnu::noinline]] void ElementRecorder::read_halves(const RowAccess& row, u32 reader, u32 sm,
                                                    const BlockOrdering& ordering) {
    for (u32 first = 0; first < warp_size; first += half_lanes)
        read_half(row.places[first], row.half_from(first), reader + first, sm, ordering);
}

[[gnu::noinline]] void ElementRecorder::read_scattered(const RowAccess& row, u32 reader, u32 sm,
                                                       const BlockOrdering& ordering) {
    // Two readers of one element tell all that more would.
    const u32 lanes = row.spacing == Spacing::Same && row.lanes == ~0U ? 3U << half_lanes | 3U : row.lanes;
    for (const u32 lane : EachLane(lanes)) read_element(row.places[lane], reader + lane, sm, ordering);
}

void ElementRecorder::read_row(const WarpPlace& warp, const RowAccess& row, const BlockOrdering& ordering) {
    const u32 reader = warp.first_thread + 1;
    if (row.spacing != Spacing::Adjacent) return read_scattered(row, reader, warp.sm, ordering);
    const auto marks_from = [this](u32 index) -> ReadMark* {
        const std::span<ReadMark> marks = cells_->page(index / page_cells).marks;
        return marks.empty() || index % page_cells > page_cells - half_lanes ? nullptr : &marks[index % page_cells];
    };
    ReadMark *const low = marks_from(row.places[0]), *const high = marks_from(row.places[half_lanes]);
    if (row.lanes != ~0U || low == nullptr || high == nullptr) return read_halves(row, reader, warp.sm, ordering);
    count_marked(mark_halves(low, high, reader, ordering));
}

u32 ElementRecorder::write_row(const WarpPlace& warp, const RowAccess& row, WriteHistory first,
                               const BlockOrdering& ordering) {
    const u32 first_thread = warp.first_thread;
    u32 left = row.lanes;
    for (u32 lane = 0; row.spacing == Spacing::Adjacent && lane < warp_size; lane += half_lanes) {
        if (row.half_from(lane) != whole_half) break;
        u32 writers = 0;
        for_each_of_half(row.places[lane],
                         [&writers](const ElementCell& cell, u32 /*count*/, u32 /*lane*/) { writers |= cell.writer; });
        if (writers != 0) break;
        for_each_of_half(row.places[lane], [&](ElementCell& cell, u32 count, u32 step) __attribute__((always_inline)) {
            write_first(cell, count, first_thread + lane + step + 1, first, ordering);
        });
        left &= ~(whole_half << lane);
    }
    for (CellPages& cells = *cells_; left != 0; left &= left - 1) {
        const u32 lane = first_lane(left), thread = first_thread + lane;
        ElementCell& cell = cells.at(row.places[lane]);
        if (cell.writer == 0) {
            write_first(cell, 1, thread + 1, first, ordering);
            continue;
        }
        WriteHistory history = history_of(cell);
        const u64 at = u64{lane} * row.bytes;
        const bool changes = !same_bytes(row.before + at, row.values + at, row.bytes);
        if (!WriteHistories::rewrite(history, WriteHistories::against(first, thread), changes)) break;
        // The thread has written the element before, so its cell knows of it.
        set_history(cell, history);
    }
    return left;
}

u32 ElementRecorder::update_row(const WarpPlace& warp, const RowAccess& row, WriteHistory first,
                                const BlockOrdering& ordering) {
    constexpr u32 crowded = ElementCell::several_writers | ElementCell::several_blocks;
    const u32 first_thread = warp.first_thread;
    u32 left = row.lanes;
    for (CellPages& cells = *cells_; left != 0; left &= left - 1) {
        const u32 thread = first_thread + first_lane(left);
        ElementCell& cell = cells.at(row.places[first_lane(left)]);
        if (cell.writer == 0) {
            write_first(cell, 1, thread + 1, first, ordering);
            continue;
        }
        const WriteHistory old = history_of(cell);
        WriteHistory history = old;
        if (!lists_.add_atomic(history, WriteHistories::against(first, thread), ordering)) break;
        if ((cell.flags & crowded) != crowded || cell.writer > thread || history != old)
            note_writer(cell, thread + 1, history, ordering);
    }
    return left;
}

bool ElementRecorder::record_writes(const WarpPlace& warp, const RowAccess& row, WriteHistory first,
                                    const BlockOrdering& ordering) {
    const bool atomic = row.operation == Operation::Atomic;
    const u32 lowest = first_lane(row.lanes), highest = std::bit_width(row.lanes) - 1;
    // A few lanes may stand for all of a store to one element.
    if (!atomic && lowest != highest && row.places[lowest] == row.places[highest]) return false;
    const u32 left = atomic ? update_row(warp, row, first, ordering) : write_row(warp, row, first, ordering);
    if (left == row.lanes) return false;
    if (left != 0) write(warp, widened(row), left, ordering);
    return true;
}

void ElementRecorder::read(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const BlockOrdering& ordering) {
    const u32 first_reader = warp.first_thread + 1, sm = warp.sm, bytes = access.bytes, size = element_bytes_;
    for (const u32 lane : EachLane(lanes)) {
        const IndexRange range = covered(access.offsets[lane], bytes, size);
        for (i64 index = range.first; index <= range.last; ++index)
            read_element(index, first_reader + lane, sm, ordering);
    }
}

void ElementRecorder::note_writer(ElementCell& cell, u32 writer, WriteHistory history, const BlockOrdering& ordering) {
    note_access(cell, 1, true, ordering);
    if (cell.writer == 0) {
        ++written_;
    } else if (cell.writer != writer && (cell.flags & ElementCell::several_writers) == 0) {
        cell.flags |= ElementCell::several_writers;
        ++several_writers_;
    }
    if (cell.writer == 0 || writer < cell.writer) cell.writer = writer;
    set_history(cell, history);
    note_sharing(cell);
}

void ElementRecorder::write(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const BlockOrdering& ordering) {
    const u32 size = element_bytes_, stamp = ordering.now(), site = lists_.site_of(access.line);
    has_histories_ = true;
    for_each_write(warp, access, lanes, size, stamp, site, [&](i64 index, const ElementWrite& write, i64 at) {
        ElementCell& cell = cells_->at(index);
        WriteHistory history = history_of(cell);
        if (const auto race = lists_.add(history, write, size, ordering, {access, roles_}, at)) {
            races_.add(index, (cell.flags & ElementCell::raced) == 0, *race);
            if (race->idiom == Idiom::None) cell.flags |= ElementCell::raced;
        }
        note_writer(cell, write.thread + 1, history, ordering);
    });
}

void ElementRecorder::settle(std::span<ElementCell> cells) const {
    MarkSpeller speller = cells_->speller();
    for (ElementCell& cell : cells) {
        if (cell.writer == 0) continue;
        cell.flags &= real_flags;
        cell.sm = speller.sm_of(cell.writer - 1);
    }
}

void ElementRecorder::settle() {
    if (!std::exchange(has_histories_, false)) return;
    for (const u32 number : cells_->used()) settle(cells_->page(number).cells);
    lists_.clear();
}

ElementCell ElementRecorder::cell(u64 index) const {
    ElementCell cell = cells_->own_cell(index);
    settle({&cell, 1});
    cell.flags |= cells_->earlier_flags(index);
    return cell;
}

std::shared_ptr<CellPages> ElementRecorder::copy_cells() const {
    std::shared_ptr<CellPages> copy = cells_->copy();
    for (const u32 number : has_histories_ ? copy->used() : std::span<const u32>()) settle(copy->page(number).cells);
    return copy;
}

void ElementRecorder::merge_cell(ElementCell& cell, u32 count, const ElementCell& other) {
    if (!other.touched()) return;
    if (!cell.touched()) {
        cell = other;
        return;
    }
    const bool writes = (cell.writer | other.writer) != 0;
    const auto if_several = [count](const ElementCell& any) {
        return (any.flags & ElementCell::several_writers) != 0 ? count : 0;
    };
    touched_ -= count;
    if (cell.reader != 0 && other.reader != 0) read_ -= count;
    if (cell.writer != 0 && other.writer != 0) {
        written_ -= count;
        several_writers_ += u64{count} - if_several(cell) - if_several(other);
    }
    const u32 flags = cell.flags | other.flags | ElementCell::several_blocks;
    if (other.owner() < cell.owner()) cell = other;
    cell.flags = flags | (writes ? ElementCell::several_writers : ElementCell::several_readers);
    shared_by_blocks_ = true;
    passed_between_blocks_ |= writes;
}

void ElementRecorder::merge_page(u32 number, ElementRecorder& other) {
    const CellPages::CellPage theirs = other.cells_->page(number), own = cells_->page(number);
    if (own.empty()) return cells_->set_page(number, theirs);
    if (own.marks.empty() && own.cells.size() == theirs.cells.size() && own.lead == theirs.lead) {
        for (u32 at = 0; at < own.cells.size(); ++at)
            merge_cell(own.cells[at], own.start(at + 1) - own.start(at), theirs.cells[at]);
    } else if (ReadMark* const marks = theirs.is_spread() ? nullptr : marks_of(number)) {
        const u32 shared = merge_marks({marks, page_cells}, {other.cells_->marks(number), page_cells});
        read_ -= shared;
        touched_ -= shared;
        shared_by_blocks_ |= shared != 0;
    } else {
        const u64 first = u64{number} * page_cells;
        ElementCell* const cells = &cells_->at(first);
        const ElementCell* const others = &other.cells_->at(first);
        for (u32 place = 0; place < page_cells; ++place) merge_cell(cells[place], 1, others[place]);
    }
}

void ElementRecorder::absorb(ElementRecorder& other) {
    // Merging takes off again what both have counted.
    for (const auto count : {&ElementRecorder::touched_, &ElementRecorder::written_, &ElementRecorder::read_,
                             &ElementRecorder::several_writers_})
        this->*count += std::exchange(other.*count, 0);
    shared_by_blocks_ |= other.shared_by_blocks_;
    passed_between_blocks_ |= other.passed_between_blocks_;
    sharing_ = std::max(sharing_, other.sharing_);
    for (const u32 number : other.cells_->used()) merge_page(number, other);
    other.cells_->clear();
}

u64 ElementRecorder::first_blank() const {
    for (u64 first = 0;; first += page_cells) {
        const CellPages::CellPage page = cells_->page(first / page_cells);
        if (page.empty()) return first;
        if (const auto unread = std::ranges::find(page.marks, 0U); unread != page.marks.end())
            return first + (unread - page.marks.begin());
        const auto blank = std::ranges::find_if(page.cells, is_blank);
        if (blank != page.cells.end()) return first + page.start(static_cast<u32>(blank - page.cells.begin()));
    }
}

std::shared_ptr<CellPages> ElementRecorder::finish(BufferSummary& summary) {
    settle();
    const ElementCell spare = cell(whole_elements_);
    summary.written = written_ - (spare.writer != 0 ? 1 : 0);
    summary.read = read_ - (spare.reader != 0 ? 1 : 0);
    summary.several_writers = several_writers_ - ((spare.flags & ElementCell::several_writers) != 0 ? 1 : 0);
    summary.untouched = whole_elements_ - (touched_ - (is_blank(spare) ? 0 : 1));
    if (summary.untouched != 0) summary.first_untouched = first_blank();
    return cells_;
}

}  // namespace gridlens::check
