#include "app/picture/survey.h"

#include <cstring>
#include <deque>
#include <set>

#include "app/picture/row_reader.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::picture {
namespace {

/// Of the hues, only that of an element which several blocks share sets a cell apart.
u8 without_hue(CellCode code) {
    return code.hue() == mixed_hue ? code.bits : static_cast<u8>(code.bits & ~CellCode::hue_mask);
}

std::array<u64, 3> box_of(const Lattice& lattice) { return {lattice.x.cells, lattice.y.cells, lattice.x.slices}; }

using ChangeSets = std::array<std::set<u64>, 3>;

bool too_many(const ChangeSets& changes) {
    return std::ranges::any_of(changes, [](const auto& tiles) { return tiles.size() > most_tile_changes; });
}

/// The columns from `left` up to `right` of the rows from `top` up to `bottom`, in every slice. `left` and `top` are
/// multiples of the tile's size.
struct ScanArea {
    u64 left, right, top, bottom;
};

ChangeSets scan_for_changes(const Sheet& sheet, std::span<const u32> outside, Dim3 tile, ScanArea area) {
    // The scan starts a tile early, for the first tile to be compared with.
    const u64 left = area.left - std::min<u64>(area.left, tile.x), top = area.top - std::min<u64>(area.top, tile.y);
    const u64 width = area.right - left, height = area.bottom - top, slices = sheet.lattice.x.slices;
    const u64 slices_kept = std::min<u64>(slices, tile.z + 1);
    std::vector<u8> states(width * height * slices_kept);
    const auto row_at = [&](u64 y, u64 z) { return &states[(z % slices_kept * height + y - top) * width]; };
    RowReader reader(sheet, outside);
    ChangeSets changes;
    for (u64 z = 0; z < slices; ++z) {
        const u64 first = z * sheet.lattice.x.stride() + left;
        for (u64 y = top; y < area.bottom && !too_many(changes); ++y) {
            u8* const row = row_at(y, z);
            std::memset(row, 0, width);
            reader.read_row(y, first, first + width, [&](u64 x, u64 cells, CellSummary summary) {
                std::memset(row + (x - first), without_hue(summary.final), cells);
            });
            if (y >= top + tile.y && std::memcmp(row, row_at(y - tile.y, z), width) != 0) changes[1].insert(y / tile.y);
            if (z >= tile.z && std::memcmp(row, row_at(y, z - tile.z), width) != 0) changes[2].insert(z / tile.z);
            if (width <= tile.x || std::memcmp(row + tile.x, row, width - tile.x) == 0) continue;
            for (u64 x = tile.x; x < width && !too_many(changes); x += tile.x) {
                if (std::memcmp(row + x, row + x - tile.x, std::min<u64>(tile.x, width - x)) != 0)
                    changes[0].insert((left + x) / tile.x);
            }
        }
    }
    return changes;
}

/// A position in the first tile of a run. These samples stand for the whole axis.
struct Sample {
    u64 position;
    std::size_t run, offset;
};

std::vector<Sample> samples_of(const AxisSurvey& axis) {
    std::vector<Sample> samples;
    for (std::size_t run = 0; run < axis.run_starts.size(); ++run) {
        for (std::size_t offset = 0; offset < axis.hashes[run].size(); ++offset)
            samples.push_back({axis.run_starts[run] * axis.tile + offset, run, offset});
    }
    return samples;
}

/// The cells that a sample marks on the map: itself, or all of a run of several tiles.
std::pair<u64, u64> stretch_of(const AxisSurvey& axis, const Sample& sample) {
    const std::vector<u64>& starts = axis.run_starts;
    if (sample.run + 1 < starts.size() && starts[sample.run + 1] > starts[sample.run] + 1)
        return {starts[sample.run] * axis.tile, starts[sample.run + 1] * axis.tile};
    const std::vector<u64>& hashes = axis.hashes[sample.run];
    std::size_t first = sample.offset, end = first + 1;
    while (first > 0 && hashes[first - 1] == hashes[sample.offset]) --first;
    while (end < hashes.size() && hashes[end] == hashes[sample.offset]) ++end;
    return {sample.position - sample.offset + first, sample.position - sample.offset + end};
}

/// Reads one tile of each kind, for the hashes and the marked areas. False if that would be too many cells.
bool read_samples(Survey& survey, const Sheet& sheet) {
    constexpr u64 most_cells = u64{1} << 18;
    auto& [x_axis, y_axis, z_axis] = survey.axes;
    const std::vector<Sample> xs = samples_of(x_axis), ys = samples_of(y_axis), zs = samples_of(z_axis);
    if (xs.size() * ys.size() * zs.size() > most_cells) return false;
    struct Cell {
        u64 id;
        const Sample *x, *y, *z;
    };
    std::vector<Cell> cells;
    for (const Sample& z : zs) {
        for (const Sample& y : ys) {
            for (const Sample& x : xs) {
                const Slot slot = {z.position * sheet.lattice.x.stride() + x.position, y.position};
                if (const auto id = sheet.lattice.id_at(slot)) cells.push_back({*id, &x, &y, &z});
            }
        }
    }
    std::ranges::sort(cells, {}, &Cell::id);
    std::vector<u64> ids(cells.size());
    std::ranges::transform(cells, ids.begin(), &Cell::id);
    const std::vector<CellCode> codes = codes_of(sheet, ids);
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const auto add = [state = without_hue(codes[i])](AxisSurvey& axis, const Sample* at, const Sample* second,
                                                         const Sample* third) {
            axis.hashes[at->run][at->offset] += mix(mix(mix(state) + second->position) + third->position);
        };
        const auto [id, x, y, z] = cells[i];
        add(x_axis, x, y, z);
        add(y_axis, y, x, z);
        add(z_axis, z, x, y);
    }
    const auto stretches = [](const AxisSurvey& axis, const std::vector<Sample>& samples) {
        std::vector<std::pair<u64, u64>> found;
        for (const Sample& sample : samples) {
            const bool in_last = !found.empty() && sample.position < found.back().second;
            found.push_back(in_last ? found.back() : stretch_of(axis, sample));
        }
        return found;
    };
    const auto across = stretches(x_axis, xs), down = stretches(y_axis, ys);
    std::set<std::tuple<CellState, std::pair<u64, u64>, std::pair<u64, u64>>> marked;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (codes[i].state() >= CellState::Masked && cells[i].z->position == 0)
            marked.emplace(codes[i].state(), across[cells[i].x - xs.data()], down[cells[i].y - ys.data()]);
    }
    for (const auto& [state, x, y] : marked) survey.marked.push_back({x.first, y.first, x.second, y.second, state});
    return true;
}

