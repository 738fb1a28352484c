// Monte Carlo collisions with the features that most decks lack: gases that vary in time or evolve,
// anisotropic scattering, inelastic collisions of ions, further products, and tallies of single processes.
// They have a kernel of their own, so that MccKernel pays nothing for them.
#pragma once

#include "kernels/collisions/gases/gas_grid.hpp"
#include "kernels/collisions/mcc_pass.hpp"
#include "kernels/collisions/process_tallies.hpp"

namespace tonks {

/// A particle that a process creates, besides those of ProcessView.
struct ExtraProduct {
  enum class Role { ion, electron, fed };

  Role role;
  int buffer;
  double weight_ratio;  ///< the weight of the projectile's species divided by that of the product
  EnergyMeter meter;
};

struct ExtendedProcess {
  std::array<ExtraProduct, 2 + kMaxReactionProducts> products{};
  int product_count = 0;
  std::array<u64*, kMaxReactionProducts>
      fed_gases{};  ///< see GasDensities::tally; the unused entries are null
  double feed_fraction = 1;
  double electron_speed = 0;
  bool anisotropic = false;
  bool frees_electron = false;
  u64* consumed_gas = nullptr;  ///< each of these three may be null
  u64* grid_counts = nullptr;
  ProcessTally* tally = nullptr;
};

struct ExtendedGas {
  const ExtendedProcess* processes;
  const double* density_on_grid;  ///< null unless the gas evolves
  FormulaView density;            ///< empty unless it depends on the time
  FormulaView temperature;        ///< empty if it is constant
  double square_per_temperature;  ///< the square of the thermal speed, for 1 J
  double resting_ratio;           ///< GasView::resting_square divided by this square
  FormulaView anisotropy;
};

struct ExtendedMccKernel : MccPass {
  const ExtendedGas* extended;  ///< for each gas of `mcc`
  double time;                  ///< of x(n + 1)
  SumRange square_range;
  bool of_electrons;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    Event event{candidate_at(i)};
    if (!select(event, true)) return;
    const GasView gas = LocalGases{*this, i}[event.choice.gas];
    const ExtendedProcess& process = process_of(event);
    const u64 weight = event.candidate.weight_or(0);
    const CollisionOutcome outcome = scatter(event, gas);
    settle(i, outcome);
    const Vec3<double> after = outcome.removed ? Vec3<double>{} : particles.velocity_of(i);
    const double kept = create_products(event, gas, after) + outcome.ejected_square +
                        energy_square(after, mcc.inverse_c_squared);
    count_at_place(event, weight != 0 ? weight : kEventUnit);
    const double loss = energy_square(event.candidate.velocity, mcc.inverse_c_squared) - kept;
    gas.processes[event.choice.process].loss_meter.add(loss, weight);
    if (process.tally == nullptr) return;
    process.tally->add_event(weight);
    add_square(process.tally->square, loss, weight, square_range);
  }

  /// Like MccKernel::count_products.
  TONKS_HOST_DEVICE void count_products(i64 i) const {
    Event event{candidate_at(i)};
    if (!select(event, false)) return;
    const ProcessView& basic = mcc.gases[event.choice.gas].processes[event.choice.process];
    const ExtendedProcess& process = process_of(event);
    if (basic.kind == CollisionKind::ionization && !process.frees_electron)
      atomic_add(*product_buffers[0].next, 1);
    if (basic.product_buffer >= 0)
      atomic_add(*product_buffers[basic.product_buffer].next,
                 MccKernel::product_count(event.candidate, basic.weight_ratio));
    for (int k = 0; k < process.product_count; ++k)
      atomic_add(*product_buffers[process.products[k].buffer].next, count_of(event, process.products[k]));
  }

 private:
  /// The ids of the extra products differ from those of the products of MccKernel.
  static constexpr int kFirstOrdinal = 2048;

  struct Event {
    MccKernel::Candidate candidate;
    std::array<double, 4> uniform{};
    MccKernel::Encounter encountered{};
    MccKernel::Choice choice{};
    bool feeds = false;
  };

  /// The gases at the place of one particle, at the present time.
  struct LocalGases {
    const ExtendedMccKernel& kernel;
    i64 index;

    TONKS_HOST_DEVICE GasView operator[](int k) const {
      GasView gas = kernel.mcc.gases[k];
      const ExtendedGas& own = kernel.extended[k];
      const Point point = point_of(kernel.particles, kernel.mcc.grid, index);
      const SpacetimePoint where = spacetime_point(kernel.mcc.grid, point, kernel.time);
      if (own.density_on_grid != nullptr)
        gas.frequency_factor *= gas_density_at(kernel.depositor.shapes, own.density_on_grid, point);
      if (own.density.length > 0) gas.frequency_factor *= std::max(own.density(where), 0.0);
      if (own.temperature.length == 0) return gas;
      const double square = own.square_per_temperature * std::max(own.temperature(where), 0.0);
      gas.thermal_speed = std::sqrt(square);
      gas.resting_square = square > 0 ? own.resting_ratio * square : 0;
      return gas;
    }
  };

  [[nodiscard]] TONKS_HOST_DEVICE MccKernel::Candidate candidate_at(i64 i) const {
    return {particles,
            i,
            {mcc.random, particles.id(i), step, nullptr},
            product_buffers.data(),
            particles.velocity_of(i),
            mcc.counts,
            true};
  }

  [[nodiscard]] TONKS_HOST_DEVICE const ExtendedProcess& process_of(const Event& event) const {
    return extended[event.choice.gas].processes[event.choice.process];
  }

