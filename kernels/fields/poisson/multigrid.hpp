#pragma once

#include <vector>

#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// The matrix of Gauss's law among the free nodes. Rows and columns of conductors' nodes are 0.
struct Stencil {
  Extent nodes;
  int dimensions;
  std::array<const float*, 3> edges;  ///< from a node to the next, around the end too; 0 where there is none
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

/// An approximate inverse of that matrix, which is symmetric and positive. Each coarser level joins pairs
/// of nodes and adds up their edges, so it knows of every conductor and permittivity, on a grid of any size.
class Multigrid {
 public:
  Multigrid(Device& device, const Problem& problem);

  [[nodiscard]] Stencil stencil() const { return levels_.front().stencil; }

  /// One V-cycle.
  void apply(const double* source, double* result) const { cycle(0, source, result); }

 private:
  struct Level {
    Stencil stencil;
    Index3 shift;  ///< from a node to that of the next level
    std::array<Buffer<float>, 3> edges;
    Buffer<double> diagonal;
    Buffer<double> scratch;
    Buffer<double> source;  ///< the finest level has none,
    Buffer<double> result;  ///< nor this
  };

  void cycle(std::size_t depth, const double* source, double* result) const;

  Device& device_;
  std::vector<Level> levels_;
};

}  // namespace tonks
