#include "app/render/software_resolve.h"

#include <bit>
#include <thread>

#include "app/render/helpers.h"
#include "app/render/share_reader.h"

namespace gridlens::render {
namespace {

using Level = SoftwarePyramid::Level;

/// Squares side by side to which one row of cells adds the same.
struct Streak {
    u32 first = 0, last = 0;
    Share share;
    bool operator==(const Streak&) const = default;
};

void add_share(Level& level, u64 first, u64 last, Share share) {
    const CellState state = share.final.state();
    const int kind = state == CellState::Read          ? 0
                     : state == CellState::Written     ? 1
                     : state == CellState::OutOfBounds ? 3
                                                       : 2;
    // Copies, because the compiler must assume that a store of a byte changes anything.
    CellCode *const final = level.final.data(), *const rest = level.rest.data();
    std::array<u32, 4>* const since = level.since.data();
    for (u64 square = first; square <= last; ++square) {
        if (final[square] != share.final) final[square] = merged(final[square], share.final);
        rest[square].bits = std::max(rest[square].bits, share.rest.bits);
        since[square][kind] = std::min(since[square][kind], share.position);
    }
}

/// Calls `work(first, end)` for parts of so many rows, on as many threads as their `cells` are worth.
template <class Work>
void share_out_rows(u64 rows, u64 cells, const Work& work) {
    const u64 parts = std::clamp<u64>(cells >> 16, 1, std::max(std::thread::hardware_concurrency(), 1U));
    const u64 each = ceil_div(rows, parts);
    share_out(parts, [&](u64 part) { work(std::min(part * each, rows), std::min((part + 1) * each, rows)); });
}

Level first_level(const picture::Sheet& sheet, std::span<const u32> outside) {
    const u64 width = sheet.lattice.x.slots(), height = sheet.lattice.y.slots();
    Level level(ceil_div(width, 4), ceil_div(height, 4));
    share_out_rows(level.height, sheet.count, [&](u64 first, u64 end) {
        ShareReader reader(sheet, outside);
        std::vector<Streak> streaks, above;
        for (u64 y = 4 * first; y < std::min(4 * end, height); ++y) {
            std::swap(streaks, above);
            streaks.clear();
            reader.read_row(y, 0, width, [&](u64 x, u64 cells, Share share) {
                const Streak next = {static_cast<u32>(x / 4), static_cast<u32>((x + cells - 1) / 4), share};
                if (!streaks.empty() && streaks.back().share == share && streaks.back().last + 1 >= next.first) {
                    streaks.back().last = next.last;
                } else {
                    streaks.push_back(next);
                }
            });
            // A block covers many rows, and adding the same again changes nothing.
            if (y % 4 != 0 && streaks == above) continue;
            const u64 row = y / 4 * level.width;
            for (const Streak& streak : streaks) add_share(level, row + streak.first, row + streak.last, streak.share);
        }
    });
    return level;
}

Level halved(const Level& below) {
    Level level(ceil_div(below.width, 2), ceil_div(below.height, 2));
    for (u64 y = 0; y < below.height; ++y) {
        for (u64 x = 0; x < below.width; ++x) {
            const u64 from = y * below.width + x, to = y / 2 * level.width + x / 2;
            level.final[to] = merged(level.final[to], below.final[from]);
            level.rest[to].bits = std::max(level.rest[to].bits, below.rest[from].bits);
            for (int kind = 0; kind < 4; ++kind)
                level.since[to][kind] = std::min(level.since[to][kind], below.since[from][kind]);
        }
    }
    return level;
}

/// As in shaders/resolve.frag.
CellCode code_now(const picture::Sheet& sheet, const Level& level, u64 square) {
    using enum CellState;
    const CellCode final = level.final[square];
    if (!sheet.finished) return final;
    const CellState marked = !sheet.buffer ? Masked : final.state() == ReadUnset ? ReadUnset : Raced;
    const std::array states = {Read, Written, marked, OutOfBounds};
    for (int kind = 3; kind >= 0; --kind) {
        if (level.since[square][kind] >= *sheet.finished) continue;
        return states[kind] == final.state() ? final : CellCode(states[kind], kind < 2 ? picture::mixed_hue : 0);
    }
    return level.rest[square];
}

/// It visits every cell in view.
std::vector<CellCode> codes_from_cells(const picture::Sheet& sheet, std::span<const u32> outside,
                                       const picture::Bands& bands) {
    std::vector<CellCode> codes = picture::resolve_patches(sheet, bands);
    const std::vector<picture::Band>& columns = bands.columns;
    const int shift = std::countr_zero(bands.merge);
    share_out_rows(bands.rows.size(), codes.size() << 2 * shift, [&](u64 first, u64 end) {
        ShareReader reader(sheet, outside);
        for (u64 line = first << shift; line < end << shift; ++line) {
            const u64 row = line >> shift, y = bands.rows[row].index << shift | (line & (bands.merge - 1));
            CellCode* const out = &codes[row * columns.size()];
            std::size_t column = 0;
            const auto add = [&](u64 x, u64 cells, Share share) {
                const CellCode code = !sheet.finished || share.position < *sheet.finished ? share.final : share.rest;
                while (columns[column].index < x >> shift) ++column;
                for (std::size_t at = column; at < columns.size() && columns[at].index << shift < x + cells; ++at) {
                    out[at] = merged(out[at], code);
                    column = at;
                }
            };
            reader.read_row(y, columns.front().index << shift, (columns.back().index + 1) << shift, add);
        }
    });
    return codes;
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

std::vector<u32> outside_owners(const picture::Sheet& sheet) {
    std::vector<u32> owners;
    if (!sheet.outside) return owners;
    for (const OutsideCell& outside : *sheet.outside) {
        const auto id = picture::id_of_index(sheet, outside.index);
        if (!id) continue;
        const u64 position = *id < sheet.lead ? *id : *id - sheet.count;
        owners.resize(position + 1);  // they come in rising order
        owners[position] = outside.cell.owner() + 1;
    }
    return owners;
}

SoftwarePyramid::Level::Level(u64 across, u64 down)
    : width(across),
      height(down),
      final(across * down),
      rest(across * down),
      since(across * down, {no_block, no_block, no_block, no_block}) {}

const Level& SoftwarePyramid::level_for(u64 merge) {
    const auto wanted = static_cast<std::size_t>(std::countr_zero(merge / 4));
    if (levels_.empty()) levels_.push_back(first_level(*sheet_, outside_));
    while (levels_.size() <= wanted) levels_.push_back(halved(levels_.back()));
    return levels_[wanted];
}

std::vector<CellCode> SoftwarePyramid::codes(const picture::Sheet& now, const picture::Bands& bands) {
    if (bands.merge < 4) return codes_from_cells(now, outside_, bands);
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
