// The engine, driven without a deck.
#include <gmock/gmock.h>

#include "app/api/tonks.hpp"
#include "core/base/error.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// A uniform charge between two grounded plates, with one warm species that is too thin to change the field.
Problem charged_gap() {
  Problem problem;
  problem.grid = {.dimensions = 1, .cells = {40, 1, 1}, .size = {0.02, 1, 1}};
  problem.steps = 30;
  problem.time_step = 1e-10;
  problem.surfaces = {{.name = "x_low", .side = 0}, {.name = "x_high", .side = 1, .drive = Formula(10.0)}};
  const Formula warm(kElementaryCharge);
  problem.species = {{.name = "dust",
                      .charge = kElementaryCharge,
                      .mass = 1,
                      .density = Formula(1e13),
                      .loading = Loading::quiet,
                      .per_cell = 16,
                      .mobile = false},
                     {.name = "electrons",
                      .charge = -kElementaryCharge,
                      .mass = kElectronMass,
                      .density = Formula(1e6),
                      .temperature = {warm, warm, warm},
                      .per_cell = 16}};
  return problem;
}

class Library : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Library);

TEST_P(Library, GivesTheParabolaOfAChargedGap) {
  Problem problem = charged_gap();
  prepare_and_validate(problem);
  Simulation simulation(device(), problem);
  simulation.advance(7);
  const NodeField potential = simulation.field("potential");
  ASSERT_EQ(potential.values.size(), 41);
  for (int node = 0; node <= 40; ++node) {
    const double x = 0.02 * node / 40;
    EXPECT_NEAR(potential.values[node], 500 * x + 1e13 * kElementaryCharge / (2 * kEpsilon0) * x * (0.02 - x),
                1e-3);
  }
  EXPECT_THAT([&] { simulation.field("phi"); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("potential, E")));
}

TEST_P(Library, ReadingAFieldChangesNoResult) {
  Problem problem = charged_gap();
  problem.surfaces[1].circuit = {.drive_type = DriveType::series, .resistance = 0.1, .elastance = 1e9};
  prepare_and_validate(problem);
  const FinishedRun unread(device(), problem);
  Simulation read(device(), problem);
  while (!read.finished()) {
    read.field("E");
    read.advance(4);
  }
  EXPECT_EQ(state_hash(read.populations()), unread.hash());
}

TEST_P(Library, AProblemThatWasRefusedCanBeCorrected) {
  Problem problem = charged_gap();
  problem.species.push_back(problem.species[0]);
  problem.output.fields.push_back({{}, "map", {}, PhaseMap{.period = 10, .phases = 4}});
  const auto refusal = [](const char* text) {
    return testing::ThrowsMessage<UsageError>(testing::HasSubstr(text));
  };
  EXPECT_THAT([&] { prepare_and_validate(problem); }, refusal("the same name"));
  problem.species.pop_back();
  EXPECT_THAT([&] { prepare_and_validate(problem); }, refusal("phases must divide"));
  problem.output.fields.clear();
  const double step = std::exchange(problem.time_step, 1.0);
  EXPECT_THAT([&] { prepare_and_validate(problem); }, refusal("unstable"));
  problem.time_step = step;
  prepare_and_validate(problem);
  Problem plain = charged_gap();
  prepare_and_validate(plain);
  EXPECT_EQ(FinishedRun(device(), problem).hash(), FinishedRun(device(), plain).hash());
}

TEST_P(Library, RefusesAProblemThatIsNotPrepared) {
  const Problem problem = charged_gap();
  EXPECT_THAT([&] { const Simulation simulation(device(), problem); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("not prepared")));
}

}  // namespace
}  // namespace tonks
