// The parts of a V-cycle.
#pragma once

#include "kernels/fields/poisson/multigrid.hpp"

namespace tonks {

/// The two Chebyshev weights that damp the upper three quarters of the spectrum of D⁻¹·A, from ½ to 2.
inline constexpr double kOuterWeight = 0.5617;
inline constexpr double kInnerWeight = 1.3895;

TONKS_HOST_DEVICE Index3 coarse_node(const Index3& node, const Index3& shift) {
  return {node[0] >> shift[0], node[1] >> shift[1], node[2] >> shift[2]};
}

/// One weighted Jacobi sweep. A null `from` means x = 0.
struct Relax {
  Stencil stencil;
  double weight;
  const double* source;
  const double* from;
  double* to;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    const double diagonal = stencil.diagonal[i];
    const double residual = source[i] - (from != nullptr ? stencil.times(from, node, i) : 0);
    to[i] = diagonal > 0 ? (from != nullptr ? from[i] : 0) + weight * residual / diagonal : 0;
  }
};

/// The sum of `term(node, i)` over the fine nodes of a coarse node.
template <class Term>
TONKS_HOST_DEVICE double sum_of_merged(const Extent& fine, const Index3& shift, const Index3& at,
                                       const Term& term) {
  const auto end = [&](int axis) { return std::min((at[axis] + 1) << shift[axis], fine.points[axis]); };
  double sum = 0;
  Index3 node;
  for (node[2] = at[2] << shift[2]; node[2] < end(2); ++node[2]) {
    for (node[1] = at[1] << shift[1]; node[1] < end(1); ++node[1]) {
      for (node[0] = at[0] << shift[0]; node[0] < end(0); ++node[0]) sum += term(node, fine.index(node));
    }
  }
  return sum;
}

struct Restrict {
  Stencil fine;
  Index3 shift;
  const double* source;
  const double* guess;
  double* coarse;

  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 index) const {
    coarse[index] = sum_of_merged(fine.nodes, shift, at, [&](const Index3& node, int i) {
      return source[i] - fine.times(guess, node, i);
    });
  }
};

struct RestrictShunts {
  Extent fine;
  Index3 shift;
  const double* fine_shunts;
  const double* plain_diagonal;
  double* shunts;  ///< null on the finest level
  double* diagonal;

  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 index) const {
    const double sum =
        sum_of_merged(fine, shift, at, [&](const Index3& /*node*/, int i) { return fine_shunts[i]; });
    if (shunts != nullptr) shunts[index] = sum;
    diagonal[index] = plain_diagonal[index] + sum;
  }
};

struct Prolong {
  Extent coarse_nodes;
  Index3 shift;
  const double* coarse;
  double* fine;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    fine[i] += coarse[coarse_nodes.index(coarse_node(node, shift))];
  }
};

}  // namespace tonks
