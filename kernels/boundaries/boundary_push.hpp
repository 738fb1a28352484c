// The boundary push: completes the push of a particle that may hit a wall or an object.
//
// The particle starts at x(n), and already has v(n + ½). It moves on the straight path
//   x(s) = x(n) + s·dt·v(n + ½), with 0 ≤ s ≤ 1.
// At the first intersection with a surface, the particle is absorbed, reflected or re-emitted. If it is not
// absorbed, it continues with its new velocity for the remaining fraction `left` = 1 − s of the push.
// Positions are in cells, and velocities are in the units of Scales. For a sub-cycled species, dt is the
// interval between two pushes.
//
// Few particles need this code. So it is compiled once for all variants, in double precision.
#pragma once

#include "core/base/random.hpp"
#include "core/physics/emission.hpp"
#include "kernels/boundaries/bins.hpp"
#include "kernels/boundaries/hit.hpp"
#include "kernels/boundaries/surface_model.hpp"
#include "kernels/boundaries/surface_tally.hpp"
#include "kernels/particles/energy_meter.hpp"
#include "kernels/push/edge_slope.hpp"
#include "kernels/push/impact_log.hpp"
#include "kernels/push/speed_extremes.hpp"

namespace tonks {

/// An absorption that creates secondaries.
struct Impact {
  Hit hit;
  double left;  ///< the fraction of the push that remains after the hit
  u64 seed;
  int emission;
  i64 count;
  u64 weight;     ///< of the absorbed particle, or 0 if its species has equal weights
  double energy;  ///< of the absorbed particle, in J
};

struct BoundaryPush {
  ParticleView particles;
  Dynamics dynamics;
  LevelSetView shapes;
  std::array<int, 6> walls;  ///< the surface index of each side of the box
  const SurfaceModel* models;
  SurfaceTally* surface_tallies;
  u64* surface_charge;
  SpeedExtremes* extremes;  ///< of the particles that a surface absorbs or re-emits
  SumRange square_range;
  const Bins* histograms;
  int histogram_count;
  Vec3<double> cells_per_velocity;
  double velocity_unit;
  double mass;
  RandomStream random;
  i64 step;
  i64 pushes;
  Impact* impacts;  ///< null if absorptions create no secondaries
  u64* births;      ///< the number of impacts, and then the number of secondaries of each emission
  u64* undefined;   ///< for each emission, 1 + the bits of the largest energy at which the yield was NaN
  ImpactLog::List* impact_log;
  WeightTally* weight_tallies;  ///< these two are null if the weights are equal
  WeightSum* created;
  EnergyMeter birth_meter;

  /// Moves a boundary candidate, which already has v(n + ½), from x(n) to x(n + 1). Returns false if it is
  /// absorbed. Without `General`, the code knows no round grids, no particles with their own weights, and no
  /// Emission.
  template <bool General = true>
  TONKS_HOST_DEVICE bool finish_push(i64 i) const {
    return trace_path<General>(i, point_of(particles, shapes.grid, i), particles.velocity_of(i), 1, {}, true);
  }

  /// Initialises a particle that is created with velocity u, when the fraction `left` of the push remains.
  /// The particle gets the time levels of the leapfrog scheme. With the starting point x, and the
  /// acceleration a at this point:
  ///   x(n + 1) = x + left·dt·(u + ½·left·dt·a),
  ///   v(n + ½) = u + (left − ½)·dt·a.
  /// A magnetic field also rotates u, for the same time intervals. Returns false if the particle is absorbed
  /// at once. A `weight` of 0 stands for Species::weight. A reflection or a round grid does not turn the
  /// small difference between the two velocities, so J·E of a new particle has an error that falls with dt²
  /// or faster.
  ///
  /// A particle that `was_outside` has been pushed all along, so u is its v(n + ½) already. Only this keeps
  /// the density of a magnetised plasma uniform up to an ambient side.
  TONKS_HOST_DEVICE bool start_particle(i64 i, u64 id, int track, const Hit& from, const Vec3<double>& u,
                                        double left, u64 weight, bool was_outside = false) const {
    particles.initialize(i, id);
    weight = !particles.has_weights() ? 0 : weight == 0 ? dynamics.unit : weight;
    if (weight != 0) {
      particles.set_weight(i, weight);
      created->add(weight);
    }
    if (birth_meter.is_on()) birth_meter.add(energy_square(u, dynamics.inverse_c_squared), weight);
    if (track > 0) particles.real(Attribute::track).set(i, track);
    if (from.surface >= 0) tally_charge(from, -1, weight);
    Vec3<double> change = acceleration(from.point);
    if (has_edge_slope(dynamics)) change = change + edge_slope_kick(dynamics, shapes, from.point);
    const Vec3<double> turn =
        (1 / lorentz_factor(u, dynamics.inverse_c_squared)) * look_up(dynamics.magnetic, from.point);
    const auto after = [&](double part) {
      return was_outside ? u : multiply_add(part, change, boris_rotate(u, part * turn));
    };
    const Vec3<double> mean = after(left / 2);
    return trace_path<true>(i, from.point, mean, left, multiply_add(-1.0, mean, after(left - 0.5)), false);
  }

