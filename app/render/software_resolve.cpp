#include "app/render/software_resolve.h"

#include <bit>

#include "app/picture/row_reader.h"

namespace gridlens::render {
namespace {

using picture::CellCode;
using picture::CellState;
using picture::CellSummary;
using Level = SoftwarePyramid::Level;

/// Squares side by side to which one row of cells adds the same.
struct SquareRun {
    u32 first = 0, last = 0;
    CellSummary summary;
    bool operator==(const SquareRun&) const = default;
};

/// A state's place in Level::Times. Only threads are masked and only elements are faulty, so the two share a place.
/// A cell in any other state has no time.
u32 place_in_times(CellState state) {
    if (state <= CellState::Written) return state == CellState::Written ? 1 : 0;
    return 2 + std::max(static_cast<u32>(state), picture::first_fault_state) - picture::first_fault_state;
}

void add_cells(Level& level, u64 first, u64 last, CellSummary summary) {
    const u32 kind = place_in_times(summary.final.state());
    // Copies, because the compiler must assume that a store of a byte changes anything.
    CellCode *const final = level.final.data(), *const rest = level.rest.data();
    Level::Times* const since = level.since.data();
    for (u64 square = first; square <= last; ++square) {
        if (final[square] != summary.final) final[square] = merged(final[square], summary.final);
        rest[square].bits = std::max(rest[square].bits, summary.rest.bits);
        since[square][kind] = std::min(since[square][kind], summary.position);
    }
}

Level first_level(const picture::Sheet& sheet, std::span<const u32> outside) {
    const u64 width = sheet.lattice.x.slots(), height = sheet.lattice.y.slots();
    Level level = {ceil_div(width, 4), ceil_div(height, 4)};
    picture::for_row_ranges(level.height, sheet.count, [&](u64 first, u64 end) {
        picture::RowReader reader(sheet, outside);
        std::vector<SquareRun> runs, above;
        for (u64 y = 4 * first; y < std::min(4 * end, height); ++y) {
            std::swap(runs, above);
            runs.clear();
            reader.read_row(y, 0, width, [&](u64 x, u64 cells, CellSummary summary) {
                const SquareRun next = {static_cast<u32>(x / 4), static_cast<u32>((x + cells - 1) / 4), summary};
                if (!runs.empty() && runs.back().summary == summary && runs.back().last + 1 >= next.first) {
                    runs.back().last = next.last;
                } else {
                    runs.push_back(next);
                }
            });
            // A block covers many rows, and adding the same again changes nothing.
            if (y % 4 != 0 && runs == above) continue;
            const u64 row = y / 4 * level.width;
            for (const SquareRun& run : runs) add_cells(level, row + run.first, row + run.last, run.summary);
        }
    });
    return level;
}

Level halved(const Level& below) {
    Level level = {ceil_div(below.width, 2), ceil_div(below.height, 2)};
    for (u64 y = 0; y < below.height; ++y) {
        for (u64 x = 0; x < below.width; ++x) {
            const u64 from = y * below.width + x, to = y / 2 * level.width + x / 2;
            level.final[to] = merged(level.final[to], below.final[from]);
            level.rest[to].bits = std::max(level.rest[to].bits, below.rest[from].bits);
            for (std::size_t kind = 0; kind < Level::never.size(); ++kind)
                level.since[to][kind] = std::min(level.since[to][kind], below.since[from][kind]);
        }
    }
    return level;
}

/// A square's code at the sheet's time, as shaders/resolve.glsl has it.
CellCode code_now(const picture::Sheet& sheet, const Level& level, u64 square) {
    using enum CellState;
    const CellCode final = level.final[square];
    if (!sheet.finished) return final;
    for (std::size_t kind = Level::never.size(); kind-- > 0;) {
        if (level.since[square][kind] >= *sheet.finished) continue;
        const CellState state = kind < 2 ? (kind == 0 ? Read : Written)
                                : kind == 2 && !sheet.buffer
                                    ? Masked
                                    : static_cast<CellState>(picture::first_fault_state + kind - 2);
        return state == final.state() ? final : CellCode(state, kind < 2 ? picture::mixed_hue : 0);
    }
    return level.rest[square];
}

}  // namespace

bool same_but_for_time(const picture::Sheet& a, const picture::Sheet& b) {
    return a.cells == b.cells && a.outside == b.outside && a.lattice == b.lattice && a.lead == b.lead &&
           a.colouring == b.colouring && a.order.seed == b.order.seed && a.unwritten == b.unwritten &&
           a.fault_flags == b.fault_flags;
}

bool same_sheet(const picture::Sheet& a, const picture::Sheet& b) {
    return same_but_for_time(a, b) && a.finished == b.finished && a.patches == b.patches;
}

const Level& SoftwarePyramid::level_for(u64 merge) {
    const auto wanted = static_cast<std::size_t>(std::countr_zero(merge / 4));
    if (levels_.empty()) levels_.push_back(first_level(*sheet_, outside_));
    while (levels_.size() <= wanted) levels_.push_back(halved(levels_.back()));
    return levels_[wanted];
}

std::vector<CellCode> SoftwarePyramid::codes(const picture::Sheet& now, const picture::Bands& bands) {
    if (bands.merge < 4) return resolve(now, bands, outside_);
    const Level& level = level_for(bands.merge);
    std::vector<CellCode> codes = picture::resolve_patches(now, bands);
    CellCode* code = codes.data();
    for (const picture::Band& row : bands.rows) {
        const u64 first = row.index * level.width;
        for (const picture::Band& column : bands.columns) {
            const CellCode found = code_now(now, level, first + column.index);
            *code = *code == CellCode() ? found : merged(*code, found);
            ++code;
        }
    }
    return codes;
}

}  // namespace gridlens::render
