#include "kernels/fields/poisson/multigrid.hpp"

#include <span>
#include <utility>

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/boundary_nodes.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/line_solve.hpp"
#include "kernels/fields/poisson/multigrid_kernels.hpp"

#ifdef __CUDACC__
#include "kernels/fields/poisson/cuda/small_levels.cuh"
#endif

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
                                              .edges = {},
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
  std::vector<LevelView> small;
  for (const Level& level : std::span(levels_).subspan(1)) {
    if (device.is_gpu() && level.stencil.nodes.count() <= kLargestSmallLevel)
      small.push_back({level.stencil, level.shift, level.diagonal.data(), level.plain_diagonal.data(),
                       level.scratch.data(), level.source.data(), level.result.data()});
  }
  small_levels_ = Buffer<LevelView>(device, small);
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
#ifdef __CUDACC__
    if (&level == levels_.data() + levels_.size() - small_levels_.size())
      return cuda::in_one_block(device_, cuda::restrict_small_shunts, small_levels_);
#endif
  }
}

void Multigrid::cycle(std::size_t depth, const double* source, double* result) const {
  const Level& level = levels_[depth];
  const Stencil& stencil = level.stencil;
  const auto relax = [&](double weight, const double* from, double* to) {
    for_each_point(device_, stencil.nodes, Relax{stencil, weight, source, from, to});
  };
  if (levels_.size() == 1) return solve_line(device_, stencil, source, level.scratch.data(), result);
#ifdef __CUDACC__
  if (depth + small_levels_.size() == levels_.size())
    return cuda::in_one_block(device_, cuda::cycle_small_levels, small_levels_);
#endif
  if (depth + 1 == levels_.size()) return relax(1, nullptr, result);

  const Level& next = levels_[depth + 1];
  relax(kOuterWeight, nullptr, level.scratch.data());
  relax(kInnerWeight, level.scratch.data(), result);
  for_each_point(device_, next.stencil.nodes,
                 Restrict{stencil, level.shift, source, result, next.source.data()});
  cycle(depth + 1, next.source.data(), next.result.data());
  for_each_point(device_, stencil.nodes,
                 Prolong{next.stencil.nodes, level.shift, next.result.data(), result});
  relax(kInnerWeight, result, level.scratch.data());
  relax(kOuterWeight, level.scratch.data(), result);
}

}  // namespace tonks
