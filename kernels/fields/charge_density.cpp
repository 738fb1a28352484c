#include "kernels/fields/charge_density.hpp"

#include <bit>
#include <utility>

#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

/// A higher-order shape deposits charge on the ghost nodes behind a wall. This kernel moves that charge to
/// the mirror nodes inside the box, so that a uniform plasma has a uniform density.
///
/// On a wall that emits a species, the mirror image would move the slow particles of this species away from
/// the wall. So their ghost charge is moved in the way that keeps its dipole moment: the wall node gains it
/// twice, and the mirror node loses it.
struct FoldCharge {
  ChargeView charge;
  int walls;   ///< the sides that emit the species of `charge`
  int across;  ///< the kernel runs over the ghost nodes along this axis

  TONKS_HOST_DEVICE void operator()(Index3 point, i64 /*index*/) const {
    point[across] += charge.grid.cells[across] + 1;
    const int index = charge.mesh.index(point);
    Index3 node = make_vec<3>([&](int axis) { return charge.grid.mirror(axis, point[axis]); }).component;
    const int image = charge.mesh.index(node);
    const int high = point[across] == charge.grid.cells[across] + 1 ? 1 : 0;
    const bool emits = (walls >> (2 * across + high) & 1) != 0;
    node[across] = high * charge.grid.cells[across];
    for (int i = 0; image != index && i < charge.count; ++i) {
      u64* charges = charge.sources[i].charges;
      atomic_add(charges[image], emits ? -charges[index] : charges[index]);
      if (emits) atomic_add(charges[charge.mesh.index(node)], 2 * charges[index]);
      charges[index] = 0;
    }
  }
};

/// The surface charge of each species grows for ever. This kernel moves it to ChargeView::carried long before
/// it can overflow.
struct CarrySurfaceCharge {
  static constexpr i64 kCarryFrom = i64{1} << 61;

  const ChargeSource* sources;
  int count;
  double* carried;

  TONKS_HOST_DEVICE void operator()(i64 node) const {
    for (int i = 0; i < count; ++i) {
      const auto own = static_cast<i64>(sources[i].surface_charge[node]);
      if (own > -kCarryFrom && own < kCarryFrom) continue;
      carried[node] += sources[i].per_count * static_cast<double>(own);
      sources[i].surface_charge[node] = 0;
    }
  }
};

struct TakeCharge {
  ChargeView charge;
  RealView values;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    values.set(index, charge(node, index));
  }
};

/// One pass of the binomial filter (¼, ½, ¼) along an axis. Walls mirror the charge, so the filter conserves
/// it. The charge within one cell of an object stays where it is, because it must not cross the surface. So
/// does the charge of a species on the `walls` that emit it.
struct Smooth {
  PotentialView view;
  int axis;
  int walls;
  RealView from;
  RealView to;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    const auto side = [&](int shift) {
      const int other =
          view.nodes.index(view.beside(node, axis, view.has_edge(node, axis, shift) ? shift : -shift));
      const float* level_set = view.materials.shapes.level_set;
      const bool blocked = level_set != nullptr &&
                           std::min(level_set[index], level_set[other]) * view.inverse_spacing[axis] < 1.001;
      const int high = 2 * node[axis] + shift > view.grid.cells[axis] ? 1 : 0;
      const bool at_emitter =
          (walls >> (2 * axis + high) & 1) != 0 &&
          (view.grid.on_wall(node, axis) || node[axis] + shift == high * view.grid.cells[axis]);
      const double value = from[blocked || at_emitter ? index : other];
      if (axis != 0 || !view.grid.is_round()) return value;
      // Two nodes exchange equal volumes, so the filter keeps both the charge and a uniform density.
      const Metric metric(view.grid);
      const double part = metric.node_jacobian(other % view.nodes.points[0]) / metric.node_jacobian(node[0]);
      return from[index] + std::min(part, 1.0) * (value - from[index]);
    };
    to.set(index, 0.5 * from[index] + 0.25 * (side(-1) + side(1)));
  }
};

struct AddCharge {
  RealView part;
  RealView total;

  TONKS_HOST_DEVICE void operator()(i64 i) const { total.set(i, total[i] + part[i]); }
};

bool smooths_on_grid(const Problem& problem) {
  return problem.numerics.smoothing > 0 && !(problem.surfaces.empty() && problem.fluids.empty());
}

bool smooths_in_parts(const Problem& problem) {
  return smooths_on_grid(problem) && std::ranges::any_of(problem.sources, [](const Source& source) {
           return source.surface >= 0 && !source.is_ambient();
         });
}

}  // namespace

ChargeSource charge_source_of(const Population& population) {
  return {.charges = population.charge.data(),
          .surface_charge = {},
          .per_count = population.species.charge * population.density_per_count /
                       scales_of(population.run.problem).charge_density,
          .unstable = population.unstable.data(),
          .unstable_from = population.unstable.size() > 0 ? population.charge_at_phase(2)
                                                          : std::numeric_limits<i64>::max(),
          .unit_bits = std::countr_zero(population.dynamics.unit)};
}

