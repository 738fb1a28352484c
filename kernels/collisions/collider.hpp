// One particle's collision with a gas, by the null-collision method (Vahedi and Surendra, Comput. Phys.
// Commun. 87, 179). Few particles get this far, so it is written once for all variants, in double
// precision. Speeds are in the units of Scales.
#pragma once

#include "core/cross_sections.hpp"
#include "core/physics/level.hpp"
#include "core/physics/relativity.hpp"
#include "kernels/atomic.hpp"
#include "kernels/collisions/dice.hpp"

#ifdef __CUDACC__
#define TONKS_OUT_OF_LINE __host__ __device__ __noinline__
#else
#define TONKS_OUT_OF_LINE [[gnu::noinline]]
#endif

namespace tonks {

/// Whether a particle is a candidate for a collision in one move. This takes half of its id, to read less:
/// two that share that half are candidates together, and still collide each in its own way.
struct Candidacy {
  u32 key;
  u32 highest;

  TONKS_HOST_DEVICE bool operator()(u32 id) const { return mix32(id ^ key) <= highest; }
};

/// A Process.
struct Channel {
  Reaction reaction;
  double loss;  ///< in eV
  Sharing sharing;
  int nursery;          ///< of its ion, or −1
  double weight_ratio;  ///< of the species to that ion's
};

/// A Collisions.
struct Target {
  CrossSectionView table;
  const Channel* channels;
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
struct Nursery {
  ParticleView particles;  ///< its count is the room that there is
  u64* next;               ///< counts on past the room, so that a lack of it shows
};

struct Collider {
  Grid grid;
  const Target* targets;
  int target_count;
  CollisionRule rule;
  u32 highest;  ///< see Candidacy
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

  [[nodiscard]] TONKS_HOST_DEVICE Candidacy candidacy(i64 step) const {
    return {static_cast<u32>(random.word_of_step(step)), highest};
  }

  /// For a candidate at x(n + 1) with v(n + ½). The first of the `nurseries` is its own species'. Returns
  /// whether it is gone: it is then a hole that still has its place.
  TONKS_HOST_DEVICE bool operator()(const ParticleView& particles, i64 i, i64 step, const Nursery* nurseries,
                                    bool maps, const Dice::Rolled* rolled = nullptr) const {
    if (!particles.alive(i)) return false;
    const Trial trial{
        particles, i, {random, particles.id(i), step, rolled}, nurseries, make_vec<3>([&](int axis) {
          return particles.velocity(axis)[i];
        })};
    const std::array<double, 4> uniform = trial.dice.uniforms(0);
    const double drawn =
        uniform[0] * (rule == CollisionRule::null_collision ? null_factor : (highest + 1.0) * 0x1p-32);
    if (rolled == nullptr && target_count == 1 && is_out_of_reach(trial, targets[0], drawn)) return false;
    Encounter met{};
    double total = 0;
    for (int k = 0; k < target_count; ++k) {
      met = meet(trial, targets[k]);
      total += met.collisions;
      if (met.energy > targets[k].table_end) atomic_count(targets[k].counts->past_table);
    }
    if (total > 1.05 * peak) atomic_count(targets[0].counts->capped);
    // The first test spares most null collisions the exponential, which is smaller.
    if (!(drawn < total) || (rule == CollisionRule::per_particle && drawn >= -std::expm1(-total)))
      return false;

    double choice = uniform[1] * total;
    const Target* target = targets;
    for (; target_count > 1; ++target) {
      met = meet(trial, *target);
      if (choice < met.collisions || target + 1 == targets + target_count) break;
      choice -= met.collisions;
    }
    int process = 0;
    while (process + 1 < target->table.processes &&
           met.per_area * target->table.up_to(process, met.interval, met.energy) <= choice)
      ++process;
    return react(trial, *target, target->channels[process], met, uniform, maps);
  }

 private:
  struct Trial {
    const ParticleView& particles;
    i64 index;
    Dice dice;
    const Nursery* nurseries;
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

  /// Out of line, since a formula's code is long.
  TONKS_OUT_OF_LINE static double density_at(const Target& target, Event where) {
    return target.density(where);
  }

  /// Most ions are far slower than their tables reach, and need no atom drawn to tell that they miss.
  [[nodiscard]] TONKS_HOST_DEVICE static bool is_out_of_reach(const Trial& trial, const Target& target,
                                                              double drawn) {
    const double square = dot(trial.velocity, trial.velocity);
    if (!(square < target.resting_square) || target.density.length > 0) return false;
    // No `maxwellian_velocity` is as long as 10, and (a + b)² ≤ 2a² + 2b².
    const double energy =
        2 * target.electronvolts_per_square * (square + 100 * target.thermal_speed * target.thermal_speed);
    return energy <= target.table_end &&
           drawn > target.reach * target.speed_per_root * target.table.ceiling(energy);
  }

