// The Laplacian of a box without objects, in the form that the direct solvers use. Real transforms along all
// axes except one, the direct axis x, turn ∇²φ = −ρ into
//   −d²φ_k/dx² + λ_k·φ_k = ρ_k
// for each mode k. λ_k is the sum of the eigenvalues of the transformed axes. Each mode gives one tridiagonal
// system. This file describes the transforms and the systems on the host.
#pragma once

#include <vector>

#include "core/physics/poisson.hpp"

namespace tonks {

/// Element `index` of an array, multiplied by the complex number re + i·im.
struct Term {
  int index = 0;
  double re = 0;
  double im = 0;
};

/// A real transform, written as a complex FFT with one step before it and one after it.
struct TransformTerms {
  std::vector<Term> before;  ///< one term for each input point of the FFT
  std::vector<Term> after;   ///< two terms for each node
};

/// The real transform along one axis that diagonalises the three-point difference −d²/dx². The boundary
/// conditions select the transform. With N cells, node j and mode k, the basis functions are:
///   Dirichlet at both ends:   DST-I,     sin(π·k·j/N)
///   Neumann at both ends:     DCT-I,     cos(π·k·j/N)
///   Neumann and Dirichlet:    DCT-III,   cos(π·(k + ½)·j/N)
///   periodic:                 Hartley,   cos(2π·k·j/N) + sin(2π·k·j/N)
struct AxisModes {
  AxisModes(const PotentialView& view, int along);

  /// The transform as a square matrix. Element (output, input) is at input·nodes + output.
  [[nodiscard]] std::vector<double> matrix(const TransformTerms& terms) const;

  int axis;
  int nodes;
  TransformTerms forward;
  TransformTerms backward;
  std::vector<double> eigenvalues;  ///< λ = (2/dx)²·sin²(κ·dx/2) of each mode, where κ is its wavenumber
};

/// The equations along the direct axis. For node j of a line with the eigenvalue λ:
///   −φ(j − 1) + [V(j)·(2 + λ·dx²) + leak(j)]·φ(j) − φ(j + 1) = V(j)·dx²·ρ(j).
/// V is 1 and the leak is 0, except at the two ends. An end has only one neighbour.
///
/// On a round grid, the direct axis is r. V is then the volume of Metric, and each difference of potentials
/// has the area A of its face:
///   A(j − ½)·(φ(j) − φ(j − 1)) + A(j + ½)·(φ(j) − φ(j + 1)) + [V(j)·λ·dx² + leak(j)]·φ(j) = V(j)·dx²·ρ(j).
struct LineSystem {
  struct End {
    bool grounded = false;  ///< φ = 0
    double volume = 1;
    double leak = 0;
  };

  [[nodiscard]] End at(int j) const {
    return j == 0 ? ends[0] : j == last ? ends[1] : End{.volume = is_round() ? volumes[j] : 1};
  }
  [[nodiscard]] bool is_round() const { return !areas.empty(); }
  /// A(j − ½), for j from 0 to `last` + 1.
  [[nodiscard]] double area_before(int j) const { return is_round() ? areas[j] : 1; }
  /// The inverse pivots p of the Thomas algorithm, which is
  ///   y(j) = p(j)·(V(j)·dx²·ρ(j) + A(j − ½)·y(j − 1)),   and then   φ(j) = y(j) + p(j)·A(j + ½)·φ(j + 1).
  [[nodiscard]] std::vector<double> inverse_pivots(double eigenvalue) const;

  int axis = 0;
  int last = 0;  ///< the index of the last node
  double spacing_square = 1;
  std::array<End, 2> ends;
  std::vector<double> volumes{};  ///< these two are empty on a Cartesian grid
  std::vector<double> areas{};
};

/// The radial axis, or else the last bounded axis, or else the longest axis.
int direct_axis(const Grid& grid);

/// If no wall is a conductor, the Laplacian is singular, and the operator differs from it at the ends of the
/// direct axis. A periodic axis is cut there, and a symmetry plane gets a leak. The capacitance matrix
/// corrects these rows.
struct BoxOperator {
  explicit BoxOperator(const PotentialView& view);

  std::vector<AxisModes> transforms;
  LineSystem lines;
  std::vector<double> eigenvalues;  ///< of each line; the mode of the first transform varies fastest
};

}  // namespace tonks
