// One particle's collision with a gas, by the null-collision method (Vahedi and Surendra, Comput. Phys.
// Commun. 87, 179). Few particles get this far, so it is written once for all variants, in double
// precision. Speeds are in the units of Scales.
#pragma once

#include "core/grid/level_set.hpp"
#include "core/physics/relativity.hpp"
#include "core/problem/cross_sections.hpp"
#include "kernels/backend/atomic.hpp"
#include "kernels/collisions/collision_randoms.hpp"
#include "kernels/particles/particle_view.hpp"

namespace tonks {

/// Whether a particle is a candidate for a collision in one move. This takes half of its id, to read less:
/// two that share that half are candidates together, and still collide each in its own way.
struct NullCollisionTest {
  u32 key;
  u32 highest;

  TONKS_HOST_DEVICE bool operator()(u32 id) const { return mix32(id ^ key) <= highest; }
};

/// A Process.
struct ProcessView {
  CollisionKind kind;
  double loss;  ///< in eV
  EnergySharing sharing;
  int product_buffer;   ///< of its ion, or −1
  double weight_ratio;  ///< of the species to that ion's
};

/// A Collisions.
struct GasView {
  CrossSectionView table;
  const ProcessView* processes;
  FormulaView density;  ///< empty for a uniform gas
  double reach;         ///< times cross section and speed, and the density unless it is uniform: ν·dt
  double thermal_speed;
  double resting_square;  ///< a particle whose speed squared is above this finds the atoms at rest
  double electronvolts_per_square;
  double speed_per_root;  ///< of an energy
  double recoil;          ///< the particle's part of the mass of both
  double table_end;
  CollisionCounts* counts;
  u64* ionizations;  ///< shares of kEventUnit on the distinct nodes; null if no file wants them
};

inline constexpr u64 kEventUnit = u64{1} << 20;

/// Where a species' newborn go.
struct ProductBuffer {
  ParticleView particles;  ///< its count is the room that there is
  u64* next;               ///< counts on past the room, so that a lack of it shows
};

struct MccKernel {
  Grid grid;
  const GasView* gases;
  int gas_count;
  CollisionRule rule;
  u32 highest;  ///< see NullCollisionTest
  double peak;  ///< ν_max·dt
  double inverse_light_square;
  RandomStream random;

  /// What a candidate's chance to collide is multiplied by, to make up for the rounding of `highest`.
  double null_factor;

  /// Chance alone never gives more among so many particles: this is 16 standard deviations above their mean.
  [[nodiscard]] i64 most_candidates(i64 count) const {
    const double mean = (highest + 1.0) * 0x1p-32 * static_cast<double>(count);
    return std::min(count, static_cast<i64>(mean + 16 * std::sqrt(mean) + 64));
  }

  [[nodiscard]] TONKS_HOST_DEVICE NullCollisionTest null_collision_test(i64 step) const {
    return {static_cast<u32>(random.word_of_step(step)), highest};
  }

  /// For a candidate at x(n + 1) with v(n + ½). The first of the `product_buffers` is its own species'.
  /// Returns whether it is gone: it is then a hole that still has its place.
  TONKS_HOST_DEVICE bool operator()(const ParticleView& particles, i64 i, i64 step,
                                    const ProductBuffer* product_buffers, bool maps,
                                    const CollisionRandoms::Predrawn* predrawn = nullptr) const {
    if (!particles.alive(i)) return false;
    const Candidate candidate{
        particles, i, {random, particles.id(i), step, predrawn}, product_buffers, make_vec<3>([&](int axis) {
          return particles.velocity(axis)[i];
        })};
    const std::array<double, 4> uniform = candidate.randoms.uniforms(0);
    const double drawn =
        uniform[0] * (rule == CollisionRule::null_collision ? null_factor : (highest + 1.0) * 0x1p-32);
    if (predrawn == nullptr && gas_count == 1 && is_out_of_reach(candidate, gases[0], drawn)) return false;
    Encounter encountered{};
    double total = 0;
    for (int k = 0; k < gas_count; ++k) {
      encountered = encounter(candidate, gases[k]);
      total += encountered.collisions;
      if (encountered.energy > gases[k].table_end) atomic_count(gases[k].counts->past_table);
    }
    if (total > 1.05 * peak) atomic_count(gases[0].counts->capped);
    // The first test spares most null collisions the exponential, which is smaller.
    if (!(drawn < total) || (rule == CollisionRule::per_particle && drawn >= -std::expm1(-total)))
      return false;

    double choice = uniform[1] * total;
    const GasView* gas = gases;
    for (; gas_count > 1; ++gas) {
      encountered = encounter(candidate, *gas);
      if (choice < encountered.collisions || gas + 1 == gases + gas_count) break;
      choice -= encountered.collisions;
    }
    int process = 0;
    while (process + 1 < gas->table.processes &&
           encountered.per_area * gas->table.up_to(process, encountered.interval, encountered.energy) <=
               choice)
      ++process;
    return react(candidate, *gas, gas->processes[process], encountered, uniform, maps);
  }

