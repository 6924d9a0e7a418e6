#include "app/guess/launch.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/guess/signature.h"
#include "app/guess/sizes.h"

namespace gridlens::guess {
namespace {

/// How little sense a launch makes of a kernel, the gravest sign first. All are 0 where each buffer is a whole array
/// whose sides are the arguments.
struct Oddness {
    int faults = 0, sparse = 0, irregular = 0;
    auto operator<=>(const Oddness&) const = default;
};

bool is_plain_product(std::span<const Factor> sides, i64 length) {
    const std::optional<Product> product = exact_product(sides, {length});
    return product && product->times == 1;
}

Oddness oddness_of(const Bench& bench, const Guess& guess) {
    const std::vector<Guess> samples = {exactly_covered(bench.kernel, guess, 0)};
    const Trial trial = bench.run(samples[0]);
    if (!trial.ran) return {100};
    Oddness oddness = {int{trial.has(FindingKind::WriteRace, MemorySpace::Global)} +
                       int{trial.has(FindingKind::Misaligned)} + int{trial.has(FindingKind::UninitializedRead)} +
                       int{trial.overruns()}};
    std::vector<Factor> sides = sides_of(bench.kernel, samples);
    sides.push_back({"blocks", {static_cast<i64>(trial.shape.grid.count())}});
    for (const Reach& reach : trial.buffers) {
        if (reach.end == 0) continue;
        oddness.faults += reach.first < 0 ? 1 : 0;
        oddness.sparse += reach.dense() ? 0 : 1;
        oddness.irregular += is_plain_product(sides, reach.end) ? 0 : 1;
    }
    return oddness;
}

/// Whether some buffer's length cannot be said without the number of blocks.
bool counts_blocks(const Bench& bench, const Guess& guess) {
    const std::vector<Guess> samples = {exactly_covered(bench.kernel, guess, 0)};
    const std::vector<Factor> sides = sides_of(bench.kernel, samples);
    return std::ranges::any_of(bench.run(samples[0]).buffers, [&](const Reach& reach) {
        return reach.end > 0 && !is_plain_product(sides, reach.end);
    });
}

/// What an axis might follow, where no bounds check tells. The first choice leaves it as it is.
std::vector<Axis> choices_for(const Kernel& kernel, const Guess& guess, int axis, std::span<const std::string> sizes) {
    const Axis& now = guess.axes[axis];
    std::vector<Axis> choices = {now};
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
    for (Axis choice : std::vector(choices)) {
        for (const std::string& size : sizes) {
            choice.block = size;
            if (choice.cover == "1" && std::ranges::count(choice.total, size) == 0) choices.push_back(choice);
        }
    }
    return choices;
}

/// Between launches that make equal sense. A size that the kernel never reads is there to bound an axis; one that it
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

void match_unguarded_axes(const Bench& bench, Guess& guess) {
    const Kernel& kernel = bench.kernel;
    std::vector<std::string> sizes;
    std::ranges::copy_if(kernel.integers, std::back_inserter(sizes), [&](const std::string& name) {
        return sizes.size() < 4 && (kernel.unused.contains(name) ? sounds_like_size(name) : !small_value_for(name));
    });
    std::vector<Guess> guesses = {guess};
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<Guess> longer;
        for (const Axis& choice : choices_for(kernel, guess, axis, sizes)) {
            for (const Guess& shorter : guesses) longer.emplace_back(shorter).axes[axis] = choice;
        }
        guesses = std::move(longer);
    }
    if (guesses.size() == 1) return;
    std::ranges::stable_sort(guesses, std::greater(), [&](const Guess& g) { return plausibility(kernel, g, sizes); });
    guesses.resize(std::min<std::size_t>(guesses.size(), 64));
    std::optional<Oddness> least;
    for (const Guess& candidate : guesses) {
        const Oddness oddness = oddness_of(bench, candidate);
        if (!least || oddness < *least) std::tie(least, guess) = std::pair(oddness, candidate);
        if (oddness == Oddness()) break;
    }
    // A block for each row looks like a block for each few rows, but for the lengths of the buffers.
    Guess single = guess;
    single.axes[0].cover = "1";
    if (kernel.dimensions() == 1 && counts_blocks(bench, guess) && oddness_of(bench, single) <= *least &&
        !counts_blocks(bench, single))
        guess = single;
}

/// Where a lone block's threads are held to a size, the block has that size.
void follow_thread_guard(const Bench& bench, Guess& guess, int axis) {
    const auto threads_at = [&](const std::string& name, i64 value) {
        Guess tried = guess;
        tried.values[name] = value;
        u32 threads = 0;
        for (const Reach& reach : bench.run(tried).buffers) threads = std::max(threads, reach.threads[axis]);
        return threads;
    };
    for (const std::string& name : bench.kernel.integers) {
        if (threads_at(name, 2) != 2 || threads_at(name, 3) != 3) continue;
        guess.axes[axis].block = name;
        return;
    }
}

/// A bounds check such as `i < n * c * h * w` is beyond the reach of a probe, unless the sizes are tiny.
bool follow_long_product(const Bench& bench, Guess& guess) {
    constexpr std::size_t least_factors = 4;
    if (bench.kernel.dimensions() > 1 || bench.kernel.integers.size() < least_factors) return false;
    Guess tiny = guess;
    for (const std::string& name : bench.kernel.integers) tiny.values[name] = 2;
    follow_guard(bench, tiny, 0);
    if (tiny.axes[0].total.size() < least_factors) return false;
    guess.axes[0] = tiny.axes[0];
    return true;
}

/// A pitch follows the size with which the kernel makes the most sense. Sizes never follow each other.
void tie_pitches(const Bench& bench, Guess& guess) {
    const Kernel& kernel = bench.kernel;
    std::optional<Oddness> least;
    for (const std::string& name : kernel.integers) {
        if (!sounds_like_pitch(name) || guess.axis_of(name) || guess.sizes_block(name) || kernel.unused.contains(name))
            continue;
        if (!least) least = oddness_of(bench, guess);
        for (const std::string& size : kernel.integers) {
            const bool inner = sounds_like_size(size) && !kernel.unused.contains(size);
            if (!(guess.axis_of(size) || inner) || *least == Oddness()) continue;
            std::vector<std::string> ties = {size};
            if (least->faults > 0 && !kernel.pointers.empty())  // a pitch in bytes
                ties.push_back(fmt::format("{} * {}", size, kernel.pointers[0].type.bytes));
            for (const std::string& tie : ties) {
                Guess tied = guess;
                tied.ties[name] = tie;
                const Oddness oddness = oddness_of(bench, tied);
                const bool better = small_value_for(name) || kernel.dimensions() == 1 ? oddness.faults < least->faults
                                                                                      : oddness < *least;
                if (better) std::tie(least, guess) = std::pair(oddness, tied);
            }
        }
    }
}

}  // namespace