ChargeDensity::ChargeDensity(Device& device, const Problem& problem, const PotentialView& view)
    : device_(device),
      problem_(problem),
      view_(view),
      carried_(device, problem.has(Material::dielectric) ? view.nodes.count() : 0),
      smoothed_(device, smooths_on_grid(problem) ? view.nodes.count() : 0, view.values.precision),
      part_(device, smooths_in_parts(problem) ? view.nodes.count() : 0, view.values.precision) {
  const auto is_uncharged = [](const Surface& surface) { return surface.surface_charge.empty(); };
  if (std::ranges::all_of(problem.surfaces, is_uncharged)) {
    carried_.clear();
    return;
  }
  std::vector<double> initial(carried_.size());
  const double coulombs = coulombs_per_unit(problem);
  for (const Surface& surface : problem.surfaces) {
    for (const auto& [node, charge] : surface.surface_charge) initial[node] += charge / coulombs;
  }
  device.transfer(carried_.data(), initial.data(), initial.size() * sizeof(double));
}

int ChargeDensity::arrays(const Problem& problem) {
  return int{problem.has(Material::dielectric)} + int{smooths_on_grid(problem)} +
         int{smooths_in_parts(problem)};
}

void ChargeDensity::connect(const std::vector<Population>& populations,
                            const ParticleBoundaries& boundaries) {
  std::vector<ChargeSource> sources(populations.size());
  for (int i = 0; i < std::ssize(populations); ++i) {
    sources[i] = charge_source_of(populations[i]);
    sources[i].surface_charge = boundaries.surface_charge(i);
  }
  sources_ = Buffer<ChargeSource>(device_, sources);
  populations_ = &populations;
}

ChargeView ChargeDensity::view() const {
  return {problem_.grid,
          problem_.mesh(),
          sources_.data(),
          static_cast<int>(sources_.size()),
          problem_.fields.background_charge_density / scales_of(problem_).charge_density,
          view_.materials.shapes.level_set,
          carried_.data()};
}

void ChargeDensity::fold(i64 step) {
  // In single precision, a node would need 2⁴⁰ particles of equal weight between two carries to overflow.
  if (carried_.size() > 0 &&
      (problem_.numerics.precision == Precision::float64 || problem_.has_weights() || step % 64 == 0))
    for_each(device_, carried_.size(),
             CarrySurfaceCharge{sources_.data(), static_cast<int>(sources_.size()), carried_.data()});
  // One launch serves neighbouring species that have the same emitters.
  for (int first = 0, end = 0; first < sources_.size(); first = end) {
    while (end < sources_.size() && emitters(end) == emitters(first)) ++end;
    ChargeView some = view();
    some.sources += first;
    some.count = end - first;
    for (int axis = 0; axis < 3; ++axis) {
      Extent ghosts = problem_.mesh();
      ghosts.points[axis] -= view_.nodes.points[axis];
      if (ghosts.points[axis] > 0) for_each_point(device_, ghosts, FoldCharge{some, emitters(first), axis});
    }
  }
}

ChargeView ChargeDensity::counting_view(i64 step) const {
  ChargeView all = view();
  all.unstable_row = static_cast<int>(step % kUnstableSteps);
  return all;
}

void ChargeDensity::take(i64 step) {
  const ChargeView all = counting_view(step);
  const auto walls = [&](int species) { return emitters(species) & ~kObjectsBit; };
  bool in_parts = false;
  for (int i = 0; smoothed_.data() != nullptr && i < sources_.size(); ++i)
    in_parts = in_parts || walls(i) != 0;
  if (!in_parts) return take(all, 0, view_.source);

  // Each species has its own filter. The background goes with the first part, and the carried charge with the
  // last.
  for (int i = 0; i < sources_.size(); ++i) {
    ChargeView one = all;
    one.sources += i;
    one.count = 1;
    if (i > 0) one.background = 0;
    if (i + 1 < sources_.size()) one.carried = nullptr;
    take(one, walls(i), i == 0 ? view_.source : part_.view());
    if (i > 0) for_each(device_, view_.nodes.count(), AddCharge{part_.view(), view_.source});
  }
}

void ChargeDensity::take(const ChargeView& charge, int walls, RealView result) {
  const int passes = smoothed_.data() != nullptr ? problem_.numerics.smoothing * problem_.grid.dimensions : 0;
  RealView from = result;
  RealView to = smoothed_.view();
  if (passes % 2 == 1) std::swap(from, to);
  for_each_point(device_, view_.nodes, TakeCharge{charge, from});
  for (int pass = 0; pass < passes; ++pass, std::swap(from, to))
    for_each_point(device_, view_.nodes, Smooth{view_, pass % problem_.grid.dimensions, walls, from, to});
}

void ChargeDensity::serialize(Archive& archive) {
  tonks::serialize(archive, "fields/carried_surface_charge", device_, carried_, false);
}

}  // namespace tonks