std::shared_ptr<const Survey> new_survey(const Sheet& sheet, Dim3 tile, bool uniform, const FindTileChanges& on_gpu) {
    const FindTileChanges find = on_gpu && !sheet.cells->gl_pages().empty() ? on_gpu : find_tile_changes;
    const std::optional<TileChanges> changes = uniform ? TileChanges() : find(std::make_shared<Sheet>(sheet), tile);
    if (!changes) return nullptr;
    auto survey = std::make_shared<Survey>();
    for (int number = 0; number < 3; ++number) {
        AxisSurvey& axis = survey->axes.at(number);
        axis = {box_of(sheet.lattice).at(number), tile[number]};
        std::set<u64> starts(changes->at(number).begin(), changes->at(number).end());
        starts.insert({0, (axis.cells - 1) / axis.tile});
        axis.run_starts.assign(starts.begin(), starts.end());
        for (const u64 start : starts) axis.hashes.emplace_back(std::min(axis.tile, axis.cells - start * axis.tile));
    }
    return uniform || read_samples(*survey, sheet) ? survey : nullptr;
}

/// A survey, with all that it depends on. It does not keep the record alive.
struct KnownSurvey {
    std::weak_ptr<const Store> cells;
    std::tuple<Lattice, u64, Dim3, bool, u32> inputs;
    std::shared_ptr<const Survey> survey;
};

}  // namespace

std::optional<TileChanges> find_tile_changes(const std::shared_ptr<const Sheet>& sheet, Dim3 tile) {
    Sheet on_host = *sheet;
    if (!is_on_host(*sheet->cells)) on_host.cells = in_one_piece(sheet->cells);
    const std::vector<u32> outside = outside_owners(on_host);
    const auto [columns, rows, slices] = box_of(sheet->lattice);

    // Each part is small enough for the cache, and many tiles long, since it reads a tile of its neighbours too.
    constexpr u64 part_cells = u64{1} << 18, least_tiles = 16;
    const u64 deep = std::min<u64>(slices, tile.z + 1);
    const auto side = [&](u64 size, u64 other) {
        return std::max(part_cells / deep / other / size, least_tiles) * size;
    };
    const u64 width = std::min(side(tile.x, std::min(rows, least_tiles * tile.y)), columns);
    const u64 height = side(tile.y, width), across = ceil_div(columns, width);
    std::vector<ChangeSets> found(across * ceil_div(rows, height));
    parallel_for(found.size(), usable_cores(), [&, right = columns, bottom = rows](u64 part, u32 /*worker*/) {
        const u64 left = part % across * width, top = part / across * height;
        found[part] = scan_for_changes(on_host, outside, tile,
                                       {left, std::min(left + width, right), top, std::min(top + height, bottom)});
    });
    ChangeSets all;
    for (ChangeSets& part : found) {
        for (std::size_t axis = 0; axis < 3; ++axis) all.at(axis).merge(part.at(axis));
    }
    if (too_many(all)) return std::nullopt;
    TileChanges changes;
    for (std::size_t axis = 0; axis < 3; ++axis) changes.at(axis).assign(all.at(axis).begin(), all.at(axis).end());
    return changes;
}

u64 AxisSurvey::hash_at(u64 position) const {
    const auto after = std::ranges::upper_bound(run_starts, position / tile);
    return hashes[after - run_starts.begin() - 1][position % tile];
}

std::shared_ptr<const Survey> survey_of(Sheet sheet, Dim3 tile, bool uniform, const FindTileChanges& on_gpu) {
    constexpr std::size_t most_known = 32;
    thread_local std::deque<KnownSurvey> known;
    const std::tuple inputs = {sheet.lattice, sheet.lead, tile, sheet.unwritten, sheet.fault_flags};
    std::erase_if(known, [](const KnownSurvey& old) { return old.cells.expired(); });
    for (const KnownSurvey& old : known) {
        if (old.cells.lock() == sheet.cells && old.inputs == inputs) return old.survey;
    }
    // By block, the record is read in its longest runs.
    sheet.colouring = scene::Colouring::Block;
    sheet.order = {};
    if (known.size() == most_known) known.pop_front();
    return known.emplace_back(sheet.cells, inputs, new_survey(sheet, tile, uniform, on_gpu)).survey;
}

}  // namespace gridlens::picture
