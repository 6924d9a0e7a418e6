#include "app/guess/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "app/guess/blocks.h"
#include "app/guess/follow_host.h"
#include "app/guess/multiples.h"
#include "app/guess/names.h"
#include "app/guess/signature.h"
#include "app/guess/sizes.h"
#include "app/guess/tiles.h"
#include "gpu/base/error.h"

namespace gridlens::guess {
namespace {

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
        if (std::ranges::none_of(cover, [](unsigned char c) { return std::isalpha(c) != 0; }))
            cover = std::to_string(guess.value(cover));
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

/// Whether the arguments alone give some buffer's length, but for a few channels.
bool explains_a_buffer(const TrialRunner& runner, const Guess& guess) {
    const std::vector<Guess> samples = {exactly_covered(runner.kernel, guess, 0)};
    std::vector<Factor> sides = sides_of(runner.kernel, samples);
    std::erase_if(sides, [](const Factor& side) { return !side.stated; });
    const Trial trial = runner.run(samples[0]);
    return !trial.has(FindingKind::NoProgress) && std::ranges::any_of(trial.buffers, [&](const BufferUse& use) {
        const std::optional<Product> product = exact_product(sides, {use.end});
        return product && product->stated() && product->times <= 4;
    });
}

/// What an axis might follow, where no bounds check tells. The first choice leaves it as it is.
std::vector<AxisGuess> choices_for(const KernelFacts& kernel, const Guess& guess, int axis,
                                   std::span<const std::string> sizes) {
    const AxisGuess& now = guess.axes[axis];
    std::vector<AxisGuess> choices = {now};
    if (kernel.block[axis] && !now.is_known() && !kernel.host.grid_is_apart.at(axis)) {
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
    const bool settled = guess.hosts_block || std::ranges::count(kernel.integers, now.block) > 0;
    if (settled || !kernel.thread[axis] || kernel.block_size[axis] || (kernel.block[axis] && !kernel.shared.empty()))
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
    const Guess open = guess;
    for (const Guess& candidate : guesses) {
        const Irregularity irregularity = irregularity_of(runner, candidate);
        // Tiles make lengths that are products by chance.
        const bool follows = !std::ranges::equal(candidate.axes, open.axes, {}, &AxisGuess::total, &AxisGuess::total);
        if (follows && kernel.has_shared() && !explains_a_buffer(runner, candidate)) continue;
        if (!least || irregularity < *least) std::tie(least, guess) = std::pair(irregularity, candidate);
        if (irregularity == Irregularity()) break;
    }
    // A block for each row looks like a block for each few rows, but for the lengths of the buffers.
    Guess single = guess;
    single.axes[0].cover = "1";
    if (least && kernel.dimensions() == 1 && counts_blocks(runner, guess) &&
        irregularity_of(runner, single) <= *least && !counts_blocks(runner, single))
        guess = single;
}

/// Where a lone block's threads are held to a size, the block has that size. A block that the host gives limits it.
void follow_thread_guard(const TrialRunner& runner, Guess& guess, int axis) {
    const auto threads_at = [&](const std::string& name, i64 value) {
        Guess tried = guess;
        tried.values[name] = value;
        return largest(runner.run(tried), [axis](const BufferUse& use) { return use.threads[axis]; });
    };
    for (const std::string& name : runner.kernel.integers) {
        if (threads_at(name, 2) != 2 || threads_at(name, 3) != 3) continue;
        if (!guess.hosts_block) guess.axes[axis].block = name;
        if (!guess.sizes_block(name)) guess.most[name] = guess.value(guess.axes[axis].block);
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
    if (guess.whole_tiles && cover > 1) return cover * ((axis == 0 ? 3 : 2) - (cover > 32 ? 1 : 0));
    if (along.total.size() > 1 && !along.formula.empty() && cover > 1) {
        Guess tile = guess;
        for (const std::string& side : along.total) tile.values[side] = cover;
        // The grid counts the tiles of a matrix.
        if (tile.value(along.formula) == 1) return name == along.total[0] ? cover + cover * 3 / 4 : cover * 5 / 2;
    }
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

i64 readable_value(const KernelFacts& kernel, const Guess& guess, const std::string& name) {
    const std::optional<int> axis = guess.axis_of(name);
    const i64 hosts = kernel.host.values.contains(name) ? kernel.host.values.at(name) : INT64_MAX;
    if (guess.sizes_block(name)) {
        if (hosts <= 2 * i64{most_block_threads}) return hosts;
        return !source::has_name(guess.axes[0].block, name) ? 6 : kernel.thread[1] ? 8 : kernel.cooperates() ? 32 : 20;
    }
    if (axis) return readable_length(kernel, guess, name, *axis);
    if (hosts <= 64) return hosts;
    for (const std::string& end : kernel.integers) {
        if (kernel.unused.contains(name) && sounds_like_size(name) && ends_range(kernel, guess, end))
            return 2 * readable_length(kernel, guess, end, *guess.axis_of(end));
    }
    if (guess.whole_tiles && guess.multiples.contains(name)) return 3 * guess.multiple_of(name);
    if (!guess.whole_tiles && kernel.thread[0] && (kernel.cooperates() || !kernel.block[0]) && guess.is_size(name)) {
        // A tile may be as little as 8 deep, and a multiple of that would hide a missing check.
        const i64 length = inner_width(kernel, guess) * 3 / 2;
        return kernel.dimensions() > 1 && length % 8 == 0 ? length + 4 : length;
    }
    return small_value_for(name).value_or(sounds_like_size(name) ? 12 : 3);
}

/// Sets starting values at which the launch makes a readable picture.
void choose_values(const KernelFacts& kernel, Guess& guess) {
    const std::optional<Dim3> hosts = constant_size(kernel.host.grid);
    const bool follows_host = hosts && hosts->count() <= 64 && (hosts->count() > 1 || kernel.host.complete);
    for (int axis = 0; axis < 3; ++axis) {
        const AxisGuess& along = guess.axes[axis];
        const i64 usual = kernel.dimensions() == 1 ? 4 : axis == 0 ? 3 : 2;
        guess.values[grid_slider(axis)] = follows_host ? (*hosts)[axis] : usual;
        // A kernel that the host gives one block may rely on that.
        if (kernel.host.grid[axis] == "1" && guess.hosts_block && along.total.size() == 1 && !kernel.grid_size[axis])
            guess.most[along.total[0]] = guess.value(along.cover);
    }
    std::vector<std::string> names = kernel.integers;
    std::ranges::stable_partition(names, [&](const std::string& name) { return guess.sizes_block(name); });
    for (const std::string& name : names) {
        i64 value = readable_value(kernel, guess, name);
        if (const auto most = guess.most.find(name); most != guess.most.end() && value > most->second)
            value = most->second - most->second / 8;
        guess.set(name, value);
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
        // A kernel may read four elements at a time.
        const i64 step = std::max<i64>(guess.multiple_of(name), !axis && value % 4 == 0 ? 4 : 1);
        // The later of two may be an index, which must stay below the size.
        if (!axis && value > std::max<i64>(step, 4)) value -= step;
        while (equals_another_size(kernel, guess, name) || (step % cover != 0 && value % cover == 0)) value += step;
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
    if (guess.values.contains(along.total[0])) guess.set(along.total[0], block + 4);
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
            tried.set(name, value);
            if (tried.values[name] < guess.values[name] && !equals_another_size(kernel, tried, name) && sound(tried))
                return;
        }
    }
}

}  // namespace

void make_legal(const TrialRunner& runner, Guess& guess) {
    const std::string reason = runner.refusal(guess);
    if (reason.empty()) return;
    std::vector<std::vector<std::string>> groups;
    groups.reserve(runner.kernel.integers.size() + 1);
    for (const std::string& name : runner.kernel.integers) groups.push_back({name});
    groups.push_back(runner.kernel.integers);
    for (i64 factor = 2; factor <= 1024; factor *= 2) {
        for (const std::vector<std::string>& names : groups) {
            for (const bool smaller : {true, false}) {
                Guess tried = guess;
                for (const std::string& name : names) {
                    const i64 value = guess.values.at(name);
                    tried.set(name, smaller ? std::max<i64>(value / factor, 1) : value * factor);
                }
                if (!runner.refusal(tried).empty()) continue;
                guess = tried;
                return;
            }
        }
    }
    throw Unsupported("a GPU refuses its launch at every size that was tried. " + reason);
}

double least_misfit(const TrialRunner& runner) {
    if (const std::optional<double> misfit = misfit_of_every_block(runner)) return *misfit;
    Guess guess = first_guess(runner.kernel);
    const std::optional<double> tiled = follow_tiles(runner, guess);
    return tiled ? *tiled : choose_block(runner, guess);
}

Guess guess_launch(const TrialRunner& runner) {
    const KernelFacts& kernel = runner.kernel;
    Guess guess = first_guess(kernel);
    follow_host(runner, guess);
    if (!follow_tiles(runner, guess) && !guess.hosts_block) choose_block(runner, guess);
    for (int axis = 0; axis < 3; ++axis) {
        if (kernel.thread[axis] && !kernel.block[axis] && (!kernel.block_size[axis] || guess.hosts_block))
            follow_thread_guard(runner, guess, axis);
        if (!kernel.block[axis] || guess.axes[axis].is_known()) continue;
        if (!follow_long_product(runner, guess)) follow_guard(runner, guess, axis);
        if (guess.axes[axis].total.empty()) follow_constant_guard(runner, guess, axis);
    }
    match_unguarded_axes(runner, guess);
    assume_multiples(runner, guess);
    tie_pitches(runner, guess);
    // Runs at equal sizes are long for large tiles, and can show nothing where each buffer is a whole array already.
    if (!guess.whole_tiles || irregularity_of(runner, guess) != Irregularity()) follow_signature(runner, guess);
    choose_values(kernel, guess);
    give_second_thread_work(runner, guess);
    separate_sizes(kernel, guess);
    make_legal(runner, guess);
    free_strided_axes(runner, guess);
    undo_borrowed_covers(runner, guess);
    lengthen_pitches(runner, guess);
    respect_fixed_arrays(runner, guess);
    return guess;
}

}  // namespace gridlens::guess
