#include "gpu/check/cell_pages.h"

namespace gridlens::check {
namespace {

constexpr u64 first_slab_bytes = u64{8} << 10, largest_slab_bytes = u64{2} << 20;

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

bool is_used_alike(const ElementCell& a, const ElementCell& b) {
    return (a.writer == 0) == (b.writer == 0) && (a.reader == 0) == (b.reader == 0);
}

}  // namespace

CellPages::CellPages(u64 count, std::shared_ptr<const EarlierCells> earlier)
    : CellStore(count),
      table_store_((count / page_cells + 1) * sizeof(std::byte*)),
      table_(table_store_.writable<std::byte*>().data()),
      earlier_(std::move(earlier)) {}

CellPages::~CellPages() { clear(); }

std::byte* CellPages::allocate(u64 cells) {
    if (cells != page_cells && !spare_runs_[cells - page_runs].empty()) {
        std::byte* const spare = spare_runs_[cells - page_runs].back();
        spare_runs_[cells - page_runs].pop_back();
        return spare;
    }
    // An even number keeps an address's low bits free for its tag.
    const u64 size = (cells + cells % 2) * sizeof(ElementCell);
    if (room_.size() < size) {
        if (next_slab_ == slabs_.size()) {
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

void CellPages::spread(u64 number) {
    std::byte* const cells = allocate(page_cells);
    write_own_cells(number * page_cells, page_cells, cells);
    if (table_[number] == nullptr) {
        used_.push_back(static_cast<u32>(number));
    } else {
        spare_runs_[page(number).cells.size() - page_runs].push_back(table_[number] - tag_of(table_[number]));
    }
    table_[number] = cells;
}

void CellPages::set_page(u64 number, CellPage from) {
    std::byte* const start = allocate(from.cells.size());
    std::memcpy(start, from.cells.data(), from.cells.size_bytes());
    used_.push_back(static_cast<u32>(number));
    table_[number] = start + (from.is_spread() ? 0 : runs_tag + from.lead);
}

void CellPages::write_cells(u64 first, u64 count, std::byte* to) const {
    write_own_cells(first, count, to);
    if (earlier_) earlier_->add_flags(first, count, to);
}

void CellPages::write_own_cells(u64 first, u64 count, std::byte* to) const {
    for (const u64 end = first + count; first < end;) {
        const auto [cells, lead] = page(first / page_cells);
        const auto skip = static_cast<u32>(first % page_cells);
        const auto part = static_cast<u32>(std::min<u64>(end - first, page_cells - skip));
        if (cells.empty()) {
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
    if (found.is_spread()) return {};
    Run run = {{}, page_cells - place};
    if (!found.cells.empty()) run = {found[place], std::min(run_cells - (place + found.lead) % run_cells, run.count)};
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
            const auto size = static_cast<u32>(found.cells.size());
            for (u32 at = 0, next = 1; at < size; at = next++) {
                const ElementCell& cell = found.cells[at];
                while (next < size && is_used_alike(found.cells[next], cell)) ++next;
                const ElementRun run = {number * page_cells + found.start(at),
                                        std::min(number * page_cells + found.start(next), count)};
                if (run.first < run.end) used->add(run, cell);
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
    auto copy = std::make_shared<CellPages>(bytes() / sizeof(ElementCell), earlier_);
    for (const u32 number : used_) copy->set_page(number, page(number));
    return copy;
}

void CellPages::clear() {
    for (const u32 number : used_) table_[number] = nullptr;
    used_.clear();
    for (std::vector<std::byte*>& spares : spare_runs_) spares.clear();
    next_slab_ = 0;
    room_ = {};
    bytes_in_use_ = 0;
}

}  // namespace gridlens::check