 private:
  struct Candidate {
    const ParticleView& particles;
    i64 index;
    CollisionRandoms randoms;
    const ProductBuffer* product_buffers;
    Vec3<double> velocity;
  };

  struct Encounter {
    Vec3<double> atom;
    Vec3<double> relative;
    double energy;  ///< in eV
    int interval;
    double per_area;
    double collisions;  ///< ν·dt
  };

  /// Most ions are far slower than their tables reach, and need no atom drawn to tell that they miss.
  [[nodiscard]] TONKS_HOST_DEVICE static bool is_out_of_reach(const Candidate& candidate, const GasView& gas,
                                                              double drawn) {
    const double square = dot(candidate.velocity, candidate.velocity);
    if (!(square < gas.resting_square) || gas.density.length > 0) return false;
    // No `maxwellian_velocity` is as long as 10, and (a + b)² ≤ 2a² + 2b².
    const double energy =
        2 * gas.electronvolts_per_square * (square + 100 * gas.thermal_speed * gas.thermal_speed);
    return energy <= gas.table_end && drawn > gas.reach * gas.speed_per_root * gas.table.ceiling(energy);
  }

  [[nodiscard]] TONKS_HOST_DEVICE Encounter encounter(const Candidate& candidate, const GasView& gas) const {
    Encounter encountered{};
    if (dot(candidate.velocity, candidate.velocity) < gas.resting_square)
      encountered.atom = gas.thermal_speed * candidate.randoms.atom(0);
    encountered.relative = multiply_add(-1.0, encountered.atom, candidate.velocity);
    double square = dot(encountered.relative, encountered.relative);
    encountered.per_area = gas.reach * std::sqrt(square);
    if (inverse_light_square > 0) {
      square = energy_square(encountered.relative, inverse_light_square);
      encountered.per_area /= lorentz_factor(encountered.relative, inverse_light_square);
    }
    if (gas.density.length > 0)
      encountered.per_area *= std::max(
          gas.density(spacetime_point(grid, point_of(candidate.particles, grid, candidate.index), 0)), 0.0);
    encountered.energy = gas.electronvolts_per_square * square;
    encountered.interval = gas.table.interval(encountered.energy);
    encountered.collisions = encountered.per_area * gas.table.up_to(gas.table.processes - 1,
                                                                    encountered.interval, encountered.energy);
    return encountered;
  }

  TONKS_HOST_DEVICE bool react(const Candidate& candidate, const GasView& gas,
                               const ProcessView& process_view, const Encounter& encountered,
                               const std::array<double, 4>& uniform, bool maps) const {
    atomic_count(gas.counts->events[static_cast<int>(process_view.kind)]);
    if (process_view.product_buffer >= 0) create_ions(candidate, gas, process_view, encountered);
    if (process_view.kind == CollisionKind::attachment ||
        (process_view.kind == CollisionKind::charge_exchange && process_view.product_buffer >= 0)) {
      candidate.particles.remove(candidate.index);
      return true;
    }
    Vec3<double> velocity = encountered.atom;
    if (process_view.kind != CollisionKind::charge_exchange) {
      Vec3<double> relative = -1.0 * encountered.relative;
      if (process_view.kind != CollisionKind::backward)
        relative = scatter(candidate, gas, process_view, encountered, uniform);
      velocity = leaving(gas, encountered, relative);
    }
    for (int axis = 0; axis < 3; ++axis)
      candidate.particles.velocity(axis).set(candidate.index, velocity[axis]);
    if (maps && process_view.kind == CollisionKind::ionization && gas.ionizations != nullptr) {
      const Corners corners(grid, point_of(candidate.particles, grid, candidate.index));
      scatter_to_corners(
          corners, kEventUnit, [&](int k) { return corners.weight(k); },
          [&](const Index3& node, u64 charge_part) {
            atomic_add(gas.ionizations[grid.nodes().index(node)], charge_part);
          });
    }
    return false;
  }

