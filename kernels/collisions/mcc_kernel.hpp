// Monte Carlo collisions (MCC) of one particle with background gases, by the null-collision method (Vahedi
// and Surendra, Comput. Phys. Commun. 87, 179).
//
// The collision frequency is ν = Σ n·σ(E)·g, summed over the gases and their processes. Here n is the gas
// density, g is the relative speed, and E is the collision energy. ν_max is an upper bound of ν. In each
// push, a particle is a candidate with the probability
//   P = 1 − exp(−ν_max·dt).
// A candidate collides with the probability ν/ν_max. Otherwise the collision is a null collision. With
// CollisionRule::per_particle, a candidate collides with the probability (1 − exp(−ν·dt))/P instead. The
// process is selected in proportion to its n·σ·g. A collision takes place at x(n + 1), and changes v(n + ½).
//
// Few particles are candidates. So this code is compiled once for all variants, in double precision. Speeds
// are in the units of Scales, and dt is the interval between two pushes of the species.
#pragma once

#include "core/grid/level_set.hpp"
#include "core/physics/relativity.hpp"
#include "kernels/backend/atomic.hpp"
#include "kernels/collisions/collision_randoms.hpp"
#include "kernels/collisions/event_grid.hpp"
#include "kernels/collisions/gas_view.hpp"

namespace tonks {

/// Tests whether a particle is a collision candidate in one push. The probability is (hash_threshold +
/// 1)/2³². The test reads only the low 32 bits of the id, to save memory bandwidth. Two particles with the
/// same low bits are candidates in the same steps, but their collisions are independent.
struct NullCollisionTest {
  u32 key;
  u32 hash_threshold;

  TONKS_HOST_DEVICE bool operator()(u32 id) const { return mix32(id ^ key) <= hash_threshold; }
};

struct MccKernel {
  static constexpr int kKinds = kCollisionKindNames.size();

  Grid grid;
  const GasView* gases;
  int gas_count;
  CollisionRule rule;
  u32 hash_threshold;  ///< see NullCollisionTest
  double peak;         ///< ν_max·dt
  double inverse_c_squared;
  RandomStream random;

  /// ν_max·dt, corrected for the rounding of `hash_threshold`. With CollisionRule::null_collision, a
  /// candidate collides with the probability ν·dt/null_factor.
  double null_factor;
  CollisionCounts* counts;   ///< for each Collisions
  WeightSum* event_weights;  ///< for each Collisions and each kind; used if the species has its own weights
  bool has_meters;           ///< see EnergyMeter

  [[nodiscard]] TONKS_HOST_DEVICE NullCollisionTest null_collision_test(i64 step) const {
    return {static_cast<u32>(random.word_of_step(step)), hash_threshold};
  }

  /// Collides a candidate, at x(n + 1) with v(n + ½). `product_buffers[0]` is for the species of the
  /// candidate. An ionisation is added to `ionizations`, unless that array is null; see EventGrid.
  /// If `other_counts` is not null, it replaces `counts`. Without `General`, no species may have its own
  /// weights.
  template <bool General = true>
  TONKS_HOST_DEVICE CollisionOutcome operator()(const ParticleView& particles, i64 i, i64 step,
                                                const BirthSlots* product_buffers, u64* ionizations,
                                                const CollisionRandoms::Predrawn* predrawn = nullptr,
                                                CollisionCounts* other_counts = nullptr) const {
    if (!particles.alive(i)) return {};
    const Candidate candidate{particles,
                              i,
                              {random, particles.id(i), step, predrawn},
                              product_buffers,
                              particles.velocity_of(i),
                              other_counts != nullptr ? other_counts : counts,
                              General};
    const std::array<double, 4> uniform = candidate.randoms.uniforms(0);
    Encounter encountered{};
    const Choice choice = choose(candidate, gases, uniform, true, encountered);
    if (choice.gas < 0) return {};
    const GasView& gas = gases[choice.gas];
    const ProcessView& process_view = gas.processes[choice.process];
    const u64 weight = has_meters ? candidate.weight_or(0) : 0;
    const CollisionOutcome outcome = react(candidate, gas, process_view, encountered, uniform, ionizations);
    if (has_meters) {
      const double after = outcome.removed ? 0 : square_of(particles.velocity_of(i));
      // The threads of a warp of the persistent kernel rarely have the same meter.
      process_view.loss_meter.add(square_of(candidate.velocity) - (outcome.ejected_square + after), weight,
                                  General);
    }
    return outcome;
  }

