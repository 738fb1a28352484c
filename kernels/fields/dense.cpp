#include "kernels/fields/dense.hpp"

// Eigen would otherwise choose the order of its sums by the threads and the caches of the machine.
#define EIGEN_DONT_PARALLELIZE
#define EIGEN_NO_CPUID
#include <Eigen/LU>

namespace tonks {

// Eigen stores columns, so it sees the transposes of the matrices.
using Transposed = Eigen::Map<const Eigen::MatrixXd>;

std::vector<double> inverse_of(const std::vector<double>& matrix, i64 size) {
  if (size == 0) return {};
  const Eigen::MatrixXd inverse =
      Eigen::MatrixXd(Transposed(matrix.data(), size, size)).partialPivLu().inverse();
  return {inverse.data(), inverse.data() + inverse.size()};
}

std::vector<double> times_transposed(const std::vector<double>& a, const std::vector<double>& b,
                                     i64 columns) {
  const Eigen::MatrixXd left = Transposed(b.data(), columns, std::ssize(b) / columns).transpose();
  const Eigen::MatrixXd product =
      left * Eigen::MatrixXd(Transposed(a.data(), columns, std::ssize(a) / columns));
  return {product.data(), product.data() + product.size()};
}

}  // namespace tonks
