#include "app/guess/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "app/guess/names.h"
#include "app/guess/signature.h"
#include "app/guess/sizes.h"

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

/// Whether the kernel reads blockDim along each axis on which it reads threadIdx.
bool reads_its_size(const KernelFacts& kernel) {
    for (int axis = 0; axis < 3; ++axis) {
        if (kernel.thread[axis] && !kernel.block_size[axis]) return false;
    }
    return true;
}

std::vector<Dim3> candidate_blocks(const KernelFacts& kernel) {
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
        return std::ranges::any_of(kernel.shared, [&](const auto& sides) { return std::ranges::count(sides, size); });
    });
    for (const std::vector<u64>& extents : kernel.shared) {
        for (const u64 extent : extents) sizes.push_back(static_cast<i64>(std::bit_floor(extent)));
        for (const u64 extent : extents) sizes.push_back(static_cast<i64>(extent));
    }
    const auto axes = std::ranges::count(kernel.thread, true);
    for (const i64 size : sizes) {
        if (size >= (axes == 1 && reads_its_size(kernel) ? 32 : 2)) add(on_used_axes(kernel, {size, size, size}));
    }
    for (const i64 x : sizes) {
        for (const i64 y : sizes) {
            if (axes > 1) add(on_used_axes(kernel, {x, y, y}));
        }
    }
    blocks.resize(std::min<std::size_t>(blocks.size(), 16));
    add(usual_block(kernel));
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

