// Poisson's equation with objects, as a correction of the equation of the empty box.
//
// Gauss's law on the free nodes is A·φ = b, where b contains the charge and the potentials of the conductors.
// Each row is divided by its diagonal element, and multiplied by that of the box. Then the rows in vacuum and
// inside a dielectric equal the rows of the BoxOperator A₀. Only m rows next to the surfaces differ:
//   A = A₀ + E·D.
// D holds the differences of these rows, and E puts them at their nodes. The nodes of conducting objects keep
// the rows of A₀. No free node reads them, so their values do not matter.
#pragma once

#include <optional>
#include <vector>

#include "core/problem/problem.hpp"
#include "kernels/fields/poisson/box_operator.hpp"

namespace tonks {

struct SparseEntry {
  int column;
  double value;
};

/// A matrix in the compressed sparse row (CSR) format.
struct SparseRows {
  std::vector<int> starts{0};
  std::vector<SparseEntry> entries;

  void end_row() { starts.push_back(static_cast<int>(entries.size())); }
};

struct ModifiedRows {
  /// b(i) = scale(i)·ρ(i) + the row i of `known`. The scale is 0 on a conductor.
  std::vector<double> scale;
  /// A column j ≥ 0 stands for φ(j) on a conductor, and a column j < 0 for ρ(−j − 1).
  SparseRows known;
  std::vector<int> nodes;  ///< E
  SparseRows differences;  ///< D
};

/// About the bytes of the CapacitanceMatrix, or nothing if there will probably be none.
std::optional<i64> estimate_capacitance_bytes(const Problem& problem);

/// Returns nothing if the capacitance matrix would cost more than the iterative solver, or be less accurate.
/// The choice depends only on the deck.
std::optional<ModifiedRows> find_modified_rows(const Problem& problem, const PotentialView& view,
                                               const BoxOperator& box);

/// D and E in the spectrum of the BoxOperator, where a node is a plane and a mode. A row of D touches at most
/// three planes.
struct CapacitanceMatrix {
  static constexpr int kPlanes = 3;

  CapacitanceMatrix(const ModifiedRows& rows, const Extent& nodes, const BoxOperator& box);

  std::vector<int> row_planes;    ///< kPlanes for each row
  std::vector<double> row_modes;  ///< for each of these: the factors of the modes in D·y
  /// The columns of E, in the order of their planes. Plane `planes[p]` has those from `starts[p]` on.
  std::vector<int> planes;
  std::vector<int> starts;
  std::vector<double> column_modes;  ///< for each column: the spectrum of a unit density on its node
  /// The inverse of C = I + D·A₀⁻¹·E, row by row. The rows and columns of ModifiedRows are in the order of
  /// the planes here too.
  std::vector<double> inverse;
};

}  // namespace tonks
