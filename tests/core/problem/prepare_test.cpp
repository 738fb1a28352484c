// Preparing and validating a problem that no deck has described.
#include "core/problem/prepare.hpp"

#include <gmock/gmock.h>

#include <functional>

#include "core/base/error.hpp"
#include "core/grid/lattice.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// Cells of about a Debye length, and ωp·dt = 0.056.
Problem warm_box() {
  const Formula warm(2 * kElementaryCharge);
  return {.grid = {.dimensions = 2, .cells = {10, 20, 1}, .size = {1e-3, 2e-3, 1}},
          .time_step = 1e-11,
          .steps = 10,
          .fields = {.neutralizing_background = true},
          .species = {{.name = "electrons",
                       .charge = -kElementaryCharge,
                       .mass = kElectronMass,
                       .density = Formula(1e16),
                       .temperature = {warm, warm, warm},
                       .per_cell = 50}}};
}

TEST(Prepare, DerivesCountsWeightsAndEstimates) {
  Problem problem = warm_box();
  EXPECT_THAT(prepare_and_validate(problem), testing::IsEmpty());
  const Species& electrons = problem.species[0];
  EXPECT_EQ(electrons.count, 10000);
  EXPECT_NEAR(electrons.weight, 1e16 * 2e-6 / 10000, 1e-3);
  EXPECT_NEAR(electrons.estimates.debye_length, 1.0513e-4, 1e-8);
  EXPECT_NEAR(problem.fields.background_charge_density, 1e16 * kElementaryCharge, 1e-12);
}

TEST(Validate, NamesTheKeyOfEachFault) {
  for (const auto& [key, spoil] : std::vector<std::pair<std::string, std::function<void(Problem&)>>>{
           {"time.step", [](Problem& problem) { problem.time_step = 0; }},
           {"time.step", [](Problem& problem) { problem.time_step = 1e-9; }},
           {"grid.cells", [](Problem& problem) { problem.grid.cells[1] = 0; }},
           {"grid.size", [](Problem& problem) { problem.grid.size[0] = -1; }},
           {"numerics.shape", [](Problem& problem) { problem.numerics.shape = 4; }},
           {"species.electrons", [](Problem& problem) { problem.species[0].mass = 0; }},
           {"species.electrons", [](Problem& problem) { problem.species[0].per_cell = 0; }},
           {"species.electrons.density",
            [](Problem& problem) { problem.species[0].density = Formula(-1.0); }},
           {"boundary", [](Problem& problem) { problem.surfaces = {{.name = "x_low", .side = 0}}; }},
           {"source.s", [](Problem& problem) {
              problem.sources = {{.name = "s", .rate = Formula(1.0), .products = {{.species = 7}}}};
            }}}) {
    Problem problem = warm_box();
    spoil(problem);
    EXPECT_THAT([&] { prepare_and_validate(problem); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(key)));
  }
}

TEST(Validate, WarnsOfCellsThatAreManyDebyeLengthsWide) {
  Problem problem = warm_box();
  problem.grid.size = {1e-2, 2e-2, 1};
  EXPECT_THAT(prepare_and_validate(problem),
              testing::ElementsAre(testing::Field(&Finding::message, testing::HasSubstr("Debye"))));
}

TEST(RowSampler, GivesTheBitsOfSingleEvaluations) {
  for (const char* text :
       {"1e14", "1e14 * (1 + y / L)", "x < L / 3 && y > x || z > L / 9 ? 1e14 * sin(x / L)^2 : max(y, z)",
        "y > L / 2 ? 3 : abs(x - y) + exp(-z / L) / (1 + x)"}) {
    const Problem problem = thermal_problem({5, 4, 3}, {std::string("species.electrons.density=") + text});
    const Formula& formula = problem.species[0].density;
    const Extent lattice{{601, 7, 3}};
    RowSampler sample(problem.grid, lattice, formula);
    for (int i = 0; i < lattice.count(); i += 1 + i % 3)
      ASSERT_EQ(sample(i), formula(midpoint(problem.grid, lattice, i))) << text << " at " << i;
  }
}

}  // namespace
}  // namespace tonks
