#pragma once

#include <vector>

#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// The matrix A of Gauss's law on the free nodes: (A·x)(i) = diagonal(i)·x(i) − Σ c(i, j)·x(j). The sum is
/// over the neighbours j, and c is the conductance of an edge. The rows and columns of conductor nodes are 0.
struct Stencil {
  Extent nodes;
  int dimensions;
  /// c from a node to the next node, with periodic wrap; 0 if there is no edge.
  std::array<const float*, 3> edges;
  const double* diagonal;

  [[nodiscard]] TONKS_HOST_DEVICE double times(const double* x, const Index3& node, i64 i) const {
    double sum = diagonal[i] * x[i];
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= dimensions) continue;
      const int stride = nodes.stride(axis);
      const int around = (nodes.points[axis] - 1) * stride;
      const i64 next = node[axis] + 1 == nodes.points[axis] ? i - around : i + stride;
      const i64 before = node[axis] == 0 ? i + around : i - stride;
      sum -= edges[axis][i] * x[next] + edges[axis][before] * x[before];
    }
    return sum;
  }
};

/// The Stencil of all nodes, with the rows and the columns of the conductors too.
struct DeviceStencil {
  DeviceStencil(Device& device, const Problem& problem);

  std::array<Buffer<float>, 3> edges;
  Buffer<double> diagonal;
  Stencil stencil{};
};

/// Aggregation multigrid: a symmetric positive definite approximation of A⁻¹, for use as a preconditioner.
/// One V-cycle for A·x = b starts from x = 0:
/// 1. Smooth with two weighted Jacobi sweeps, x ← x + ω·D⁻¹·(b − A·x), where D is the diagonal of A.
/// 2. Restrict: sum the residual b − A·x over the fine nodes of each coarse node.
/// 3. Apply a V-cycle on the coarse level, and add the value of each coarse node to its fine nodes.
/// 4. Smooth with the same two sweeps in reverse order, so that the cycle is symmetric.
/// A coarse level merges pairs of nodes along each coarsened axis, and sums the conductances of their edges.
/// So every level includes all conductors and permittivities, and the grid may have any size.
class Multigrid {
 public:
  /// The arrays of a level, for a kernel.
  struct LevelView {
    Stencil stencil;
    Index3 shift;
    double* diagonal;
    const double* plain_diagonal;
    double* scratch;
    double* source;
    double* result;
  };
  /// A GPU works through all coarse levels up to this number of nodes in one kernel.
  static constexpr i64 kLargestSmallLevel = 2048;

  Multigrid(Device& device, const Problem& problem);

  [[nodiscard]] Stencil stencil() const { return levels_.front().stencil; }

  /// Only for a problem with a Fluid. From now on, the matrix is A plus this diagonal, which must be 0 on the
  /// conductors. In 1D, the cycle of such a problem is a direct solve.
  void set_shunts(const double* shunts) const;

  /// One V-cycle.
  void apply(const double* source, double* result) const { cycle(0, source, result); }

 private:
  struct Level {
    Stencil stencil;
    Index3 shift;  ///< coarse node = node >> shift
    std::array<Buffer<float>, 3> edges;
    Buffer<double> diagonal;
    Buffer<double> scratch;
    Buffer<double> source;            ///< empty on the finest level
    Buffer<double> result;            ///< empty on the finest level
    Buffer<double> plain_diagonal{};  ///< without the shunts
  };

  void cycle(std::size_t depth, const double* source, double* result) const;

  Device& device_;
  std::vector<Level> levels_;
  Buffer<LevelView> small_levels_;  ///< the last levels; empty on a CPU
};

}  // namespace tonks
