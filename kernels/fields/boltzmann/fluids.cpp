#include "kernels/fields/boltzmann/fluids.hpp"

#include "core/grid/embedded_boundary.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/reduce.hpp"

namespace tonks {
namespace {

using SurfacePatch = Fluids::SurfacePatch;

std::vector<SurfacePatch> patches_of(const Problem& problem, int index) {
  const Grid& grid = problem.grid;
  const Surface& surface = problem.surfaces[index];
  const EmbeddedBoundary* objects = problem.embedded_boundary.get();
  std::vector<SurfacePatch> patches;
  if (surface.is_object()) {
    for (const Facet& facet : facets_of(grid, *objects, index))
      patches.push_back({facet.inner, facet.outer, facet.area});
    // Where a dielectric meets a conducting wall, the wall has the node.
    for (int k = 0; !surface.is_conductor() && !problem.surfaces[k].is_object(); ++k) {
      if (!problem.surfaces[k].is_conductor()) continue;
      const std::vector<int> own = nodes_of(grid, problem.surfaces, objects, k);
      std::erase_if(patches,
                    [&](const SurfacePatch& one) { return std::ranges::binary_search(own, one.node); });
    }
    return patches;
  }
  const int axis = surface.side / 2;
  const double face = Metric(grid).cell_volume() / grid.spacing(axis);
  for (const Index3& node : side_nodes(grid, surface.side)) {
    const int i = grid.nodes().index(node);
    if (objects != nullptr && objects->owner[i] != 0) continue;
    patches.push_back({i, i + (surface.side % 2 == 0 ? 1 : -1) * grid.nodes().stride(axis),
                       face * Metric(grid).wall_fraction(node, axis)});
  }
  // A node on an edge of the box has the potential of only one conductor.
  if (surface.is_conductor()) {
    const std::vector<int> own = nodes_of(grid, problem.surfaces, objects, index);
    std::erase_if(patches,
                  [&](const SurfacePatch& one) { return !std::ranges::binary_search(own, one.node); });
  }
  return patches;
}

/// Whether the flux to a surface changes its potential.
bool responds(const Surface& surface) {
  return surface.has_circuit() || surface.material == Material::dielectric;
}

/// A conductor with a given potential may attract the fluid, and its Boltzmann factor then has no meaning. So
/// it has at most the density of the next node in the plasma.
TONKS_HOST_DEVICE BoltzmannState limited_state(const FluidView& fluid, RealView potential, int node,
                                               int limiter) {
  return {std::min(fluid.x_per_potential * potential[node], fluid.x_per_potential * potential[limiter]),
          fluid.index};
}

struct AddSurfaceCharge {
  PotentialView view;
  const double* surface_charge;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    view.source.set(i, view.source[i] + surface_charge[i] * Metric(view.grid).inverse_volume_fraction(node));
  }
};

struct SettleNodes {
  PotentialView view;
  FluidCharge charge;
  const int* limiters;
  double cell_volume;
  double* surface_charge;  ///< may be null
  double* densities;
  double* charge_density;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    const double per_volume = Metric(view.grid).inverse_volume_fraction(node);
    const bool on_dielectric = surface_charge != nullptr && view.materials.shapes.owner[i] != 0 &&
                               view.materials.permittivity_at(static_cast<int>(i)) > 0;
    double sum = 0;
    for (int k = 0; k < charge.count; ++k) {
      const FluidView& fluid = charge.fluids[k];
      const BoltzmannState state = limited_state(fluid, view.values, static_cast<int>(i), limiters[i]);
      const double own = charge.volumes[i] * per_volume * fluid.charge_density * state.density;
      sum += own;
      densities[k * view.nodes.count() + i] = own / (fluid.charge * cell_volume);
      if (on_dielectric)
        surface_charge[i] += charge.steps * fluid.areas[i] * fluid.flux * fluid.charge * state.flux;
    }
    view.source.set(i, view.source[i] + sum);
    charge_density[i] = sum + (on_dielectric ? surface_charge[i] * per_volume : 0);
  }
};

struct FluxOfSurfacePatch {
  RealView potential;
  const FluidView* fluids;
  int surfaces;
  const SurfacePatch* patches;
  const int* starts;

  TONKS_HOST_DEVICE Vec<double, 2> operator()(int row, i64 k) const {
    if (k >= starts[row + 1] - starts[row]) return {};
    const SurfacePatch patch = patches[starts[row] + k];
    const FluidView& fluid = fluids[row / surfaces];
    const BoltzmannState state = limited_state(fluid, potential, patch.node, patch.inner);
    const double particles = patch.area * fluid.flux * state.flux;
    return {{particles, 2 * state.temperature * particles}};
  }
};

struct AddToTotals {
  FluidCharge charge;
  int surfaces;
  double coulombs;
  const Vec<double, 2>* taken;
  Vec<double, 2>* totals;
  double* absorbed_charge;

  TONKS_HOST_DEVICE void operator()(i64 surface) const {
    double sum = 0;
    for (int k = 0; k < charge.count; ++k) {
      const i64 row = i64{k} * surfaces + surface;
      totals[row] = totals[row] + charge.steps * taken[row];
      sum += totals[row][0] * charge.fluids[k].charge * coulombs;
    }
    absorbed_charge[surface] = sum;
  }
};

struct NumberOnNode {
  Grid grid;
  const double* densities;

  TONKS_HOST_DEVICE double operator()(int fluid, i64 i) const {
    return densities[fluid * grid.nodes().count() + i] *
           Metric(grid).volume_fraction(grid.nodes().point(static_cast<int>(i)));
  }
};

}  // namespace