Guess guess_launch(const Bench& bench) {
    const Kernel& kernel = bench.kernel;
    Guess guess = {.shared = kernel.dynamic_element == 0 ? "0" : kernel.shared.empty() ? "49152" : "32768"};
    for (const Pointer& pointer : kernel.pointers) {
        // Counting up makes every value a valid index, but a signed byte would wrap.
        const bool bytes = !pointer.type.scalars.empty() && pointer.type.scalars[0].bytes == 1;
        guess.fills.push_back(bytes ? Fill::Random : Fill::Index);
    }
    for (const std::string& name : kernel.integers) guess.values[name] = small_value_for(name).value_or(8);
    for (int axis = 0; axis < 3; ++axis) guess.axes[axis].free = kernel.block[axis];
    choose_block(bench, guess);
    for (int axis = 0; axis < 3; ++axis) {
        if (kernel.thread[axis] && !kernel.block[axis] && !kernel.block_size[axis])
            follow_thread_guard(bench, guess, axis);
        if (!kernel.block[axis]) continue;
        if (!follow_long_product(bench, guess)) follow_guard(bench, guess, axis);
        if (guess.axes[axis].total.empty()) follow_constant_guard(bench, guess, axis);
    }
    match_unguarded_axes(bench, guess);
    tie_pitches(bench, guess);
    follow_signature(bench, guess);
    choose_start(bench, guess);
    return guess;
}

}  // namespace gridlens::guess