  /// The velocity on an ambient side, of a particle that had u where φ = 0. If the particle has too little
  /// energy to reach the side, the result points out of the box, so the particle leaves at once.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> from_afar(const Hit& side, const Vec3<double>& u) const {
    if (models[side.surface].potential == nullptr) return u;
    const double speed = dot(u, side.normal);
    const double square = speed * speed - potential_square(side);
    return multiply_add((square > 0 ? std::sqrt(square) : -speed) - speed, side.normal, u);
  }

 private:
  /// 2·q·φ/m on a side whose field is ambient.
  [[nodiscard]] TONKS_HOST_DEVICE double potential_square(const Hit& side) const {
    const SurfaceModel& model = models[side.surface];
    return model.square_per_potential * value_at(shapes.grid, model.potential, side.point);
  }

  /// The potential beyond an ambient side returns a particle that is too slow to escape. The ambient plasma
  /// meets a plane layer there, as in `from_afar`. A particle from a body flies nearly radially, so it comes
  /// back along its path.
  TONKS_HOST_DEVICE bool returns_from_afar(const Hit& side, Vec3<double>& u) const {
    const Vec3<double> outwards =
        models[side.surface].is_of_ambient_plasma ? dot(u, side.normal) * side.normal : u;
    if (dot(outwards, outwards) + potential_square(side) >= 0) return false;
    u = multiply_add(-2.0, outwards, u);
    return true;
  }

  /// After this many hits in one push, a particle does not move for the rest of the push.
  static constexpr int kMaxHits = 64;

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> look_up(const FieldTable& table, const Point& point) const {
    const RealView values{const_cast<void*>(table.values), particles.precision};  // only read
    if (table.components == 0) return {};
    if (table.is_uniform()) return {{values[0], values[1], values[2]}};
    const auto parts = make_vec<3>([&](int axis) { return std::max(table.parts[axis], 1); });
    const Corners corners(
        {shapes.grid.dimensions, parts.component, {}, {}, {true, true, true}},
        make_vec<3>([&](int axis) { return point[axis] / shapes.grid.cells[axis] * table.parts[axis]; }));
    Vec3<double> sum{};
    for (int k = 0; k < corners.count(); ++k) {
      const Index3 node = corners.node(k);
      const i64 entry =
          3 * i64{node[0] * table.strides[0] + node[1] * table.strides[1] + node[2] * table.strides[2]};
      sum = sum + corners.weight(k) * Vec3<double>{{values[entry], values[entry + 1], values[entry + 2]}};
    }
    return sum;
  }

