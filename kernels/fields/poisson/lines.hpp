// The two halves of the direct solve in a box. Each works on all the lines of nodes along one axis.
#pragma once

#include "kernels/fields/poisson/poisson.hpp"

namespace tonks {

/// The index of the first node of each line along an axis.
inline std::vector<int> line_starts(const Extent& nodes, int axis) {
  Extent across = nodes;
  across.points[axis] = 1;
  std::vector<int> starts(across.count());
  for (int line = 0; line < across.count(); ++line) starts[line] = nodes.index(across.point(line));
  return starts;
}

/// Between values on the nodes and the amplitudes of the waves that fit an axis's ends: sines, cosines,
/// quarter waves, or for a periodic axis Hartley's. cuFFT has none of these, so a line is continued by its
/// mirror image and takes a complex transform, with a second line as its imaginary part.
class AxisTransform {
 public:
  /// `work` has room for `work_size` numbers, and may be shared.
  AxisTransform(Device& device, const PotentialView& view, int axis, RealView work);

  static i64 work_size(const Grid& grid, int axis);

  /// `from` may be `to`.
  void forward(RealView from, RealView to) const { run(forward_, from, to); }
  void backward(RealView from, RealView to) const { run(backward_, from, to); }

  /// What −d²/dx² multiplies each wave by.
  [[nodiscard]] const std::vector<double>& eigenvalues() const { return eigenvalues_; }

  /// An element of one array, times a complex number.
  struct Term {
    int index = 0;
    double re = 0;
    double im = 0;
  };

 private:
  struct Tables {
    Buffer<Term> before;  ///< one for each point of the transform
    Buffer<Term> after;   ///< two for each node
  };

  void run(const Tables& tables, RealView from, RealView to) const;

  Device& device_;
  int nodes_;
  int stride_;
  LineLayout layout_;
  RealView work_;
  Buffer<int> starts_;  ///< −1 for a line that only fills up a batch
  std::unique_ptr<LineFourier> fourier_;
  Tables forward_;
  Tables backward_;
  std::vector<double> eigenvalues_;
};

/// Solves −d²φ/dx² + eigenvalue·φ = ρ along each line of a bounded axis. So that a GPU has enough to do at
/// once, a line is cut into segments: these are eliminated side by side, the small system of the nodes
/// between them is solved, and then the segments are filled in.
class Tridiagonal {
 public:
  Tridiagonal(Device& device, const PotentialView& view, int axis, const std::vector<double>& eigenvalues);

  /// `from` may be `to`.
  void solve(RealView from, RealView to) const;

  struct Separator {
    // Of the segment that begins here, when both its ends are held at 0: the values next to its ends,
    // and what a unit at an end adds next to that end and next to the other.
    double first, last, near, far;
    double ratio;  ///< of the elimination among the joints
    double value;
  };

 private:
  Device& device_;
  int cells_;
  int stride_;
  int segments_;
  int longest_;
  double spacing_square_;
  std::array<bool, 2> grounded_;
  Buffer<int> starts_;
  Buffer<double> pivots_;  ///< for each line its diagonal, and then the pivots of a segment
  Buffer<Separator> separators_;
};

}  // namespace tonks
