// The new particles of a reaction.
#pragma once

#include "core/physics/scattering.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/scales.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// Rounds up with a probability that equals the fractional part. An integer stays as it is.
TONKS_HOST_DEVICE u64 round_at_random(double value, double uniform) {
  const double whole = std::floor(value);
  return static_cast<i64>(whole) + (uniform < value - whole ? 1 : 0);
}

struct ReactionProduct {
  int species;
  BirthSlots slots;
  ChargeTarget charge;
  double weight_ratio;  ///< converts a stored weight of the reference species into one of this species
  double speed;         ///< in addition to the velocity of the reactants; above 0 only for an electron
  double inverse_c_squared;
  EnergyMeter meter;  ///< it is off for a reactant's species, whose loss includes the new particle

  /// `uniform` has the random numbers for the polar angle, the azimuth and the rounding of the weight.
  /// `place(particles, i)` sets the position. Returns the slot, or −1.
  template <class Place>
  TONKS_HOST_DEVICE i64 create(const Depositor& depositor, const Place& place, u64 id,
                               const Vec3<double>& velocity, double weight,
                               const std::array<double, 4>& uniform) const {
    const ParticleView& born = slots.particles;
    const i64 i = slots.take();
    if (i < 0) return i;
    born.initialize(i, id);
    place(born, i);
    const Vec3<double> own =
        multiply_add(speed, direction(1 - 2 * uniform[0], sine_and_cosine(uniform[1])), velocity);
    born.set_velocity(i, own);
    if (born.has_weights()) {
      const u64 stored = std::max<u64>(round_at_random(weight * weight_ratio, uniform[2]), 1);
      born.set_weight(i, stored);
      slots.created->add(stored);
    }
    meter.add(energy_square(own, inverse_c_squared), born.weight_or_zero(i));
    depositor(born, i, charge);
    return i;
  }
};

struct ReactionProducts {
  std::array<ReactionProduct, kMaxReactionProducts> all{};
  int count = 0;

  /// Reserves the slots for up to `events` events. This may move the columns of the products. The weights of
  /// the events are stored weights of the species `reference`.
  static ReactionProducts reserve(const Reaction& reaction, std::vector<Population>& populations,
                                  const Species& reference, i64 events) {
    for (int index = 0; index < std::ssize(populations); ++index) {
      if (const i64 each = std::ranges::count(reaction.created, index); each > 0)
        populations[index].make_room(each * events);
    }
    ReactionProducts products;
    for (const int index : reaction.created) {
      Population& population = populations[index];
      const double energy = has_electron_mass(population.species) ? reaction.electron_energy : 0;
      products.all.at(products.count++) = {index,
                                           population.make_room(0),
                                           population.charge_target(),
                                           reference.weight / population.species.weight,
                                           electron_speed_of(population.run.problem, energy),
                                           population.dynamics.inverse_c_squared,
                                           std::ranges::count(reaction.reactants, Substance{false, index}) > 0
                                               ? EnergyMeter{}
                                               : population.meter(kBirthFlow)};
    }
    return products;
  }
};

}  // namespace tonks
