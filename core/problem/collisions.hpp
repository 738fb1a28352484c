// Background gases and the collisions with them. Collision energies are in eV. All other values are in SI
// units.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/base/enum_names.hpp"
#include "core/base/formula.hpp"
#include "core/physics/energy_sharing.hpp"

namespace tonks {

/// The processes of electrons come first, and then the processes of ions.
enum class CollisionKind {
  elastic,
  excitation,
  ionization,
  attachment,
  isotropic,
  backward,
  charge_exchange
};
inline constexpr auto kCollisionKindNames =
    std::to_array<Named<CollisionKind>>({{CollisionKind::elastic, "elastic"},
                                         {CollisionKind::excitation, "excitation"},
                                         {CollisionKind::ionization, "ionization"},
                                         {CollisionKind::attachment, "attachment"},
                                         {CollisionKind::isotropic, "isotropic"},
                                         {CollisionKind::backward, "backward"},
                                         {CollisionKind::charge_exchange, "charge_exchange"}});

constexpr bool is_of_electrons(CollisionKind kind) { return kind < CollisionKind::isotropic; }

/// A particle with the collision frequency ν collides in one push with the probability
///   null_collision: P = (1 − exp(−ν_max·dt))·ν/ν_max,
///   per_particle:   P = 1 − exp(−ν·dt).
enum class CollisionRule { null_collision, per_particle };
inline constexpr auto kCollisionRuleNames = std::to_array<Named<CollisionRule>>(
    {{CollisionRule::null_collision, "null_collision"}, {CollisionRule::per_particle, "per_particle"}});

/// The frame in which the energy of an ion's cross sections is measured.
enum class Frame { center_of_mass, laboratory };
inline constexpr auto kFrameNames = std::to_array<Named<Frame>>(
    {{Frame::center_of_mass, "center_of_mass"}, {Frame::laboratory, "laboratory"}});

/// A cross section σ(E). It is 0 below the first row, linear between rows, and constant above the last row.
/// Two rows with the same energy make a jump.
struct Curve {
  std::vector<double> energies;
  std::vector<double> values;

  /// At a jump, the value after the jump.
  [[nodiscard]] double at(double energy) const;
  /// At a jump, the value before the jump.
  [[nodiscard]] double before(double energy) const;
  void add(double energy, double value);
};

struct Gas {
  std::string name;
  double mass = 0;
  double temperature = 0;
  Formula density;

  double peak_density = 0;  ///< set by `prepare`

  [[nodiscard]] std::string key() const { return "gas." + name; }
};

struct Process {
  std::string label;
  CollisionKind kind = CollisionKind::elastic;
  double loss = 0;  ///< the energy that the projectile loses
  Curve cross_section{};
  int product = -1;  ///< the species of the ion that the process creates, or −1
  EnergySharing sharing{};
  /// The deck table that names the product, if it differs from the table of the Collisions.
  std::string product_table{};
};

/// The key that names the product of a kind of process, or null if the kind creates no ion.
constexpr const char* product_key_of(CollisionKind kind) {
  if (kind == CollisionKind::attachment) return "negative_ions";
  return kind == CollisionKind::ionization || kind == CollisionKind::charge_exchange ? "ions" : nullptr;
}

/// All the processes of one species in one gas.
struct Collisions {
  std::string name;
  int species = 0;
  int gas = 0;
  Frame frame = Frame::center_of_mass;  ///< for ions
  std::vector<Process> processes;
  std::vector<std::string> notes;  ///< remarks for the user on how the cross sections were read

  // Set by `prepare`.
  bool of_electrons = true;
  double energy_mass = 1;  ///< the energy of a collision is ½·energy_mass·g², with the relative speed g
  /// ν_max of all processes together, in 1/s, within their tables and at the peak density of the gas.
  double peak_frequency = 0;

  [[nodiscard]] std::string key() const { return "collisions." + name; }
  [[nodiscard]] bool has(CollisionKind kind) const;
  /// The process whose table ends at the lowest energy, among the processes whose last cross section is above
  /// 0. Null if there is no such process.
  [[nodiscard]] const Process* shortest() const;
};

/// Above this probability for one push, more than 5 % of the collisions are missed.
inline constexpr double kHighCollisionProbability = 0.1;
/// The largest number of species that the collisions of one species may create, including the species itself.
inline constexpr int kMaxProducts = 8;

/// The counters of one Collisions since t = 0, in macro-particles.
struct CollisionCounts {
  std::array<u64, kCollisionKindNames.size()> events;
  u64 past_table;  ///< candidates with an energy above the table of Collisions::shortest
  u64 capped;      ///< candidates whose collision frequency was well above ν_max

  void operator+=(const CollisionCounts& other) {
    for (std::size_t kind = 0; kind < events.size(); ++kind) events[kind] += other.events[kind];
    past_table += other.past_table;
    capped += other.capped;
  }
};

}  // namespace tonks
