// The data that MccKernel reads and writes, in device memory.
#pragma once

#include "core/problem/cross_sections.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The device form of a Process.
struct ProcessView {
  CollisionKind kind;
  double loss;  ///< the energy loss, in eV
  EnergySharing sharing;
  int product_buffer;   ///< the index of the buffer for the product ion, or −1
  double weight_ratio;  ///< the weight of the species divided by the weight of the product ion
  EnergyMeter loss_meter{};
  EnergyMeter product_meter{};  ///< for the product ion
};

/// Above this energy of an electron, in units of kT, the energy gain from the motion of the atoms is less
/// than 2 % of the recoil loss. So the atoms are treated as at rest.
inline constexpr double kRestingEnergy = 100;

/// The device form of a Collisions: the processes of one species with one gas.
struct GasView {
  CrossSectionView table;
  const ProcessView* processes;
  FormulaView density;      ///< empty for a uniform gas
  double frequency_factor;  ///< ν·dt = reach·σ·g for a uniform gas, and reach·n·σ·g otherwise
  double thermal_speed;
  double resting_square;  ///< if v² of a particle exceeds this value, the atoms are treated as at rest
  double electronvolts_per_square;
  double speed_per_root;  ///< the relative speed at a collision energy of 1 eV
  double mass_fraction;   ///< m/(m + M), for the particle mass m and the atom mass M
  double table_end;
  double peak;            ///< the part of ν_max·dt that belongs to this gas
  int set;                ///< the index of the Collisions, and of its counters
  i64 ionization_offset;  ///< of its block of all ionisations in the EventGrid
};

/// What a collision has done to the numbers of particles.
struct CollisionOutcome {
  bool removed = false;  ///< the slot of the projectile is then dead, but still holds its position
  bool ejected = false;  ///< whether there is a new particle of the projectile's species
  int product_buffer = 0;
  int ions = 0;               ///< the new particles in that buffer
  double ejected_square = 0;  ///< twice the kinetic energy of the ejected electron, divided by its mass
};

}  // namespace tonks
