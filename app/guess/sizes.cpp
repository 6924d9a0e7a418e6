#include "app/guess/sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/guess/names.h"
#include "gpu/base/error.h"

namespace gridlens::guess {
namespace {

constexpr std::size_t most_factors = 12;
constexpr std::size_t longest_side = 60;  ///< in characters; a longer formula is hardly the side of an array

void add_factor(std::vector<Factor>& factors, Factor factor, std::span<const Guess> samples) {
    if (factor.text == "1" || factors.size() >= most_factors) return;
    if (std::ranges::count(factors, factor.text, &Factor::text) > 0) return;
    try {
        for (const Guess& sample : samples) factor.values.push_back(sample.value(factor.text));
    } catch (const BadInput&) {
        return;  // a formula of the host's divides by zero
    }
    if (std::ranges::min(factor.values) < 1) return;
    factors.push_back(std::move(factor));
}

/// product / divisor + term + constant
struct Bound {
    Product product;
    i64 divisor = 1;
    const Factor* term = nullptr;
    i64 constant = 0;

    i64 value(std::size_t sample) const {
        return (product.value(sample) + divisor - 1) / divisor + (term != nullptr ? term->values[sample] : 0) +
               constant;
    }

    /// Sets the constant, and gives the price of its slack and its length.
    double settle(const std::vector<i64>& lengths) {
        constant = 0;
        for (std::size_t i = 0; i < lengths.size(); ++i) constant += std::max<i64>(lengths[i] - value(i), 0);
        double cost = 0.02 * static_cast<double>(product.factors.size()) + (product.times > 1 ? 0.01 : 0) +
                      (divisor > 1 ? 0.03 : 0) + (term != nullptr ? 0.04 : 0) + (constant > 0 ? 0.02 : 0);
        for (std::size_t i = 0; i < lengths.size(); ++i)
            cost += static_cast<double>(value(i) - lengths[i]) / static_cast<double>(std::max<i64>(lengths[i], 1));
        return cost;
    }

    std::string text() const {
        if (product.factors.empty() && term == nullptr) return std::to_string(value(0));
        std::vector<std::string> parts;
        if (product.times > 1) parts.push_back(std::to_string(product.times));
        for (const Factor& factor : product.factors) parts.push_back(factor.text);
        std::string sum = product_text(parts);
        if (divisor > 1) sum = fmt::format("({} + {}) / {}", sum, divisor - 1, divisor);
        if (term != nullptr) sum += " + " + term->text;
        return constant > 0 ? fmt::format("{} + {}", sum, constant) : sum;
    }
};

}  // namespace

i64 Product::value(std::size_t sample) const {
    i64 result = times;
    for (const Factor& factor : factors) result *= factor.values[sample];
    return result;
}

bool Product::stated() const { return !factors.empty() && std::ranges::all_of(factors, &Factor::stated); }

std::vector<Factor> sides_of(const KernelFacts& kernel, std::span<const Guess> samples) {
    const Guess& guess = samples[0];
    std::vector<Factor> sides;
    const int unnamed = guess.axes[0].total.size() > 3 ? 3 : 0;  // in N * C * H * W, those are the outer sides
    for (const std::string& name : kernel.integers) {
        const auto axis = guess.axis_of(name);
        if (guess.ties.contains(name) || (kernel.unused.contains(name) && !guess.is_in_launch(name))) continue;
        const int outward = axis && kernel.dimensions() > 1 ? *axis : axis_suggested_by(name).value_or(unnamed);
        const bool stated = axis ? !ends_range(kernel, guess, name) : !sounds_like_pitch(name);
        add_factor(sides, {.text = name, .stated = stated, .outward = outward}, samples);
    }
    for (const auto& [name, formula] : kernel.host.derived) {
        const bool product = formula.find_first_of("+-/") == std::string::npos;
        if (product || formula.size() > longest_side) continue;
        add_factor(sides, {.text = formula, .stated = true, .outward = axis_suggested_by(name).value_or(0)}, samples);
    }
    for (int axis = 0; axis < kernel.dimensions(); ++axis) {
        const AxisGuess& along = guess.axes[axis];
        const std::string threads = along.total.empty() || along.free ? product_text({guess.grid(axis), along.block})
                                                                      : product_text(along.total);
        if (along.total.size() < 2) add_factor(sides, {.text = threads, .outward = axis}, samples);
        if (along.free) add_factor(sides, {.text = guess.grid(axis), .outward = axis + 1}, samples);
    }
    return sides;
}

std::vector<Factor> launch_factors(const KernelFacts& kernel, std::span<const Guess> samples) {
    std::vector<Factor> factors;
    for (int axis = 0; axis < kernel.dimensions(); ++axis) {
        const std::string& block = samples[0].axes[axis].block;
        if (block == block_slider(axis)) add_factor(factors, {.text = block}, samples);
        add_factor(factors, {.text = samples[0].grid(axis)}, samples);
    }
    for (const Factor& side : sides_of(kernel, samples)) add_factor(factors, {.text = side.text}, samples);
    return factors;
}

std::vector<Product> products_of(std::span<const Factor> factors, int degree) {
    std::vector<Product> products(1);
    std::vector<std::size_t> next(1);  // for each product, the first factor that may lengthen it
    for (std::size_t at = 0; at < products.size() && std::ssize(products[at].factors) < degree; ++at) {
        for (std::size_t i = next[at]; i < factors.size(); ++i) {
            Product longer = products[at];
            longer.factors.push_back(factors[i]);
            products.push_back(std::move(longer));
            next.push_back(i);
        }
    }
    return products;
}

std::optional<Product> exact_product(std::span<const Factor> factors, const std::vector<i64>& lengths) {
    std::optional<Product> best;
    for (Product& product : products_of(factors, factors.size() <= 6 ? 4 : 3)) {
        product.times = lengths[0] / std::max<i64>(product.value(0), 1);
        bool fits = product.times > 0 && (!best || product.times < best->times);
        for (std::size_t i = 0; i < lengths.size(); ++i) fits &= product.value(i) == lengths[i];
        if (fits) best = std::move(product);
    }
    return best;
}

std::string upper_bound_text(std::span<const Factor> factors, const std::vector<i64>& lengths) {
    Bound best;
    double least = best.settle(lengths);
    for (const Product& product : products_of(factors, 3)) {
        const double ratio =
            static_cast<double>(std::max<i64>(lengths[0], 1)) / static_cast<double>(std::max<i64>(product.value(0), 1));
        for (const double scale : {1.0, std::max(std::floor(ratio), 1.0), std::ceil(ratio), ratio}) {
            Bound bound = {product, scale < 1 ? std::llround(1 / scale) : 1};
            bound.product.times = std::max<i64>(std::llround(scale), 1);
            for (std::size_t term = 0; term <= factors.size(); ++term) {
                bound.term = term == 0 ? nullptr : &factors[term - 1];
                if (const double cost = bound.settle(lengths); cost < least)
                    std::tie(least, best) = std::pair(cost, bound);
            }
        }
    }
    return best.text();
}

}  // namespace gridlens::guess
