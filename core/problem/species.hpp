#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/constants.hpp"
#include "core/base/enum_names.hpp"
#include "core/base/formula.hpp"

namespace tonks {

/// With `empty`, no particle is loaded. The formulas then describe only the plasma behind ambient sides.
enum class Loading { random, quiet, empty };
inline constexpr auto kLoadingNames = std::to_array<Named<Loading>>(
    {{Loading::random, "random"}, {Loading::quiet, "quiet"}, {Loading::empty, "empty"}});

enum class Weighting { equal, radial, density };
inline constexpr auto kWeightingNames = std::to_array<Named<Weighting>>(
    {{Weighting::equal, "equal"}, {Weighting::radial, "radial"}, {Weighting::density, "density"}});

struct ChargeAndMass {
  double charge;
  double mass;
};
inline constexpr auto kParticleNames =
    std::to_array<Named<ChargeAndMass>>({{{-kElementaryCharge, kElectronMass}, "electron"},
                                         {{kElementaryCharge, kElectronMass}, "positron"},
                                         {{kElementaryCharge, kProtonMass}, "proton"},
                                         {{kElementaryCharge, kDeuteronMass}, "deuteron"},
                                         {{2 * kElementaryCharge, kAlphaMass}, "alpha"}});

/// x, y, z, vx, vy, vz.
using PhasePoint = std::array<double, 6>;

struct VelocityTables;

/// The shape of a velocity distribution. By default it is a Maxwellian, or in a relativistic run a
/// Maxwell–Jüttner distribution.
struct Distribution {
  double kappa = 0;                  ///< 0 unless it is a kappa distribution
  std::optional<Formula> formula{};  ///< of a PhaseSpacePoint
  /// The formula gives each component whose range has a width. The temperature gives the other components.
  std::array<std::array<double, 2>, 3> range{};

  std::shared_ptr<const VelocityTables> tables{};  ///< set by `prepare`; null for a Maxwellian

  [[nodiscard]] bool is_tabulated(int axis) const { return formula && range[axis][0] < range[axis][1]; }
};

/// The extreme values of a species at t = 0.
struct InitialEstimates {
  double real_particles = 0;
  /// The mean, the smallest and the largest weight of the loaded particles, divided by Species::weight.
  double mean_weight = 1;
  double smallest_weight = 1;
  double largest_weight = 1;
  double filled = 1;  ///< the fraction of the box that Weighting::density fills
  double peak_density = 0;
  double debye_length = 0;                ///< the minimum over the box; 0 for a cold species
  std::array<double, 3> drift{};          ///< the largest magnitude of each component
  double fastest_drift = 0;               ///< the largest magnitude of the drift vector
  std::array<double, 3> thermal_speed{};  ///< the largest √(T/m) of each component

  /// The drift speed along an axis plus `sigmas` thermal speeds.
  [[nodiscard]] double speed(int axis, double sigmas) const {
    return drift[axis] + sigmas * thermal_speed[axis];
  }
  /// Allows for new particles with this typical speed.
  void include_speed(double speed) {
    for (double& own : thermal_speed) own = std::max(own, speed);
  }
  [[nodiscard]] double top_speed(double sigmas) const {
    return std::max({speed(0, sigmas), speed(1, sigmas), speed(2, sigmas)});
  }
};

struct Species {
  std::string name;
  double charge = 0;
  double mass = 0;
  Formula density;  ///< `prepare` sets it to 0 inside the objects
  VectorFormula temperature;
  VectorFormula drift;
  Distribution distribution{};
  Loading loading = Loading::random;
  std::vector<PhasePoint> listed;  ///< the particles at t = 0, in place of the formulas
  double per_cell = 0;             ///< the mean number of macro-particles in a cell. 0 if `weight` is given
  /// Real particles per macro-particle. `prepare` sets it from `per_cell`. If the particles have their own
  /// weights, this is the reference weight, to which these weights are relative.
  double weight = 0;
  Weighting weighting = Weighting::equal;
  std::vector<double> listed_weights{};  ///< relative weights; empty, or one for each listed particle
  i64 max_count = 0;                     ///< 0 for no limit
  i64 min_count = 0;
  bool mobile = true;
  int subcycle = 1;  ///< the number of steps between two pushes

  // Set by `prepare`.
  i64 count = 0;             ///< macro-particles at t = 0
  bool gains = false;        ///< whether sources, emission, collisions or reactions create particles
  bool loses = false;        ///< whether collisions or reactions remove particles
  bool reacts = false;       ///< whether a reaction may change the particles in a step without a push
  bool has_ids = false;      ///< whether each particle needs an id, as the key of its random numbers
  std::vector<i64> tracked;  ///< the numbers of the tracked particles, in the order of loading
  InitialEstimates estimates;
  bool is_carried = false;  ///< whether the listed particles come from Problem::start
  bool weighted = false;    ///< whether each particle stores its own weight
  int weight_bits = 0;  ///< the reference weight is stored as 2^weight_bits; the same for all such species

  /// Whether particles are merged and split.
  [[nodiscard]] bool is_resampled() const {
    return max_count > 0 || min_count > 0 || (weighting == Weighting::radial && mobile);
  }
  /// The real particles at t = 0. With unequal weights and random loading, this is the expected value.
  [[nodiscard]] double loaded() const { return weight * static_cast<double>(count) * estimates.mean_weight; }
  [[nodiscard]] std::string key() const { return "species." + name; }
  /// The real particles of a stored weight of 1, or of a particle if the weights are equal.
  [[nodiscard]] double weight_unit() const { return std::ldexp(weight, -weight_bits); }
  /// The key that sets the number of macro-particles.
  [[nodiscard]] std::string count_key() const { return key() + (per_cell > 0 ? ".per_cell" : ".weight"); }
  /// Whether `step` is the last step of a sub-cycle. A mobile species is pushed in these steps.
  [[nodiscard]] bool ends_subcycle(i64 step) const { return (step + 1) % subcycle == 0; }
};

/// A species without particles, whose density follows the potential; see core/physics/boltzmann.hpp.
struct Fluid {
  std::string name;
  double charge = 0;
  double mass = 0;
  double density = 0;      ///< at φ = 0
  double temperature = 0;  ///< at φ = 0
  double polytropic_index = 1;

  [[nodiscard]] std::string key() const { return "species." + name; }
  /// 1/λ² at φ = 0.
  [[nodiscard]] double screening() const {
    return density * charge * charge / (kEpsilon0 * polytropic_index * temperature);
  }
};

/// With Weighting::density, a density below this fraction of its peak counts as 0. The weights could not
/// resolve it.
inline constexpr double kFaintestDensity = 1e-7;

/// The limits of the stored weights of a species, as powers of 2. The total must fit one node of the charge.
/// A particle stays below 2^kWeightBits, because only particles below 2^kMergedWeightBits are merged.
inline constexpr int kTotalWeightBits = 61;
inline constexpr int kWeightBits = 51;
inline constexpr int kMergedWeightBits = 46;
/// A lighter particle is not split. The deposit resolves this stored weight to about 1 %.
inline constexpr double kLightestSplit = 256;

/// The steps between two looks at the counts and the weights.
inline constexpr i64 kResampleEvery = 25;

/// In m⁻³.
inline constexpr double kLargestDensity = 1e36;
/// The limit for one species on one rank. The sort addresses particles with 32 bits.
inline constexpr i64 kMaxParticles = (i64{1} << 32) - 1024;
/// The limit for one species on all ranks together. The total fixed-point charge must fit in 63 bits.
inline constexpr i64 kMaxSharedParticles = i64{1} << 40;

}  // namespace tonks
