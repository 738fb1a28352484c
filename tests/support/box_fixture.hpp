// Runs decks of test particles, and gives their history and their velocities.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/deck/deck.hpp"
#include "kernels/diagnostics/kinematics.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {

class InBox : public OnDevice {
 protected:
  explicit InBox(std::string deck) : deck_(std::move(deck)) {}

  Table history(const Overrides& overrides) { return Table(run_deck(deck_, overrides) / "history.csv"); }
  /// The last field file of the last run.
  [[nodiscard]] VtkFile fields() const {
    return VtkFile(read_series(last_folder() / "fields.pvd").back().file);
  }
  [[nodiscard]] std::string record() const { return contents(last_folder() / "run.json"); }

  /// The velocities of a species at the end.
  std::vector<Vec3<double>> velocities(const Overrides& overrides, int species = 0) {
    const FinishedRun run(device(), parse_deck(deck_, "box.toml", overrides).problem);
    const HostParticles particles(run.simulation.populations()[species]);
    std::vector<Vec3<double>> all;
    for (i64 i = 0; i < particles.view.count; ++i) {
      if (particles.view.alive(i)) all.push_back(Kinematics(run.problem).velocity(particles.view, i));
    }
    return all;
  }

 private:
  std::string deck_;
};

template <class Values, class Function>
double mean_of(const Values& values, const Function& function) {
  double sum = 0;
  for (const auto& value : values) sum += function(value);
  return sum / static_cast<double>(values.size());
}

inline double energy_in_ev(const Vec3<double>& v, double mass) {
  return 0.5 * mass * dot(v, v) / kElementaryCharge;
}

}  // namespace tonks
