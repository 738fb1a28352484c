#include "app/verify/case.hpp"

#include <algorithm>

#include "core/constants.hpp"

namespace tonks {

History Lab::run(const std::string& deck, const Overrides& overrides) {
  std::vector<std::string> command{beside_program("tonks"),
                                   "run",
                                   beside_program("inputs") / (deck + ".toml"),
                                   "--output",
                                   output(),
                                   "--overwrite",
                                   "--quiet",
                                   "--device",
                                   device_,
                                   "--set",
                                   "numerics.seed=" + std::to_string(seed_),
                                   "--set",
                                   "output.fields.enabled=false"};
  for (const std::string& assignment : overrides) command.insert(command.end(), {"--set", assignment});
  const Outcome outcome = run_program(command, scratch_.path());
  if (outcome.status != 0) {
    throw std::runtime_error(deck + ".toml ended with status " + std::to_string(outcome.status) + ": " +
                             outcome.err);
  }
  return History(output() / "history.csv");
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto& group : {wave_cases(), instability_cases(), conservation_cases()}) {
    cases.insert(cases.end(), group.begin(), group.end());
  }
  return cases;
}

double electron_plasma_frequency(double density) {
  return std::sqrt(density * kElementaryCharge * kElementaryCharge / (kEpsilon0 * kElectronMass));
}

Signal mode_signal(const History& history, const std::string& mode, double frequency) {
  Signal signal{history["time"], history.mode(mode)};
  for (double& time : signal.time) time *= frequency;
  return signal;
}

double largest_change(const std::vector<double>& column) {
  double largest = 0;
  for (const double value : column) {
    if (std::isnan(value)) return value;
    largest = std::max(largest, std::abs(value - column.front()));
  }
  return largest;
}

}  // namespace tonks