  /// Returns false for a null collision.
  TONKS_HOST_DEVICE bool select(Event& event, bool monitors) const {
    const MccKernel::Candidate& candidate = event.candidate;
    if (!particles.alive(candidate.index)) return false;
    event.uniform = candidate.randoms.uniforms(0);
    event.choice =
        mcc.choose(candidate, LocalGases{*this, candidate.index}, event.uniform, monitors, event.encountered);
    if (event.choice.gas < 0) return false;
    const double fraction = process_of(event).feed_fraction;
    event.feeds = fraction == 1 || mcc.random.uniforms(candidate.randoms.id, step, 4)[0] < fraction;
    return true;
  }

  /// Changes or removes the projectile. An ion that ionizes loses the threshold, and keeps its direction in
  /// the centre-of-mass frame.
  TONKS_HOST_DEVICE CollisionOutcome scatter(const Event& event, const GasView& gas) const {
    const ProcessView& basic = gas.processes[event.choice.process];
    const ExtendedProcess& process = process_of(event);
    const MccKernel::Encounter& encountered = event.encountered;
    if (!process.anisotropic && !process.frees_electron)
      return mcc.react(event.candidate, gas, basic, encountered, event.uniform, ionizations);
    mcc.count_event(event.candidate, gas, basic.kind, ionizations);
    if (basic.kind == CollisionKind::detachment) {
      particles.remove(event.candidate.index);
      return {.removed = true};
    }
    Vec3<double> way =
        (1 / std::sqrt(dot(encountered.relative, encountered.relative))) * encountered.relative;
    if (process.anisotropic) {
      const double xi =
          extended[event.choice.gas].anisotropy({0, 0, 0, std::min(encountered.energy, gas.table_end)});
      // Above its table, the formula has not been checked.
      way = about(way, direction(okhrimovskyy_cosine(xi < 1 ? std::max(xi, -0.999999) : 1, event.uniform[2]),
                                 sine_and_cosine(event.uniform[3])));
    }
    const double left = std::max(encountered.energy - basic.loss, 0.0);
    const double speed = momentum_of(left * gas.speed_per_root * gas.speed_per_root, mcc.inverse_c_squared);
    const Vec3<double> velocity = MccKernel::leaving(gas, encountered, speed * way);
    particles.set_velocity(event.candidate.index, velocity);
    return {};
  }

  [[nodiscard]] TONKS_HOST_DEVICE static int count_of(const Event& event, const ExtraProduct& product) {
    return product.role == ExtraProduct::Role::fed && !event.feeds
               ? 0
               : MccKernel::product_count(event.candidate, product.weight_ratio);
  }

  /// Returns the sum of v² of the new particles of the projectile's own species. `after` is the new velocity
  /// of the projectile.
  TONKS_HOST_DEVICE double create_products(const Event& event, const GasView& gas,
                                           const Vec3<double>& after) const {
    const ExtendedProcess& process = process_of(event);
    double square = 0;
    int ordinal = kFirstOrdinal;
    TONKS_NO_UNROLL
    for (int k = 0; k < process.product_count; ++k) {
      const ExtraProduct& product = process.products[k];
      const int count = count_of(event, product);
      for (int copy = 0; copy < count; ++copy, ++ordinal) {
        const Vec3<double> velocity =
            product_velocity(event, gas, product.role, after,
                             mcc.random.uniforms(mix(event.candidate.randoms.id) + ordinal, step, 5));
        MccKernel::create_product(event.candidate, product_buffers[product.buffer], ordinal, velocity);
        const double own = energy_square(velocity, mcc.inverse_c_squared);
        if (product.buffer == 0) {
          square += own;
        } else {
          MccKernel::measure_birth(event.candidate, product_buffers[product.buffer], product.meter, own);
        }
      }
      if (count > 0) depositor(particles, event.candidate.index, charges[product.buffer], count);
    }
    return square;
  }

  /// A heavy product of an electron has the Maxwellian of the gas. A heavy product of an ion is the former
  /// ion, if that has lost its charge, or else the recoiling atom.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> product_velocity(const Event& event, const GasView& gas,
                                                                ExtraProduct::Role role,
                                                                const Vec3<double>& after,
                                                                const std::array<double, 4>& uniform) const {
    const CollisionKind kind = gas.processes[event.choice.process].kind;
    const Vec3<double>& before = event.candidate.velocity;
    if (role == ExtraProduct::Role::electron) {
      return multiply_add(
          process_of(event).electron_speed, direction(1 - 2 * uniform[0], sine_and_cosine(uniform[1])),
          kind == CollisionKind::detachment ? before : MccKernel::leaving(gas, event.encountered, {}));
    }
    if (of_electrons) {
      const Vec3<float> thermal = maxwellian_velocity(uniform);
      return gas.thermal_speed * widened(thermal);
    }
    if (kind == CollisionKind::charge_exchange || kind == CollisionKind::detachment) return before;
    return multiply_add(gas.mass_fraction / (1 - gas.mass_fraction), multiply_add(-1.0, after, before),
                        event.encountered.atom);
  }

  TONKS_HOST_DEVICE void count_at_place(const Event& event, u64 amount) const {
    const ExtendedProcess& process = process_of(event);
    const Point point = point_of(particles, mcc.grid, event.candidate.index);
    if (process.grid_counts != nullptr) count_on_grid(mcc.grid, point, amount, process.grid_counts);
    if (process.consumed_gas != nullptr)
      count_atoms(depositor.shapes, point, amount, -1, process.consumed_gas);
    for (u64* tally : process.fed_gases) {
      if (tally != nullptr && event.feeds) count_atoms(depositor.shapes, point, amount, 1, tally);
    }
  }
};

}  // namespace tonks
