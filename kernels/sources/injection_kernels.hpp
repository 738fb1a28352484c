// The kernels of an Injector. Draw samples the new particles, and Inject puts them into their species.
#pragma once

#include "core/grid/density_map.hpp"
#include "kernels/sources/injector.hpp"

namespace tonks {

/// Samples the starting positions of the particles of a source.
struct Birthplace {
  LevelSetView shapes;
  DensityMap map;
  int surface;
  int side;             ///< −1 unless the source is on a wall
  const Facet* facets;  ///< null unless the source is on an object
  bool radial_weights;

  TONKS_HOST_DEVICE Hit operator()(const std::array<u64, 6>& words) const {
    const Grid& grid = shapes.grid;
    std::array<double, 3> fraction = map({to_uniform(words[0]), to_uniform(words[1]), to_uniform(words[2])});
    Hit hit{surface};
    if (facets != nullptr) {
      const Facet facet =
          facets[std::min(static_cast<int>(fraction[0] * map.lattice.points[0]), map.lattice.points[0] - 1)];
      hit.point = facet.middle;
      for_axes(grid.dimensions, [&](int axis) { hit.point[axis] += to_uniform(words[3 + axis]) - 0.5; });
      if (grid.is_round()) {
        const auto [low, high] = facet.radial_range(grid);
        const double uniform = to_uniform(words[3]);
        hit.point[0] =
            radial_weights ? low + (high - low) * uniform : Metric(grid).by_volume(low, high, uniform);
      }
      project_to_surface(hit);
      return hit;
    }
    if (grid.is_round() && !radial_weights) fraction[0] = map.even_in_volume(grid, fraction[0]);
    for_axes(grid.dimensions, [&](int axis) {
      const bool across = side >= 0 && axis == side / 2;
      hit.point[axis] = (across ? side % 2 : fraction[axis]) * grid.cells[axis];
      hit.normal[axis] = across ? 1 - 2 * (side % 2) : 0;
    });
    return hit;
  }

  /// Moves a point along the normal until it is just outside the object (Newton's method on the level set).
  TONKS_HOST_DEVICE void project_to_surface(Hit& hit) const {
    const Grid& grid = shapes.grid;
    TONKS_NO_UNROLL
    for (int round = 0; round < 6; ++round) {
      hit.normal = shapes.normal(hit.point);
      const Vec3<double> way = make_vec<3>([&](int axis) { return hit.normal[axis] / grid.spacing(axis); });
      const LevelSetView::Cell cell(shapes, hit.point);
      double slope = 0;
      for_axes(grid.dimensions, [&](int axis) { slope += way[axis] * cell.at(axis); });
      if (slope > 0) hit.point = into_box(grid, multiply_add((1e-4 - cell.at(-1)) / slope, way, hit.point));
    }
  }
};

struct Draw {
  Injection planned;
  double velocity_unit;
  double mass;
  double inverse_c_squared;
  Birthplace birthplace;
  RandomStream places;  ///< the same for all products, so that a pair is created at one position
  RandomStream velocities;
  std::array<FormulaView, 3> temperature;
  std::array<FormulaView, 3> drift;
  i64 first;  ///< the first of this rank's particles that is drawn
  Newborn* drawn;
  i64 numbered;  ///< the number of particles of the species that were loaded or injected before
  const i64* tracked;
  i64 tracks;
  double start;
  double duration;
  double weight_per_jacobian;  ///< 0 unless the weights grow with r
  const Newborn* listed;  ///< this rank's part of the source's list, which replaces the formulas; or null
  VelocitySampler sampler;

