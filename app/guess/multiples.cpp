#include "app/guess/multiples.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "app/guess/names.h"

namespace gridlens::guess {
namespace {

using Counts = std::vector<i64>;

/// How many elements of each buffer the guess touches when the integer has this value.
Counts touched_at(const TrialRunner& runner, Guess guess, const std::string& name, i64 value) {
    guess.values[name] = value;
    Counts counts;
    std::ranges::transform(runner.run(guess).buffers, std::back_inserter(counts), &BufferUse::touched);
    return counts;
}

/// Whether a block stages a part of a matrix in shared memory, or has more results than threads.
bool has_tiles(const KernelFacts& kernel, const Guess& guess) {
    i64 results = 1;
    int tiled_axes = 0;
    for (const AxisGuess& axis : guess.axes) {
        const i64 cover = guess.value(axis.cover);
        results *= cover;
        tiled_axes += axis.total.size() == 1 && cover > 1 && std::ranges::count(kernel.integers, axis.total[0]) > 0;
    }
    return tiled_axes >= 2 && (kernel.has_shared() || results > guess.block_threads());
}

/// Whether the host tells a kernel with shared memory how many tiles there are along a size that no axis follows.
bool counts_tiles_of(const KernelFacts& kernel, const Guess& guess, const std::string& name) {
    const auto counts = [&](const auto& entry) {
        return entry.second.find('/') != std::string::npos && source::has_name(entry.second, name);
    };
    return kernel.has_shared() && std::ranges::none_of(guess.axes, &AxisGuess::is_known) &&
           std::ranges::any_of(kernel.host.derived, counts);
}

/// The smallest length of an inner size at which the kernel reads just half as much as at twice that length. A kernel
/// that checks the size has 1. None if the kernel does not loop over the size.
std::optional<i64> step_along(const TrialRunner& runner, const Guess& one_block, const std::string& name) {
    std::set<i64> steps = {1, 2, 4, 8, 16, 32, 64};
    for (const i64 constant : runner.kernel.constants) steps.insert(std::min<i64>(constant, 128));
    for (const i64 step : steps) {
        if (step % one_block.multiple_of(name) != 0) continue;
        const Counts once = touched_at(runner, one_block, name, step),
                     twice = touched_at(runner, one_block, name, 2 * step);
        const auto in_proportion = [](i64 less, i64 more) { return more == less || more == 2 * less; };
        if (once != twice && std::ranges::equal(once, twice, in_proportion)) return step;
    }
    return std::nullopt;
}

/// Whether some buffer's accesses keep to half a tile when the size is half a tile.
bool is_checked(const TrialRunner& runner, const Guess& one_block, const std::string& name) {
    const i64 tile = one_block.values.at(name), half = std::max(tile / 2, runner.kernel.vector_width);
    if (half >= tile || one_block.multiple_of(name) % tile == 0) return false;
    const Counts whole = touched_at(runner, one_block, name, tile), part = touched_at(runner, one_block, name, half);
    return !std::ranges::equal(whole, part, [&](i64 all, i64 some) { return some == 0 || some * tile > all * half; });
}

void assume_whole_tiles(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
    const bool on_axes = has_tiles(kernel, guess);
    const auto is_counted = [&](const std::string& name) { return counts_tiles_of(kernel, guess, name); };
    if (!on_axes && std::ranges::none_of(kernel.integers, is_counted)) return;
    scene::Values tiles;
    i64 longest = 8;
    for (const AxisGuess& axis : guess.axes) {
        const i64 cover = guess.value(axis.cover);
        if (axis.total.size() != 1 || cover == 1 || std::ranges::count(kernel.integers, axis.total[0]) == 0) continue;
        i64& tile = tiles.try_emplace(axis.total[0], 1).first->second;
        longest = std::max(longest, tile = std::lcm(tile, cover));
    }
    Guess one_block = along(guess, 0, 1);
    one_block.whole_tiles = true;
    std::vector<std::string> inner;
    for (const std::string& name : kernel.integers) {
        if (guess.sizes_block(name) || (small_value_for(name) && !sounds_like_pitch(name) && !tiles.contains(name)))
            continue;
        one_block.values[name] = tiles.contains(name) ? tiles.at(name) : longest;
        if (!guess.axis_of(name) && !sounds_like_pitch(name) && !kernel.unused.contains(name)) inner.push_back(name);
    }
    if (!on_axes) std::erase_if(inner, std::not_fn(is_counted));
    scene::Values steps;
    for (const std::string& name : inner) {
        const std::optional<i64> step = step_along(runner, one_block, name);
        if (step == 1 && kernel.has_shared()) return;
        if (step) one_block.values[name] = steps[name] = *step;
    }
    for (const auto& [name, tile] : tiles) {
        if (!kernel.unused.contains(name) && is_checked(runner, one_block, name)) return;
    }
    steps.merge(tiles);
    if (steps.empty()) return;
    guess.whole_tiles = true;
    for (const auto& [name, step] : steps) guess.assume_multiple(name, step);
    // Another block would need other multiples.
    for (AxisGuess& axis : guess.axes) {
        axis.cover = std::to_string(guess.value(axis.cover));
        if (!axis.block.starts_with('b') || !guess.values.contains(axis.block) ||
            std::ranges::count(kernel.integers, axis.block) > 0)
            continue;
        axis.block = std::to_string(guess.value(axis.block));
    }
}

/// A size is in whole vectors if any other value misaligns an access, or if the kernel only sees whole vectors of it.
void assume_whole_vectors(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
    const i64 width = kernel.vector_width;
    if (width == 1) return;
    Guess aligned = along(guess, 0, 4);
    std::vector<std::string> names;
    for (const std::string& name : kernel.integers) {
        if (guess.sizes_block(name) || (small_value_for(name) && !sounds_like_pitch(name))) continue;
        aligned.set(name, 2 * width);
        if (guess.multiple_of(name) % width != 0 && !kernel.unused.contains(name)) names.push_back(name);
    }
    if (names.empty() || runner.run(aligned).has(FindingKind::Misaligned)) return;
    for (const std::string& name : names) {
        Guess ragged = aligned;
        const i64 value = aligned.values.at(name);
        ragged.values[name] += guess.multiple_of(name);
        const bool misaligns = runner.run(ragged).has(FindingKind::Misaligned);
        const Counts between = touched_at(runner, ragged, name, ragged.values.at(name));
        const Counts below = touched_at(runner, aligned, name, value),
                     above = touched_at(runner, aligned, name, value + width);
        const bool in_steps = below != above && (between == below || between == above);
        if (misaligns || in_steps) guess.assume_multiple(name, width);
    }
}

}  // namespace

void assume_multiples(const TrialRunner& runner, Guess& guess) {
    assume_whole_tiles(runner, guess);
    assume_whole_vectors(runner, guess);
}

void start_at_remainder(const TrialRunner& runner, Guess& guess) {
    for (const std::string& name : runner.kernel.remainders) {
        if (guess.whole_tiles || guess.multiple_of(name) != runner.kernel.vector_width ||
            !guess.multiples.contains(name))
            continue;
        Guess ragged = guess;
        ragged.multiples.erase(name);
        ++ragged.values.at(name);
        if (runner.run(ragged).has(FindingKind::Misaligned)) guess = ragged;
    }
}

void remark_on_multiples(const KernelFacts& kernel, const Guess& guess, std::vector<std::string>& remarks) {
    std::vector<std::string> parts;
    for (const std::string& name : kernel.integers) {
        if (!guess.multiples.contains(name)) continue;
        parts.push_back(
            fmt::format("`{}` {} {}", name, parts.empty() ? "is a multiple of" : "of", guess.multiple_of(name)));
    }
    if (parts.empty()) return;
    if (parts.size() > 1) parts.back().insert(0, "and ");
    remarks.push_back(fmt::format(
        "`{}` {}, so the proposal assumes that {}. Other sizes can go wrong.", kernel.name,
        guess.whole_tiles ? "works in whole tiles and has no bounds checks" : "is not written for every size",
        fmt::join(parts, ", ")));
}

}  // namespace gridlens::guess
