// The direct solve of a Stencil in 1D whose diagonal changes from call to call.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/multigrid.hpp"

namespace tonks {

inline constexpr int kLineScratchArrays = 6;

/// A pivot is at least this fraction of its diagonal, so that a singular line has a finite solution.
inline constexpr double kSmallestPivot = 1e-14;

/// The Thomas algorithm, in one thread.
struct EliminateLine {
  Stencil stencil;
  const double* source;
  double* ratios;
  double* result;

  TONKS_HOST_DEVICE void operator()(i64 /*once*/) const {
    const int count = stencil.nodes.points[0];
    double edge = 0;
    double ratio = 0;
    double value = 0;
    for (int i = 0; i < count; ++i) {
      const double diagonal = stencil.diagonal[i];
      const double inverse =
          diagonal > 0 ? 1 / std::max(diagonal - edge * ratio, kSmallestPivot * diagonal) : 0;
      result[i] = value = (source[i] + edge * value) * inverse;
      edge = stencil.edges[0][i];
      ratios[i] = ratio = edge * inverse;
    }
    for (int i = count - 2; i >= 0; --i) value = result[i] += ratios[i] * value;
  }
};

/// One level of parallel cyclic reduction. Before it, each row couples the nodes at ±stride. After it, the
/// row couples those at ±2·stride.
struct ReduceLine {
  struct Row {
    double diagonal;
    double edge;  ///< to the node at +stride
    double source;
  };

  Stencil stencil;
  const double* source;
  int stride;
  const Row* from;  ///< null on the first level
  Row* to;
  double* result;  ///< null except on the last level

  [[nodiscard]] TONKS_HOST_DEVICE Row row(i64 i) const {
    const int count = stencil.nodes.points[0];
    if (i < 0 || i >= count) return {};
    return from != nullptr ? from[i]
                           : Row{stencil.diagonal[i], i + 1 < count ? stencil.edges[0][i] : 0, source[i]};
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const Row before = row(i - stride);
    const Row own = row(i);
    const Row next = row(i + stride);
    const double lower = before.diagonal > 0 ? before.edge / before.diagonal : 0;
    const double upper = next.diagonal > 0 ? own.edge / next.diagonal : 0;
    const Row reduced{
        std::max(own.diagonal - lower * before.edge - upper * own.edge, kSmallestPivot * stencil.diagonal[i]),
        upper * next.edge, own.source + lower * before.source + upper * next.source};
    to[i] = reduced;
    if (result != nullptr) result[i] = reduced.diagonal > 0 ? reduced.source / reduced.diagonal : 0;
  }
};

/// Leaves out the edge that closes a periodic line. `scratch` has kLineScratchArrays values for each node.
inline void solve_line(Device& device, const Stencil& stencil, const double* source, double* scratch,
                       double* result) {
  if (!device.is_gpu()) return for_each(device, 1, EliminateLine{stencil, source, scratch, result});
  const int count = stencil.nodes.points[0];
  auto* to = reinterpret_cast<ReduceLine::Row*>(scratch);
  ReduceLine::Row* from = to + count;
  for (int stride = 1; stride == 1 || stride < count; stride *= 2, std::swap(from, to))
    for_each(device, count,
             ReduceLine{stencil, source, stride, stride == 1 ? nullptr : from, to,
                        2 * stride >= count ? result : nullptr});
}

}  // namespace tonks
