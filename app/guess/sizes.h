// Formulas over the sliders for a length that was measured at several settings of them.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

struct Factor {
    std::string text;
    std::vector<i64> values;  ///< in each sample
    bool stated = false;      ///< the factor is one of the kernel's arguments
    int outward = 0;          ///< of two sides of an array, the one with more is likelier the outer
};

struct Product {
    std::vector<Factor> factors;
    i64 times = 1;

    i64 value(std::size_t sample) const;
    bool stated() const;
};

/// What an array's side may be: an argument, a constant bound, or a free grid's threads or blocks.
std::vector<Factor> sides_of(const KernelFacts& kernel, std::span<const Guess> samples);

/// blockDim and gridDim, in front of the sides.
std::vector<Factor> launch_factors(const KernelFacts& kernel, std::span<const Guess> samples);

/// Every product of up to `degree` factors, the shortest first.
std::vector<Product> products_of(std::span<const Factor> factors, int degree);

/// The product that equals all these lengths, with the smallest constant in it.
std::optional<Product> exact_product(std::span<const Factor> factors, const std::vector<i64>& lengths);

/// A short expression that is at least each of these lengths, and as little more as can be.
std::string upper_bound_text(std::span<const Factor> factors, const std::vector<i64>& lengths);

}  // namespace gridlens::guess
