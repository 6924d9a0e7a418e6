#include "app/guess/launch.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/guess/block.h"
#include "app/guess/names.h"
#include "app/guess/signature.h"
#include "app/guess/sizes.h"
#include "app/guess/start.h"

namespace gridlens::guess {
namespace {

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
std::vector<AxisGuess> choices_for(const Kernel& kernel, const Guess& guess, int axis,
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
int plausibility(const Kernel& kernel, const Guess& guess, std::span<const std::string> sizes) {
    int points = 0;
    for (const std::string& size : sizes) {
        if (guess.axis_of(size) || guess.sizes_block(size)) points += kernel.unused.contains(size) ? 8 : -4;
        for (int axis = 0; axis < 3; ++axis) {
            if (std::ranges::count(guess.axes[axis].total, size) > 0) points += axis_suggested_by(size) == axis ? 2 : 1;
        }
    }
    return points;
}

void match_unguarded_axes(const TrialRunner& runner, Guess& guess) {
    const Kernel& kernel = runner.kernel;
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
        u32 threads = 0;
        for (const BufferUse& use : runner.run(tried).buffers) threads = std::max(threads, use.threads[axis]);
        return threads;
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
    const Kernel& kernel = runner.kernel;
    std::optional<Irregularity> least;
    for (const std::string& name : kernel.integers) {
        if (!sounds_like_pitch(name) || guess.axis_of(name) || guess.sizes_block(name) || kernel.unused.contains(name))
            continue;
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

}  // namespace

Guess guess_launch(const TrialRunner& runner) {
    const Kernel& kernel = runner.kernel;
    Guess guess = {.shared = kernel.dynamic_element == 0 ? "0" : kernel.shared.empty() ? "49152" : "32768"};
    for (const PointerParameter& pointer : kernel.pointers) {
        // Counting up makes every value a valid index, but a signed byte would wrap.
        const bool bytes = !pointer.type.scalars.empty() && pointer.type.scalars[0].bytes == 1;
        guess.fills.push_back(bytes ? Fill::Random : Fill::Index);
    }
    for (const std::string& name : kernel.integers) guess.values[name] = small_value_for(name).value_or(8);
    for (int axis = 0; axis < 3; ++axis) guess.axes[axis].free = kernel.block[axis];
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
    choose_start(runner, guess);
    return guess;
}

}  // namespace gridlens::guess
