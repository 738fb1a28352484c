// The description of a simulation, in SI units. Temperatures are energies, in joules. On a round grid, the
// components of every vector are in the order of Geometry: r, z, θ.
//
// The deck parser or a C++ program fills in a Problem. `prepare` then computes the members that are marked
// "set by prepare", and `validate` checks the physics.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/constants.hpp"
#include "core/base/precision.hpp"
#include "core/grid/grid.hpp"
#include "core/problem/output.hpp"
#include "core/problem/reactions.hpp"
#include "core/problem/species.hpp"
#include "core/problem/study.hpp"
#include "core/problem/surfaces.hpp"

namespace tonks {

enum class Scheme { momentum_conserving, energy_conserving };
inline constexpr auto kSchemeNames = std::to_array<Named<Scheme>>(
    {{Scheme::momentum_conserving, "momentum_conserving"}, {Scheme::energy_conserving, "energy_conserving"}});

struct Numerics {
  u64 seed = 0;
  Precision precision = Precision::float32;
  int shape = 1;  ///< the order of the particles' B-spline
  Scheme scheme = Scheme::momentum_conserving;
  int smoothing = 0;  ///< passes of the binomial filter
  bool relativistic = false;
  bool allow_unstable = false;
  CollisionRule collision_rule = CollisionRule::null_collision;

  /// 1/c², or 0 for Newtonian mechanics.
  [[nodiscard]] double inverse_c_squared() const {
    return relativistic ? 1 / (kSpeedOfLight * kSpeedOfLight) : 0;
  }
};

/// Properties of a formula, estimated from a sample of positions and times of the run.
struct FieldEstimate {
  double peak = 0;  ///< the largest magnitude
  /// The mean error of linear interpolation on the lattice, divided by the mean magnitude.
  double space_error = 0;
  double time_error = 0;  ///< the relative error of linear interpolation in time, between two steps
  std::optional<SpacetimePoint> fault;  ///< a point where the formula is not a finite number
};

/// An imposed electric or magnetic field.
struct ExternalField {
  VectorFormula formulas;
  FieldEstimate estimate{};  ///< set by `prepare`
  Extent lattice{};          ///< the points of the table that particles read; set by `prepare`

  [[nodiscard]] bool uses(int variable) const;
  [[nodiscard]] bool is_zero() const;
};

struct Fields {
  bool self_consistent = true;
  bool neutralizing_background = false;
  ExternalField electric;
  ExternalField magnetic;

  // Set by `prepare`.
  double background_charge_density = 0;
  bool is_background_carried = false;  ///< from Problem::start, whose plasma may have lost charge since
};

/// Describes a table that the formulas may use.
struct TableSummary {
  std::string name;
  std::vector<std::string> lines;
  i64 bytes = 0;  ///< of the columns that are used
};

struct EmbeddedBoundary;
struct StartState;

struct Problem {
  Grid grid;
  double time_step = 0;
  i64 steps = 0;
  Numerics numerics;
  Fields fields;
  std::vector<Species> species;
  std::vector<Fluid> fluids;
  std::vector<Surface> surfaces;  ///< the walls in the order of their sides, and then the objects
  std::vector<Emission> emissions;
  std::vector<Source> sources;
  std::vector<Gas> gases;
  std::vector<Collisions> collisions;
  std::vector<Reaction> reactions;
  std::vector<CoulombCollisions> coulomb;
  Output output;
  std::vector<TableSummary> tables;
  std::optional<SteadyStop> until;  ///< this and the controls need Output::cycle
  std::vector<Control> controls;
  /// The state of another run, which replaces the initial state. `prepare` uses it up.
  std::shared_ptr<const StartState> start;
  double time_origin = 0;  ///< the formulas already add this to t

  // Set by `prepare`.
  std::shared_ptr<const EmbeddedBoundary> embedded_boundary;  ///< null without objects
  /// The Robin condition ∂φ/∂n = −α·φ of an ambient side, and of an open side with objects: the index of a
  /// node, and the factor of its φ in Gauss's law. A node on an edge of the box is listed for each side.
  std::vector<std::pair<int, double>> robin_terms;
  i64 gas_interval = kLongestGasInterval;  ///< the steps between two updates of the gases that change
  /// By key: the initial values of the deck that `start` replaces. A later run sees from them what its deck
  /// has changed.
  std::map<std::string, double> given_values;
  bool prepared = false;

  [[nodiscard]] Extent mesh() const { return grid.mesh(numerics.shape); }
  [[nodiscard]] double time_at(i64 step) const { return static_cast<double>(step) * time_step; }
  /// The time between two pushes of a species.
  [[nodiscard]] double push_interval(const Species& one) const { return time_at(one.subcycle); }

  [[nodiscard]] const std::string& name_of(const Substance& one) const {
    return one.is_gas ? gases[one.index].name : species[one.index].name;
  }
  [[nodiscard]] bool evolves(const Substance& one) const { return one.is_gas && gases[one.index].evolution; }
  /// m₁·m₂/(m₁ + m₂). An immobile species has an infinite mass.
  [[nodiscard]] double reduced_mass(int first, int second) const;

  [[nodiscard]] bool has(Material material) const;
  [[nodiscard]] bool has(CollisionKind kind) const;
  /// Whether transforms alone can solve Poisson's equation.
  [[nodiscard]] bool is_plain_box() const {
    return !embedded_boundary && fluids.empty() && !has(Material::ambient);
  }
  /// Whether particles meet other particles.
  [[nodiscard]] bool has_pairs() const {
    return !coulomb.empty() || !std::ranges::all_of(reactions, &Reaction::is_of_gases);
  }
  [[nodiscard]] bool has_weights() const { return std::ranges::any_of(species, &Species::weighted); }
  /// The side of the box on which a source lies, or −1.
  [[nodiscard]] int side_of(const Source& source) const {
    return source.surface >= 0 ? surfaces[source.surface].side : -1;
  }
  /// Whether a source or an emission on a surface creates particles of the species `which`.
  [[nodiscard]] bool emits(int surface, int which) const;
  /// For each object, the formula that is true inside it.
  [[nodiscard]] std::vector<Formula> object_conditions() const;
  /// ν_max·dt for one push of a species, summed over its gases.
  [[nodiscard]] double peak_collisions_per_push(int which) const;
  /// Ends the run at the step `end`. Each series then has only one more file, which averages over the steps
  /// after `settled`.
  void average_between(i64 settled, i64 end);
  /// The species `which`, followed by the species that its collisions create.
  [[nodiscard]] std::vector<int> products_of(int which) const;
};

}  // namespace tonks
