#include "kernels/fields/poisson/multigrid.hpp"

#include <utility>

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/metric.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/line_solve.hpp"
#include "kernels/fields/poisson/modified_rows.hpp"

namespace tonks {
namespace {

/// One level of the multigrid, on the host.
struct ConductanceGrid {
  Extent nodes;
  std::array<double, 3> spacing;
  std::array<std::vector<float>, 3> edges;
  std::array<std::vector<double>, 3> leaks;  ///< the conductances of the edges that end on a conductor
  std::vector<double> shunts;                ///< the conductances from the nodes to the ground; may be empty

  ConductanceGrid(const Extent& extent, const std::array<double, 3>& sizes, int dimensions)
      : nodes(extent), spacing(sizes) {
    for (int axis = 0; axis < dimensions; ++axis) {
      edges[axis].resize(nodes.count());
      leaks[axis].resize(nodes.count());
    }
  }

  [[nodiscard]] int next(int i, int axis) const {
    Index3 node = nodes.point(i);
    node[axis] = wrap(node[axis] + 1, nodes.points[axis]);
    return nodes.index(node);
  }

  [[nodiscard]] std::vector<double> diagonal() const {
    std::vector<double> sums = shunts;
    sums.resize(nodes.count());
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < std::ssize(edges[axis]); ++i) {
        sums[i] += leaks[axis][i] + edges[axis][i];
        sums[next(i, axis)] += edges[axis][i];
      }
    }
    return sums;
  }

  /// Semi-coarsening: only the axes with the shortest cells are coarsened. The Jacobi sweeps smooth the error
  /// only along these axes.
  [[nodiscard]] Index3 shift() const {
    double shortest = std::numeric_limits<double>::infinity();
    for (int axis = 0; axis < 3; ++axis)
      shortest = nodes.points[axis] > 1 ? std::min(shortest, spacing[axis]) : shortest;
    return make_vec<3>(
               [&](int axis) { return nodes.points[axis] > 1 && spacing[axis] < 1.5 * shortest ? 1 : 0; })
        .component;
  }
};

TONKS_HOST_DEVICE Index3 coarse_node(const Index3& node, const Index3& shift) {
  return {node[0] >> shift[0], node[1] >> shift[1], node[2] >> shift[2]};
}

ConductanceGrid finest_network(const Problem& problem, const std::vector<bool>& fixed) {
  const Grid& grid = problem.grid;
  ConductanceGrid network(grid.nodes(), {grid.spacing(0), grid.spacing(1), grid.spacing(2)}, grid.dimensions);
  network.shunts = robin_diagonal(problem);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double inverse_square = std::pow(grid.smallest_spacing() / grid.spacing(axis), 2);
    for (int i = 0; i < network.nodes.count(); ++i) {
      const Index3 node = network.nodes.point(i);
      const int next = network.next(i, axis);
      if (node[axis] == grid.cells[axis] || (fixed[i] && fixed[next])) continue;
      const double edge =
          Metric(grid).area_fraction(node, axis) * inverse_square *
          (problem.embedded_boundary ? problem.embedded_boundary->edge_coefficient[axis][i] : 1);
      if (fixed[i] || fixed[next]) {
        network.leaks[axis][fixed[i] ? next : i] += edge;
      } else {
        network.edges[axis][i] = static_cast<float>(edge);
      }
    }
  }
  return network;
}

ConductanceGrid coarser(const ConductanceGrid& fine, int dimensions) {
  const Index3 shift = fine.shift();
  const auto points =
      make_vec<3>([&](int axis) { return (fine.nodes.points[axis] + shift[axis]) >> shift[axis]; });
  const auto spacing = make_vec<3>([&](int axis) { return std::ldexp(fine.spacing[axis], shift[axis]); });
  ConductanceGrid coarse({points.component}, spacing.component, dimensions);
  const auto joined = [&](int i) { return coarse.nodes.index(coarse_node(fine.nodes.point(i), shift)); };
  coarse.shunts.resize(fine.shunts.empty() ? 0 : coarse.nodes.count());
  for (int i = 0; i < std::ssize(fine.shunts); ++i) coarse.shunts[joined(i)] += fine.shunts[i];
  for (int axis = 0; axis < dimensions; ++axis) {
    // An edge of twice the length has half the conductance.
    const float factor = shift[axis] == 1 ? 0.5F : 1;
    for (int i = 0; i < fine.nodes.count(); ++i) {
      coarse.leaks[axis][joined(i)] += factor * fine.leaks[axis][i];
      if (joined(fine.next(i, axis)) != joined(i))
        coarse.edges[axis][joined(i)] += factor * fine.edges[axis][i];
    }
  }
  return coarse;
}

/// One weighted Jacobi sweep. A null `from` means x = 0.
struct Relax {
  Stencil stencil;
  double weight;
  const double* source;
  const double* from;
  double* to;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    const double diagonal = stencil.diagonal[i];
    const double residual = source[i] - (from != nullptr ? stencil.times(from, node, i) : 0);
    to[i] = diagonal > 0 ? (from != nullptr ? from[i] : 0) + weight * residual / diagonal : 0;
  }
};

