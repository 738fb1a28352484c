// Neutral gases, in SI units.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/formula.hpp"

namespace tonks {

/// A species or a gas.
struct Substance {
  bool is_gas = false;
  int index = 0;  ///< into Problem::species or Problem::gases

  bool operator==(const Substance&) const = default;
};

/// Makes the density n of a gas an unknown on the grid:
///   ∂n/∂t = acceleration·(D·∇²n − n/lifetime + sources − losses).
struct GasEvolution {
  double diffusion = 0;  ///< D
  /// For each surface, the probability that an atom which hits it is lost. `prepare` completes the list with
  /// 1, and sets 0 for a symmetry plane.
  std::vector<double> wall_loss{};
  double lifetime = 0;  ///< 0 if the atoms do not decay
  double acceleration = 1;

  /// Set by `prepare`: the species in whose weights the events that feed or consume the gas are counted.
  std::vector<int> counted_by{};
};

struct Gas {
  std::string name;
  double mass = 0;
  Formula temperature;
  Formula density;  ///< at t = 0, if the gas evolves
  std::optional<GasEvolution> evolution{};

  // Set by `prepare`.
  double peak_density = 0;  ///< at t = 0, if the gas evolves
  double peak_temperature = 0;

  [[nodiscard]] std::string key() const { return "gas." + name; }
  [[nodiscard]] bool changes_density() const { return evolution || density.uses(kTime); }
  [[nodiscard]] bool is_uniform() const { return !evolution && density.is_constant(); }
};

/// The largest number of steps between two updates of the gases that change.
inline constexpr i64 kLongestGasInterval = 100;

}  // namespace tonks
