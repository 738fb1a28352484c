// Dense matrices on the host, stored row by row. The results have the same bits on every processor.
#pragma once

#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// The inverse of a square matrix, by LU decomposition with partial pivoting.
std::vector<double> inverse_of(const std::vector<double>& matrix, i64 size);

/// A·Bᵀ, where both matrices have `columns` columns.
std::vector<double> times_transposed(const std::vector<double>& a, const std::vector<double>& b, i64 columns);

}  // namespace tonks