/// The sum of `term(node, i)` over the fine nodes of a coarse node.
template <class Term>
TONKS_HOST_DEVICE double sum_of_merged(const Extent& fine, const Index3& shift, const Index3& at,
                                       const Term& term) {
  const auto end = [&](int axis) { return std::min((at[axis] + 1) << shift[axis], fine.points[axis]); };
  double sum = 0;
  Index3 node;
  for (node[2] = at[2] << shift[2]; node[2] < end(2); ++node[2]) {
    for (node[1] = at[1] << shift[1]; node[1] < end(1); ++node[1]) {
      for (node[0] = at[0] << shift[0]; node[0] < end(0); ++node[0]) sum += term(node, fine.index(node));
    }
  }
  return sum;
}

struct Restrict {
  Stencil fine;
  Index3 shift;
  const double* source;
  const double* guess;
  double* coarse;

  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 index) const {
    coarse[index] = sum_of_merged(fine.nodes, shift, at, [&](const Index3& node, int i) {
      return source[i] - fine.times(guess, node, i);
    });
  }
};

struct RestrictShunts {
  Extent fine;
  Index3 shift;
  const double* fine_shunts;
  const double* plain_diagonal;
  double* shunts;  ///< null on the finest level
  double* diagonal;

  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 index) const {
    const double sum =
        sum_of_merged(fine, shift, at, [&](const Index3& /*node*/, int i) { return fine_shunts[i]; });
    if (shunts != nullptr) shunts[index] = sum;
    diagonal[index] = plain_diagonal[index] + sum;
  }
};

struct Prolong {
  Extent coarse_nodes;
  Index3 shift;
  const double* coarse;
  double* fine;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    fine[i] += coarse[coarse_nodes.index(coarse_node(node, shift))];
  }
};

}  // namespace

DeviceStencil::DeviceStencil(Device& device, const Problem& problem) {
  const ConductanceGrid network = finest_network(problem, std::vector<bool>(problem.grid.nodes().count()));
  diagonal = Buffer<double>(device, network.diagonal());
  stencil = {network.nodes, problem.grid.dimensions, {}, diagonal.data()};
  for (int axis = 0; axis < stencil.dimensions; ++axis)
    stencil.edges[axis] = (edges[axis] = Buffer<float>(device, network.edges[axis])).data();
}

Multigrid::Multigrid(Device& device, const Problem& problem) : device_(device) {
  const int dimensions = problem.grid.dimensions;
  const bool has_shunts = !problem.fluids.empty();
  for (ConductanceGrid network = finest_network(problem, conductor_nodes(problem));;
       network = coarser(network, dimensions)) {
    const i64 count = network.nodes.count();
    const i64 own = levels_.empty() ? 0 : count;
    const bool is_line = levels_.empty() && (count == 1 || (has_shunts && dimensions == 1));
    const std::vector<double> diagonal = network.diagonal();
    Level& level = levels_.emplace_back(Level{.shift = network.shift(),
                                              .diagonal = {device, diagonal},
                                              .scratch = {device, (is_line ? kLineScratchArrays : 1) * count},
                                              .source = {device, own},
                                              .result = {device, own}});
    if (has_shunts) level.plain_diagonal = Buffer<double>(device, diagonal);
    level.stencil = {network.nodes, dimensions, {}, level.diagonal.data()};
    for (int axis = 0; axis < dimensions; ++axis) {
      level.edges[axis] = Buffer<float>(device, network.edges[axis]);
      level.stencil.edges[axis] = level.edges[axis].data();
    }
    if (count == 1 || is_line) break;
  }
}

// Between two cycles, `source` is free to hold the shunts of its level.
void Multigrid::set_shunts(const double* shunts) const {
  const Level* fine = nullptr;
  for (const Level& level : levels_) {
    for_each_point(device_, level.stencil.nodes,
                   RestrictShunts{(fine != nullptr ? *fine : level).stencil.nodes,
                                  fine != nullptr ? fine->shift : Index3{}, shunts,
                                  level.plain_diagonal.data(), level.source.data(), level.diagonal.data()});
    if (std::exchange(fine, &level) != nullptr) shunts = level.source.data();
  }
}

void Multigrid::cycle(std::size_t depth, const double* source, double* result) const {
  const Level& level = levels_[depth];
  const Stencil& stencil = level.stencil;
  const auto relax = [&](double weight, const double* from, double* to) {
    for_each_point(device_, stencil.nodes, Relax{stencil, weight, source, from, to});
  };
  if (levels_.size() == 1) return solve_line(device_, stencil, source, level.scratch.data(), result);
  if (depth + 1 == levels_.size()) return relax(1, nullptr, result);

  // The two Chebyshev weights that damp the upper three quarters of the spectrum of D⁻¹·A, from ½ to 2.
  constexpr std::array<double, 2> kWeights{0.5617, 1.3895};
  const Level& next = levels_[depth + 1];
  relax(kWeights[0], nullptr, level.scratch.data());
  relax(kWeights[1], level.scratch.data(), result);
  for_each_point(device_, next.stencil.nodes,
                 Restrict{stencil, level.shift, source, result, next.source.data()});
  cycle(depth + 1, next.source.data(), next.result.data());
  for_each_point(device_, stencil.nodes,
                 Prolong{next.stencil.nodes, level.shift, next.result.data(), result});
  relax(kWeights[1], result, level.scratch.data());
  relax(kWeights[0], level.scratch.data(), result);
}

}  // namespace tonks