/// How badly two blocks a side of this size fit the kernel; 0 if they do.
double misfit(const TrialRunner& runner, Guess guess, Dim3 block) {
    const KernelFacts& kernel = runner.kernel;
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

/// The largest `measure` among the trial's buffers; 0 if it has none.
i64 largest(const Trial& trial, const auto& measure) {
    i64 most = 0;
    for (const BufferUse& use : trial.buffers) most = std::max<i64>(most, std::invoke(measure, use));
    return most;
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

std::vector<std::string> candidate_covers(const KernelFacts& kernel, const Guess& guess, int axis) {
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

/// Sets the block that fits the kernel's tiles and shared arrays.
void choose_block(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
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

/// Sets the axis's total to the arguments that the kernel's own bounds check holds it to, if there are any.
void follow_guard(const TrialRunner& runner, Guess& guess, int axis) {
    const KernelFacts& kernel = runner.kernel;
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
    i64 least = INT64_MAX;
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

/// Sets the axis's total to the constant that the kernel's own bounds check holds it to, if there is one.
void follow_constant_guard(const TrialRunner& runner, Guess& guess, int axis) {
    const KernelFacts& kernel = runner.kernel;
    AxisGuess& found = guess.axes[axis];
    const i64 block = guess.value(found.block), number = std::min<i64>(kernel.largest_number, 1 << 15);
    const i64 threads = kernel.dimensions() == 1 && kernel.constants.size() > 1 ? number * number : number;
    const i64 across = guess.block_threads();
    // A bound in a device function is not among the kernel's own numbers.
    const i64 blocks = std::min(std::max<i64>(threads / block + 2, 4096 / across), (1 << 15) / across + 2);
    const auto length_with = [&](const Guess& tried) -> i64 {
        const Trial trial = runner.run(along(tried, axis, blocks));
        const i64 needed = largest(trial, [axis](const BufferUse& use) { return use.blocks[axis]; });
        if (needed == blocks || trial.has(FindingKind::NoProgress)) return 0;
        return largest(trial, [axis](const BufferUse& use) { return use.threads[axis]; });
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

/// How little sense a launch makes of a kernel, the gravest sign first. All are 0 where each buffer is a whole array
/// whose sides are the arguments.
struct Irregularity {
    int faults = 0, sparse = 0, irregular = 0;
    auto operator<=>(const Irregularity&) const = default;
};

bool is_plain_product(std::span<const Factor> sides, i64 length) {
    const std::optional<Product> product = exact_product(sides, {length});
    return product && product->times == 1;
}

Irregularity irregularity_of(const TrialRunner& runner, const Guess& guess) {
    const std::vector<Guess> samples = {exactly_covered(runner.kernel, guess, 0)};
    const Trial trial = runner.run(samples[0]);
    if (!trial.ran) return {100};
    Irregularity irregularity = {int{trial.has(FindingKind::WriteRace, MemorySpace::Global)} +
                                 int{trial.has(FindingKind::Misaligned)} +
                                 int{trial.has(FindingKind::UninitializedRead)} + int{trial.overruns()}};
    std::vector<Factor> sides = sides_of(runner.kernel, samples);
    sides.push_back({"blocks", {static_cast<i64>(trial.shape.grid.count())}});
    for (const BufferUse& use : trial.buffers) {
        if (use.end == 0) continue;
        irregularity.faults += use.first < 0 ? 1 : 0;
        irregularity.sparse += use.dense() ? 0 : 1;
        irregularity.irregular += is_plain_product(sides, use.end) ? 0 : 1;
    }
    return irregularity;
}

/// Whether some buffer's length cannot be said without the number of blocks.
bool counts_blocks(const TrialRunner& runner, const Guess& guess) {
    const std::vector<Guess> samples = {exactly_covered(runner.kernel, guess, 0)};
    const std::vector<Factor> sides = sides_of(runner.kernel, samples);
    return std::ranges::any_of(runner.run(samples[0]).buffers,
                               [&](const BufferUse& use) { return use.end > 0 && !is_plain_product(sides, use.end); });
}

/// What an axis might follow, where no bounds check tells. The first choice leaves it as it is.
std::vector<AxisGuess> choices_for(const KernelFacts& kernel, const Guess& guess, int axis,
                                   std::span<const std::string> sizes) {
    const AxisGuess& now = guess.axes[axis];
    std::vector<AxisGuess> choices = {now};
    if (kernel.block[axis] && now.total.empty()) {
        std::vector<std::string> covers = {now.block};
        if (kernel.thread[axis] && (kernel.dimensions() == 1 || !kernel.block_size[axis])) covers.emplace_back("1");
        if (kernel.dimensions() == 1) covers.push_back("2 * " + now.block);
        for (const std::string& size : sizes) {
            for (const std::string& cover : covers) choices.push_back({now.block, {size}, cover});
            for (const std::string& other : sizes) {
                if (kernel.dimensions() == 1 && size < other) choices.push_back({now.block, {size, other}, now.block});
            }
        }
        for (const i64 constant : kernel.constants) {
            if (kernel.dimensions() > 1 && constant > guess.value(now.block) && constant % guess.value(now.block) == 0)
                choices.push_back({now.block, {std::to_string(constant)}, now.block});
        }
    }
    const bool guarded = std::ranges::count(kernel.integers, now.block) > 0;
    if (guarded || !kernel.thread[axis] || kernel.block_size[axis] || (kernel.block[axis] && !kernel.shared.empty()))
        return choices;
    for (AxisGuess choice : std::vector(choices)) {
        for (const std::string& size : sizes) {
            choice.block = size;
            if (choice.cover == "1" && std::ranges::count(choice.total, size) == 0) choices.push_back(choice);
        }
    }
    return choices;
}

/// Ranks launches that make equal sense. A size that the kernel never reads is there to bound an axis; one that it
/// reads has some other job already.
int plausibility(const KernelFacts& kernel, const Guess& guess, std::span<const std::string> sizes) {
    int points = 0;
    for (const std::string& size : sizes) {
        if (guess.is_in_launch(size)) points += kernel.unused.contains(size) ? 8 : -4;
        for (int axis = 0; axis < 3; ++axis) {
            if (std::ranges::count(guess.axes[axis].total, size) > 0) points += axis_suggested_by(size) == axis ? 2 : 1;
        }
    }
    return points;
}

void match_unguarded_axes(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
    std::vector<std::string> sizes;
    std::ranges::copy_if(kernel.integers, std::back_inserter(sizes), [&](const std::string& name) {
        return sizes.size() < 4 && (kernel.unused.contains(name) ? sounds_like_size(name) : !small_value_for(name));
    });
    std::vector<Guess> guesses = {guess};
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<Guess> longer;
        for (const AxisGuess& choice : choices_for(kernel, guess, axis, sizes)) {
            for (const Guess& shorter : guesses) longer.emplace_back(shorter).axes[axis] = choice;
        }
        guesses = std::move(longer);
    }
    if (guesses.size() == 1) return;
    std::ranges::stable_sort(guesses, std::greater(), [&](const Guess& g) { return plausibility(kernel, g, sizes); });
    guesses.resize(std::min<std::size_t>(guesses.size(), 64));
    std::optional<Irregularity> least;
    for (const Guess& candidate : guesses) {
        const Irregularity irregularity = irregularity_of(runner, candidate);
        if (!least || irregularity < *least) std::tie(least, guess) = std::pair(irregularity, candidate);
        if (irregularity == Irregularity()) break;
    }
    // A block for each row looks like a block for each few rows, but for the lengths of the buffers.
    Guess single = guess;
    single.axes[0].cover = "1";
    if (kernel.dimensions() == 1 && counts_blocks(runner, guess) && irregularity_of(runner, single) <= *least &&
        !counts_blocks(runner, single))
        guess = single;
}

/// Where a lone block's threads are held to a size, the block has that size.
void follow_thread_guard(const TrialRunner& runner, Guess& guess, int axis) {
    const auto threads_at = [&](const std::string& name, i64 value) {
        Guess tried = guess;
        tried.values[name] = value;
        return largest(runner.run(tried), [axis](const BufferUse& use) { return use.threads[axis]; });
    };
    for (const std::string& name : runner.kernel.integers) {
        if (threads_at(name, 2) != 2 || threads_at(name, 3) != 3) continue;
        guess.axes[axis].block = name;
        return;
    }
}

/// A bounds check such as `i < n * c * h * w` is beyond the reach of a probe, unless the sizes are tiny.
bool follow_long_product(const TrialRunner& runner, Guess& guess) {
    constexpr std::size_t least_factors = 4;
    if (runner.kernel.dimensions() > 1 || runner.kernel.integers.size() < least_factors) return false;
    Guess tiny = guess;
    for (const std::string& name : runner.kernel.integers) tiny.values[name] = 2;
    follow_guard(runner, tiny, 0);
    if (tiny.axes[0].total.size() < least_factors) return false;
    guess.axes[0] = tiny.axes[0];
    return true;
}

/// A pitch follows the size with which the kernel makes the most sense. Sizes never follow each other.
void tie_pitches(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
    std::optional<Irregularity> least;
    for (const std::string& name : kernel.integers) {
        if (!sounds_like_pitch(name) || guess.is_in_launch(name) || kernel.unused.contains(name)) continue;
        if (!least) least = irregularity_of(runner, guess);
        for (const std::string& size : kernel.integers) {
            const bool inner = sounds_like_size(size) && !kernel.unused.contains(size);
            if (!(guess.axis_of(size) || inner) || *least == Irregularity()) continue;
            std::vector<std::string> ties = {size};
            if (least->faults > 0 && !kernel.pointers.empty())  // a pitch in bytes
                ties.push_back(fmt::format("{} * {}", size, kernel.pointers[0].type.bytes));
            for (const std::string& tie : ties) {
                Guess tied = guess;
                tied.ties[name] = tie;
                const Irregularity irregularity = irregularity_of(runner, tied);
                const bool better = small_value_for(name) || kernel.dimensions() == 1
                                        ? irregularity.faults < least->faults
                                        : irregularity < *least;
                if (better) std::tie(least, guess) = std::pair(irregularity, tied);
            }
        }
    }
}

/// A few blocks, of which the last is partly idle.
i64 readable_length(const KernelFacts& kernel, const Guess& guess, const std::string& name, int axis) {
    const AxisGuess& along = guess.axes[axis];
    const i64 cover = guess.value(along.cover);
    if (along.total.size() > 1) {
        if (along.total[0] == along.total[1]) return along.total.size() == 2 ? 13 : 5;
        const i64 place = std::ranges::find(along.total, name) - along.total.begin();
        const i64 outward = axis_suggested_by(name).value_or(std::ssize(along.total) - 1 - place);
        return along.total.size() == 2 ? (outward == 0 ? 21 : 10) : std::max<i64>(7 - 2 * outward, 2);
    }
    if (cover == 1) return kernel.dimensions() == 1 ? 6 : 5 - axis;
    if (kernel.dimensions() == 1) return 3 * cover + std::max<i64>(cover / 8, 1);
    const bool square = axis > 0 && guess.value(guess.axes[0].cover) <= cover;
    return square ? cover + cover * 3 / 4 : 2 * cover + cover / 2;
}

/// Sets starting values at which the launch makes a readable picture.
void choose_values(const KernelFacts& kernel, Guess& guess) {
    const Dim3 hinted = kernel.hint.grid.value_or(Dim3{});
    for (int axis = 0; axis < 3; ++axis) {
        const i64 usual = kernel.dimensions() == 1 ? 4 : axis == 0 ? 3 : 2;
        guess.values[grid_slider(axis)] = hinted.count() > 1 && hinted.count() <= 64 ? hinted[axis] : usual;
    }
    const i64 width = guess.value(guess.axes[0].block);
    for (const std::string& name : kernel.integers) {
        i64& value = guess.values[name];
        if (guess.sizes_block(name)) {
            value = guess.axes[0].block != name ? 6 : kernel.thread[1] ? 8 : kernel.cooperates() ? 32 : 20;
        } else if (const auto axis = guess.axis_of(name)) {
            value = readable_length(kernel, guess, name, *axis);
        } else if (kernel.thread[0] && (kernel.cooperates() || !kernel.block[0]) && guess.is_size(name)) {
            value = width + width / 2;
        } else {
            value = small_value_for(name).value_or(sounds_like_size(name) ? 12 : 3);
        }
    }
}

bool equals_another_size(const KernelFacts& kernel, const Guess& guess, const std::string& name) {
    return std::ranges::count(kernel.integers, name) > 0 && guess.is_size(name) &&
           std::ranges::any_of(kernel.integers, [&](const std::string& other) {
               return other != name && guess.is_size(other) && guess.values.at(other) == guess.values.at(name);
           });
}

/// Equal sizes hide the use of one for the other.
void separate_sizes(const KernelFacts& kernel, Guess& guess) {
    lengthen_rows(guess);
    std::vector<std::string> names(kernel.integers.rbegin(), kernel.integers.rend());
    std::ranges::stable_partition(names, [&](const std::string& name) { return !guess.axis_of(name); });
    for (const std::string& name : names) {
        if (!equals_another_size(kernel, guess, name)) continue;
        const std::optional<int> axis = guess.axis_of(name);
        const i64 cover = axis ? guess.value(guess.axes[*axis].cover) : 1;
        i64& value = guess.values[name];
        const i64 step = !axis && value % 4 == 0 ? 4 : 1;  // a kernel may read four elements at a time
        if (!axis && value > 4) value -= step;  // the later of two may be an index, which must stay below the size
        while (equals_another_size(kernel, guess, name) || (cover > 1 && value % cover == 0)) value += step;
    }
    lengthen_rows(guess);
}

/// With a block for each element, a short array may never show what the blocks' other threads do.
void give_second_thread_work(const TrialRunner& runner, Guess& guess) {
    const AxisGuess& along = guess.axes[0];
    if (runner.kernel.dimensions() > 1 || !runner.kernel.thread[0] || along.cover != "1" || along.total.size() != 1)
        return;
    const i64 block = guess.value(along.block);
    for (const BufferUse& use : runner.run(guess).buffers) {
        const auto by_other = [block](const ElementCell& cell) { return cell.touched() && cell.owner() % block != 0; };
        if (std::ranges::any_of(use.cells, by_other)) return;
    }
    if (guess.values.contains(along.total[0])) guess.values[along.total[0]] = block + 4;
}

/// A grid-stride loop does all its work at any gridDim, and shows more with too few blocks.
void free_strided_axes(const TrialRunner& runner, Guess& guess) {
    const auto work = [&](const Guess& tried) { return largest(runner.run(tried), &BufferUse::touched); };
    for (int axis = 0; axis < 3; ++axis) {
        if (!runner.kernel.grid_size[axis] || guess.axes[axis].total.empty()) continue;
        Guess few = guess;
        few.axes[axis].free = true;
        few.values[grid_slider(axis)] = 1;
        if (work(few) != work(guess)) continue;
        guess = few;
        guess.values[grid_slider(axis)] = 2;
    }
}

/// A kernel that steps by another axis's blockDim seems to cover more with each block, and leaves gaps.
void undo_borrowed_covers(const TrialRunner& runner, Guess& guess) {
    for (int axis = 0; axis < 3; ++axis) {
        AxisGuess& along = guess.axes[axis];
        if (along.block != block_slider(axis) || runner.kernel.block_size[axis] || along.total.empty()) continue;
        for (std::size_t buffer = 0; buffer < guess.fills.size() && along.cover != along.block; ++buffer) {
            if (!runner.run(guess).buffers[buffer].dense() && gaps_follow_block(runner, guess, buffer))
                along.cover = along.block;
        }
    }
}

/// Rows that overlap are a race, so a pitch that follows no size is made long enough.
void lengthen_pitches(const TrialRunner& runner, Guess& guess) {
    for (const std::string& name : runner.kernel.integers) {
        const bool pitch = sounds_like_pitch(name) ||
                           (std::ranges::count(guess.steps, name) > 0 && std::ranges::count(guess.sizes, name) == 0);
        if (!pitch || guess.axis_of(name) || guess.ties.contains(name)) continue;
        for (Guess tried = guess; tried.values[name] <= 256;
             tried.values[name] = static_cast<i64>(std::bit_ceil<u64>(tried.values[name] + 1))) {
            if (equals_another_size(runner.kernel, tried, name) || runner.run(tried).has(FindingKind::WriteRace))
                continue;
            guess = tried;
            break;
        }
    }
}

/// Looks for a fill or a value under which the kernel keeps to its own arrays and assertions. The block stays: a
/// smaller one would hide a real overrun.
void respect_fixed_arrays(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
    const auto sound = [&](const Guess& tried) {
        const Trial trial = runner.run(tried);
        const bool fine = trial.ran && !trial.overruns() && !trial.has(FindingKind::Assertion);
        if (fine) guess = tried;
        return fine;
    };
    if (sound(guess)) return;
    for (std::size_t i = 0; i < kernel.pointers.size(); ++i) {
        for (const Fill fill : {Fill::Random, Fill::Ones}) {
            Guess tried = guess;
            tried.fills[i] = fill;
            if (sound(tried)) return;
        }
    }
    std::vector<std::string> names = kernel.integers;
    std::ranges::stable_partition(names, [&](const std::string& name) { return !guess.axis_of(name); });
    for (int axis = 0; axis < 3; ++axis) {
        if (guess.axes[axis].free) names.push_back(grid_slider(axis));
    }
    for (const std::string& name : names) {
        for (const i64 value : {256, 64, 32, 16, 8, 4, 2, 1}) {
            Guess tried = guess;
            tried.values[name] = value;
            if (value < guess.values[name] && !equals_another_size(kernel, tried, name) && sound(tried)) return;
        }
    }
}

}  // namespace

Guess guess_launch(const TrialRunner& runner) {
    const KernelFacts& kernel = runner.kernel;
    Guess guess = {.shared = kernel.dynamic_element == 0 ? "0" : kernel.shared.empty() ? "49152" : "32768"};
    for (const PointerParameter& pointer : kernel.pointers) {
        // Counting up makes every value a valid index, but a signed byte would wrap.
        const bool bytes = !pointer.type.scalars.empty() && pointer.type.scalars[0].bytes == 1;
        guess.fills.push_back(bytes ? Fill::Random : Fill::Index);
    }
    for (const std::string& name : kernel.integers) guess.values[name] = small_value_for(name).value_or(8);
    for (int axis = 0; axis < 3; ++axis) {
        guess.axes[axis].free = kernel.block[axis];
        guess.values[grid_slider(axis)] = 2;
    }
    choose_block(runner, guess);
    for (int axis = 0; axis < 3; ++axis) {
        if (kernel.thread[axis] && !kernel.block[axis] && !kernel.block_size[axis])
            follow_thread_guard(runner, guess, axis);
        if (!kernel.block[axis]) continue;
        if (!follow_long_product(runner, guess)) follow_guard(runner, guess, axis);
        if (guess.axes[axis].total.empty()) follow_constant_guard(runner, guess, axis);
    }
    match_unguarded_axes(runner, guess);
    tie_pitches(runner, guess);
    follow_signature(runner, guess);
    choose_values(kernel, guess);
    give_second_thread_work(runner, guess);
    separate_sizes(kernel, guess);
    free_strided_axes(runner, guess);
    undo_borrowed_covers(runner, guess);
    lengthen_pitches(runner, guess);
    respect_fixed_arrays(runner, guess);
    return guess;
}

}  // namespace gridlens::guess
