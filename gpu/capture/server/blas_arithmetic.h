// The arithmetic of cuBLAS, on bytes. Sums are kept as doubles, and rounded once.
#pragma once

#include <span>
#include <vector>

#include "gpu/base/control.h"
#include "gpu/capture/format/blas_requests.h"

namespace gridlens::capture {

double blas_value(BlasType type, const std::byte* bytes);
void store_blas_value(BlasType type, double value, std::byte* bytes);

/// Adds `alpha` times the product of two matrices to `sums`, which is stored by columns. `rows` has the left one's
/// rows, and `columns` the right one's columns, each of `depth` numbers.
void add_product(std::span<double> sums, double alpha, std::span<const double> rows, std::span<const double> columns,
                 std::size_t depth, Control& control);

}  // namespace gridlens::capture
