// Collisions with background gases. Collision energies are in eV. All other values are in SI
// units.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/base/enum_names.hpp"
#include "core/physics/energy_sharing.hpp"
#include "core/problem/gas.hpp"

namespace tonks {

/// A superelastic collision is an excitation with a negative loss.
enum class CollisionKind {
  elastic,
  excitation,
  ionization,
  attachment,
  isotropic,
  backward,
  charge_exchange,
  detachment
};
inline constexpr auto kCollisionKindNames =
    std::to_array<Named<CollisionKind>>({{CollisionKind::elastic, "elastic"},
                                         {CollisionKind::excitation, "excitation"},
                                         {CollisionKind::ionization, "ionization"},
                                         {CollisionKind::attachment, "attachment"},
                                         {CollisionKind::isotropic, "isotropic"},
                                         {CollisionKind::backward, "backward"},
                                         {CollisionKind::charge_exchange, "charge_exchange"},
                                         {CollisionKind::detachment, "detachment"}});

constexpr bool has_threshold(CollisionKind kind) {
  return kind == CollisionKind::excitation || kind == CollisionKind::ionization ||
         kind == CollisionKind::detachment;
}
/// Whether electrons can have this kind of process.
constexpr bool is_of_electrons(CollisionKind kind) { return kind < CollisionKind::isotropic; }
/// Whether electrons, or else ions, can have this kind of process.
constexpr bool is_possible(CollisionKind kind, bool of_electrons) {
  return of_electrons ? is_of_electrons(kind) : !is_of_electrons(kind) || has_threshold(kind);
}
/// Whether the process creates a particle of Process::electrons.
constexpr bool frees_electron(CollisionKind kind, bool of_electrons) {
  return !of_electrons && (kind == CollisionKind::ionization || kind == CollisionKind::detachment);
}
/// Whether the collision takes the atom out of its gas.
constexpr bool consumes_atom(CollisionKind kind) {
  return kind != CollisionKind::elastic && kind != CollisionKind::isotropic &&
         kind != CollisionKind::backward;
}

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

struct Process {
  std::string label;
  CollisionKind kind = CollisionKind::elastic;
  double loss = 0;  ///< the energy that the projectile loses
  Curve cross_section{};
  int product = -1;  ///< the species of the ion that the process creates, or −1
  EnergySharing sharing{};
  /// The deck table that names the product, if it differs from the table of the Collisions.
  std::string product_table{};
  std::string table{};         ///< the deck table that defines or changes the process, if any
  int electrons = -1;          ///< the species of the electron that the collision of an ion frees, or −1
  double electron_energy = 0;  ///< of that electron
  std::vector<Substance> feeds{};
  double feed_fraction = 1;  ///< the fraction of the events that feed
  /// Whether the scattering follows Collisions::anisotropy. `prepare` then converts an elastic cross section
  /// for momentum transfer into the integral cross section.
  bool anisotropic = false;
  std::string name{};  ///< in the output. If it is empty, `prepare` numbers the processes of each kind

  /// The species of which one event creates a particle, apart from the electron that an electron ejects.
  [[nodiscard]] std::vector<int> created() const;
  [[nodiscard]] bool removes_projectile() const {
    return kind == CollisionKind::attachment || kind == CollisionKind::detachment ||
           (kind == CollisionKind::charge_exchange && product >= 0);
  }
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
  /// Okhrimovskyy's ξ as a function of kImpactEnergy. If it is not given, `prepare` chooses it.
  std::optional<Formula> anisotropy{};

  // Set by `prepare`.
  bool of_electrons = true;
  double energy_mass = 1;  ///< the energy of a collision is ½·energy_mass·g², with the relative speed g
  /// ν_max of all processes together, in 1/s, within their tables and at the peak density of the gas.
  double peak_frequency = 0;
  double peak_rate = 0;  ///< the largest σ·g of all processes together, within their tables

  [[nodiscard]] std::string key() const { return "collisions." + name; }
  /// The start of the names of the columns and arrays of a process.
  [[nodiscard]] std::string stem(const Process& process) const { return name + "_" + process.name; }
  [[nodiscard]] bool has(CollisionKind kind) const;
  /// The process whose table ends at the lowest energy, among the processes whose last cross section is above
  /// 0. Null if there is no such process.
  [[nodiscard]] const Process* shortest() const;
};

/// The value of Collisions::energy_mass.
inline double energy_mass_of(double projectile_mass, double atom_mass, const Collisions& collisions) {
  const bool reduced = !collisions.of_electrons && collisions.frame == Frame::center_of_mass;
  return reduced ? projectile_mass / (1 + projectile_mass / atom_mass) : projectile_mass;
}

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
