// The element cells of one array, in pages that take up memory only once they are used.
//
// Writing 16 bytes for each element takes longer than all the rest of a simple kernel. But neighbouring threads mostly
// take neighbouring elements, so a page starts as runs: one cell stands for 16 whose writers and readers count up from
// its own. The first access to a page settles where its runs start, so the rows of a matrix may have any length. An
// access of any other kind turns the page into ReadMarks, or spreads it out into single cells.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>

#include "gpu/check/buffer_use.h"
#include "gpu/check/read_marks.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::check {

class CellPages final : public CellStore<ElementCell>, public CellRuns<ElementCell>, public KnowsUsedElements {
public:
    static constexpr u32 run_cells = 16, page_cells = 128, page_runs = page_cells / run_cells;

    /// A page's runs or its single cells, as their number tells, or else its marks; none if the page is not in use.
    struct CellPage {
        std::span<ElementCell> cells;
        u32 lead = 0;  ///< how many elements of its first run lie in the page before
        std::span<ReadMark> marks;

        bool empty() const { return cells.empty() && marks.empty(); }
        bool is_spread() const { return cells.size() == page_cells; }
        /// The place in the page of the first element that cells[at] stands for.
        u32 start(u32 at) const {
            return is_spread() ? at : std::clamp(at * run_cells, lead, page_cells + lead) - lead;
        }
    };

    /// `count` blank cells, and one more that read() does not show. The pages hold only what one launch does. Reading
    /// the store adds the flags of `earlier`, which may be null.
    CellPages(u64 count, std::shared_ptr<const EarlierCells> earlier, MarkSpeller speller);
    ~CellPages() override;

    /// The run that has `index`, among those that start `lead` before a multiple of 16; null if its page has no such.
    [[gnu::always_inline]] ElementCell* run(u64 index, u32 lead = 0) {
        std::byte*& entry = table_[index / page_cells];
        if (entry == nullptr) begin_runs(index / page_cells, lead);
        const u32 tag = runs_tag + lead;
        return tag_of(entry) == tag ? cells_at(entry - tag) + (index % page_cells + lead) / run_cells : nullptr;
    }

    /// The cell of one element. This spreads the element's page out into single cells.
    [[gnu::always_inline]] ElementCell& at(u64 index) {
        std::byte*& entry = table_[index / page_cells];
        if (entry == nullptr || tag_of(entry) != 0) spread(index / page_cells);
        return cells_at(entry)[index % page_cells];
    }

    /// The marks of a page in which nothing is written; null if the page is spread out.
    [[gnu::always_inline]] ReadMark* marks(u64 number) {
        std::byte*& entry = table_[number];
        if (tag_of(entry) == marks_tag) return marks_at(entry - marks_tag);
        return entry == nullptr || tag_of(entry) != 0 ? begin_marks(number) : nullptr;
    }

    /// The cell of one element as this launch has left it, in whatever form its page is.
    ElementCell own_cell(u64 index) const;
    MarkSpeller speller() const { return speller_; }

    /// The cell that is `steps` further on in a run.
    static ElementCell along(ElementCell run, u32 steps) {
        return {run.writer + (run.writer != 0 ? steps : 0), run.reader + (run.reader != 0 ? steps : 0), run.flags,
                run.sm};
    }

    /// The numbers of the pages in use, in no order.
    std::span<const u32> used() const { return used_; }
    CellPage page(u64 number) const {
        std::byte* const entry = table_[number];
        const u32 tag = tag_of(entry), lead = tag % runs_tag;
        if (tag == marks_tag) return {.marks = {marks_at(entry - tag), page_cells}};
        if (tag != 0) return {{cells_at(entry - tag), page_runs + (lead != 0 ? 1 : 0)}, lead};
        return {{cells_at(entry), entry == nullptr ? 0 : page_cells}};
    }
    /// Copies `from` into a page that is not in use.
    void set_page(u64 number, CellPage from);

    Run run_from(u64 index) const override;
    /// Call this only once the launch has ended.
    std::shared_ptr<const UsedElements> used_elements() const override;
    u32 earlier_flags(u64 index) const;
    u64 bytes_in_use() const { return bytes_in_use_; }
    std::shared_ptr<CellPages> copy() const;
    /// Makes every cell blank, and keeps the memory.
    void clear();

private:
    static constexpr u32 runs_tag = run_cells, marks_tag = 1;
    static constexpr u32 marks_cells = page_cells * sizeof(ReadMark) / sizeof(ElementCell);  ///< the room they take
    static u32 tag_of(const std::byte* entry) { return std::bit_cast<std::uintptr_t>(entry) % (2 * u64{runs_tag}); }
    static ElementCell* cells_at(std::byte* start) { return reinterpret_cast<ElementCell*>(start); }
    static ReadMark* marks_at(std::byte* start) { return reinterpret_cast<ReadMark*>(start); }

    void write_cells(u64 first, u64 count, std::byte* to) const override;
    void write_own_cells(u64 first, u64 count, std::byte* to) const;
    void begin_runs(u64 number, u32 lead);
    ReadMark* begin_marks(u64 number);
    void spread(u64 number);
    /// Gives a page its next form, and keeps the room of the one before for another page.
    void replace(u64 number, std::byte* entry);
    std::vector<std::byte*>& spares_of(u64 cells) { return spares_[cells == marks_cells ? 2 : cells - page_runs]; }
    std::byte* allocate(u64 cells);

    BlankStore table_store_;
    /// By page: null, the address of its cells, that of its marks + marks_tag, or that of its runs + runs_tag + their
    /// lead.
    std::byte** table_;
    std::vector<u32> used_;
    std::vector<std::unique_ptr<RecycledStore>> slabs_;
    std::size_t next_slab_ = 0;
    std::span<std::byte> room_;                      ///< what is left of the slab before that one
    std::array<std::vector<std::byte*>, 3> spares_;  ///< room for runs without a lead, for runs with one, and for marks
    MarkSpeller speller_;
    u64 bytes_in_use_ = 0;
    std::shared_ptr<const EarlierCells> earlier_;
    mutable std::once_flag listed_;
    mutable std::shared_ptr<const UsedElements> used_elements_;
};

}  // namespace gridlens::check
