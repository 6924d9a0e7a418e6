#include "gpu/check/cell_pages.h"

#include "gpu/base/error.h"
#include "gpu/base/system.h"

namespace gridlens::check {
namespace {

constexpr u64 first_slab_bytes = u64{8} << 10, largest_slab_bytes = u64{2} << 20;
/// A whole program's launch may start without room for all its cells to be spread out.
constexpr u64 slabs_between_looks = 32, least_spare_bytes = u64{256} << 20;

/// Writes a run's cells from `first` up to `end`, a whole cell at a time, which the compiler would not do by itself.
std::byte* write_run(const ElementCell& run, u32 first, u32 end, std::byte* to) {
    using Words = u32 __attribute__((vector_size(sizeof(ElementCell))));
    const Words step = {run.writer != 0, run.reader != 0, 0, 0};
    auto cell = std::bit_cast<Words>(run);
    if (first != 0) cell += step * first;
#pragma GCC unroll 4
    for (u32 at = first; at < end; ++at, cell += step, to += sizeof cell) std::memcpy(to, &cell, sizeof cell);
    return to;
}

/// Calls `each(first, end)` for the runs of a page's marks that are not 0. A page without marks has none.
template <class Each>
void for_each_run_of_marks(std::span<const ReadMark> marks, const Each& each) {
    if (marks.empty()) return;
    u32 blanks = 0;
    for (u32 at = 0; at < CellPages::page_cells; ++at) blanks += marks[at] == 0 ? 1 : 0;
    if (blanks == 0) return each(0, CellPages::page_cells);
    for (u32 first = 0, end = 0; first < marks.size(); first = end + 1) {
        for (end = first; end < marks.size() && marks[end] != 0;) ++end;
        each(first, end);
    }
}

bool is_used_alike(const ElementCell& a, const ElementCell& b) {
    return (a.writer == 0) == (b.writer == 0) && (a.reader == 0) == (b.reader == 0);
}

}  // namespace

CellPages::CellPages(u64 count, std::shared_ptr<const EarlierCells> earlier, MarkSpeller speller)
    : CellStore(count),
      table_store_((count / page_cells + 1) * sizeof(std::byte*)),
      table_(table_store_.writable<std::byte*>().data()),
      speller_(speller),
      earlier_(std::move(earlier)) {}

CellPages::~CellPages() { clear(); }

std::byte* CellPages::allocate(u64 cells) {
    if (cells != page_cells && !spares_of(cells).empty()) {
        std::byte* const spare = spares_of(cells).back();
        spares_of(cells).pop_back();
        return spare;
    }
    // An even number keeps an address's low bits free for its tag.
    const u64 size = (cells + cells % 2) * sizeof(ElementCell);
    if (room_.size() < size) {
        if (next_slab_ == slabs_.size()) {
            if (slabs_.size() % slabs_between_looks == slabs_between_looks - 1 && !has_room(least_spare_bytes))
                throw Unsupported("The record of this launch has outgrown the memory: " + memory_limit() + '.');
            slabs_.push_back(std::make_unique<RecycledStore>(
                slabs_.empty() ? first_slab_bytes : std::min(4 * slabs_.back()->bytes(), largest_slab_bytes)));
        }
        RecycledStore& slab = *slabs_[next_slab_++];
        room_ = {slab.data(), static_cast<std::size_t>(slab.bytes())};
    }
    std::byte* const start = room_.data();
    room_ = room_.subspan(size);
    bytes_in_use_ += size;
    // The next pages' runs come from here, and their first use would otherwise wait for memory.
    if (constexpr u64 ahead = 512; room_.size() > ahead + 64) {
        __builtin_prefetch(&room_[ahead]);
        __builtin_prefetch(&room_[ahead + 64]);
    }
    return start;
}

void CellPages::begin_runs(u64 number, u32 lead) {
    std::byte* const runs = allocate(page_runs + (lead != 0 ? 1 : 0));
    if (lead != 0) cells_at(runs)[page_runs] = {};
    // memset() becomes a string instruction here, which is slow to start.
#pragma GCC unroll 8
    for (u32 run = 0; run < page_runs; ++run) std::memset(runs + run * sizeof(ElementCell), 0, sizeof(ElementCell));
    used_.push_back(static_cast<u32>(number));
    table_[number] = runs + runs_tag + lead;
}

void CellPages::replace(u64 number, std::byte* entry) {
    if (const CellPage old = page(number); old.empty()) {
        used_.push_back(static_cast<u32>(number));
    } else {
        spares_of(old.marks.empty() ? old.cells.size() : marks_cells)
            .push_back(table_[number] - tag_of(table_[number]));
    }
    table_[number] = entry;
}

ReadMark* CellPages::begin_marks(u64 number) {
    const CellPage runs = page(number);
    std::array<ReadMark, page_cells + run_cells> spelled{};
    for (std::size_t run = 0; run < runs.cells.size(); ++run) {
        const ReadMark first = mark_of(runs.cells[run]);
        for (u32 step = 0; first != 0 && step < run_cells; ++step) spelled[run * run_cells + step] = first + step;
    }
    std::byte* const start = allocate(marks_cells);
    std::memcpy(start, &spelled[runs.lead], page_cells * sizeof(ReadMark));
    replace(number, start + marks_tag);
    return marks_at(start);
}

void CellPages::spread(u64 number) {
    std::byte* const cells = allocate(page_cells);
    write_own_cells(number * page_cells, page_cells, cells);
    replace(number, cells);
}

void CellPages::set_page(u64 number, CellPage from) {
    const bool has_marks = !from.marks.empty();
    const std::span<const std::byte> bytes = has_marks ? std::as_bytes(from.marks) : std::as_bytes(from.cells);
    std::byte* const start = allocate(bytes.size() / sizeof(ElementCell));
    std::memcpy(start, bytes.data(), bytes.size());
    replace(number, start + (has_marks ? marks_tag : from.is_spread() ? 0 : runs_tag + from.lead));
}

ElementCell CellPages::own_cell(u64 index) const {
    const CellPage found = page(index / page_cells);
    const auto place = static_cast<u32>(index % page_cells);
    if (!found.marks.empty()) return speller()(found.marks[place]);
    if (found.cells.empty()) return {};
    if (found.is_spread()) return found.cells[place];
    return along(found.cells[(place + found.lead) / run_cells], (place + found.lead) % run_cells);
}

void CellPages::write_cells(u64 first, u64 count, std::byte* to) const {
    write_own_cells(first, count, to);
    if (earlier_) earlier_->add_flags(first, count, to);
}

void CellPages::write_own_cells(u64 first, u64 count, std::byte* to) const {
    for (const u64 end = first + count; first < end;) {
        const auto [cells, lead, marks] = page(first / page_cells);
        const auto skip = static_cast<u32>(first % page_cells);
        const auto part = static_cast<u32>(std::min<u64>(end - first, page_cells - skip));
        if (!marks.empty()) {
            MarkSpeller spell = speller_;
            for (u32 at = 0; at < part; ++at) {
                const ElementCell cell = spell(marks[skip + at]);
                std::memcpy(to + at * sizeof cell, &cell, sizeof cell);
            }
        } else if (cells.empty()) {
            std::memset(to, 0, part * sizeof(ElementCell));
        } else if (cells.size() == page_cells) {
            std::memcpy(to, &cells[skip], part * sizeof(ElementCell));
        } else {
            std::byte* next = to;
            for (u32 at = lead + skip, stop = at + part; at < stop; at += run_cells - at % run_cells) {
                const u32 start = at - at % run_cells;
                next = write_run(cells[at / run_cells], at - start, std::min(stop - start, run_cells), next);
            }
        }
        first += part;
        to += part * sizeof(ElementCell);
    }
}

CellPages::Run CellPages::run_from(u64 index) const {
    const CellPage found = page(index / page_cells);
    const auto place = static_cast<u32>(index % page_cells);
    if (found.is_spread() || !found.marks.empty()) return {};
    Run run = {{}, page_cells - place};
    if (!found.cells.empty())
        run = {own_cell(index), std::min(run_cells - (place + found.lead) % run_cells, run.count)};
    if (!earlier_) return run;
    const auto flags = earlier_->common_flags(index, std::min<u64>(run.count, bytes() / sizeof(ElementCell) - index));
    if (!flags) return {};
    run.first.flags |= *flags;
    return run;
}

std::shared_ptr<const UsedElements> CellPages::used_elements() const {
    std::call_once(listed_, [this] {
        const auto used = std::make_shared<UsedElements>();
        const auto count = static_cast<u32>(bytes() / sizeof(ElementCell));
        std::vector<u32> numbers = used_;
        if (!std::ranges::is_sorted(numbers)) std::ranges::sort(numbers);
        for (const u32 number : numbers) {
            const CellPage found = page(number);
            const auto add = [&](u32 first, u32 end, const ElementCell& cell) {
                const ElementRun run = {number * page_cells + first, std::min(number * page_cells + end, count)};
                if (run.first < run.end) used->add(run, cell);
            };
            for_each_run_of_marks(found.marks, [&add](u32 first, u32 end) { add(first, end, {.reader = 1}); });
            const auto size = static_cast<u32>(found.cells.size());
            for (u32 at = 0, next = 1; at < size; at = next++) {
                const ElementCell& cell = found.cells[at];
                while (next < size && is_used_alike(found.cells[next], cell)) ++next;
                add(found.start(at), found.start(next), cell);
            }
        }
        used_elements_ = used;
    });
    return used_elements_;
}

u32 CellPages::earlier_flags(u64 index) const {
    return earlier_ && index < bytes() / sizeof(ElementCell) ? earlier_->cell<ElementCell>(index).flags : 0;
}

std::shared_ptr<CellPages> CellPages::copy() const {
    auto copy = std::make_shared<CellPages>(bytes() / sizeof(ElementCell), earlier_, speller_);
    for (const u32 number : used_) copy->set_page(number, page(number));
    return copy;
}

void CellPages::clear() {
    for (const u32 number : used_) table_[number] = nullptr;
    used_.clear();
    for (std::vector<std::byte*>& spares : spares_) spares.clear();
    next_slab_ = 0;
    room_ = {};
    bytes_in_use_ = 0;
}

}  // namespace gridlens::check