  /// Adds to BirthSlots::next the number of particles that the collision of a candidate will create.
  /// Changes nothing else.
  TONKS_HOST_DEVICE void count_products(const ParticleView& particles, i64 i, i64 step,
                                        const BirthSlots* product_buffers) const {
    if (!particles.alive(i)) return;
    const Candidate candidate{
        particles, i,    {random, particles.id(i), step, nullptr}, product_buffers, particles.velocity_of(i),
        nullptr,   false};
    Encounter encountered{};
    const Choice choice = choose(candidate, gases, candidate.randoms.uniforms(0), false, encountered);
    if (choice.gas < 0) return;
    const ProcessView& process_view = gases[choice.gas].processes[choice.process];
    if (process_view.kind == CollisionKind::ionization) atomic_add(*product_buffers[0].next, 1);
    if (process_view.product_buffer >= 0)
      atomic_add(*product_buffers[process_view.product_buffer].next,
                 product_count(candidate, process_view.weight_ratio));
  }

 private:
  friend struct ExtendedMccKernel;

  struct Candidate {
    const ParticleView& particles;
    i64 index;
    CollisionRandoms randoms;
    const BirthSlots* product_buffers;
    Vec3<double> velocity;
    CollisionCounts* counts;
    bool may_have_weights;

    /// The stored weight, or `otherwise` if the weights are equal.
    [[nodiscard]] TONKS_HOST_DEVICE u64 weight_or(u64 otherwise) const {
      return may_have_weights && particles.has_weights() ? particles.weight(index) : otherwise;
    }
  };

  struct Encounter {
    Vec3<double> atom;
    Vec3<double> relative;
    double energy;  ///< in eV
    int interval;
    double per_area;
    double collisions;  ///< ν·dt
  };

  struct Choice {
    int gas = -1;  ///< −1 for a null collision
    int process = 0;
  };

  /// Selects the gas and the process, and sets `encountered` for that gas. If `monitors` is true, it also
  /// counts the candidates that exceed a table or ν_max. `local[k]` is gas k at the place of the candidate.
  template <class LocalGases>
  TONKS_HOST_DEVICE Choice choose(const Candidate& candidate, const LocalGases& local,
                                  const std::array<double, 4>& uniform, bool monitors,
                                  Encounter& encountered) const {
    const double drawn =
        uniform[0] * (rule == CollisionRule::null_collision ? null_factor : (hash_threshold + 1.0) * 0x1p-32);
    if (candidate.randoms.predrawn == nullptr && gas_count == 1 &&
        is_out_of_reach(candidate, local[0], drawn))
      return {};
    double total = 0;
    u32 above_peak = 0;  // bit k mod 32 is set if gas k exceeds its own part of ν_max
    for (int k = 0; k < gas_count; ++k) {
      encountered = encounter(candidate, local[k]);
      total += encountered.collisions;
      if (encountered.collisions > gases[k].peak) above_peak |= 1U << k % 32;
      if (monitors && encountered.energy > gases[k].table_end)
        atomic_count(candidate.counts[gases[k].set].past_table);
    }
    for (int k = 0; monitors && total > 1.05 * peak && k < gas_count; ++k) {
      if ((above_peak >> k % 32 & 1U) != 0) atomic_count(candidate.counts[gases[k].set].capped);
    }
    // 1 − exp(−total) ≤ total. So the first test rejects most null collisions without computing the
    // exponential.
    if (!(drawn < total) || (rule == CollisionRule::per_particle && drawn >= -std::expm1(-total))) return {};

    double choice = uniform[1] * total;
    int index = 0;
    for (; gas_count > 1; ++index) {
      encountered = encounter(candidate, local[index]);
      if (choice < encountered.collisions || index + 1 == gas_count) break;
      choice -= encountered.collisions;
    }
    const GasView* gas = gases + index;
    int process = 0;
    while (process + 1 < gas->table.processes &&
           encountered.per_area * gas->table.up_to(process, encountered.interval, encountered.energy) <=
               choice)
      ++process;
    return {index, process};
  }

