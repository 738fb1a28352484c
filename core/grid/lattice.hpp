// The lattices on which formulas are sampled. A cell of such a lattice is called a part.
#pragma once

#include <vector>

#include "core/base/formula.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// Divides each grid cell into equal parts, as finely as a total of `budget` parts allows. Each cell has at
/// least one part. The exception is an axis on which no formula depends: the whole axis is a single part.
Extent refine(const Grid& grid, const std::vector<const Formula*>& formulas, i64 budget);

/// The lattice on which a density is piecewise constant. It serves both to count and to place the particles.
Extent density_lattice(const Grid& grid, const Formula& density);

/// The points of the table from which particles interpolate an external field. The points include both ends
/// of each axis along which the field varies.
Extent field_lattice(const Grid& grid, const ExternalField& field);

/// The `field_lattice`, without the points that linear interpolation reproduces within the relative
/// `tolerance`. A small table stays in the caches.
Extent coarsened_lattice(const Grid& grid, const ExternalField& field, double tolerance);

/// The coordinates of the point with the index `at` in a `field_lattice`. The index may be fractional.
TONKS_HOST_DEVICE SpacetimePoint lattice_point(const Grid& grid, const Extent& lattice,
                                               const std::array<double, 3>& at, double time) {
  SpacetimePoint point{0, 0, 0, time};
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] = grid.coordinate(axis, at[axis] / std::max(lattice.points[axis] - 1, 1));
  }
  return point;
}

/// The formula that interpolates linearly between values on the points of such a lattice.
Formula interpolated(const Grid& grid, const Extent& lattice, std::vector<double> values);

/// The formula that interpolates a function between the points of such a lattice.
template <class Function>
Formula sampled(const Grid& grid, const Extent& lattice, const Function& function) {
  std::vector<double> values(lattice.count());
  for (int i = 0; i < lattice.count(); ++i) {
    const Index3 at = lattice.point(i);
    values[i] = function(lattice_point(grid, lattice, {1.0 * at[0], 1.0 * at[1], 1.0 * at[2]}, 0));
  }
  return interpolated(grid, lattice, std::move(values));
}

/// The centre of a part, at t = 0. So a formula is never sampled at a discontinuity on the face of a cell.
SpacetimePoint midpoint(const Grid& grid, const Extent& lattice, int index);

/// Evaluates a formula at the midpoints of a lattice, one row along x at a time. This gives the bits of
/// Formula::operator(), but is many times faster.
class RowSampler {
 public:
  RowSampler(const Grid& grid, const Extent& lattice, const Formula& formula, double time = 0);

  /// The value at the midpoint with this index. Ask for the indices in rising order.
  double operator()(int index) {
    if (index < first_ || index >= first_ + length_) evaluate_from(index);
    return stack_[0].values[stack_[0].uniform ? 0 : index - first_];
  }

 private:
  static constexpr int kLongestRun = 256;
  struct Run {
    std::array<double, kLongestRun> values;
    bool uniform;  ///< if true, only the first value is set
  };

  void evaluate_from(int index);
  void spread(Run& run) const;

  const Grid& grid_;
  Extent lattice_;
  const Formula& formula_;
  double time_;
  std::vector<Run> stack_;
  int first_ = 0;
  int length_ = 0;
};

}  // namespace tonks
