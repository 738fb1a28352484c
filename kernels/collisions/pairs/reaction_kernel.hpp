// A reaction between two species, by the null-collision method for pairs.
//
// In a cell of the volume V, a pair with the weights w₁ and w₂ reacts at the rate σ·g·max(w₁, w₂)/V, and one
// event stands for min(w₁, w₂) real events. The trials of a cell are a Poisson process with the rate
//   (number of pairs)·max(σ·g)·w_max/V.
// Each trial draws a pair, and accepts it with the ratio of its rate to this bound. A particle that has
// reacted makes all its later trials null. So the method is exact within a cell, for any interval.
//
// An event removes the lighter particle, and takes the same number of real particles from the heavier one.
#pragma once

#include "core/base/random.hpp"
#include "core/problem/cross_sections.hpp"
#include "kernels/collisions/event_grid.hpp"
#include "kernels/collisions/gases/gas_grid.hpp"
#include "kernels/collisions/pairs/cell_list.hpp"
#include "kernels/collisions/process_tallies.hpp"
#include "kernels/collisions/reaction_products.hpp"

namespace tonks {

struct Reactant {
  CellListView list;
  int species;
  bool survives;
  double weight_ratio;   ///< Species::weight divided by that of the first reactant
  double mass_fraction;  ///< m/(m₁ + m₂)
  ChargeTarget charge;
  u64* lost;
  ProcessTally* tally;  ///< that of the first reactant also counts the events
  SumRange square_range;
  EnergyMeter meter;

  /// In the stored weights of the first reactant, or 1 if the weights are equal.
  [[nodiscard]] TONKS_HOST_DEVICE double weight_of(i64 i) const {
    return list.particles.has_weights()
               ? weight_ratio * static_cast<double>(static_cast<i64>(list.particles.weight(i)))
               : 1;
  }
};

/// The trials of a cell.
struct ReactionTrials {
  /// With more trials for each particle, the particles of a cell are used up many times over.
  static constexpr int kMostPerParticle = 1000;

  std::array<Reactant, 2> reactants;
  bool is_within;
  Depositor depositor;
  double per_pair;  ///< the mean number of trials of one pair with the weight 1, in the reference cell
  RandomStream random;
  i64 step;

  struct Count {
    u32 trials;
    double heaviest;
  };

  [[nodiscard]] TONKS_HOST_DEVICE Count count(i64 cell) const {
    const double first = reactants[0].list[cell].count;
    const double pairs = is_within ? first * (first - 1) / 2 : first * reactants[1].list[cell].count;
    if (!(pairs > 0)) return {0, 0};
    double heaviest = reactants[0].list.particles.has_weights() ? 0 : 1;
    for (int k = 0; k < 2 && reactants[0].list.particles.has_weights(); ++k) {
      const CellListView::Cell members = reactants[k].list[cell];
      for (u32 j = 0; j < members.count; ++j)
        heaviest = std::max(heaviest, reactants[k].weight_of(members.entries[j]));
    }
    double left = std::min(
        {per_pair * pairs * heaviest / open_cell_volume(depositor, reactants[0].list.order.cell(cell)),
         kMostPerParticle * (first + reactants[1].list[cell].count), 0x1p31});
    u32 trials = 0;
    for (; (left += std::log(uniforms(cell, trials, 0)[0])) > 0; ++trials) {
    }
    return {trials, heaviest};
  }

  [[nodiscard]] TONKS_HOST_DEVICE std::array<double, 4> uniforms(i64 cell, u32 trial, u32 part) const {
    return random.uniforms(static_cast<u64>(cell) << 32 | trial, step, part);
  }
};

struct SumReactionTrials : ReactionTrials {
  u64* total;

  TONKS_HOST_DEVICE void operator()(i64 cell) const {
    if (const u32 trials = count(cell).trials; trials > 0) atomic_add(*total, trials);
  }
};

/// Every rank changes all particles of the list. It counts, deposits and creates only for its own particles.
struct ReactInCell : ReactionTrials {
  CrossSectionView table;  ///< without edges for a rate coefficient
  double per_area;         ///< σ·g/max(σ·g) = per_area·σ·g
  double electronvolts_per_square;
  double threshold;
  double table_end;
  double inverse_c_squared;
  ReactionProducts products;
  std::array<u64*, kMaxReactionProducts> fed_gases;  ///< see GasDensities::tally; the unused entries are null
  u64* grid_counts;                                  ///< may be null
  u64* past_table;

  TONKS_HOST_DEVICE void operator()(i64 cell) const {
    const auto [trials, heaviest] = count(cell);
    const CellListView::Cell first = reactants[0].list[cell];
    const CellListView::Cell second = reactants[1].list[cell];
    for (u32 trial = 0; trial < trials; ++trial) {
      const std::array<double, 4> uniform = uniforms(cell, trial, 0);
      const auto a = static_cast<u32>(uniform[1] * first.count);
      const auto b = static_cast<u32>(uniform[2] * (second.count - (is_within ? 1 : 0)));
      const std::array<u32, 2> pair{first.entries[a], second.entries[is_within && b >= a ? b + 1 : b]};
      if (!reactants[0].list.particles.alive(pair[0]) || !reactants[1].list.particles.alive(pair[1]))
        continue;
      const double weight = std::max(reactants[0].weight_of(pair[0]), reactants[1].weight_of(pair[1]));
      if (uniform[3] * heaviest < weight * relative_rate(pair)) react(pair, cell, trial);
    }
  }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> relative_velocity(const std::array<u32, 2>& pair) const {
    return multiply_add(-1.0, reactants[1].list.particles.velocity_of(pair[1]),
                        reactants[0].list.particles.velocity_of(pair[0]));
  }

