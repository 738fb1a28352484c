// The two parts of the direct solver in box.cpp: the real transforms and the tridiagonal solve. Each part
// works on all lines of nodes along one axis.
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

/// The real transform along one axis that diagonalises the three-point difference −d²/dx². The boundary
/// conditions select the transform. With N cells, node j and mode k, the basis functions are:
///   Dirichlet at both ends:   DST-I,     sin(π·k·j/N)
///   Neumann at both ends:     DCT-I,     cos(π·k·j/N)
///   Neumann and Dirichlet:    DCT-III,   cos(π·(k + ½)·j/N)
///   periodic:                 Hartley,   cos(2π·k·j/N) + sin(2π·k·j/N)
/// cuFFT has none of these transforms, so they are computed with a complex FFT. A bounded line is first
/// extended to 2N points by its mirror image. One FFT transforms two lines, as its real and its imaginary
/// part.
class AxisTransform {
 public:
  /// `work` must hold `work_size` numbers. Several transforms may use the same `work`.
  AxisTransform(Device& device, const PotentialView& view, int axis, RealView work);

  static i64 work_size(const Grid& grid, int axis);

  /// `from` and `to` may be the same array.
  void forward(RealView from, RealView to) const { run(forward_, from, to); }
  void backward(RealView from, RealView to) const { run(backward_, from, to); }

  /// The eigenvalue of −d²/dx² for each mode: λ = (2/dx)²·sin²(κ·dx/2), where κ is the wavenumber.
  [[nodiscard]] const std::vector<double>& eigenvalues() const { return eigenvalues_; }

  /// Element `index` of an array, multiplied by the complex number re + i·im.
  struct Term {
    int index = 0;
    double re = 0;
    double im = 0;
  };

 private:
  struct Tables {
    Buffer<Term> before;  ///< one term for each input point of the FFT
    Buffer<Term> after;   ///< two terms for each node
  };

  void run(const Tables& tables, RealView from, RealView to) const;

  Device& device_;
  int nodes_;
  int stride_;
  LineLayout layout_;
  RealView work_;
  Buffer<int> starts_;  ///< −1 for a line that only pads a batch
  std::unique_ptr<LineFourier> fourier_;
  Tables forward_;
  Tables backward_;
  std::vector<double> eigenvalues_;
};

/// The partitioned tridiagonal solver (a Schur complement method).
/// For each line along a bounded axis, it solves
///   −φ(j − 1) + (2 + λ·dx²)·φ(j) − φ(j + 1) = dx²·ρ(j),
/// where λ is the eigenvalue of the line. A conductor has φ = 0 (Dirichlet), and a symmetry plane has
/// dφ/dx = 0 (Neumann).
///
/// To give a GPU enough parallel work, separator nodes divide a line of N cells into about √N segments:
/// 1. Eliminate the inner nodes of all segments, in parallel.
/// 2. Solve the small tridiagonal system of the separators, by the Thomas algorithm.
/// 3. Solve for the inner nodes of all segments, in parallel, with the known values at the separators.
class Tridiagonal {
 public:
  Tridiagonal(Device& device, const PotentialView& view, int axis, const std::vector<double>& eigenvalues);

  /// `from` and `to` may be the same array.
  void solve(RealView from, RealView to) const;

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
  std::array<bool, 2> grounded_;
  Buffer<int> starts_;
  Buffer<double> pivots_;  ///< for each line: the diagonal element, and then the inverse pivots of a segment
  Buffer<Separator> separators_;
};

}  // namespace tonks
