// Walls, objects, circuits, sources and emission all at once.
#include <fmt/format.h>

#include <random>

#include "core/base/constants.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

class Reactor : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Reactor);

/// A warm plasma with one of everything, in 1D, 2D or 3D.
Overrides reactor(int dimensions) {
  Overrides overrides{
      "fields.background=none",
      "time.steps=30",
      "species.electrons.temperature=20 eV",
      "species.electrons.weight=n0 * debye^" + std::to_string(dimensions) + " / 8",
      "species.ions={charge='q_e', mass='20 * m_e', density='n0', temperature='20 eV', subcycle=3, "
      "weight='n0 * debye^" +
          std::to_string(dimensions) + " / 8'}",
      "boundary.x_low={field='conductor', potential='5 * sin(omega_p * t)', particles.electrons='thermal'}",
      "boundary.x_high={field='conductor', potential=3, capacitance='epsilon_0 * debye^" +
          std::to_string(dimensions - 2) + "'}",
      "object.probe={inside='abs(x - 0.3 * L) < 1.2 * debye" +
          std::string(dimensions > 1 ? " && y < 3 * debye" : "") + "', floating=true}",
      "object.glass={inside='abs(x - 0.7 * L) < 1.3 * debye" +
          std::string(dimensions > 1 ? " && y > 2 * debye" : "") + "', permittivity=4}",
      "source.pairs={species=['electrons', 'ions'], rate='0.05 * n0 * omega_p', temperature='5 eV'}",
      "source.gun={species='electrons', wall='x_high', flux='n0 * v_t', temperature='1 eV'}",
      "emission.a={species='electrons', emits='electrons', yield='energy / 60', elastic=0.1}",
      "emission.b={species='ions', emits='electrons', yield=0.5}"};
  if (dimensions > 2)
    overrides = overrides + Overrides{"boundary.z_low.field=symmetry", "boundary.z_high.field=symmetry"};
  return overrides;
}

TEST_P(Reactor, ParticlesAndChargeBalanceExactly) {
  for (const std::vector<int>& cells : {std::vector{40}, {24, 7}, {17, 6, 4}}) {
    const int dimensions = static_cast<int>(cells.size());
    const fs::path folder =
        run_deck(thermal_deck(cells),
                 reactor(dimensions) + Overrides{"numerics.precision=double",
                                                 fmt::format("numerics.shape={}", 4 - dimensions)});
    const Table table(folder / "history.csv");
    const double weight = thermal_problem(cells, reactor(dimensions)).species[0].weight;
    for (int row = 0; row <= 30; ++row) {
      double through_wires = 0;
      for (const char* name : {"x_low_charge", "x_high_charge", "probe_charge"})
        through_wires += table[name][row];
      // Nothing else brings charge in or out.
      EXPECT_NEAR(through_wires / (kElementaryCharge * weight),
                  table["electrons_count"][0] - table["ions_count"][0], 1e-5);
      EXPECT_NEAR(table["probe_charge"][row] / (kElementaryCharge * weight), 0, 1e-9);
      for (const std::string species : {"electrons", "ions"}) {
        double real = table[species + "_created"][row];
        for (const char* surface : {"x_low", "x_high", "probe", "glass"})
          real -= table[species + "_absorbed_" + surface][row];
        EXPECT_NEAR(table[species + "_count"][0] + real / weight, table[species + "_count"][row], 1e-9);
      }
    }
    for (const char* name : {"electrons_absorbed_glass", "electrons_absorbed_probe", "ions_absorbed_x_low"})
      EXPECT_GT(table[name].back(), 0) << name;
  }
}

TEST_P(Reactor, TheBitsAreTheSameForAnyThreadsTilesAndSorts) {
  std::mt19937 random(10);
  for (const Overrides& method : all_methods()) {
    const std::vector<int> cells = std::vector<std::vector<int>>{{60}, {30, 9}, {14, 6, 5}}[random() % 3];
    Overrides overrides = reactor(static_cast<int>(cells.size())) + method + Overrides{"time.steps=12"};
    if (random() % 2 == 0) overrides.emplace_back("object={}");
    if (random() % 2 == 0) overrides.emplace_back("fields.external_B=[0, 0, 0.01]");
    SCOPED_TRACE(testing::PrintToString(method) + testing::PrintToString(cells));
    const Problem problem = thermal_problem(cells, overrides);
    const auto other = open({TileShape{1 << random() % 3, static_cast<int>(random() % 2), 64, 0},
                             1 + random() % 5, static_cast<InstructionSet>(random() % 3)},
                            3);
    const FinishedRun expected(device(), problem);
    const FinishedRun found(*other, problem);
    ASSERT_EQ(found.hash(), expected.hash());
    ASSERT_EQ(found.numbers(), expected.numbers());
    ASSERT_EQ(found.simulation.particle_steps(), expected.simulation.particle_steps());
  }
}

TEST_P(Reactor, OutputChangesNothingAndTheStoredDeckRunsAgain) {
  const fs::path first = run_deck(
      thermal_deck({30, 9}), reactor(2) + Overrides{"output={history.every=30, particles.every=4, tracks={}, "
                                                    "fields={every=3, average=2, moments='velocity'}}"});
  const fs::path second = run_deck(contents(first / "deck.toml"), {"output={}"});
  const auto last_row = [](const fs::path& folder) {
    const std::string text = contents(folder / "history.csv");
    return text.substr(text.rfind("\n30,"));
  };
  EXPECT_EQ(last_row(first), last_row(second));
}

}  // namespace
}  // namespace tonks
