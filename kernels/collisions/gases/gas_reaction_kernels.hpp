// A reaction between two gases, on the distinct nodes.
#pragma once

#include "core/base/random.hpp"
#include "kernels/collisions/reaction_products.hpp"

namespace tonks {

/// The density of a gas on a node: that of the grid if the gas evolves, or else that of its formula.
struct NodeDensity {
  const double* on_grid;
  FormulaView formula;

  TONKS_HOST_DEVICE double operator()(const SpacetimePoint& where, i64 i) const {
    const double value = on_grid != nullptr ? on_grid[i] : formula(where);
    return value > 0 ? value : 0;
  }
};

/// Computes the real events per second, k·n₁·n₂·V, and adds them to the sources of the gases.
struct ReactGases {
  Grid grid;
  double time;
  double duration;
  double rate;
  std::array<NodeDensity, 2> densities;
  const double* volume;
  /// Those of the reactants, and then those of the products. An entry may be null.
  std::array<double*, 2 + kMaxReactionProducts> sources;
  double* events;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    const SpacetimePoint where = spacetime_point(grid, point_of(node), time);
    const double own = rate * densities[0](where, i) * densities[1](where, i) * volume[i];
    events[i] += own * duration;
    for (int k = 0; k < 2 + kMaxReactionProducts; ++k) {
      if (sources[k] != nullptr) sources[k][i] += k < 2 ? -own : own;
    }
  }
};

/// Decides how many macro-particles of each product a node creates. Each node belongs to one rank.
struct GasBirthCount {
  Grid grid;
  const double* events;
  double per_event;      ///< the macro-particles of the reference weight for one event
  double mean_jacobian;  ///< 0 unless the weights are radial
  RandomStream random;
  i64 step;
  int rank;
  int ranks;

  /// Relative to the reference weight.
  [[nodiscard]] TONKS_HOST_DEVICE double weight_at(const Index3& node) const {
    return mean_jacobian > 0 ? Metric(grid).node_jacobian(node[0]) / mean_jacobian : 1;
  }

  TONKS_HOST_DEVICE u64 operator()(const Index3& node, i64 i) const {
    if (i % ranks != rank || events[i] == 0) return 0;
    return round_at_random(std::min(events[i] * per_event / weight_at(node), 0x1p32),
                           random.uniforms(i, step, 0)[0]);
  }
};

/// Creates the products at random places around a node, with the temperature of the first
/// gas.
struct CreateFromGases {
  GasBirthCount counts;
  ReactionProducts products;
  /// The square of the thermal speed, for 1 J.
  std::array<double, kMaxReactionProducts> square_per_temperature;
  FormulaView temperature;
  double time;
  Depositor depositor;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    const Grid& grid = counts.grid;
    const u64 count = counts(node, i);
    for (u64 event = 0; event < count; ++event) {
      const u64 seed = mix(counts.random.word_of_step(counts.step) ^ (static_cast<u64>(i) << 32 | event));
      const Point point = birthplace(node, seed);
      const double heat = std::max(temperature(spacetime_point(grid, point, time)), 0.0);
      const auto place = [&](const ParticleView& born, i64 slot) {
        for_axes(grid.dimensions, [&](int axis) {
          born.set_fraction(axis, slot, point[axis] / grid.cells[axis], grid.bounded[axis]);
        });
      };
      TONKS_NO_UNROLL
      for (int k = 0; k < products.count; ++k) {
        const u64 id = mix(seed + k);
        const Vec3<float> thermal = maxwellian_velocity(counts.random.uniforms(id, counts.step, 2));
        products.all[k].create(
            depositor, place, id, std::sqrt(heat * square_per_temperature[k]) * widened(thermal),
            counts.weight_at(node) * static_cast<double>(products.all[0].slots.reference_weight),
            counts.random.uniforms(id, counts.step, 3));
      }
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE Point birthplace(const Index3& node, u64 seed) const {
    const std::array<double, 4> uniform = counts.random.uniforms(seed, counts.step, 1);
    const Grid& grid = counts.grid;
    Point point = point_of(node);
    for_axes(grid.dimensions, [&](int axis) {
      const double shift = uniform[axis] - 0.5;
      point[axis] += !grid.on_wall(node, axis) ? shift
                     : point[axis] == 0        ? std::abs(shift)
                                               : -std::abs(shift);
    });
    if (grid.is_round()) point[0] = birth_radius(node[0], seed);
    point = into_box(grid, point);
    return depositor.shapes.level_set == nullptr || depositor.shapes.at(point) > 0 ? point : point_of(node);
  }

  /// A gas gives node j the volume ∫Sⱼ(r)·J(r) dr with the linear shape Sⱼ; see Metric. So a uniform rate
  /// gives a uniform density if r has the distribution Sⱼ·J. The difference of two uniform numbers has the
  /// distribution Sⱼ, and a rejection applies J.
  [[nodiscard]] TONKS_HOST_DEVICE double birth_radius(int node, u64 seed) const {
    const Grid& grid = counts.grid;
    const double largest = Metric(grid).jacobian(node + 1);
    for (;; ++seed) {
      const std::array<double, 4> uniform = counts.random.uniforms(seed, counts.step, 4);
      // A part that lies behind a side is mirrored.
      const double r = grid.cells[0] - std::abs(grid.cells[0] - std::abs(node + uniform[0] - uniform[1]));
      if (uniform[2] * largest < Metric(grid).jacobian(r)) return r;
    }
  }
};

}  // namespace tonks
