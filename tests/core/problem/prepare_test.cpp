// Preparing and validating a problem that no deck has described.
#include "core/problem/prepare.hpp"

#include <gmock/gmock.h>

#include <functional>

#include "core/base/error.hpp"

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

}  // namespace
}  // namespace tonks
