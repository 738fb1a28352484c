// Gases and collisions as a deck describes them. The energies of collisions are in eV, and all else is SI.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/formula.hpp"
#include "core/physics/sharing.hpp"

namespace tonks {

/// Those of electrons, and then those of ions.
enum class Reaction { elastic, excitation, ionization, attachment, isotropic, backward, charge_exchange };
inline constexpr std::array<const char*, 7> kReactionNames{
    "elastic", "excitation", "ionization", "attachment", "isotropic", "backward", "charge_exchange"};

constexpr bool is_of_electrons(Reaction reaction) { return reaction < Reaction::isotropic; }

/// With ν the particle's own frequency, it collides in a move with the probability
/// (1 − exp(−ν_max·dt))·ν/ν_max, or 1 − exp(−ν·dt).
enum class CollisionRule { null_collision, per_particle };

/// A cross section against energy: 0 below the first row, linear between rows, and the last row's above
/// it. Two rows with one energy make a jump.
struct Curve {
  std::vector<double> energies;
  std::vector<double> values;

  /// At a jump, the value after it.
  [[nodiscard]] double at(double energy) const;
  /// At a jump, the value before it.
  [[nodiscard]] double before(double energy) const;
  void add(double energy, double value);
};

struct Gas {
  std::string name;
  double mass = 1;
  double temperature = 0;
  Formula density;
  double peak_density = 0;
};

struct Process {
  std::string label;
  Reaction reaction = Reaction::elastic;
  double loss = 0;
  Curve cross_section{};
  int product = -1;  ///< the species of the ion that it makes, if any
  Sharing sharing{};
};

/// All that one species does in one gas.
struct Collisions {
  std::string name;
  int species = 0;
  int gas = 0;
  bool of_electrons = true;
  double energy_mass = 1;  ///< the cross sections' energy is ½ of this times the relative speed squared
  std::vector<Process> processes;
  double peak_frequency = 0;       ///< of all processes together, within their tables and in the densest gas
  std::vector<std::string> notes;  ///< on how the cross sections were taken

  [[nodiscard]] bool has(Reaction reaction) const;
  /// The process whose table ends first with a value above 0, or null.
  [[nodiscard]] const Process* shortest() const;
};

/// Above this probability in a move, over 5 % of the collisions are missed.
inline constexpr double kHighCollisionProbability = 0.1;

/// The most species that the collisions of one species may feed, its own included.
inline constexpr int kMostProducts = 8;

/// What a Collisions has counted since the start, in macro-particles.
struct CollisionCounts {
  std::array<u64, kReactionNames.size()> events;
  u64 past_table;  ///< candidates with an energy past the end of Collisions::shortest
  u64 capped;      ///< candidates whose frequency was well above the peak
};

}  // namespace tonks
