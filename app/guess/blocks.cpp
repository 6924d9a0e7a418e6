#include "app/guess/blocks.h"

#include <algorithm>
#include <bit>

#include "app/guess/names.h"

namespace gridlens::guess {
namespace {

/// `sizes` along the axes whose threadIdx the kernel reads.
Dim3 on_used_axes(const KernelFacts& kernel, std::array<i64, 3> sizes) {
    Dim3 block;
    for (int axis = 0, next = 0; axis < 3; ++axis) {
        if (kernel.thread[axis]) block[axis] = static_cast<u32>(std::clamp<i64>(sizes.at(next++), 1, 2048));
    }
    return block;
}

Dim3 usual_block(const KernelFacts& kernel) {
    const auto axes = std::ranges::count(kernel.thread, true);
    if (axes == 1) return on_used_axes(kernel, {kernel.cooperates() ? 64 : kernel.dimensions() > 1 ? 8 : 32});
    if (kernel.warp_wide) return on_used_axes(kernel, {32, 2, 1});
    if (kernel.cooperates()) return on_used_axes(kernel, {axes == 2 ? 8 : 4, axes == 2 ? 8 : 4, 4});
    return on_used_axes(kernel, {axes == 2 ? 8 : 4, 4, 2});
}

/// How badly two blocks a side of this size fit the kernel; 0 if they do.
double misfit(const TrialRunner& runner, Guess guess, Dim3 block) {
    const KernelFacts& kernel = runner.kernel;
    set_block(guess, kernel, block, false);
    const bool many = std::ranges::count(kernel.block, true) > 0;
    i64 side = std::max({block.x, block.y, block.z});
    if (std::ranges::count_if(kernel.integers, sounds_like_size) > 2) side = std::min<i64>(side, 64);
    for (const std::string& name : kernel.integers) {
        if (!small_value_for(name)) guess.set(name, side * (many ? 2 : 1));
    }
    const Trial trial = runner.run(guess);
    double holes = 0;
    for (const BufferUse& use : trial.buffers) {
        if (use.end > 0) holes = std::max(holes, 1 - static_cast<double>(use.touched) / static_cast<double>(use.end));
    }
    return misfit_of(trial) + (holes > 0.2 ? 1 : 0);
}

}  // namespace

double misfit_of(const Trial& trial) {
    if (!trial.ran) return 100;
    return (trial.has(FindingKind::Assertion) ? 32 : 0) + (trial.overruns() ? 8 : 0) +
           (trial.has(FindingKind::UninitializedRead) ? 4 : 0) +
           (trial.has(FindingKind::WriteRace, MemorySpace::Global) ? 2 : 0);
}

std::vector<Dim3> candidate_blocks(const KernelFacts& kernel) {
    std::vector<Dim3> blocks;
    const auto add = [&](Dim3 block) {
        if (kernel.allows(block) && std::ranges::count(blocks, block) == 0) blocks.push_back(block);
    };
    if (const auto hint = constant_size(kernel.host.block); hint && hint->count() > 1) {
        bool same_axes = true;
        for (int axis = 0; axis < 3; ++axis) same_axes &= kernel.thread[axis] == ((*hint)[axis] > 1);
        if (same_axes) add(*hint);
    }
    const auto axes = std::ranges::count(kernel.thread, true);
    // A kernel that is written for one block size often has that as its bound.
    if (kernel.most_threads < most_block_threads && axes == 1 && (kernel.cooperates() || !kernel.reads_its_size()))
        add(on_used_axes(kernel, {kernel.most_threads}));
    std::vector<i64> sizes;
    const bool one_block = std::ranges::count(kernel.block, true) == 0;
    if (!kernel.reads_its_size() || !kernel.shared.empty()) {
        std::ranges::copy_if(kernel.constants, std::back_inserter(sizes),
                             [&](i64 size) { return size <= 1024 && size >= (one_block && axes == 1 ? 8 : 2); });
    }
    // A constant that is an array's extent is likelier than one that counts something else.
    std::ranges::stable_partition(sizes, [&](i64 size) {
        return std::ranges::any_of(kernel.shared, [&](const auto& sides) { return std::ranges::count(sides, size); });
    });
    for (const std::vector<u64>& extents : kernel.shared) {
        for (const u64 extent : extents) sizes.push_back(static_cast<i64>(std::bit_floor(extent)));
        for (const u64 extent : extents) sizes.push_back(static_cast<i64>(extent));
    }
    for (const i64 size : sizes) {
        if (size >= (axes == 1 && kernel.reads_its_size() ? 32 : 2)) add(on_used_axes(kernel, {size, size, size}));
    }
    for (const i64 x : sizes) {
        for (const i64 y : sizes) {
            if (axes > 1) add(on_used_axes(kernel, {x, y, y}));
        }
    }
    blocks.resize(std::min<std::size_t>(blocks.size(), 16));
    Dim3 usual = usual_block(kernel);
    while (!kernel.allows(usual)) (usual.z > 1 ? usual.z : usual.y > 1 ? usual.y : usual.x) /= 2;
    add(usual);
    if (!kernel.cooperates()) return blocks;
    for (const i64 size : {32, 16}) add(on_used_axes(kernel, {size, size, size}));
    if (axes != 1) return blocks;
    for (const i64 size : sizes) add(on_used_axes(kernel, {std::max<i64>(size / 2, 32)}));  // two elements a thread
    return blocks;
}

void set_block(Guess& guess, const KernelFacts& kernel, Dim3 block, bool sliders) {
    for (int axis = 0; axis < 3; ++axis) {
        guess.values[block_slider(axis)] = block[axis];
        guess.axes[axis].block = sliders && kernel.thread[axis] ? block_slider(axis) : std::to_string(block[axis]);
    }
}

bool block_may_vary(const TrialRunner& runner, const Guess& guess, Dim3 block) {
    const KernelFacts& kernel = runner.kernel;
    const bool one_block = std::ranges::count(kernel.block, true) == 0;
    if (kernel.shared.empty()) return kernel.reads_its_size() || one_block || kernel.constants.empty();
    return kernel.reads_its_size() && block.x == block.count() && block.x > 1 &&
           misfit(runner, guess, {block.x / 2}) == 0 && misfit(runner, guess, block) == 0;
}

double choose_block(const TrialRunner& runner, Guess& guess) {
    const std::vector<Dim3> blocks = candidate_blocks(runner.kernel);
    Dim3 best = blocks[0];
    double least = blocks.size() > 1 ? misfit(runner, guess, best) : 0;
    for (std::size_t i = 1; i < blocks.size() && least > 0; ++i) {
        const double cost = misfit(runner, guess, blocks[i]);
        if (cost < least) std::tie(least, best) = std::pair(cost, blocks[i]);
    }
    // A last step that reads a value from each of 32 warps, or an assertion, may call for a larger block.
    for (const u32 size : {128, 256, 512, 1024}) {
        if (least < 4 || best.x != best.count() || !runner.kernel.allows({size})) break;
        if (const double cost = misfit(runner, guess, {size}); cost < 2)
            std::tie(least, best) = std::pair(cost, Dim3{size});
    }
    set_block(guess, runner.kernel, best, block_may_vary(runner, guess, best));
    return least;
}

}  // namespace gridlens::guess
