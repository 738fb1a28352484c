#include "kernels/fields/poisson/modified_rows.hpp"

#include <algorithm>

#include "core/grid/embedded_boundary.hpp"
#include "core/problem/boundary_nodes.hpp"

namespace tonks {
namespace {

i64 line_count(const Grid& grid) { return grid.nodes().count() / grid.nodes().points[direct_axis(grid)]; }

/// The largest number of modified rows. The matrix takes 8·m² bytes, its inversion 2·m³ operations, and its
/// assembly 2·m² operations for each line.
i64 most_modified_rows(const Grid& grid) {
  const i64 nodes = grid.nodes().count();
  const double by_assembly = std::sqrt(4e9 / static_cast<double>(line_count(grid)));
  // A multigrid solve reads each node several hundred times.
  const double by_step = std::sqrt(200.0 * static_cast<double>(nodes));
  return static_cast<i64>(std::min({2500.0, by_assembly, by_step}));
}

/// The rounding error of the method is about 4e-18·εr·(L/dx)², for the longest side L and the shortest edge
/// dx.
bool is_accurate(const Problem& problem) {
  const Grid& grid = problem.grid;
  const double length = grid.longest_side();
  const double contrast =
      std::ranges::max_element(problem.surfaces, {}, &Surface::permittivity)->permittivity - 1;
  return contrast * std::pow(length / grid.smallest_spacing(), 2) <=
         (problem.numerics.precision == Precision::float32 ? 1e11 : 1e9);
}

/// Finds the rows of Gauss's law by applying PotentialView::gauss_residual to unit vectors.
class RowProbe {
 public:
  RowProbe(const Problem& problem, const PotentialView& view)
      : values_(view.nodes.count()),
        source_(values_.size()),
        permittivity_(problem.surfaces.size() + 1, 1),
        robin_(robin_diagonal(problem)),
        plain_(view),
        real_(view) {
    plain_.values = {values_.data()};
    plain_.source = {source_.data()};
    plain_.materials = {};
    real_ = plain_;
    if (!problem.embedded_boundary) return;
    const EmbeddedBoundary& boundary = *problem.embedded_boundary;
    // Gauss's law needs only the coefficients of the edges.
    real_.materials.permittivity = permittivity_.data();
    for (int axis = 0; axis < view.grid.dimensions; ++axis) {
      real_.materials.edge_coefficient[axis] = boundary.edge_coefficient[axis].data();
      if (!boundary.charge_transfer[axis].empty())
        real_.materials.charge_transfer[axis] = boundary.charge_transfer[axis].data();
    }
  }

  /// The node itself, and then its distinct neighbours.
  [[nodiscard]] std::vector<int> stencil(const Index3& node) const {
    std::vector<int> found{plain_.nodes.index(node)};
    for (int way = 0; way < 2 * plain_.grid.dimensions; ++way) {
      const int other = plain_.nodes.index(plain_.beside(node, way / 2, way % 2 * 2 - 1));
      if (plain_.has_edge(node, way / 2, way % 2 * 2 - 1) && std::ranges::count(found, other) == 0)
        found.push_back(other);
    }
    return found;
  }

  double plain(const Index3& node, int column) { return response(plain_, values_[column], node); }
  double real(const Index3& node, int column) {
    const double own = response(real_, values_[column], node);
    return has_robin(column) && column == real_.nodes.index(node)
               ? own + robin_[column] * Metric(real_.grid).inverse_volume_fraction(node)
               : own;
  }
  [[nodiscard]] bool has_robin(int node) const { return !robin_.empty() && robin_[node] > 0; }
  double of_charge(const Index3& node, int column) { return -response(real_, source_[column], node); }

 private:
  /// Per unit of volume, like the rows of the box.
  static double response(const PotentialView& view, double& input, const Index3& node) {
    input = 1;
    const double residual = view.gauss_residual(node);
    input = 0;
    return residual * Metric(view.grid).inverse_volume_fraction(node);
  }