  [[nodiscard]] TONKS_HOST_DEVICE int track_of(i64 number) const {
    i64 low = 0;
    for (i64 high = tracks; low < high;) {
      const i64 middle = (low + high) / 2;
      tracked[middle] < number ? low = middle + 1 : high = middle;
    }
    return low < tracks && tracked[low] == number ? static_cast<int>(low) + 1 : 0;
  }

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> maxwellian(const Hit& from, const SpacetimePoint& where,
                                                          const std::array<double, 4>& uniform) const {
    const auto mean = make_vec<3>([&](int axis) { return drift[axis](where) / velocity_unit; });
    const auto spread =
        make_vec<3>([&](int axis) { return std::sqrt(temperature[axis](where) / mass) / velocity_unit; });
    const auto thermal = [&](int axis) { return spread[axis] * maxwellian_quantile(uniform[axis]); };
    return from.surface < 0
               ? lorentz_boost(make_vec<3>(thermal), mean, inverse_c_squared)
               : emitted_velocity(from.normal, spread, lorentz_boost({}, mean, inverse_c_squared), uniform);
  }

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> sampled(const Hit& from, const SpacetimePoint& where,
                                                       const std::array<double, 4>& uniform,
                                                       i64 number) const {
    const auto fraction =
        make_vec<3>([&](int axis) { return from.point[axis] / birthplace.shapes.grid.cells[axis]; });
    const auto local = LocalDistribution::at(fraction.component, where, temperature, drift, mass);
    return (1 / velocity_unit) * (from.surface < 0 ? sampler.in_volume(local, uniform)
                                                   : sampler.through(from.normal, local, velocities, number));
  }

  TONKS_HOST_DEVICE void operator()(i64 own) const {
    const Injection injection = planned.resolved();
    const Partition partition = injection.partition();
    if (first + own >= partition.count) return;
    const i64 k = partition[first + own];
    if (listed != nullptr) {
      drawn[own] = listed[(injection.before + k) / injection.ranks];
      drawn[own].track = track_of(numbered + k);
      return;
    }
    const Hit from = birthplace(places.words(injection.before + k));
    const double passed = std::min((static_cast<double>(k + 1) - injection.owed) / injection.expected, 1.0);
    const SpacetimePoint where =
        spacetime_point(birthplace.shapes.grid, from.point, start + passed * duration);
    const std::array<u64, 6> words = velocities.words(injection.before + k);
    const std::array<double, 4> uniform{to_uniform(words[0]), to_uniform(words[1]), to_uniform(words[2]),
                                        to_uniform(words[3])};
    const bool in_volume = from.surface < 0;
    const Vec3<double> u = sampler.is_maxwellian() ? maxwellian(from, where, uniform)
                                                   : sampled(from, where, uniform, injection.before + k);
    const u64 weight =
        weight_per_jacobian > 0
            ? stored_weight(weight_per_jacobian * Metric(birthplace.shapes.grid).jacobian(from.point[0]))
            : 0;
    drawn[own] = {from, u, in_volume ? 0 : 1 - passed, words[4], track_of(numbered + k), weight};
  }
};

struct Inject {
  BoundaryPush boundary_push;
  Depositor depositor;
  const Newborn* drawn;
  Injection planned;
  i64 first;
  u64* next_slot;
  EnergyMeter charge_meter;  ///< for kChargeFlow, with the potential in place of v²
  RealView potential;
  bool is_ambient;

  TONKS_HOST_DEVICE void measure_charge(const Newborn& own) const {
    charge_meter.add(value_at(boundary_push.shapes.grid, potential, own.from.point),
                     !boundary_push.particles.has_weights() ? 0
                     : own.weight != 0                      ? own.weight
                                                            : boundary_push.dynamics.unit);
  }

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    if (first + k >= planned.resolved().partition().count) return;
    const Newborn own = drawn[k];
    if (charge_meter.is_on()) measure_charge(own);
    const i64 slot = BirthSlots{boundary_push.particles, next_slot}.take();
    if (slot >= 0 &&
        boundary_push.start_particle(slot, own.id, own.track, own.from,
                                     is_ambient ? boundary_push.from_afar(own.from, own.u) : own.u, own.left,
                                     own.weight, is_ambient))
      depositor(boundary_push.particles, slot, {boundary_push.dynamics.charge, boundary_push.dynamics.unit});
  }
};

}  // namespace tonks
