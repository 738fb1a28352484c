// Reactions and Coulomb collisions. Energies are in eV. All other values are in SI units.
#pragma once

#include "core/problem/collisions.hpp"

namespace tonks {

/// A reaction between two species, or between two gases.
struct Reaction {
  std::string name;
  std::array<Substance, 2> reactants{};
  std::vector<Substance> products{};
  /// The rate coefficient k. There are k·n₁·n₂ events per m³ and second, also if the reactants are the same.
  double rate = 0;
  Curve cross_section{};       ///< in place of `rate`, against the energy in the centre-of-mass frame
  double threshold = 0;        ///< the energy that a surviving reactant loses
  double electron_energy = 0;  ///< of each new electron
  i64 every = 0;               ///< the steps between two passes. If it is 0, `prepare` chooses it

  // Set by `prepare`.
  std::array<bool, 2> survives{};  ///< whether a reacting species is also a product
  std::vector<int> created{};      ///< the species of each new particle
  double peak_rate = 0;            ///< the largest value of k, or of σ·g within the table

  [[nodiscard]] std::string key() const { return "reaction." + name; }
  [[nodiscard]] bool is_of_gases() const { return reactants[0].is_gas; }
  [[nodiscard]] bool is_due(i64 step) const { return (step + 1) % every == 0; }
};

/// The largest number of products of a reaction, and of the substances that a process feeds.
inline constexpr int kMaxReactionProducts = 4;

/// Tonks warns if a typical pair has a larger ν·dt in one pass.
inline constexpr double kLargeCoulombDeflection = 0.1;

/// Binary Coulomb collisions within a species, or between two species.
struct CoulombCollisions {
  std::string name;
  std::array<int, 2> species{};  ///< the same index twice, for collisions within a species
  double logarithm = 0;          ///< ln Λ, or 0 for the local value
  i64 every = 1;

  [[nodiscard]] std::string key() const { return "coulomb." + name; }
  [[nodiscard]] bool is_due(i64 step) const { return (step + 1) % every == 0; }
};

}  // namespace tonks
