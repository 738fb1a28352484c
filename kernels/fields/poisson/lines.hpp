// The two parts of the direct solver in box.cpp: the real transforms and the tridiagonal solve. Each part
// works on all lines of nodes along one axis.
#pragma once

#include "kernels/fields/poisson/box_operator.hpp"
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

/// The transforms of AxisModes on a device. cuFFT has none of them, so they are computed with a complex FFT.
/// A bounded line is first extended to 2N points by its mirror image. One FFT transforms two lines, as its
/// real and its imaginary part. On a GPU, a small grid is multiplied by the matrix of the transform instead.
class AxisTransform {
 public:
  /// `work` must hold `work_size` numbers. Several transforms may use the same `work`.
  AxisTransform(Device& device, const PotentialView& view, const AxisModes& modes, RealView work);

  static i64 work_size(const Grid& grid, int axis);

  static bool uses_matrices(const Device& device, const Extent& nodes, int axis);

  [[nodiscard]] bool is_product() const { return fourier_ == nullptr; }
  /// `from` and `to` may be the same array, unless `is_product` is true.
  void forward(RealView from, RealView to) const { run(forward_, from, to); }
  void backward(RealView from, RealView to) const { run(backward_, from, to); }

 private:
  struct Tables {
    Buffer<Term> before;
    Buffer<Term> after;
    RealBuffer matrix;
  };

  void run(const Tables& tables, RealView from, RealView to) const;

  Device& device_;
  Extent extent_;
  int nodes_;
  int stride_;
  LineLayout layout_;
  RealView work_;
  Buffer<int> starts_;  ///< −1 for a line that only pads a batch
  std::unique_ptr<LineFourier> fourier_;
  Tables forward_;
  Tables backward_;
};

/// Solves the tridiagonal systems of all lines of a BoxOperator.
class LineSolver {
 public:
  virtual ~LineSolver() = default;
  /// `from` and `to` may be the same array.
  virtual void solve(RealView from, RealView to) const = 0;
};

/// The solver for the lines of a round grid.
std::unique_ptr<LineSolver> radial_lines(Device& device, const BoxOperator& box);

/// The product of each line of a grid with a matrix in the layout of AxisModes::matrix.
struct LineProduct {
  const void* matrix;
  int nodes;
  int lines;
  int stride;
  RealView from;
  RealView to;
};

namespace cuda {
void multiply_lines(Device& device, const LineProduct& task);

/// The solver for short lines, with one warp for each line. Returns null if the lines are too long or too
/// many for it.
std::unique_ptr<LineSolver> warp_lines(Device& device, const PotentialView& view, const BoxOperator& box);
}  // namespace cuda

/// The partitioned tridiagonal solver (a Schur complement method), for the lines of a Cartesian grid.
///
/// To give a GPU enough parallel work, separator nodes divide a line of N cells into about √N segments:
/// 1. Eliminate the inner nodes of all segments, in parallel.
/// 2. Solve the small tridiagonal system of the separators, by the Thomas algorithm.
/// 3. Solve for the inner nodes of all segments, in parallel, with the known values at the separators.
class PartitionedLines final : public LineSolver {
 public:
  PartitionedLines(Device& device, const PotentialView& view, const BoxOperator& box);

  void solve(RealView from, RealView to) const override;

  struct Separator {
    // These four values describe the segment that begins at this separator. `first` and `last` are φ on the
    // first and the last inner node, if φ = 0 at both ends. `near` and `far` are the responses to φ = 1 at
    // one end, on the inner node next to the same end and next to the other end.
    double first, last, near, far;
    double ratio;  ///< the multiplier of the back substitution in the system of the separators
    double value;
  };

 private:
  Device& device_;
  int cells_;
  int stride_;
  int segments_;
  int longest_;
  double spacing_square_;
  std::array<LineSystem::End, 2> ends_;
  Buffer<int> starts_;
  Buffer<double> pivots_;  ///< for each line: the diagonal element, and then the inverse pivots of a segment
  Buffer<Separator> separators_;
};

/// The three parts of a direct solve with a BoxOperator. The spectrum has the layout of the nodes.
class BoxSolver {
 public:
  BoxSolver(Device& device, const PotentialView& view, const BoxOperator& box);

  /// Transforms `from`. The spectrum is in `to`, or in an array of this class, or in `from` if there are no
  /// transforms. Returns this array.
  [[nodiscard]] RealView forward(RealView from, RealView to) const;
  /// `from` and `to` may be the same array.
  void solve_lines(RealView from, RealView to) const { lines_->solve(from, to); }
  /// Transforms the `spectrum` that `forward` has returned for the same `to`, back into `to`.
  void backward(RealView spectrum, RealView to) const;

 private:
  [[nodiscard]] RealView transform(bool is_forward, RealView from, RealView place, RealView to) const;

  RealBuffer work_;
  RealBuffer other_;
  std::vector<AxisTransform> transforms_;
  std::unique_ptr<LineSolver> lines_;
};

}  // namespace tonks
