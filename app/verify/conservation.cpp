// The conservation of energy and momentum in a closed plasma.
#include "app/verify/case.hpp"
#include "core/base/constants.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

Case thermal(const std::string& deck, int cells) {
  return {deck, "a thermal plasma over 1000 steps", [=](CaseRunner& runner) -> Measurements {
            const Table history = runner.run(deck, {"constants.cells=" + std::to_string(cells),
                                                    "time.steps=1000", "output.history.every=10"});
            const std::vector<double>& energy = history["total_energy"];
            // The total momentum if all particles moved in one direction at the thermal speed.
            const double thermal_speed = std::sqrt(10 * kElementaryCharge / kElectronMass);
            const double momentum = history["kinetic_energy"].front() / (1.5 * thermal_speed);
            // Single precision gives each velocity a random relative error of up to 6·10⁻⁸ per step.
            return {{"energy change", largest_change(energy) / energy.front(), 0, 0.005, Test::absolute},
                    {"momentum change", largest_change(history["electrons_momentum_x"]) / momentum, 0, 1e-6,
                     Test::absolute}};
          }};
}

Case coarse_cells(const std::string& name, const std::string& description, const Overrides& grid) {
  return {name, description, [=](CaseRunner& runner) -> Measurements {
            const auto change = [&](const std::string& scheme) {
              Overrides overrides = grid;
              overrides.push_back("numerics.scheme=" + scheme);
              const std::vector<double> energy = runner.run("coarse_cells", overrides)["total_energy"];
              return largest_change(energy) / energy.front();
            };
            return {{"energy change", change("energy_conserving"), 0, 0.01, Test::absolute},
                    {"that of the default scheme", change("momentum_conserving"), 0.1, 0, Test::at_least}};
          }};
}

}  // namespace

std::vector<Case> conservation_cases() {
  return {thermal("thermal2d", 48), thermal("thermal3d", 20),
          coarse_cells("coarse_cells_1d", "cells of 8 Debye lengths over 1000/ωp, in 1D",
                       {"grid={cells=[256], size=['8 * debye * 256']}"}),
          coarse_cells("coarse_cells_2d", "cells of 8 Debye lengths over 1000/ωp, in 2D", {})};
}

}  // namespace tonks
