#include "app/guess/signature.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "app/guess/names.h"
#include "app/guess/sizes.h"
#include "gpu/base/text.h"
#include "gpu/source/rewrite.h"

namespace gridlens::guess {
namespace {

using NameList = std::vector<std::string>;

constexpr i64 enlargement = 4;            ///< the largest size of a run is this many times the others
constexpr std::size_t equal_samples = 2;  ///< runs at equal sizes
constexpr std::size_t most_sizes = 6;

bool contains(const NameList& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

/// The integers that may be sizes. The others are small numbers, such as a radius, or pitches.
NameList possible_sizes(const KernelFacts& kernel, const Guess& guess) {
    NameList names;
    std::ranges::copy_if(kernel.integers, std::back_inserter(names), [&](const std::string& name) {
        return guess.is_in_launch(name) || !(small_value_for(name) || sounds_like_pitch(name));
    });
    return names;
}

/// The value of every size in the first run. It fills whole blocks, where that is cheap.
i64 side_for(const Guess& guess, std::size_t sizes) {
    i64 cover = 16;
    for (const AxisGuess& axis : guess.axes) cover = std::max(cover, guess.value(axis.cover));
    i64 step = 1;
    for (const i64 multiple : guess.multiples | std::views::values) step = std::lcm(step, multiple);
    const i64 side = sizes <= 3 ? std::min<i64>(cover, 32) : sizes == 4 ? 16 : 8;
    return (side + step - 1) / step * step;
}

/// Rows that have a length of their own lie too far apart to overlap. The `second` run differs in every number.
Guess at_equal_sizes(const KernelFacts& kernel, Guess guess, bool second) {
    const NameList sizes = possible_sizes(kernel, guess);
    const i64 side = side_for(guess, sizes.size()) * (second ? 2 : 1);
    Guess apart = guess;
    for (const std::string& name : kernel.integers) apart.values[name] = enlargement * side + 4;
    for (const std::string& name : kernel.integers) {
        i64& value = guess.values[name];
        const std::optional<i64> small = small_value_for(name);
        if (guess.ties.contains(name)) {
            value = apart.value(guess.ties.at(name));
        } else if (contains(sizes, name) && !guess.row_lengths.contains(name)) {
            value = side;
        } else {
            value = !small ? apart.values[name] : *small + (!second ? 0 : *small == 3 ? 2 : 1);
        }
    }
    guess.ties.clear();
    for (int axis = 0; axis < 3; ++axis) guess.values[grid_slider(axis)] = second ? 3 : 2;
    return guess;
}

Guess enlarged(Guess guess, const std::string& name) {
    guess.values[name] *= enlargement;
    return guess;
}

/// Whether `holds` is true of some buffer's number.
bool any_buffer(const Trial& trial, const auto& holds) {
    return std::ranges::any_of(std::views::iota(std::size_t{0}, trial.buffers.size()), holds);
}

bool far_more(i64 more, i64 less) { return 2 * more > 3 * less; }

/// A size bounds an index, so the kernel touches ever more elements as it grows. A row length only spreads them out.
void find_roles(const TrialRunner& runner, Guess& guess) {
    const Guess equal = at_equal_sizes(runner.kernel, guess, false);
    const Trial base = runner.run(equal);
    std::map<std::string, Trial> larger;
    for (const std::string& name : possible_sizes(runner.kernel, guess)) {
        if (runner.kernel.unused.contains(name) && !guess.is_in_launch(name)) continue;
        const Trial& trial = larger[name] = runner.run(enlarged(equal, name));
        const auto is_bounded = [&](std::size_t i) {
            Guess largest = equal;
            largest.values[name] *= 2 * enlargement;
            return trial.ran && runner.run(largest).buffers[i].touched > trial.buffers[i].touched;
        };
        const auto spreads = [&](std::size_t i) { return far_more(trial.buffers[i].end, base.buffers[i].end); };
        if (guess.is_in_launch(name) || any_buffer(base, is_bounded)) {
            guess.sizes.push_back(name);
        } else if (any_buffer(base, spreads)) {
            guess.steps.push_back(name);
        }
    }
    for (const std::string& name : guess.steps) {
        for (const std::string& size : guess.sizes) {
            const Trial apart = runner.run(enlarged(enlarged(equal, size), name));
            const auto overlaps = [&](std::size_t i) {
                const i64 touched = larger.at(size).buffers[i].touched;
                return touched > base.buffers[i].touched && far_more(apart.buffers[i].touched, touched);
            };
            if (any_buffer(base, overlaps)) guess.row_lengths[name].push_back(size);
        }
    }
}

/// Whether they are named as two sides of one problem: `width` and `height`, or `N` and `K`. They are not where each
/// array has sizes of its own, such as `inWidth` and `outWidth`.
bool are_siblings(const KernelFacts& kernel, const std::string& a, const std::string& b) {
    const auto is_letter = [](const std::string& name) { return source::is_one_of(lowered(name), {"m", "n", "k"}); };
    const auto names_an_axis = [&](const std::string& name) {
        const std::optional<int> axis = axis_suggested_by(name);
        return axis && *axis < std::max(kernel.dimensions(), 2) &&
               std::ranges::count(kernel.integers, axis, axis_suggested_by) == 1;
    };
    return (is_letter(a) && is_letter(b)) || (names_an_axis(a) && names_an_axis(b));
}

/// Runs at equal sizes, and then one for each of `sizes` in which that is the largest.
struct SizeSamples {
    NameList sizes;
    std::vector<Trial> trials;
    std::vector<Factor> sides;
    bool one_matrix = false;  ///< the signature has just two sizes, and names them as the sides of a matrix
};

SizeSamples samples_for(const TrialRunner& runner, const Guess& guess, bool one_matrix) {
    std::vector<Guess> guesses = {at_equal_sizes(runner.kernel, guess, false),
                                  at_equal_sizes(runner.kernel, guess, true)};
    for (const std::string& size : guess.sizes) guesses.push_back(enlarged(guesses[0], size));
    SizeSamples samples = {.sizes = guess.sizes, .sides = sides_of(runner.kernel, guesses), .one_matrix = one_matrix};
    for (const Guess& sample : guesses) samples.trials.push_back(runner.run(sample));
    return samples;
}

/// The size that the signature suggests for one array of two or more dimensions.
struct SuggestedSize {
    NameList shape;
    i64 times = 1;
    bool holds = false;  ///< the accesses stay inside it, whichever size is the largest
};

/// With an array's outermost side first. Of two sizes, the inner is the one that makes rows overlap when it is large.
NameList shape_by_overlap(const Product& product, const SizeSamples& samples, std::size_t buffer) {
    const auto is_size = [&](const Factor& factor) { return contains(samples.sizes, factor.text); };
    const bool matrix = std::ranges::count_if(product.factors, is_size) == 2;
    const auto depth = [&](const Factor& factor) -> std::pair<int, i64> {
        if (!is_size(factor)) return {factor.stated ? 2 : 0, 0};  // channels, or else blocks
        const auto sample = equal_samples + (std::ranges::find(samples.sizes, factor.text) - samples.sizes.begin());
        return {1, matrix ? -samples.trials[sample].buffers[buffer].touched : -factor.outward};
    };
    std::vector<Factor> factors = product.factors;
    std::ranges::stable_sort(factors, {}, depth);
    NameList shape;
    std::ranges::transform(factors, std::back_inserter(shape), &Factor::text);
    return shape;
}

/// How a buffer's accesses lie in an array of one size.
struct Fit {
    bool fills = true;    ///< at equal sizes, they fill it
    bool enough = true;   ///< at any sizes, it has as many elements as they touch
    bool holds = true;    ///< and they stay inside it
    bool sparse = false;  ///< at some sizes, they touch little of it
};

Fit fit_of(const Product& product, const SizeSamples& samples, std::size_t buffer) {
    Fit fit;
    for (std::size_t i = 0; i < samples.trials.size(); ++i) {
        const BufferUse& use = samples.trials[i].buffers[buffer];
        const i64 size = product.value(i);
        if (i < equal_samples) fit.fills &= use.end <= size && 10 * use.end > 7 * size && 20 * use.touched > 11 * size;
        fit.enough &= use.touched <= size;
        fit.holds &= use.end <= size;
        fit.sparse |= 3 * use.touched < size;
    }
    return fit;
}

/// A product that the accesses fill at equal sizes, and that has as many elements as they touch at any others. Where
/// they lie does not matter, since a slip in the index moves them.
std::optional<SuggestedSize> suggested_size(const SizeSamples& samples, std::size_t buffer) {
    const BufferUse& at_equal = samples.trials[0].buffers[buffer];
    std::optional<SuggestedSize> best;
    std::tuple<bool, std::size_t, bool, i64> best_rank;
    for (Product& product : products_of(samples.sides, samples.sides.size() <= 6 ? 4 : 3)) {
        NameList sizes;
        for (const Factor& factor : product.factors) {
            if (contains(samples.sizes, factor.text)) sizes.push_back(factor.text);
        }
        if (sizes.size() < 2) continue;
        product.times = static_cast<i64>(ceil_div(at_equal.end, product.value(0)));
        const Fit fit = fit_of(product, samples, buffer);
        const std::size_t repeats = sizes.size() - std::set(sizes.begin(), sizes.end()).size();
        // A slip can also touch too many elements. Then only the names tell that the array is the matrix.
        const bool by_names = samples.one_matrix && repeats == 0 && product.times == 1;
        const bool doubtful = samples.one_matrix && repeats > 0 && (fit.sparse || !(fit.holds || at_equal.stored));
        const std::tuple rank(!fit.enough || doubtful, repeats, !fit.holds, product.times);
        if (!fit.fills || !(fit.enough || by_names) || (best && rank >= best_rank)) continue;
        best = {shape_by_overlap(product, samples, buffer), product.times, fit.holds};
        best_rank = rank;
    }
    return best;
}

using SuggestedSizes = std::map<std::size_t, SuggestedSize>;

SuggestedSizes suggested_sizes(const TrialRunner& runner, const Guess& guess, bool one_matrix = false) {
    SuggestedSizes found;
    if (guess.sizes.size() < 2 || guess.sizes.size() > most_sizes) return found;
    const SizeSamples samples = samples_for(runner, guess, one_matrix);
    const auto finished = [](const Trial& trial) { return trial.ran && !trial.has(FindingKind::NoProgress); };
    if (!std::ranges::all_of(samples.trials, finished)) return found;
    for (std::size_t buffer = 0; buffer < runner.kernel.pointers.size(); ++buffer) {
        if (const auto size = suggested_size(samples, buffer)) found[buffer] = *size;
    }
    return found;
}

/// Where one size bounds two indices and its sibling `idle` bounds none, the signature gives one of them to `idle`.
bool assign_idle_size(const TrialRunner& runner, Guess& guess, const std::string& idle, SuggestedSizes& suggested) {
    const auto is_sibling = [&](const std::string& size) { return are_siblings(runner.kernel, idle, size); };
    if (std::ranges::none_of(guess.sizes, is_sibling)) return false;
    Guess tried = guess;
    tried.sizes.push_back(idle);
    const bool used = tried.row_lengths.erase(idle) > 0;
    SuggestedSizes found = suggested_sizes(runner, tried);
    const auto doubled = std::ranges::find_if(guess.sizes, [&](const std::string& size) {
        return is_sibling(size) && std::ranges::any_of(found, [&](const auto& entry) {
                   return std::ranges::count(entry.second.shape, size) > 1;
               });
    });
    if (doubled == guess.sizes.end()) return false;
    if (used && std::ranges::all_of(found, [](const auto& entry) { return entry.second.holds; })) return false;
    for (auto& [buffer, size] : found) {
        const auto count = std::ranges::count(size.shape, *doubled);
        if (used && !size.holds && count > 0) {
            *std::find(size.shape.rbegin(), size.shape.rend(), *doubled) = idle;  // it is this array's row length
        } else if (count > 1) {
            *std::ranges::find(size.shape, *doubled) = idle;
            size.holds = false;
        }
    }
    const std::optional<int> axis = axis_suggested_by(idle);
    if (axis && std::ranges::count(tried.axes, NameList{*doubled}, &AxisGuess::total) > 1 &&
        tried.axes.at(*axis).total == NameList{*doubled})
        tried.axes.at(*axis).total = {idle};
    guess = std::move(tried);
    suggested = std::move(found);
    return true;
}

/// A kernel with a block for each row needs no bounds check. Where its only use of `rows` is as the length of rows that
/// hold `cols` elements, the name says that `rows` counts those blocks.
void follow_unchecked_rows(const TrialRunner& runner, Guess& guess) {
    if (runner.kernel.dimensions() > 1 || !guess.axes[0].free) return;
    for (const auto& [name, sizes] : guess.row_lengths) {
        if (axis_suggested_by(name) != 1 || !are_siblings(runner.kernel, name, sizes[0])) continue;
        Guess tried = guess;
        tried.axes[0] = {guess.axes[0].block, {name}};
        tried.sizes.push_back(name);
        tried.row_lengths.erase(name);
        if (suggested_sizes(runner, tried).empty()) continue;
        guess = std::move(tried);
        return;
    }
}

/// Names such as `width` and `height` say which side is the outer, unless the array may be a transposed copy.
NameList shape_by_names(const SuggestedSizes& suggested, std::size_t buffer, bool stored) {
    NameList shape = suggested.at(buffer).shape;
    const bool copy = stored && std::ranges::any_of(suggested, [&](const auto& other) {
                          return other.second.holds && std::ranges::is_permutation(other.second.shape, shape);
                      });
    const auto named = std::ranges::find(shape, std::optional<int>(), axis_suggested_by);
    if (!copy) std::ranges::stable_sort(shape.begin(), named, std::greater(), axis_suggested_by);
    shape.back() = product_text({shape.back(), std::to_string(suggested.at(buffer).times)});
    return shape;
}

bool has_side(const scene::BufferDraft& buffer, const std::string& name) {
    return std::ranges::any_of(buffer.shape,
                               [&](const std::string& side) { return source::renamed(side, {{name, ""}}) != side; });
}

}  // namespace

void follow_signature(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
    const NameList possible = possible_sizes(kernel, guess);
    if (possible.size() < 2) return;
    find_roles(runner, guess);
    follow_unchecked_rows(runner, guess);
    const bool one_matrix = guess.sizes.size() == 2 && are_siblings(kernel, guess.sizes[0], guess.sizes[1]);
    SuggestedSizes suggested = suggested_sizes(runner, guess, one_matrix);
    for (const std::string& name : possible) {
        const bool idle =
            guess.row_lengths.contains(name) || (kernel.unused.contains(name) && !contains(guess.sizes, name));
        if (idle && assign_idle_size(runner, guess, name, suggested)) break;
    }
    for (const auto& [buffer, size] : suggested) {
        if (size.holds) continue;
        const bool stored = runner.run(at_equal_sizes(kernel, guess, false)).buffers[buffer].stored;
        guess.overrun_shapes[buffer] = shape_by_names(suggested, buffer, stored);
    }
}

void start_at_overrun(const TrialRunner& runner, Guess& guess, std::span<const scene::BufferDraft> buffers) {
    const auto overruns = [&](Guess tried, std::size_t buffer) {
        lengthen_rows(tried);
        const BufferUse use = runner.run(tried).buffers[buffer];
        return !buffers[buffer].guessed &&
               (use.first < 0 || use.end > tried.value(product_text(buffers[buffer].shape)));
    };
    const auto numbers = std::views::iota(std::size_t{0}, buffers.size());
    if (std::ranges::any_of(numbers, [&](std::size_t buffer) { return overruns(guess, buffer); })) return;
    const auto shows_when_exchanged = [&](const std::string& a, const std::string& b, std::size_t buffer) {
        const auto overruns_at = [&](i64 first, i64 second) {
            Guess tried = guess;
            tried.set(a, first);
            tried.set(b, second);
            return overruns(tried, buffer);
        };
        const i64 first = guess.values.at(a), second = guess.values.at(b);
        if (guess.overrun_shapes.contains(buffer)) return overruns_at(second, first);
        if (guess.whole_tiles) return false;
        // A kernel may assume that a filter is smaller than its image, or that a width is a multiple of 4.
        return has_side(buffers[buffer], a) && has_side(buffers[buffer], b) && overruns_at(second, first) &&
               !overruns_at(first, first) && !overruns_at(second, second);
    };
    // Exchanging the two closest values changes the picture least.
    std::multimap<double, std::pair<std::string, std::string>> pairs;
    for (const std::string& a : guess.sizes) {
        for (const std::string& b : guess.sizes) {
            const auto ratio = static_cast<double>(guess.values.at(a)) / static_cast<double>(guess.values.at(b));
            if (ratio > 1) pairs.emplace(ratio, std::pair(a, b));
        }
    }
    for (const auto& [a, b] : pairs | std::views::values) {
        for (const std::size_t buffer : numbers) {
            if (!shows_when_exchanged(a, b, buffer)) continue;
            const i64 first = guess.values.at(a);
            guess.set(a, guess.values.at(b));
            guess.set(b, first);
            return lengthen_rows(guess);
        }
    }
}

}  // namespace gridlens::guess