  /// q·E·dt/m: the change of velocity in one push. E is the sum of the solver's field and the external field.
  /// The interpolation uses the linear shape, whatever the shape of the run is.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> acceleration(const Point& point) const {
    const RealView field{const_cast<void*>(dynamics.field), particles.precision};  // only read
    const Corners corners(shapes.grid, point);
    Vec3<double> half = look_up(dynamics.electric, point);
    TONKS_UNROLL_ON_GPU
    for (int k = 0; k < 8; ++k) {
      if (k >= corners.count()) break;
      const i64 node = Extent{dynamics.period}.index(corners.node(k));
      for_axes(particles.dimensions, [&](int axis) {
        const double weight =
            dynamics.staggered ? std::max(-corners.weight(k, axis), 0.0) : corners.weight(k);
        half[axis] += weight * dynamics.impulse_per_field * field[node * particles.dimensions + axis];
      });
    }
    return 2.0 * half;
  }

  template <bool General>
  TONKS_HOST_DEVICE bool trace_path(i64 i, Point point, Vec3<double> u, double left,
                                    const Vec3<double>& after, bool centred) const {
    const Grid& grid = shapes.grid;
    for (int hits = 0; hits < kMaxHits && left > 0; ++hits) {
      const Vec3<double> path =
          (left / lorentz_factor(u, dynamics.inverse_c_squared)) * (cells_per_velocity * u);
      if (!std::isfinite(dot(path, path))) break;  // the history reports the invalid velocity
      Hit hit;
      double part = 1;
      if (General && grid.is_round()) {
        const double per_u = left / lorentz_factor(u, dynamics.inverse_c_squared) * cells_per_velocity[0];
        const RoundFlight flight = RoundPath(shapes, walls, per_u).fly(point, u);
        hit = flight.hit;
        point = hit.point;
        u = flight.u;
        part = flight.part;
      } else {
        part = first_hit(shapes, walls, point, path, hit);
        point = into_box(grid, multiply_add(part, path, point));
      }
      if (hit.surface < 0) break;
      hit.point = point;
      left *= 1 - part;
      const u64 weight = General && particles.has_weights() ? particles.weight(i) : 0;
      if (!apply_surface_model<General>(mix(particles.id(i)) + hits, hit, left, centred, weight, u)) {
        particles.remove(i);
        return false;
      }
    }
    TONKS_UNROLL_ON_GPU
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < grid.dimensions)
        particles.set_fraction(axis, i, point[axis] / grid.cells[axis], grid.bounded[axis]);
      particles.velocity(axis).set(i, u[axis] + after[axis]);
    }
    return true;
  }

  /// Applies the surface model. Returns true, and sets a new `u`, if the particle is reflected or re-emitted.
  /// Returns false if it is absorbed. `weight` is 0 if the weights are equal.
  template <bool General>
  TONKS_HOST_DEVICE bool apply_surface_model(u64 seed, const Hit& hit, double left, bool centred, u64 weight,
                                             Vec3<double>& u) const {
    const SurfaceModel& model = models[hit.surface];
    std::array<u64, 6> words{};
    const double elastic = model.reflects_by_energy ? 0 : model.elastic.constant;
    const bool draws = elastic > 0 || model.reflects_by_energy || model.yield_count > 0 ||
                       model.particle_boundary == ParticleBoundary::thermal;
    if (draws && particles.has(Attribute::id)) words = random.words(seed, step);
    const auto uniform = [&](int k) { return to_uniform(words[k]); };
    const auto mirror = [&] {
      u = multiply_add(-2 * dot(u, hit.normal), hit.normal, u);
      return true;
    };
    if (model.particle_boundary == ParticleBoundary::reflect || uniform(4) < elastic) return mirror();
    if (General && model.potential != nullptr && returns_from_afar(hit, u)) return true;
    extremes->include(u, cells_per_velocity, dynamics.inverse_c_squared);
    // If `centred`, u is the velocity at the middle of the push. Correct it to the time of the hit.
    const Vec3<double> arriving = centred ? multiply_add(0.5 - left, acceleration(hit.point), u) : u;
    double square = energy_square(arriving, dynamics.inverse_c_squared);
    const double energy = 0.5 * mass * velocity_unit * velocity_unit * square;
    double angle = 0;
    if (histogram_count > 0 || model.needs_angle)
      angle = std::acos(std::min(std::max(-dot(u, hit.normal) / std::sqrt(dot(u, u)), 0.0), 1.0));
    bool inelastic = false;
    if (General && model.reflects_by_energy) {
      const SpacetimePoint impact{angle, 0, 0, energy / kElementaryCharge};
      const double rest = uniform(4) - std::max(model.elastic(impact), 0.0);
      if (rest < 0) return mirror();
      inelastic = rest < model.inelastic(impact);
    }
    if (histogram_count > 0)
      count_impact(hit, (velocity_unit / lorentz_factor(arriving, dynamics.inverse_c_squared)) * arriving,
                   energy, angle, weight);
    if (General && model.logs_impacts && !inelastic) log_impact(hit, left, arriving, weight);
    const bool thermal = model.particle_boundary == ParticleBoundary::thermal;
    if (thermal) {
      u = emitted_velocity(hit.normal, {{model.thermal_speed, model.thermal_speed, model.thermal_speed}}, {},
                           {uniform(0), uniform(1), uniform(2), uniform(3)});
      square -= energy_square(u, dynamics.inverse_c_squared);
    }
    if (inelastic) {
      const double kept = square * (model.retained_energy > 0 ? model.retained_energy : uniform(2));
      u = momentum_of(kept, dynamics.inverse_c_squared) *
          diffuse_direction(hit.normal, uniform(0), uniform(1));
      square -= kept;
    }
    SurfaceTally& surface_tally = surface_tallies[hit.surface];
    add_square<2>(surface_tally.square, square, weight, square_range);
    if (thermal || inelastic) return true;
    tally_charge(hit, 1, weight);
    if (u64 when = pushes; combine_in_warp(&surface_tally, when))
      atomic_add(surface_tally.absorbed_when, when);
    const int yields = General && impacts != nullptr ? model.yield_count : 0;
    TONKS_NO_UNROLL
    for (int k = 0; k < yields; ++k) {
      record_impact(model.yields[k], {hit, left, words[0], model.yields[k].emission, 0, weight, energy},
                    angle, to_uniform(k == 0 ? words[5] : mix(words[5] + k)));
    }
    return false;
  }

  TONKS_HOST_DEVICE void record_impact(const YieldModel& model, Impact impact, double angle,
                                       double uniform) const {
    const double electronvolts = impact.energy / kElementaryCharge;
    const double yield = model(electronvolts, angle);
    // The formula of the yield was checked only on a finite range of energies. Outside this range it may be
    // negative, very large or NaN.
    if (std::isnan(yield)) atomic_max(undefined[impact.emission], std::bit_cast<u64>(electronvolts) + 1);
    impact.count = yield > 0 ? static_cast<i64>(std::min(yield * model.weight_ratio + uniform, 1e9)) : 0;
    if (impact.count == 0) return;
    atomic_add(births[1 + impact.emission], impact.count);
    impacts[atomic_add(births[0], 1)] = impact;
  }

  TONKS_HOST_DEVICE void log_impact(const Hit& hit, double left, Vec3<double> u, u64 weight) const {
    // A field that repels a slow particle can reverse the velocity that was corrected to the time of the hit.
    if (const double outward = dot(u, hit.normal); outward > 0) u = multiply_add(-2 * outward, hit.normal, u);
    const SpacetimePoint at = spacetime_point(shapes.grid, hit.point, 0);
    const Vec3<double> v = (velocity_unit / lorentz_factor(u, dynamics.inverse_c_squared)) * u;
    impact_log->add({step, left, hit.surface, {at[0], at[1], at[2], v[0], v[1], v[2]}, weight});
  }

  TONKS_HOST_DEVICE void count_impact(const Hit& hit, const Vec3<double>& velocity, double energy,
                                      double angle, u64 weight) const {
    for (int k = 0; k < histogram_count; ++k) {
      if (histograms[k].surface != hit.surface) continue;
      histograms[k].count(
          [&](Coordinate coordinate) {
            const auto index = static_cast<int>(coordinate);
            if (coordinate < Coordinate::vx) return spacetime_point(shapes.grid, hit.point, 0)[index];
            return coordinate < Coordinate::energy    ? velocity[index - 3]
                   : coordinate == Coordinate::energy ? energy
                                                      : angle;
          },
          weight);
    }
  }

  /// Counts a particle that a surface absorbs (sign = 1) or emits (sign = −1). A dielectric stores the
  /// surface charge on the nodes just inside it. The field solver treats the charge of these nodes as lying
  /// on the surface.
  TONKS_HOST_DEVICE void tally_charge(const Hit& hit, int sign, u64 weight) const {
    atomic_count(sign > 0 ? surface_tallies[hit.surface].absorbed : surface_tallies[hit.surface].emitted);
    if (weight != 0)
      (sign > 0 ? weight_tallies[hit.surface].absorbed : weight_tallies[hit.surface].emitted).add(weight);
    if (!models[hit.surface].keeps_charge) return;
    const Grid& grid = shapes.grid;
    const Corners corners(grid, multiply_add(-3e-4, hit.normal, hit.point));
    const auto share = [&](int k) {
      const int at = grid.nodes().index(corners.node(k));
      // A cell without skin is deep inside the object, where only a particle that was loaded there can be.
      return shapes.skin[at] == hit.surface + 1    ? corners.weight(k) + 1e-12
             : shapes.owner[at] == hit.surface + 1 ? 1e-30
                                                   : 0;
    };
    scatter_to_corners(corners, weight != 0 ? weight : dynamics.unit, share,
                       [&](const Index3& node, u64 charge_part) {
                         atomic_add(surface_charge[grid.nodes().index(node)], sign * charge_part);
                       });
  }
};

}  // namespace tonks