  /// The velocity of the centre of mass, and the particle's part of the new relative one.
  [[nodiscard]] TONKS_HOST_DEVICE static Vec3<double> leaving(const GasView& gas,
                                                              const Encounter& encountered,
                                                              const Vec3<double>& relative) {
    return multiply_add(1 - gas.recoil, relative,
                        multiply_add(gas.recoil, encountered.relative, encountered.atom));
  }

  /// Returns the new relative velocity. An ionisation's second electron is born here.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> scatter(const Candidate& candidate, const GasView& gas,
                                                       const ProcessView& process_view,
                                                       const Encounter& encountered,
                                                       const std::array<double, 4>& uniform) const {
    const double left = std::max(encountered.energy - process_view.loss, 0.0);
    const auto speed = [&](double part) {
      return momentum_of(part * left * gas.speed_per_root * gas.speed_per_root, inverse_light_square);
    };
    const Azimuth azimuth = candidate.randoms.azimuth(0, uniform);
    if (process_view.kind != CollisionKind::ionization)
      return speed(1) * direction(1 - 2 * uniform[2], azimuth);
    const std::array<double, 4> more = candidate.randoms.uniforms(1);
    const double part = process_view.sharing.part(left, more[0]);
    const bool binary = process_view.sharing.binary;
    const auto away = [&](double own, double chance, const Azimuth& around) {
      if (!binary) return speed(own) * direction(1 - 2 * chance, around);
      return speed(own) *
             about((1 / std::sqrt(dot(encountered.relative, encountered.relative))) * encountered.relative,
                   direction(std::sqrt(own), around));
    };
    create_product(
        candidate, candidate.product_buffers[0], 0,
        leaving(gas, encountered,
                away(part, more[2],
                     binary ? Azimuth{-azimuth[0], -azimuth[1]} : candidate.randoms.azimuth(1, more))));
    return away(1 - part, uniform[2], azimuth);
  }

  /// As many as make up the particle's weight, on average.
  TONKS_HOST_DEVICE static void create_ions(const Candidate& candidate, const GasView& gas,
                                            const ProcessView& process_view, const Encounter& encountered) {
    const auto count = static_cast<int>(process_view.weight_ratio + candidate.randoms.uniforms(1)[1]);
    for (int k = 0; k < count; ++k) {
      create_product(candidate, candidate.product_buffers[process_view.product_buffer], 1 + k,
                     process_view.kind == CollisionKind::charge_exchange
                         ? encountered.atom
                         : gas.thermal_speed * candidate.randoms.atom(1 + k));
    }
  }

  TONKS_HOST_DEVICE static void create_product(const Candidate& parent, const ProductBuffer& product_buffer,
                                               int ordinal, const Vec3<double>& velocity) {
    const ParticleView& born = product_buffer.particles;
    const auto i = static_cast<i64>(atomic_add(*product_buffer.next, 1));
    if (i >= born.count) return;

    for (int axis = 0; axis < 3; ++axis) {
      if (axis < born.dimensions)
        born.set_word(position_attribute(axis), i,
                      parent.particles.word(position_attribute(axis), parent.index));
      born.velocity(axis).set(i, velocity[axis]);
    }
    born.start_life(i, mix(mix(mix(parent.randoms.id) + parent.randoms.step) + ordinal));
  }
};

}  // namespace tonks
