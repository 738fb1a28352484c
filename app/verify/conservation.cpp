// What a closed plasma must keep.
#include "app/verify/case.hpp"
#include "core/constants.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

Case thermal(const std::string& deck, int cells) {
  return {deck, "a thermal plasma over 1000 steps", [=](Lab& lab) -> Measurements {
            const History history = lab.run(deck, {"constants.cells=" + std::to_string(cells),
                                                   "time.steps=1000", "output.history.every=10"});
            const std::vector<double>& energy = history["total_energy"];
            // The momentum that the plasma would have if it moved as one at the thermal speed.
            const double thermal_speed = std::sqrt(10 * kElementaryCharge / kElectronMass);
            const double momentum = history["kinetic_energy"].front() / (1.5 * thermal_speed);
            // Rounding leaves 6e-8 of each velocity in each step, at random.
            return {{"energy change", largest_change(energy) / energy.front(), 0, 0.005, Test::absolute},
                    {"momentum change", largest_change(history["electrons_momentum_x"]) / momentum, 0, 1e-6,
                     Test::absolute}};
          }};
}

}  // namespace

std::vector<Case> conservation_cases() { return {thermal("thermal2d", 48), thermal("thermal3d", 20)}; }

}  // namespace tonks