  [[nodiscard]] TONKS_HOST_DEVICE Encounter meet(const Trial& trial, const Target& target) const {
    Encounter met{};
    if (dot(trial.velocity, trial.velocity) < target.resting_square)
      met.atom = target.thermal_speed * trial.dice.atom(0);
    met.relative = multiply_add(-1.0, met.atom, trial.velocity);
    double square = dot(met.relative, met.relative);
    met.per_area = target.reach * std::sqrt(square);
    if (inverse_light_square > 0) {
      square = energy_square(met.relative, inverse_light_square);
      met.per_area /= lorentz_factor(met.relative, inverse_light_square);
    }
    if (target.density.length > 0)
      met.per_area *=
          std::max(density_at(target, event_at(grid, point_of(trial.particles, grid, trial.index), 0)), 0.0);
    met.energy = target.electronvolts_per_square * square;
    met.interval = target.table.interval(met.energy);
    met.collisions = met.per_area * target.table.up_to(target.table.processes - 1, met.interval, met.energy);
    return met;
  }

  TONKS_HOST_DEVICE bool react(const Trial& trial, const Target& target, const Channel& channel,
                               const Encounter& met, const std::array<double, 4>& uniform, bool maps) const {
    atomic_count(target.counts->events[static_cast<int>(channel.reaction)]);
    if (channel.nursery >= 0) bear_ions(trial, target, channel, met);
    if (channel.reaction == Reaction::attachment ||
        (channel.reaction == Reaction::charge_exchange && channel.nursery >= 0)) {
      trial.particles.remove(trial.index);
      return true;
    }
    Vec3<double> velocity = met.atom;
    if (channel.reaction != Reaction::charge_exchange) {
      Vec3<double> relative = -1.0 * met.relative;
      if (channel.reaction != Reaction::backward) relative = scatter(trial, target, channel, met, uniform);
      velocity = leaving(target, met, relative);
    }
    for (int axis = 0; axis < 3; ++axis) trial.particles.velocity(axis).set(trial.index, velocity[axis]);
    if (maps && channel.reaction == Reaction::ionization && target.ionizations != nullptr) {
      const Corners corners(grid, point_of(trial.particles, grid, trial.index));
      share_among(
          corners, kEventUnit, [&](int k) { return corners.weight(k); },
          [&](const Index3& node, u64 share) {
            atomic_add(target.ionizations[grid.nodes().index(node)], share);
          });
    }
    return false;
  }

  /// The velocity of the centre of mass, and the particle's part of the new relative one.
  [[nodiscard]] TONKS_HOST_DEVICE static Vec3<double> leaving(const Target& target, const Encounter& met,
                                                              const Vec3<double>& relative) {
    return multiply_add(1 - target.recoil, relative, multiply_add(target.recoil, met.relative, met.atom));
  }

  /// Returns the new relative velocity. An ionisation's second electron is born here.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> scatter(const Trial& trial, const Target& target,
                                                       const Channel& channel, const Encounter& met,
                                                       const std::array<double, 4>& uniform) const {
    const double left = std::max(met.energy - channel.loss, 0.0);
    const auto speed = [&](double part) {
      return momentum_of(part * left * target.speed_per_root * target.speed_per_root, inverse_light_square);
    };
    const Azimuth azimuth = trial.dice.azimuth(0, uniform);
    if (channel.reaction != Reaction::ionization) return speed(1) * direction(1 - 2 * uniform[2], azimuth);
    const std::array<double, 4> more = trial.dice.uniforms(1);
    const double part = channel.sharing.part(left, more[0]);
    const bool binary = channel.sharing.binary;
    const auto away = [&](double own, double chance, const Azimuth& around) {
      if (!binary) return speed(own) * direction(1 - 2 * chance, around);
      return speed(own) * about((1 / std::sqrt(dot(met.relative, met.relative))) * met.relative,
                                direction(std::sqrt(own), around));
    };
    bear(trial, trial.nurseries[0], 0,
         leaving(
             target, met,
             away(part, more[2], binary ? Azimuth{-azimuth[0], -azimuth[1]} : trial.dice.azimuth(1, more))));
    return away(1 - part, uniform[2], azimuth);
  }

  /// As many as make up the particle's weight, on average.
  TONKS_HOST_DEVICE static void bear_ions(const Trial& trial, const Target& target, const Channel& channel,
                                          const Encounter& met) {
    const auto count = static_cast<int>(channel.weight_ratio + trial.dice.uniforms(1)[1]);
    for (int k = 0; k < count; ++k) {
      bear(trial, trial.nurseries[channel.nursery], 1 + k,
           channel.reaction == Reaction::charge_exchange ? met.atom
                                                         : target.thermal_speed * trial.dice.atom(1 + k));
    }
  }

  TONKS_HOST_DEVICE static void bear(const Trial& parent, const Nursery& nursery, int ordinal,
                                     const Vec3<double>& velocity) {
    const ParticleView& born = nursery.particles;
    const auto i = static_cast<i64>(atomic_add(*nursery.next, 1));
    if (i >= born.count) return;
    const int shift = born.precision == Precision::float32 ? 32 : 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < born.dimensions)
        born.set_word(born.positions[axis], i, parent.particles.position(axis, parent.index) >> shift);
      born.velocity(axis).set(i, velocity[axis]);
    }
    born.set_id(i, mix(mix(mix(parent.dice.id) + parent.dice.step) + ordinal));
    if (born.marks != nullptr) born.set_word(born.marks, i, 0);
  }
};

}  // namespace tonks