  std::vector<double> values_;
  std::vector<double> source_;
  std::vector<double> permittivity_;
  std::vector<double> robin_;
  PotentialView plain_;
  PotentialView real_;
};

/// The element of A₀ minus that of the Laplacian; see BoxOperator.
double change_at_ends(const PotentialView& view, const LineSystem& lines, const Index3& node, int column) {
  const int j = node[lines.axis];
  if (j != 0 && j != lines.last) return 0;
  Index3 other = node;
  if (!view.grid.bounded[lines.axis]) other[lines.axis] = lines.last - j;
  if (column != view.nodes.index(other)) return 0;
  return (view.grid.bounded[lines.axis] ? lines.at(j).leak / lines.at(j).volume : 1) / lines.spacing_square;
}

/// If all edges of a node have the same coefficient, carry no surface charge and end on free nodes, returns
/// this coefficient. Otherwise returns 0.
double uniform_coefficient(const PotentialView& view, const EmbeddedBoundary* boundary,
                           const std::vector<bool>& fixed, const Index3& node) {
  float common = 0;
  for (int way = 0; way < 2 * view.grid.dimensions; ++way) {
    const int axis = way / 2;
    const int shift = way % 2 * 2 - 1;
    if (!view.has_edge(node, axis, shift)) continue;
    const int other = view.nodes.index(view.beside(node, axis, shift));
    const int edge = shift > 0 ? view.nodes.index(node) : other;
    const float own = boundary != nullptr ? boundary->edge_coefficient[axis][edge] : 1;
    const bool transfers = boundary != nullptr && !boundary->charge_transfer[axis].empty() &&
                           boundary->charge_transfer[axis][edge] != 0;
    if (fixed[other] || (common != 0 && own != common) || transfers) return 0;
    common = own;
  }
  return common;
}

}  // namespace

std::optional<i64> estimate_capacitance_bytes(const Problem& problem) {
  const auto is_conducting_wall = [](const Surface& one) { return !one.is_object() && one.is_conductor(); };
  const int changed_ends = std::ranges::any_of(problem.surfaces, is_conducting_wall) ? 0
                           : problem.grid.is_periodic()                              ? 2
                                                                                     : 1;
  i64 rows = changed_ends * line_count(problem.grid);
  rows = std::max(rows, std::ssize(problem.robin_terms));
  for (std::size_t i = 0; problem.embedded_boundary && i < problem.embedded_boundary->skin.size(); ++i) {
    if (const int skin = problem.embedded_boundary->skin[i]; skin != 0)
      rows += problem.surfaces[skin - 1].is_conductor() ? 1 : 2;
  }
  if (rows > most_modified_rows(problem.grid) || !is_accurate(problem)) return std::nullopt;
  return 8 * rows * (rows + (CapacitanceMatrix::kPlanes + 1) * line_count(problem.grid));
}

std::optional<ModifiedRows> find_modified_rows(const Problem& problem, const PotentialView& view,
                                               const BoxOperator& box) {
  if (box.lines.last < 2 || !is_accurate(problem)) return std::nullopt;
  const std::vector<bool> fixed = conductor_nodes(problem);
  RowProbe probe(problem, view);
  ModifiedRows rows{std::vector<double>(fixed.size())};
  const auto add_row = [&](const Index3& node, int i) {
    const auto of_box = [&](int column) {
      return probe.plain(node, column) + change_at_ends(view, box.lines, node, column);
    };
    const double diagonal = probe.plain(node, i);
    const double scale = diagonal / probe.real(node, i);
    for (const int column : probe.stencil(node)) {
      const double element = scale * probe.real(node, column);
      const double charge = scale * probe.of_charge(node, column);
      if (column == i) rows.scale[i] = scale;
      if (const double more = charge - (column == i ? scale : 0); more != 0)
        rows.known.entries.push_back({-column - 1, more});
      if (fixed[column]) rows.known.entries.push_back({column, -element});
      // The box has φ = 0 on its conducting walls.
      if (view.on_conductor(view.nodes.point(column))) continue;
      const double difference = (fixed[column] ? 0 : element) - of_box(column);
      if (std::abs(difference) > 1e-14 * diagonal) rows.differences.entries.push_back({column, difference});
    }
    if (std::ssize(rows.differences.entries) == rows.differences.starts.back()) return;
    rows.differences.end_row();
    rows.nodes.push_back(i);
  };
  const i64 most = most_modified_rows(view.grid);
  for (int i = 0; i < std::ssize(fixed); ++i, rows.known.end_row()) {
    if (fixed[i]) continue;
    const Index3 node = view.nodes.point(i);
    const bool at_end = node[box.lines.axis] % box.lines.last == 0;
    const double common = at_end || probe.has_robin(i)
                              ? 0
                              : uniform_coefficient(view, problem.embedded_boundary.get(), fixed, node);
    if (common > 0) {
      rows.scale[i] = 1 / common;
    } else {
      add_row(node, i);
    }
    if (std::ssize(rows.nodes) > most) return std::nullopt;
  }
  return rows;
}

}  // namespace tonks
