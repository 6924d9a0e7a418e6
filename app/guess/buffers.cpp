#include "app/guess/buffers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "app/guess/follow_host.h"
#include "app/guess/launch.h"
#include "app/guess/multiples.h"
#include "app/guess/names.h"
#include "app/guess/signature.h"
#include "app/guess/sizes.h"
#include "gpu/base/text.h"

namespace gridlens::guess {
namespace {

constexpr std::size_t exact_samples = 3;

/// Runs whose grids cover their sizes exactly, and last the proposal itself.
struct SampleRuns {
    std::vector<Guess> guesses;
    std::vector<Trial> trials;
    std::vector<Factor> sides, factors;

    std::vector<i64> measured(std::size_t buffer, i64 BufferUse::* what, std::size_t samples) const {
        std::vector<i64> values(samples);
        for (std::size_t i = 0; i < samples; ++i) values[i] = trials[i].buffers[buffer].*what;
        return values;
    }
    bool ever(std::size_t buffer, bool BufferUse::* what) const {
        return std::ranges::any_of(trials, [&](const Trial& trial) { return trial.buffers[buffer].*what; });
    }
};

SampleRuns sample_runs_for(const TrialRunner& runner, Guess guess) {
    guess.iterations = 1 << 21;  // a run that is cut short measures too little
    SampleRuns runs;
    for (int variant = 0; std::cmp_less(variant, exact_samples); ++variant) {
        Guess sample = exactly_covered(runner.kernel, guess, variant);
        Trial trial = runner.run(sample);
        if (!trial.ran) trial = runner.run(sample = guess);
        runs.guesses.push_back(std::move(sample));
        runs.trials.push_back(std::move(trial));
    }
    runs.guesses.push_back(guess);
    runs.trials.push_back(runner.run(guess));
    runs.sides = sides_of(runner.kernel, runs.guesses);
    runs.factors = launch_factors(runner.kernel, runs.guesses);
    return runs;
}

/// Laid out in rows of the right length, each step down moves the owning thread by the same amount in every column.
/// This counts the elements for which that fails.
i64 skew_of(const Trial& trial, std::size_t buffer, i64 row) {
    const BufferUse& use = trial.buffers[buffer];
    if (row < 1) return 0;
    const auto position = [&](i64 index) {
        const ThreadPlace place = place_of(use.cells[index].owner(), trial.shape);
        i64 packed = 0;
        for (int axis = 0; axis < 3; ++axis)
            packed = packed * 100'000 + i64{place.block[axis]} * trial.shape.block[axis] + place.thread[axis];
        return packed;
    };
    i64 skew = 0;
    for (i64 at = row + 1; at < std::min<i64>(use.end, 20'000); ++at) {
        const std::array<i64, 4> corners = {at, at - 1, at - row, at - row - 1};
        if (at % row == 0 || !std::ranges::all_of(corners, [&](i64 i) { return use.cells[i].touched(); })) continue;
        if (position(at) - position(at - 1) != position(at - row) - position(at - row - 1)) ++skew;
    }
    return skew;
}

/// The product's factors from the outermost in.
std::vector<std::string> shape_of(Product product, const SampleRuns& runs, std::size_t buffer) {
    std::vector<Factor>& sides = product.factors;
    std::ranges::stable_sort(sides, std::greater(), &Factor::outward);
    std::vector<std::size_t> order(sides.size()), best;
    std::iota(order.begin(), order.end(), 0);
    i64 least = INT64_MAX;
    do {
        i64 skew = 0;
        for (std::size_t sample = 0; sample < exact_samples; ++sample) {
            i64 row = product.times;
            for (std::size_t i = order.size(); i > 1; --i)
                skew += skew_of(runs.trials[sample], buffer, row *= sides[order[i - 1]].values[sample]);
        }
        if (skew < least) std::tie(least, best) = std::pair(skew, order);
    } while (least > 0 && std::ranges::next_permutation(order).found);
    std::vector<std::string> shape;
    shape.reserve(best.size() + 1);
    for (const std::size_t i : best) shape.push_back(sides[i].text);
    const std::string times = std::to_string(product.times);
    if (shape.empty()) return {times};
    shape.back() = product_text({shape.back(), times});
    return shape;
}

/// Whether the buffer's values say where other buffers are read, as the row starts of a sparse matrix do.
bool steers(const TrialRunner& runner, const SampleRuns& runs, std::size_t buffer) {
    Guess zeroed = runs.guesses[0];
    zeroed.fills[buffer] = Fill::Zeros;
    const Trial trial = runner.run(zeroed);
    for (std::size_t i = 0; i < trial.buffers.size(); ++i) {
        const BufferUse& before = runs.trials[0].buffers[i];
        if (i != buffer && !before.stored && trial.buffers[i].touched != before.touched) return true;
    }
    return false;
}

/// The stated size that a buffer's accesses fall just short of, or overstep as a stencil without edge checks does.
std::optional<Product> nearby_product(const SampleRuns& runs, std::size_t buffer, bool may_overstep) {
    const std::vector<i64> ends = runs.measured(buffer, &BufferUse::end, exact_samples);
    std::optional<Product> best;
    i64 least = INT64_MAX;
    for (const Product& product : products_of(runs.sides, 3)) {
        const auto fixed = [](const Factor& side) { return side.stated || side.values.front() == side.values[1]; };
        bool near = !product.factors.empty() && std::ranges::all_of(product.factors, fixed);
        i64 distance = 0;
        for (std::size_t i = 0; near && i < ends.size(); ++i) {
            const i64 size = product.value(i), before = -runs.trials[i].buffers[buffer].first;
            i64 slice = 1;
            for (const Factor& factor : product.factors)
                slice = std::max(slice, size / std::max<i64>(factor.values[i], 1));
            const i64 over = !may_overstep || !product.stated() ? 0 : std::max(before, slice > 1 ? slice + 1 : 1);
            near = ends[i] <= size + over && size - ends[i] <= std::min(size / 2, 8 * slice);
            distance += std::abs(size - ends[i]);
        }
        if (near && distance < least) std::tie(least, best) = std::pair(distance, product);
    }
    return best;
}

/// An image with a border: (rows + 2) * (cols + 2).
std::optional<Product> padded_product(const SampleRuns& runs, const std::vector<i64>& ends) {
    for (i64 border = 1; border <= 16; ++border) {
        std::vector<Factor> sides = runs.sides;
        for (Factor& side : sides) {
            side = {fmt::format("{} + {}", side.text, border), side.values, false, side.outward};
            for (i64& value : side.values) value += border;
        }
        if (const auto product = exact_product(sides, ends); product && product->times == 1) return product;
    }
    return std::nullopt;
}

/// For `float a[][32]`, whose rows have a length of their own.
std::vector<std::string> declared_shape(const PointerParameter& pointer, const SampleRuns& runs,
                                        std::vector<i64> ends) {
    std::vector<std::string> shape(1);
    for (const u64 extent : pointer.extents) {
        shape.push_back(std::to_string(extent));
        for (i64& end : ends) end = static_cast<i64>(ceil_div(end, std::max<u64>(extent, 1)));
    }
    shape[0] = upper_bound_text(runs.factors, ends);
    return shape;
}

scene::BufferDraft buffer_for(const TrialRunner& runner, const SampleRuns& runs, std::size_t number,
                              std::vector<std::string>& arguments, std::vector<std::string>& remarks) {
    const PointerParameter& pointer = runner.kernel.pointers[number];
    const Guess& guess = runs.guesses.back();
    const bool stored = runs.ever(number, &BufferUse::stored), read = runs.ever(number, &BufferUse::read);
    const bool atomic = runs.ever(number, &BufferUse::atomic);
    const Fill fill = atomic ? Fill::Zeros : stored && !read ? Fill::Unset : guess.fills[number];
    const auto guessed = [&](std::vector<std::string> shape) {
        return scene::BufferDraft{.name = pointer.name, .shape = std::move(shape), .fill = fill, .guessed = true};
    };
    if (guess.overrun_shapes.contains(number)) return {pointer.name, guess.overrun_shapes.at(number), fill};

    std::vector<i64> ends = runs.measured(number, &BufferUse::end, exact_samples + 1);
    std::vector<i64> before = runs.measured(number, &BufferUse::first, exact_samples + 1);
    for (i64& first : before) first = -first;
    const std::vector<i64> exact(ends.begin(), ends.end() - 1);
    if (std::ranges::max(ends) == 0) return guessed({runs.sides.empty() ? "1" : runs.sides[0].text});
    std::optional<Product> product = exact_product(runs.sides, exact);
    if (!pointer.extents.empty() && !(product && product->stated()))
        return guessed(declared_shape(pointer, runs, ends));
    if (!product) {
        const bool whole_numbers = pointer.type.is_scalar() && pointer.type.scalars[0].kind != ScalarKind::Float;
        product = nearby_product(runs, number, stored || !whole_numbers || !steers(runner, runs, number));
    }
    if (!product) product = padded_product(runs, exact);
    const bool only_past_total = std::ranges::max(exact) == 0 && guess.axes[0].total.size() == 1;  // as after i > n
    if (!(product && product->stated()) && (only_past_total || stops_at_total(runner, guess, number))) {
        const auto side = std::ranges::find(runs.sides, guess.axes[0].total[0], &Factor::text);
        if (side != runs.sides.end() && exact[0] < side->values[0]) product = Product{{*side}};
    }
    const bool sized =
        std::ranges::any_of(runner.kernel.integers, [&](const auto& name) { return guess.axis_of(name).has_value(); });
    const bool halo = !sized && !stored && std::ranges::max(before) > 0 && std::ranges::max(before) < (1 << 16);
    if (product && !halo && (product->stated() || product->value(exact_samples) >= ends.back())) {
        scene::BufferDraft buffer = guessed(shape_of(*product, runs, number));
        const BufferUse& use = runs.trials.back().buffers[number];
        const i64 size = product->value(exact_samples);
        // A kernel that leaves more than a border, at any block size, may be meant for a smaller array.
        const bool border = use.end < size && 2 * use.touched > size && !use.cells[0].touched();
        const bool partly = stored && use.touched < size && use.end <= size && use.first == 0 && !border &&
                            !gaps_follow_block(runner, guess, number);
        buffer.guessed = !product->stated() || partly;
        if (product->stated() && partly) {
            remarks.push_back(fmt::format("`{}` uses only part of `{}[{}]`, so that may not be its size.",
                                          runner.kernel.name, pointer.name, fmt::join(buffer.shape, "][")));
        }
        return buffer;
    }
    if (halo) {
        const std::string offset = upper_bound_text(runs.factors, before);
        const std::string argument =
            fmt::format("{} + {}", pointer.name, offset.find('+') == std::string::npos ? offset : "(" + offset + ")");
        std::ranges::replace(arguments, pointer.name, argument);
        for (std::size_t i = 0; i < ends.size(); ++i) ends[i] += runs.guesses[i].value(offset);
        remarks.push_back(fmt::format("`{}` reads `{}[-{}]`, so it is passed `{}`. Host code must leave that room too.",
                                      runner.kernel.name, pointer.name, before.back(), argument));
    }
    return guessed({upper_bound_text(runs.factors, ends)});
}

/// The fewest elements of dynamic shared memory that a block stays inside; none if no number will do.
std::optional<i64> shared_elements(const TrialRunner& runner, Guess guess) {
    const i64 element = runner.kernel.dynamic_element, most = guess.value(guess.shared) / element;
    guess = along(std::move(guess), 0, 1);
    const auto fits = [&](i64 elements) {
        guess.shared = std::to_string(elements * element);
        return !runner.run(guess).overruns(MemorySpace::Shared);
    };
    if (!fits(most)) return std::nullopt;
    i64 low = 0, high = most;
    while (high - low > 1) (fits((low + high) / 2) ? high : low) = (low + high) / 2;
    return high;
}

std::string shared_for(const TrialRunner& runner, const SampleRuns& runs) {
    std::vector<i64> needs(runs.guesses.size());
    std::ranges::transform(runs.guesses, needs.begin(), [&](const Guess& guess) {
        return shared_elements(runner, guess).value_or(guess.block_threads());
    });
    return product_text({upper_bound_text(runs.factors, needs), std::to_string(runner.kernel.dynamic_element)});
}

std::vector<scene::SliderDraft> sliders_for(const KernelFacts& kernel, const Guess& guess) {
    std::vector<scene::SliderDraft> sliders;
    const auto add = [&](const std::string& name, i64 min, i64 max, std::string label = {}) {
        const i64 value = guess.values.at(name);
        sliders.push_back({name, value, std::min(min, value), std::max(max, value), std::move(label)});
    };
    const auto sizes = std::ranges::count_if(kernel.integers, [&](const auto& name) { return guess.is_size(name); });
    const i64 side = sizes > 2 || kernel.dimensions() > 2 ? 256 : sizes > 1 || kernel.dimensions() > 1 ? 1024 : 65536;
    for (const std::string& name : kernel.integers) {
        if (guess.ties.contains(name)) continue;
        add(name, small_value_for(name) == 1 ? 0 : 1,
            guess.sizes_block(name) ? kernel.most_threads
            : guess.is_size(name)   ? side
                                    : 64);
    }
    for (int axis = 0; axis < kernel.dimensions(); ++axis) {
        const AxisGuess& along = guess.axes[axis];
        if (along.free) add(grid_slider(axis), 1, 1024, fmt::format("gridDim.{}", axis_name(axis)));
        if (along.block != block_slider(axis)) continue;
        const bool divided = along.cover.find('/') != std::string::npos;
        add(along.block, divided ? guess.value(along.block) / guess.value(along.cover) : 1,
            kernel.shared.empty() ? std::min(axis == 2 ? 64U : most_block_threads, kernel.most_threads) : 1);
    }
    return sliders;
}

void remark_on_sizes(const KernelFacts& kernel, const Guess& guess, std::vector<std::string>& remarks) {
    for (const auto& [name, tie] : guess.ties)
        remarks.push_back(fmt::format("`{}` is passed `{}`, as if the rows had no padding.", name, tie));
    for (const auto& [name, sizes] : guess.row_lengths)
        remarks.push_back(
            fmt::format("`{}` is only a row length, so it starts above `{}`.", name, fmt::join(sizes, "` and `")));
    std::vector<std::string> arrays;
    arrays.reserve(guess.overrun_shapes.size());
    for (const auto& [number, shape] : guess.overrun_shapes)
        arrays.push_back(fmt::format("`{}[{}]`", kernel.pointers[number].name, fmt::join(shape, "][")));
    if (arrays.empty()) return;
    remarks.push_back(
        fmt::format("The parameters of `{}` suggest {}. The indices fit while the sizes are equal, so check whether "
                    "the kernel uses one size in place of another.",
                    kernel.name, fmt::join(arrays, " and ")));
}

}  // namespace

scene::Draft guess_setup(const TrialRunner& runner, std::vector<std::string>& remarks) {
    const KernelFacts& kernel = runner.kernel;
    Guess guess = guess_launch(runner);
    const SampleRuns runs = sample_runs_for(runner, guess);
    if (!kernel.uses(0) && kernel.dimensions() == 1 && guess.axes[0].total.empty()) {
        // Nothing in it says how many threads it is meant for.
        guess.axes[0] = {.block = block_slider(0), .free = true};
        guess.values[grid_slider(0)] = std::min(constant_size(kernel.host.grid).value_or(Dim3{}).x, 1024U);
        guess.values[block_slider(0)] =
            std::min(constant_size(kernel.host.block).value_or(Dim3{}).x, kernel.most_threads);
    }

    if (kernel.dynamic_element != 0)
        guess.shared = hosts_shared(kernel, guess) ? kernel.host.shared : shared_for(runner, runs);
    scene::Draft draft = {.launches = {launch_of(kernel, guess)}};
    for (std::size_t i = 0; i < kernel.pointers.size(); ++i)
        draft.buffers.push_back(buffer_for(runner, runs, i, draft.launches[0].arguments, remarks));
    start_at_overrun(runner, guess, draft.buffers);
    start_at_remainder(runner, guess);
    make_legal(runner, guess);
    draft.sliders = sliders_for(kernel, guess);
    remark_on_host(kernel, guess, remarks);
    remark_on_multiples(kernel, guess, remarks);
    remark_on_sizes(kernel, guess, remarks);
    return draft;
}

}  // namespace gridlens::guess