Fluids::Fluids(Device& device, const Problem& problem, const PotentialView& view)
    : device_(device),
      problem_(problem),
      view_(view),
      sum_nodes_(device, view.nodes.count(), static_cast<int>(problem.fluids.size())),
      taken_(device, std::ssize(problem.fluids) * std::ssize(problem.surfaces)),
      totals_(device, taken_.size()),
      absorbed_charge_(device, std::ssize(problem.surfaces)),
      surface_charge_(device, problem.has(Material::dielectric) ? view.nodes.count() : 0),
      densities_(device, std::ssize(problem.fluids) * view.nodes.count()),
      charge_density_(device, view.nodes.count()),
      total_rows_(device, taken_.size()),
      number_rows_(device, std::ssize(problem.fluids)) {
  const i64 nodes = view.nodes.count();
  const EmbeddedBoundary* objects = problem.embedded_boundary.get();
  std::vector<double> volumes(nodes);
  std::vector<int> limiters(nodes);
  for (int i = 0; i < nodes; ++i) {
    const bool is_buried = objects != nullptr && objects->owner[i] != 0 && objects->skin[i] == 0;
    const double open = objects == nullptr ? 1 : is_buried ? 0 : open_fraction(objects->level_set[i]);
    volumes[limiters[i] = i] = open * Metric(problem.grid).volume_fraction(view.nodes.point(i));
  }
  std::vector<double> areas(std::ssize(problem.fluids) * nodes);
  std::vector<SurfacePatch> patches;
  std::vector<int> starts{0};
  i64 longest = 1;
  for (int k = 0; k < std::ssize(problem.fluids); ++k) {
    for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
      const Surface& surface = problem.surfaces[index];
      for (SurfacePatch one : patches_of(problem, index)) {
        if (responds(surface) || !surface.is_conductor()) one.inner = one.node;
        if (limiters[one.node] == one.node) limiters[one.node] = one.inner;
        if (!surface.takes_fluid(k)) continue;
        if (responds(surface)) areas[k * nodes + one.node] += one.area;
        patches.push_back(one);
      }
      longest = std::max(longest, std::ssize(patches) - starts.back());
      starts.push_back(static_cast<int>(patches.size()));
    }
  }
  volumes_ = Buffer<double>(device, volumes);
  areas_ = Buffer<double>(device, areas);
  limiters_ = Buffer<int>(device, limiters);
  patches_ = Buffer<SurfacePatch>(device, patches);
  starts_ = Buffer<int>(device, starts);
  sum_patches_ = Summation<Vec<double, 2>>(device, longest, static_cast<int>(taken_.size()));
  const Scales scales = scales_of(problem);
  std::vector<FluidView> fluids;
  for (const Fluid& one : problem.fluids) {
    fluids.push_back({one.polytropic_index, -one.charge * scales.potential / one.temperature,
                      one.charge * one.density / scales.charge_density,
                      one.density * std::sqrt(one.temperature / (2 * kPi * one.mass)) * problem.time_step,
                      one.charge / coulombs_per_unit(problem), areas_.data() + std::ssize(fluids) * nodes});
  }
  fluids_ = Buffer<FluidView>(device, fluids);
  totals_.clear();
  absorbed_charge_.clear();
  surface_charge_.clear();
}

i64 Fluids::bytes(const Problem& problem) {
  return problem.grid.nodes().count() *
         (16 * std::ssize(problem.fluids) + (problem.has(Material::dielectric) ? 28 : 20));
}

FluidCharge Fluids::charge(i64 step) const {
  return {fluids_.data(), static_cast<int>(fluids_.size()), volumes_.data(), step > 0 ? 1.0 : 0.0};
}

void Fluids::add_surface_charge() const {
  if (surface_charge_.size() > 0)
    for_each_point(device_, view_.nodes, AddSurfaceCharge{view_, surface_charge_.data()});
}

void Fluids::settle(i64 step) {
  for_each_point(device_, view_.nodes,
                 SettleNodes{view_, charge(step), limiters_.data(), Metric(problem_.grid).cell_volume(),
                             surface_charge_.data(), densities_.data(), charge_density_.data()});
  const auto surfaces = static_cast<int>(problem_.surfaces.size());
  if (surfaces == 0) return;
  sum_patches_(FluxOfSurfacePatch{view_.values, fluids_.data(), surfaces, patches_.data(), starts_.data()},
               taken_.data());
  for_each(device_, surfaces,
           AddToTotals{charge(step), surfaces, coulombs_per_unit(problem_), taken_.data(), totals_.data(),
                       absorbed_charge_.data()});
}

void Fluids::serialize(Archive& archive) {
  tonks::serialize(archive, "fluids/absorbed", device_, totals_);
  tonks::serialize(archive, "fluids/absorbed_charge", device_, absorbed_charge_);
  tonks::serialize(archive, "fluids/surface_charge", device_, surface_charge_);
}

void Fluids::record_history(i64 row) {
  total_rows_.store(row, totals_);
  sum_nodes_(NumberOnNode{problem_.grid, densities_.data()}, number_rows_.row(row));
}

void Fluids::read_history(std::span<HistoryRow> rows) const {
  const std::vector<Vec<double, 2>> totals = total_rows_.download(std::ssize(rows));
  const std::vector<double> numbers = number_rows_.download(std::ssize(rows));
  auto total = totals.begin();
  auto number = numbers.begin();
  for (HistoryRow& row : rows) {
    for (const Fluid& fluid : problem_.fluids) {
      HistoryRow::OfFluid& own =
          row.fluids.emplace_back(HistoryRow::OfFluid{*number++ * Metric(problem_.grid).cell_volume()});
      for (std::size_t k = 0; k < problem_.surfaces.size(); ++k, ++total)
        own.at_surfaces.push_back({(*total)[0], (*total)[0] * fluid.charge, (*total)[1] * fluid.temperature});
    }
  }
}

}  // namespace tonks