  /// A fast test for a null collision. Most ions are far slower than the largest speed of their table. An
  /// upper bound of ν·dt then rejects them, without drawing the velocity of an atom.
  [[nodiscard]] TONKS_HOST_DEVICE static bool is_out_of_reach(const Candidate& candidate, const GasView& gas,
                                                              double drawn) {
    const double square = dot(candidate.velocity, candidate.velocity);
    if (!(square < gas.resting_square) || gas.density.length > 0) return false;
    // The magnitude of `maxwellian_velocity` is always below 10, and (a + b)² ≤ 2a² + 2b².
    const double energy =
        2 * gas.electronvolts_per_square * (square + 100 * gas.thermal_speed * gas.thermal_speed);
    return energy <= gas.table_end &&
           drawn > gas.frequency_factor * gas.speed_per_root * gas.table.upper_bound(energy);
  }

  [[nodiscard]] TONKS_HOST_DEVICE Encounter encounter(const Candidate& candidate, const GasView& gas) const {
    Encounter encountered{};
    if (dot(candidate.velocity, candidate.velocity) < gas.resting_square)
      encountered.atom = gas.thermal_speed * candidate.randoms.atom(0);
    encountered.relative = multiply_add(-1.0, encountered.atom, candidate.velocity);
    double square = dot(encountered.relative, encountered.relative);
    encountered.per_area = gas.frequency_factor * std::sqrt(square);
    if (inverse_c_squared > 0) {
      square = energy_square(encountered.relative, inverse_c_squared);
      encountered.per_area /= lorentz_factor(encountered.relative, inverse_c_squared);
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

  TONKS_HOST_DEVICE void count_event(const Candidate& candidate, const GasView& gas, CollisionKind kind,
                                     u64* ionizations) const {
    atomic_count(candidate.counts[gas.set].events[static_cast<int>(kind)]);
    if (const u64 weight = candidate.weight_or(0); weight != 0)
      event_weights[gas.set * kKinds + static_cast<int>(kind)].add(weight);
    if (ionizations != nullptr && kind == CollisionKind::ionization)
      count_on_grid(grid, point_of(candidate.particles, grid, candidate.index),
                    candidate.weight_or(kEventUnit), ionizations + gas.ionization_offset);
  }

  TONKS_HOST_DEVICE CollisionOutcome react(const Candidate& candidate, const GasView& gas,
                                           const ProcessView& process_view, const Encounter& encountered,
                                           const std::array<double, 4>& uniform, u64* ionizations) const {
    count_event(candidate, gas, process_view.kind, ionizations);
    CollisionOutcome outcome{.ejected = process_view.kind == CollisionKind::ionization,
                             .product_buffer = process_view.product_buffer};
    if (process_view.product_buffer >= 0)
      outcome.ions = create_ions(candidate, gas, process_view, encountered);
    if (process_view.kind == CollisionKind::attachment ||
        (process_view.kind == CollisionKind::charge_exchange && process_view.product_buffer >= 0)) {
      candidate.particles.remove(candidate.index);
      outcome.removed = true;
      return outcome;
    }
    Vec3<double> velocity = encountered.atom;
    if (process_view.kind != CollisionKind::charge_exchange) {
      Vec3<double> relative = -1.0 * encountered.relative;
      if (process_view.kind != CollisionKind::backward)
        relative = scatter(candidate, gas, process_view, encountered, uniform, outcome);
      velocity = leaving(gas, encountered, relative);
    }
    candidate.particles.set_velocity(candidate.index, velocity);
    return outcome;
  }

  /// The velocity after the collision: v′ = v_cm + g′·M/(m + M). v_cm is the velocity of the centre of mass,
  /// and g′ is the new relative velocity.
  [[nodiscard]] TONKS_HOST_DEVICE static Vec3<double> leaving(const GasView& gas,
                                                              const Encounter& encountered,
                                                              const Vec3<double>& relative) {
    return multiply_add(1 - gas.mass_fraction, relative,
                        multiply_add(gas.mass_fraction, encountered.relative, encountered.atom));
  }

  /// Returns the new relative velocity. For an ionisation, it also creates the ejected electron.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> scatter(const Candidate& candidate, const GasView& gas,
                                                       const ProcessView& process_view,
                                                       const Encounter& encountered,
                                                       const std::array<double, 4>& uniform,
                                                       CollisionOutcome& outcome) const {
    const double left = std::max(encountered.energy - process_view.loss, 0.0);
    const auto speed = [&](double part) {
      return momentum_of(part * left * gas.speed_per_root * gas.speed_per_root, inverse_c_squared);
    };
    const Azimuth azimuth = candidate.randoms.azimuth(0, uniform);
    if (process_view.kind != CollisionKind::ionization)
      return speed(1) * direction(1 - 2 * uniform[2], azimuth);
    const std::array<double, 4> more = candidate.randoms.uniforms(1);
    const double part = process_view.sharing.part(left, more[0]);
    const bool binary = process_view.sharing.binary;
    const auto away = [&](double own, double chance, const Azimuth& around) {
      if (!binary) return speed(own) * direction(1 - 2 * chance, around);
      const double cosine =
          binary_cosine(own, left * gas.speed_per_root * gas.speed_per_root * inverse_c_squared / 4);
      return speed(own) *
             about((1 / std::sqrt(dot(encountered.relative, encountered.relative))) * encountered.relative,
                   direction(cosine, around));
    };
    const Vec3<double> ejected = leaving(
        gas, encountered,
        away(part, more[2], binary ? Azimuth{-azimuth[0], -azimuth[1]} : candidate.randoms.azimuth(1, more)));
    create_product(candidate, candidate.product_buffers[0], 0, ejected);
    outcome.ejected_square = square_of(ejected);
    return away(1 - part, uniform[2], azimuth);
  }

  /// `energy_square`, without its slow root and division in a Newtonian run.
  [[nodiscard]] TONKS_HOST_DEVICE double square_of(const Vec3<double>& u) const {
    return inverse_c_squared == 0 ? dot(u, u) : energy_square(u, inverse_c_squared);
  }

  /// If the projectile has weight w₁ and a product has weight w₂, each event creates w₁/w₂ of it on average.
  [[nodiscard]] TONKS_HOST_DEVICE static int product_count(const Candidate& candidate, double weight_ratio) {
    return static_cast<int>(weight_ratio + candidate.randoms.uniforms(1)[1]);
  }

  TONKS_HOST_DEVICE int create_ions(const Candidate& candidate, const GasView& gas,
                                    const ProcessView& process_view, const Encounter& encountered) const {
    const int count = product_count(candidate, process_view.weight_ratio);
    for (int k = 0; k < count; ++k) {
      const Vec3<double> velocity = process_view.kind == CollisionKind::charge_exchange
                                        ? encountered.atom
                                        : gas.thermal_speed * candidate.randoms.atom(1 + k);
      create_product(candidate, candidate.product_buffers[process_view.product_buffer], 1 + k, velocity);
      if (has_meters)
        measure_birth(candidate, candidate.product_buffers[process_view.product_buffer],
                      process_view.product_meter, dot(velocity, velocity));
    }
    return count;
  }

  TONKS_HOST_DEVICE static void measure_birth(const Candidate& parent, const BirthSlots& product_buffer,
                                              const EnergyMeter& meter, double square) {
    if (meter.is_on())
      meter.add(square,
                parent.may_have_weights && product_buffer.particles.has_weights()
                    ? parent.weight_or(product_buffer.reference_weight)
                    : 0,
                parent.may_have_weights);
  }

  TONKS_HOST_DEVICE static void create_product(const Candidate& parent, const BirthSlots& product_buffer,
                                               int ordinal, const Vec3<double>& velocity) {
    const ParticleView& born = product_buffer.particles;
    const i64 i = product_buffer.take();
    if (i < 0) return;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < born.dimensions)
        born.set_word(position_attribute(axis), i,
                      parent.particles.word(position_attribute(axis), parent.index));
      born.velocity(axis).set(i, velocity[axis]);
    }
    born.initialize(i, mix(mix(mix(parent.randoms.id) + parent.randoms.step) + ordinal));
    if (!parent.may_have_weights || !born.has_weights()) return;
    const u64 weight = parent.weight_or(product_buffer.reference_weight);
    born.set_weight(i, weight);
    product_buffer.created->add(weight);
  }
};

}  // namespace tonks
