#include "app/guess/block.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>

#include "app/guess/names.h"

namespace gridlens::guess {
namespace {

/// `sizes` along the axes whose threadIdx the kernel reads.
Dim3 on_used_axes(const Kernel& kernel, std::array<i64, 3> sizes) {
    Dim3 block;
    for (int axis = 0, next = 0; axis < 3; ++axis) {
        if (kernel.thread[axis]) block[axis] = static_cast<u32>(std::clamp<i64>(sizes.at(next++), 1, 2048));
    }
    return block;
}

Dim3 usual_block(const Kernel& kernel) {
    const auto axes = std::ranges::count(kernel.thread, true);
    if (axes == 1) return on_used_axes(kernel, {kernel.cooperates() ? 64 : kernel.dimensions() > 1 ? 8 : 32});
    if (kernel.warp_wide) return on_used_axes(kernel, {32, 2, 1});
    if (kernel.cooperates()) return on_used_axes(kernel, {axes == 2 ? 8 : 4, axes == 2 ? 8 : 4, 4});
    return on_used_axes(kernel, {axes == 2 ? 8 : 4, 4, 2});
}

/// Whether the kernel reads blockDim along each axis on which it reads threadIdx.
bool reads_its_size(const Kernel& kernel) {
    for (int axis = 0; axis < 3; ++axis) {
        if (kernel.thread[axis] && !kernel.block_size[axis]) return false;
    }
    return true;
}

std::vector<Dim3> candidate_blocks(const Kernel& kernel) {
    std::vector<Dim3> blocks;
    const auto add = [&](Dim3 block) {
        if (block.count() <= 1024 && std::ranges::count(blocks, block) == 0) blocks.push_back(block);
    };
    if (const auto& hint = kernel.hint.block; hint && hint->count() > 1) {
        bool same_axes = true;
        for (int axis = 0; axis < 3; ++axis) same_axes &= kernel.thread[axis] == ((*hint)[axis] > 1);
        if (same_axes) add(*hint);
    }
    std::vector<i64> sizes;
    const bool one_block = std::ranges::count(kernel.block, true) == 0;
    if (!reads_its_size(kernel) || !kernel.shared.empty()) {
        std::ranges::copy_if(kernel.constants, std::back_inserter(sizes),
                             [&](i64 size) { return size <= 1024 && size >= (one_block ? 8 : 2); });
    }
    // A constant that is an array's extent is likelier than one that counts something else.
    std::ranges::stable_partition(sizes, [&](i64 size) {
        return std::ranges::any_of(kernel.shared,
                                   [&](const auto& extents) { return std::ranges::count(extents, size); });
    });
    for (const std::vector<u64>& extents : kernel.shared) {
        for (const u64 extent : extents) sizes.push_back(static_cast<i64>(std::bit_floor(extent)));
        for (const u64 extent : extents) sizes.push_back(static_cast<i64>(extent));
    }
    for (const i64 size : sizes) {
        if (size >= (std::ranges::count(kernel.thread, true) == 1 && reads_its_size(kernel) ? 32 : 2))
            add(on_used_axes(kernel, {size, size, size}));
    }
    for (const i64 x : sizes) {
        for (const i64 y : sizes) {
            if (std::ranges::count(kernel.thread, true) > 1) add(on_used_axes(kernel, {x, y, y}));
        }
    }
    blocks.resize(std::min<std::size_t>(blocks.size(), 16));
    add(usual_block(kernel));
    if (!kernel.cooperates()) return blocks;
    for (const i64 size : {32, 16}) add(on_used_axes(kernel, {size, size, size}));
    if (std::ranges::count(kernel.thread, true) != 1) return blocks;
    for (const i64 size : sizes) add(on_used_axes(kernel, {std::max<i64>(size / 2, 32)}));  // two elements a thread
    return blocks;
}

void set_block(Guess& guess, const Kernel& kernel, Dim3 block, bool sliders) {
    for (int axis = 0; axis < 3; ++axis) {
        guess.values[block_slider(axis)] = block[axis];
        guess.axes[axis].block = sliders && kernel.thread[axis] ? block_slider(axis) : std::to_string(block[axis]);
    }
}

/// How badly two blocks a side of this size fit the kernel; 0 if they do.
double misfit(const TrialRunner& runner, Guess guess, Dim3 block) {
    const Kernel& kernel = runner.kernel;
    set_block(guess, kernel, block, false);
    const bool many = std::ranges::count(kernel.block, true) > 0;
    for (int axis = 0; axis < 3; ++axis) guess.values[grid_slider(axis)] = 2;
    for (const std::string& name : kernel.integers) {
        if (!small_value_for(name)) guess.values[name] = i64{std::max({block.x, block.y, block.z})} * (many ? 2 : 1);
    }
    const Trial trial = runner.run(guess);
    if (!trial.ran) return 100;
    double holes = 0;
    for (const BufferUse& use : trial.buffers) {
        if (use.end > 0) holes = std::max(holes, 1 - static_cast<double>(use.touched) / static_cast<double>(use.end));
    }
    return (trial.overruns() ? 8 : 0) + (trial.has(FindingKind::WriteRace, MemorySpace::Global) ? 2 : 0) +
           (trial.has(FindingKind::UninitializedRead) ? 4 : 0) + (holes > 0.2 ? 1 : 0);
}

constexpr u32 probe_blocks = 20;

Guess along(Guess guess, int axis, i64 blocks) {
    for (int other = 0; other < 3; ++other) {
        guess.axes[other].free = true;
        guess.values[grid_slider(other)] = other == axis ? blocks : 1;
    }
    return guess;
}

/// The blocks that it takes to reach the buffers that `base` ran out of.
i64 blocks_needed(const Trial& trial, const Trial& base, int axis) {
    u32 needed = 0;
    for (std::size_t i = 0; i < base.buffers.size(); ++i) {
        if (base.buffers[i].blocks[axis] < probe_blocks) needed = std::max(needed, trial.buffers[i].blocks[axis]);
    }
    return needed;
}

/// Whether `trial` needs more blocks than `base` to reach all that is stored in some buffer.
bool stores_further(const Trial& trial, const Trial& base, int axis) {
    return !std::ranges::equal(trial.buffers, base.buffers, [axis](const BufferUse& now, const BufferUse& before) {
        return !now.stored || now.blocks[axis] <= before.blocks[axis];
    });
}

struct Need {
    Guess guess;
    i64 blocks = 0;
};

/// The blocks that the kernel needs when `names` are as large as a probe can follow.
Need need_with(const TrialRunner& runner, const Guess& probe, const Trial& base, int axis,
               std::span<const std::string> names) {
    Need need = {probe};
    for (i64 size = 16 * std::max<i64>(probe.value(probe.axes[axis].block), 16); size > 8; size /= 2) {
        for (const std::string& name : names) need.guess.values[name] = size;
        need.blocks = blocks_needed(runner.run(need.guess), base, axis);
        if (need.blocks < probe_blocks) return need;
    }
    return {probe};
}

std::vector<std::string> candidate_covers(const Kernel& kernel, const Guess& guess, int axis) {
    const std::string& block = guess.axes[axis].block;
    std::vector<std::string> covers = {block, "1"};
    std::vector<i64> ratios = {2, 4, 8, 16, 32};
    std::ranges::copy_if(kernel.constants, std::back_inserter(ratios), [](i64 ratio) { return ratio <= 4096; });
    for (const i64 ratio : ratios) {
        covers.push_back(fmt::format("{} * {}", ratio, block));
        if (guess.value(block) % ratio == 0) covers.push_back(fmt::format("{} / {}", block, ratio));
    }
    for (const AxisGuess& other : guess.axes) covers.insert(covers.end(), {other.block, block + " * " + other.block});
    for (const i64 ratio : ratios) covers.push_back(std::to_string(ratio));
    for (std::string& cover : covers) {
        if (cover.find('b') == std::string::npos) cover = std::to_string(guess.value(cover));
    }
    return covers;
}

/// Where blocks overlap, as after a slip in the index, the number of blocks that the kernel needs says nothing.
void follow_last_element(const TrialRunner& runner, Guess& guess) {
    Guess tried = guess;
    for (const std::string& name : runner.kernel.integers) {
        tried.axes[0] = {guess.axes[0].block, {name}, guess.axes[0].block};
        if (runner.kernel.unused.contains(name) || !stops_at_total(runner, tried)) continue;
        guess = tried;
        return;
    }
}

}  // namespace

void choose_block(const TrialRunner& runner, Guess& guess) {
    const Kernel& kernel = runner.kernel;
    const std::vector<Dim3> blocks = candidate_blocks(kernel);
    Dim3 best = blocks[0];
    double least = blocks.size() > 1 ? misfit(runner, guess, best) : 0;
    for (std::size_t i = 1; i < blocks.size() && least > 0; ++i) {
        const double cost = misfit(runner, guess, blocks[i]);
        if (cost < least) std::tie(least, best) = std::pair(cost, blocks[i]);
    }
    const bool one_block = std::ranges::count(kernel.block, true) == 0;
    bool sliders = kernel.shared.empty() && (reads_its_size(kernel) || one_block || kernel.constants.empty());
    if (!kernel.shared.empty() && reads_its_size(kernel) && best.x == best.count() && best.x > 1)
        sliders = least == 0 && misfit(runner, guess, {best.x / 2}) == 0;
    set_block(guess, kernel, best, sliders);
}

void follow_guard(const TrialRunner& runner, Guess& guess, int axis) {
    const Kernel& kernel = runner.kernel;
    const Guess probe = along(guess, axis, probe_blocks);
    const Trial base = runner.run(probe);
    std::vector<Need> needs = {{probe, blocks_needed(base, base, axis)}};
    std::vector<std::string> bounds, sizes;
    const auto bounded_by = [&](std::span<const std::string> names) {
        const Need need = need_with(runner, probe, base, axis, names);
        if (need.blocks <= std::max<i64>(needs[0].blocks, 1)) return;
        needs.push_back(need);
        bounds.push_back(names[0]);
    };
    for (const std::string& name : kernel.integers) {
        if (kernel.unused.contains(name)) continue;
        bounded_by({&name, 1});
        if (!small_value_for(name)) sizes.push_back(name);
    }
    if (bounds.empty() && sizes.size() > 1) bounded_by(sizes);  // i < n && i < m
    if (bounds.empty() && kernel.dimensions() == 1 && kernel.thread[0]) follow_last_element(runner, guess);
    if (bounds.empty()) return;
    // The grid of a matrix covers its result. A load may be checked against another size by mistake.
    const auto only_loads = [&](const Need& need) { return !stores_further(runner.run(need.guess), base, axis); };
    for (std::size_t i = bounds.size(); kernel.dimensions() > 1 && bounds.size() > 1 && i > 0; --i) {
        if (!only_loads(needs[i])) continue;
        needs.erase(needs.begin() + static_cast<i64>(i));
        bounds.erase(bounds.begin() + static_cast<i64>(i) - 1);
    }

    std::vector<std::vector<std::string>> totals = {bounds};
    for (const std::string& name : bounds) totals.insert(totals.end(), {{name}, {name, name}, {name, name, name}});
    i64 least = LLONG_MAX;
    for (const std::string& cover : candidate_covers(kernel, guess, axis)) {
        for (const std::vector<std::string>& total : totals) {
            i64 cost = 0;
            for (const Need& need : needs) {
                const i64 spare = (need.guess.value(product_text(total)) - 1) / guess.value(cover) + 1 - need.blocks;
                cost += spare < 0 ? -4 * spare : spare;
            }
            // An edge that is left out can save a block; only a clearly better fit is worth an odder formula.
            if (cost + 1 >= least) continue;
            least = cost;
            guess.axes[axis] = {guess.axes[axis].block, total, cover};
        }
    }
}

void follow_constant_guard(const TrialRunner& runner, Guess& guess, int axis) {
    const Kernel& kernel = runner.kernel;
    AxisGuess& found = guess.axes[axis];
    const i64 block = guess.value(found.block), number = std::min<i64>(kernel.largest_number, 1 << 15);
    const i64 threads = kernel.dimensions() == 1 && kernel.constants.size() > 1 ? number * number : number;
    i64 across = 1;
    for (const AxisGuess& other : guess.axes) across *= guess.value(other.block);
    // A bound in a device function is not among the kernel's own numbers.
    const i64 blocks = std::min(std::max<i64>(threads / block + 2, 4096 / across), (1 << 15) / across + 2);
    const auto length_with = [&](const Guess& tried) -> i64 {
        const Trial trial = runner.run(along(tried, axis, blocks));
        i64 needed = 0, length = 0;
        for (const BufferUse& use : trial.buffers) {
            needed = std::max<i64>(needed, use.blocks[axis]);
            length = std::max<i64>(length, use.threads[axis]);
        }
        return needed == blocks || trial.has(FindingKind::NoProgress) ? 0 : length;
    };
    i64 length = length_with(guess);
    if (length <= 1) return;
    // A length that only comes from the trial's own values is no constant.
    Guess larger = guess;
    for (const std::string& name : kernel.integers)
        larger.values[name] += small_value_for(name) || sounds_like_pitch(name) ? 0 : 3;
    for (int other = 0; other < 3; ++other) {
        const bool varies = other != axis && guess.axes[other].block == block_slider(other) && kernel.shared.empty();
        if (varies && across <= 512) larger.values[block_slider(other)] += 1;
    }
    if (length_with(larger) != length) return;
    for (const i64 constant : kernel.constants) {  // a stencil stops short of its constant
        if (constant > length && constant <= length + 2) length = constant;
    }
    found = {found.block, {std::to_string(length)}, found.block};
}

}  // namespace gridlens::guess
