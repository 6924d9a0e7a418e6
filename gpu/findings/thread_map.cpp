#include "gpu/findings/thread_map.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace gridlens::findings {
namespace {

constexpr int unknowns = 6;
/// The x, y and z of threadIdx, then those of blockIdx, and last the element.
using Equation = std::array<i64, unknowns + 1>;
using Steps = std::array<i64, unknowns>;

Equation equation_of(u64 thread, u64 element, const LaunchShape& shape) {
    const auto [block, index] = place_of(thread, shape);
    return {index.x, index.y, index.z, block.x, block.y, block.z, static_cast<i64>(element)};
}

/// Finds the steps by Gauss-Jordan elimination of the differences from the first equation. An index that never varies
/// gets the step 0.
std::optional<Steps> solved(const std::vector<Equation>& equations) {
    std::vector<std::array<long double, unknowns + 1>> rows(equations.size());
    std::array<bool, unknowns + 1> varies{};
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (int column = 0; column <= unknowns; ++column) {
            rows[row][column] = static_cast<long double>(equations[row][column] - equations[0][column]);
            varies[column] |= equations[row][column] != equations[0][column];
        }
    }
    std::vector<int> pivots;
    for (int column = 0; column < unknowns; ++column) {
        if (!varies[column]) continue;
        const auto rest = std::span(rows).subspan(pivots.size());
        const auto best =
            std::ranges::max_element(rest, {}, [column](const auto& row) { return std::abs(row[column]); });
        if (best == rest.end() || std::abs((*best)[column]) < 1e-9L) return std::nullopt;
        std::swap(*best, rest[0]);
        for (auto& row : rows) {
            const long double factor = &row == rest.data() ? 0 : row[column] / rest[0][column];
            for (int at = 0; factor != 0 && at <= unknowns; ++at) row[at] -= factor * rest[0][at];
        }
        pivots.push_back(column);
    }
    Steps steps{};
    for (std::size_t row = 0; row < pivots.size(); ++row) {
        const long double step = rows[row][unknowns] / rows[row][pivots[row]];
        if (std::abs(step) > most_elements) return std::nullopt;
        steps[pivots[row]] = std::llround(step);
    }
    const auto fits = [&](const Equation& equation) {
        i64 element = equations[0][unknowns];
        for (int column = 0; column < unknowns; ++column)
            element += steps[column] * (equation[column] - equations[0][column]);
        return element == equation[unknowns];
    };
    return std::ranges::all_of(equations, fits) ? std::optional(steps) : std::nullopt;
}

/// Fills in where the threads stand, and which places they write. False if they run over the end of a row.
bool place_threads(MapAxis& axis, bool backwards, const std::vector<Equation>& equations, const LaunchShape& shape) {
    const int along = axis.launch_axis;
    const auto tile = static_cast<i64>(axis.tile);
    axis.first = std::numeric_limits<i64>::max();
    for (const Equation& equation : equations) {
        const auto from_start = static_cast<i64>(equation[unknowns] % axis.extent / axis.step);
        const i64 place = backwards ? axis.places() - 1 - from_start : from_start;
        const i64 origin = place - equation[3 + along] * tile - equation[along];
        if (&equation != equations.data() && origin != axis.origin) return false;
        axis.origin = origin;
        axis.first = std::min(axis.first, place);
        axis.end = std::max(axis.end, place + 1);
        axis.last_thread_writes |= equation[along] + 1 == shape.block[along];
    }
    // Where tiles overlap, a block's outer threads only load the halo.
    if (tile < shape.block[along]) axis.origin = std::max<i64>(axis.origin, 0);
    axis.reach = std::max(axis.origin + shape.grid[along] * tile, axis.end);
    return true;
}

}  // namespace