  /// σ·g/max(σ·g).
  [[nodiscard]] TONKS_HOST_DEVICE double relative_rate(const std::array<u32, 2>& pair) const {
    if (table.edges == nullptr) return 1;
    const Vec3<double> g = relative_velocity(pair);
    const double energy = electronvolts_per_square * energy_square(g, inverse_c_squared);
    if (energy > table_end) atomic_max(*past_table, 1);
    return per_area * table.up_to(0, table.interval(energy), energy) * std::sqrt(dot(g, g)) /
           lorentz_factor(g, inverse_c_squared);
  }

  TONKS_HOST_DEVICE void react(const std::array<u32, 2>& pair, i64 cell, u32 trial) const {
    const double weight = std::min(reactants[0].weight_of(pair[0]), reactants[1].weight_of(pair[1]));
    const std::array<double, 4> uniform = uniforms(cell, trial, 1);
    const Vec3<double> centre =
        reactants[0].mass_fraction * reactants[0].list.particles.velocity_of(pair[0]) +
        reactants[1].mass_fraction * reactants[1].list.particles.velocity_of(pair[1]);
    const double left = std::max(
        energy_square(relative_velocity(pair), inverse_c_squared) - threshold / electronvolts_per_square,
        0.0);
    const Vec3<double> g =
        momentum_of(left, inverse_c_squared) * direction(1 - 2 * uniform[0], sine_and_cosine(uniform[1]));
    // The event takes place where a reactant disappears.
    const int host = reactants[0].survives ? 1 : 0;
    if (reactants[host].list.is_own(pair[host])) {
      const bool has_weights = reactants[0].list.particles.has_weights();
      if (const u64 stored = has_weights ? round_at_random(weight, uniform[2]) : 0;
          stored > 0 || !has_weights)
        count_event(point_of(reactants[host].list.particles, depositor.shapes.grid, pair[host]), stored);
      create_products(reactants[host].list.particles, pair[host], centre, weight,
                      mix(random.word_of_step(step) ^ (static_cast<u64>(cell) << 32 | trial)));
    }
    TONKS_NO_UNROLL
    for (int k = 0; k < 2; ++k) {
      const Reactant& own = reactants[k];
      if (!own.survives) {
        consume(own, pair[k], weight, uniform[2]);
      } else if (threshold > 0 && uniform[3] * own.weight_of(pair[k]) < weight) {
        deflect(own, pair[k], multiply_add((k == 0 ? 1 : -1) * (1 - own.mass_fraction), g, centre));
      }
    }
  }

  TONKS_HOST_DEVICE void count_event(const Point& point, u64 weight) const {
    reactants[0].tally->add_event(weight);
    const u64 amount = weight != 0 ? weight : kEventUnit;
    if (grid_counts != nullptr) count_on_grid(depositor.shapes.grid, point, amount, grid_counts);
    for (u64* tally : fed_gases) {
      if (tally != nullptr) count_atoms(depositor.shapes, point, amount, 1, tally);
    }
  }

  TONKS_HOST_DEVICE void create_products(const ParticleView& parents, i64 parent,
                                         const Vec3<double>& velocity, double weight, u64 seed) const {
    const auto place = [&](const ParticleView& born, i64 slot) {
      for_axes(born.dimensions, [&](int axis) {
        born.set_word(position_attribute(axis), slot, parents.word(position_attribute(axis), parent));
      });
    };
    TONKS_NO_UNROLL
    for (int k = 0; k < products.count; ++k) {
      const ReactionProduct& product = products.all[k];
      const i64 slot = product.create(depositor, place, mix(seed + k), velocity, weight,
                                      random.uniforms(mix(seed + k), step, 2));
      const Reactant& same = reactants[product.species == reactants[0].species ? 0 : 1];
      if (slot >= 0 && product.species == same.species) add_energy(same, product.slots.particles, slot, -1);
    }
  }

  /// Adds the kinetic energy of a particle to the loss of its species (sign = 1), or subtracts it.
  TONKS_HOST_DEVICE void add_energy(const Reactant& own, const ParticleView& particles, i64 i,
                                    int sign) const {
    const auto v = particles.velocity_of(i);
    const double square = sign * energy_square(v, inverse_c_squared);
    const u64 weight = particles.weight_or_zero(i);
    add_square(own.tally->square, square, weight, own.square_range);
    own.meter.add(square, weight);
  }

  /// Takes a particle out of the charge and the energy of its species (sign = 1), or puts it back.
  TONKS_HOST_DEVICE void withdraw(const Reactant& own, i64 i, int sign) const {
    if (!own.list.is_own(i)) return;
    add_energy(own, own.list.particles, i, sign);
    if (!own.survives) depositor(own.list.particles, i, own.charge, -sign);
  }

  TONKS_HOST_DEVICE void deflect(const Reactant& own, i64 i, const Vec3<double>& velocity) const {
    withdraw(own, i, 1);
    own.list.particles.set_velocity(i, velocity);
    withdraw(own, i, -1);
  }

  TONKS_HOST_DEVICE void consume(const Reactant& own, i64 i, double weight, double uniform) const {
    const ParticleView& particles = own.list.particles;
    const bool is_lighter = own.weight_of(i) <= weight;
    const i64 left =
        is_lighter
            ? 0
            : static_cast<i64>(particles.weight(i) - round_at_random(weight / own.weight_ratio, uniform));
    withdraw(own, i, 1);
    // If the two species have different units, a rest of a few units is only the sum of rounding errors.
    if (left > (reactants[1].weight_ratio == 1 ? 0 : static_cast<i64>(own.charge.unit >> 24))) {
      particles.set_weight(i, left);
      return withdraw(own, i, -1);
    }
    particles.remove(i);
    if (own.list.is_own(i)) atomic_add(*own.lost, 1);
  }
};

}  // namespace tonks
