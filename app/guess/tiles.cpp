#include "app/guess/tiles.h"

#include <algorithm>
#include <bit>

#include "app/guess/blocks.h"
#include "app/guess/names.h"

namespace gridlens::guess {
namespace {

constexpr i64 inner_length = 32;  ///< a multiple of the usual steps along an inner size, and little work

bool may_have_tiles(const KernelFacts& kernel) {
    const bool flat = !kernel.thread[1];
    return kernel.dimensions() == 2 && kernel.block[0] && kernel.block[1] && kernel.thread[0] &&
           !kernel.integers.empty() && !kernel.constants.empty() && (flat || !kernel.reads_its_size());
}

std::vector<Dim3> blocks_for_tiles(const KernelFacts& kernel, const Guess& guess) {
    if (guess.hosts_block) {
        const std::optional<Dim3> block = constant_size(kernel.host.block);
        return block ? std::vector{*block} : std::vector<Dim3>();
    }
    std::vector<Dim3> blocks;
    const auto add = [&](Dim3 block) {
        if (kernel.allows(block) && std::ranges::count(blocks, block) == 0) blocks.push_back(block);
    };
    if (kernel.thread[1]) {
        blocks = candidate_blocks(kernel);
        for (const u32 side : {4, 8, 16, 32}) add({side, side});
        return blocks;
    }
    const bool bounded = kernel.most_threads < most_block_threads;
    if (bounded) add({kernel.most_threads});
    for (const u32 size : {64, 256, 128, 512, 1024, 32, 16}) {
        if (!bounded || 4 * size >= kernel.most_threads) add({size});
    }
    for (const i64 constant : kernel.constants) {
        const auto side = static_cast<u32>(std::min<i64>(constant, 2048));
        if (std::has_single_bit(side)) continue;
        add({side * side});
        add({side});
    }
    return blocks;
}

/// The sizes that a block loops over: more of one has it read more, and store the same.
std::set<std::string> inner_sizes(const TrialRunner& runner, Guess guess) {
    guess = along(std::move(guess), 0, 1);
    std::vector<std::string> names;
    for (const std::string& name : runner.kernel.integers) {
        if (!small_value_for(name) || sounds_like_pitch(name)) guess.set(name, inner_length);
        if (!small_value_for(name) && !sounds_like_pitch(name) && !runner.kernel.unused.contains(name))
            names.push_back(name);
    }
    const Trial base = runner.run(guess);
    std::set<std::string> inner;
    for (const std::string& name : names) {
        Guess longer = guess;
        longer.values[name] *= 2;
        const Trial trial = runner.run(longer);
        bool reads_more = false, stores_same = true;
        for (std::size_t i = 0; i < trial.buffers.size(); ++i) {
            const BufferUse &now = trial.buffers[i], &before = base.buffers[i];
            reads_more |= now.touched > before.touched;
            stores_same &= !(now.stored || now.atomic) || (now.touched == before.touched && now.end == before.end);
        }
        if (reads_more && stores_same) inner.insert(name);
    }
    return inner;
}

/// Where the four blocks of a trial put their results.
struct Tiling {
    std::size_t buffer = 0;
    std::array<i64, 2> covers{};  ///< by axis of the grid
    int along_rows = 0;           ///< the axis on which tiles lie side by side in memory
    std::string row_length;
    bool full = false;  ///< the tiles leave no gaps
};

std::optional<Tiling> tiling_of(const Trial& trial, const Guess& guess, const std::vector<std::string>& outer) {
    const auto stores = [](const BufferUse& use) { return use.stored || use.atomic ? use.touched : 0; };
    const auto result = std::ranges::max_element(trial.buffers, {}, stores);
    if (result == trial.buffers.end() || stores(*result) == 0) return std::nullopt;
    std::array<i64, 4> last{};  // by the rank of the block
    for (i64 index = 0; index < result->end; ++index) {
        const ElementCell& cell = result->cells[index];
        if (cell.writer != 0) last.at((cell.writer - 1) / trial.shape.block.count()) = index;
    }
    // The last block's tile is the one that nothing can have overlapped from the left or from above.
    const std::array<i64, 2> steps = {last[3] - last[2], last[3] - last[1]};
    Tiling tiling = {.buffer = static_cast<std::size_t>(result - trial.buffers.begin()),
                     .along_rows = steps[0] < steps[1] ? 0 : 1};
    const i64 across = steps.at(tiling.along_rows), down = steps.at(1 - tiling.along_rows);
    const auto row_length =
        std::ranges::find_if(outer, [&](const std::string& name) { return down % guess.values.at(name) == 0; });
    if (row_length == outer.end() || across < 2 || down <= guess.values.at(*row_length)) return std::nullopt;
    tiling.row_length = *row_length;
    tiling.covers.at(tiling.along_rows) = across;
    tiling.covers.at(1 - tiling.along_rows) = down / guess.values.at(*row_length);
    tiling.full = 10 * result->touched > 8 * 4 * tiling.covers[0] * tiling.covers[1];
    return tiling;
}

/// The size that each axis of the grid covers: the one that the kernel checks it against, or else the one that the
/// result's shape suggests. None if a check disagrees with the tiling.
std::optional<std::array<std::string, 2>> totals_of(const TrialRunner& runner, const Guess& probe, const Tiling& tiling,
                                                    std::vector<std::string> sizes) {
    std::erase_if(sizes, sounds_like_pitch);
    if (sizes.empty()) return std::nullopt;
    const auto blocks_at = [&](const std::string& name, i64 value) {
        Guess tried = probe;
        tried.set(name, value);
        return runner.run(tried).buffers[tiling.buffer].blocks;
    };
    std::array<std::string, 2> totals;
    for (const std::string& name : sizes) {
        const Dim3 blocks = runner.kernel.unused.contains(name) ? Dim3{2, 2} : blocks_at(name, 4);
        for (int axis = 0; axis < 2; ++axis) {
            if (blocks[axis] > 1 || !totals.at(axis).empty()) continue;
            if (blocks_at(name, tiling.covers.at(axis))[axis] != 1) return std::nullopt;
            totals.at(axis) = name;
        }
    }
    if (std::string& total = totals.at(tiling.along_rows); total.empty() && !sounds_like_pitch(tiling.row_length))
        total = tiling.row_length;
    std::erase_if(sizes,
                  [&](const auto& name) { return !sounds_like_size(name) || std::ranges::count(totals, name) > 0; });
    std::ranges::stable_partition(sizes, [&](const std::string& name) { return !runner.kernel.unused.contains(name); });
    for (const int axis : {tiling.along_rows, 1 - tiling.along_rows}) {
        if (!totals.at(axis).empty()) continue;
        totals.at(axis) = sizes.empty() ? totals.at(1 - axis) : sizes.back();
        if (!sizes.empty()) sizes.pop_back();
    }
    return std::ranges::count(totals, "") == 0 ? std::optional(totals) : std::nullopt;
}

}  // namespace

std::optional<double> misfit_of_every_block(const TrialRunner& runner) {
    const KernelFacts& kernel = runner.kernel;
    if (!may_have_tiles(kernel)) return std::nullopt;
    Guess lone = along(first_guess(kernel), 0, 1);
    lone.whole_tiles = true;
    for (const std::string& name : kernel.integers) {
        if (!small_value_for(name) || sounds_like_pitch(name)) lone.set(name, inner_length);
    }
    std::optional<double> least;
    for (const Dim3 block : blocks_for_tiles(kernel, lone)) {
        set_block(lone, kernel, block, false);
        const double misfit = misfit_of(runner.run(lone));
        if (misfit <= 2) return std::nullopt;  // rows this short may overlap
        least = std::min(least.value_or(misfit), misfit);
    }
    return least;
}

std::optional<double> follow_tiles(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
    if (!may_have_tiles(kernel) || guess.axes[0].is_known() || guess.axes[1].is_known()) return std::nullopt;
    const std::vector<Dim3> blocks = blocks_for_tiles(kernel, guess);
    Guess probe = guess;
    probe.whole_tiles = true;
    // An assertion about the block would stop the kernel before it shows anything.
    const auto runs = std::ranges::find_if(blocks, [&](Dim3 block) {
        set_block(probe, kernel, block, false);
        return !runner.run(along(probe, 0, 1)).has(FindingKind::Assertion);
    });
    if (runs == blocks.end()) return std::nullopt;

    // Each outer size holds two large tiles, and no tile times one of them is a multiple of another.
    constexpr std::array<i64, 6> primes = {67, 71, 73, 79, 83, 89};
    const std::set<std::string> inner = inner_sizes(runner, probe);
    std::vector<std::string> outer;
    for (const std::string& name : kernel.integers) {
        if (small_value_for(name) && !sounds_like_pitch(name)) continue;
        if (!inner.contains(name)) outer.push_back(name);
        probe.set(name, inner.contains(name) ? inner_length : 8 * primes.at((outer.size() - 1) % primes.size()));
    }

    std::optional<Tiling> best;
    Guess fitted;
    double least = 0;
    for (const Dim3 block : std::ranges::subrange(runs, blocks.end())) {
        set_block(probe, kernel, block, false);
        // One block shows most misfits, for a quarter of the work.
        if (best && misfit_of(runner.run(along(probe, 0, 1))) >= least) continue;
        const Trial trial = runner.run(probe);
        const std::optional<Tiling> tiling = trial.ran ? tiling_of(trial, probe, outer) : std::nullopt;
        if (!tiling && !best && misfit_of(trial) == 0) return std::nullopt;
        if (!tiling) continue;
        const bool crowded = trial.has(FindingKind::WriteRace, MemorySpace::Shared);
        const double cost = misfit_of(trial) + (tiling->full ? 0 : 6) + (crowded ? 2 : 0) +
                            (trial.has(FindingKind::Misaligned) || trial.has(FindingKind::DivisionByZero) ? 2 : 0);
        if (!best || cost < least) std::tie(least, best, fitted) = std::tuple(cost, tiling, probe);
        if (least == 0) break;
    }
    const auto totals = best ? totals_of(runner, fitted, *best, outer) : std::nullopt;
    if (!totals) return std::nullopt;
    for (int axis = 0; axis < 2; ++axis) {
        guess.axes.at(axis) = {fitted.axes.at(axis).block, {totals->at(axis)}, std::to_string(best->covers.at(axis))};
        guess.values[block_slider(axis)] = fitted.values.at(block_slider(axis));
    }
    return least;
}

}  // namespace gridlens::guess