WrittenElements::WrittenElements(const Store& cells, const BufferSummary& summary)
    : size_(cells.bytes() / sizeof(ElementCell)), count_(summary.written) {
    const std::shared_ptr<const UsedElements> used = used_elements(cells, summary);
    const std::vector<ElementRun>& runs = used->written;
    first_ = runs.front().first;
    first_run_ = runs.front().end - first_;
    end_ = runs.back().end;
    CellReader<ElementCell> reader(cells);
    const u32 first_writer = reader[first_].writer;
    while (share_ < first_run_ && reader[first_ + share_].writer == first_writer) ++share_;

    // The golden ratio spreads the samples so that they follow no row length and no block size.
    constexpr u64 spread_samples = 192;
    constexpr double golden = 0.6180339887498949;
    std::vector<u64> starts = {first_, first_ + share_, first_ + first_run_ - 1, first_ + first_run_, end_ - 1};
    for (u64 number = 1; number <= spread_samples; ++number) {
        const double fraction = std::fmod(static_cast<double>(number) * golden, 1.0);
        starts.push_back(first_ + static_cast<u64>(fraction * static_cast<double>(end_ - first_)));
    }
    std::ranges::sort(starts);
    for (const u64 start : starts) add_sample(reader, runs, start);
}

void WrittenElements::add_sample(CellReader<ElementCell>& cells, std::span<const ElementRun> runs, u64 from) {
    if (from >= end_ || (!samples_.empty() && from <= samples_.back().element)) return;
    from = std::max<u64>(from, std::ranges::upper_bound(runs, from, {}, &ElementRun::end)->first);
    const u32 writer = cells[from].writer;
    if (!samples_.empty() && samples_.back().thread + 1 == writer && from < samples_.back().element + share_) return;
    while (from > first_ && cells[from - 1].writer == writer) --from;
    samples_.push_back({writer - 1, from});
}

std::optional<ThreadMap> WrittenElements::thread_map(const LaunchShape& shape) const {
    if (std::optional<ThreadMap> map = fitted(shape); map || shape.dimensions() == 1) return map;
    return fitted({{static_cast<u32>(shape.grid.count())}, {static_cast<u32>(shape.block.count())}});
}

std::optional<ThreadMap> WrittenElements::fitted(const LaunchShape& shape) const {
    if (samples_.empty()) return std::nullopt;
    std::vector<Equation> equations;
    equations.reserve(samples_.size());
    for (const Sample& sample : samples_) equations.push_back(equation_of(sample.thread, sample.element, shape));
    const std::optional<Steps> steps = solved(equations);
    if (!steps) return std::nullopt;

    ThreadMap map = {.shape = shape};
    std::array<bool, 3> backwards{};
    for (int along = 0; along < 3; ++along) {
        const i64 by_block = (*steps)[3 + along], by_thread = shape.block[along] == 1 ? by_block : (*steps)[along];
        if (by_thread == 0 && by_block == 0) continue;
        // One result for each block is not one for each thread.
        if (by_thread == 0 || by_block % by_thread != 0 || by_block / by_thread < 0) return std::nullopt;
        backwards[along] = by_thread < 0;
        map.axes.push_back({.launch_axis = along,
                            .step = static_cast<u64>(std::abs(by_thread)),
                            .tile = by_block == 0 ? shape.block[along] : static_cast<u64>(by_block / by_thread)});
    }
    if (shape.threads() == 1) map.axes.push_back({.step = share_});
    if (map.axes.empty()) return std::nullopt;
    std::ranges::sort(map.axes, {}, &MapAxis::step);
    u64 threads = 1;
    for (std::size_t at = 0; at < map.axes.size(); ++at) {
        MapAxis& axis = map.axes[at];
        axis.extent = at + 1 < map.axes.size() ? map.axes[at + 1].step : size_;
        if (axis.extent <= axis.step || !place_threads(axis, backwards[axis.launch_axis], equations, shape))
            return std::nullopt;
        threads *= axis.end - axis.first;
    }
    map.dense = threads * share_ == count_;
    return map;
}

}  // namespace gridlens::findings
