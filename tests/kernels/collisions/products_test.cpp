// The momentum and the memory of the particles that collisions create, and the limits of the null-collision
// method.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "kernels/collisions/product_room.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// 20,000 electrons of 100 eV along x. In one step, 8 % of them are candidates.
const char* const kIonizingBeam = R"(grid = {cells = [8], size = [1]}
time = {step = 1e-9, steps = 1}
fields.self_consistent = false
species.e = {particle = 'electron', density = 2e4, weight = 1, drift = [5.931e6, 0, 0]}
species.i = {charge = 'q_e', mass = '1e4 amu', weight = 1}
gas.g = {mass = '1e4 amu', temperature = 0, density = 1e20}
collisions.c = {species = 'e', gas = 'g', max_energy = '200 eV', process.p = {kind = 'ionization', threshold = '15 eV', formula = 1e-19, ions = 'i'}}
)";

Problem ionizing_beam(const Overrides& overrides) {
  return parse_deck(kIonizingBeam, "beam.toml", overrides).problem;
}

u64 ionizations_of(const FinishedRun& run) {
  return run.rows.back().collisions[0].events[static_cast<int>(CollisionKind::ionization)];
}

TEST(NegativeIons, WithoutASinkDrawAWarningOnlyInAPlasma) {
  const auto warnings = [](const Overrides& more) {
    const Overrides attaching{"species.n={charge='-q_e', mass='1e4 amu', weight=1}",
                              "collisions.c.process.a={kind='attachment', formula=1e-21, negative_ions='n'}"};
    return parse_deck(kIonizingBeam, "beam.toml", attaching + more).warnings;
  };
  const auto has_warning =
      testing::Contains(testing::HasSubstr("this creates 'n', and no process removes them"));
  EXPECT_THAT(warnings({"fields={background='neutralizing'}"}), has_warning);
  EXPECT_THAT(warnings({}), testing::Not(has_warning));
}

class CollisionProducts : public OnDevice {};
TONKS_ON_BOTH_DEVICES(CollisionProducts);

TEST_P(CollisionProducts, BinaryAnglesKeepTheMomentumAtAnyEnergy) {
  for (const double gamma : {1.02, 3.0, 40.0}) {
    for (const char* sharing : {"'equal'", "'uniform'", "'opal', opal_energy='2 keV'"}) {
      const double speed = std::sqrt(1 - 1 / (gamma * gamma));
      const FinishedRun run(
          device(),
          ionizing_beam({"numerics={relativistic=true, precision='double', collision_rule='per_particle'}",
                         fmt::format("species.e.drift=['{} * c', 0, '{} * c']", 0.6 * speed, -0.8 * speed),
                         "collisions.c.max_energy=30 MeV",
                         fmt::format("collisions.c.process.p={{kind='ionization', threshold='1e-3 eV', "
                                     "formula=1e-19, angles='binary', sharing={}}}",
                                     sharing)}));
      ASSERT_GT(ionizations_of(run), 5000);
      const double momentum = 2e4 * kElectronMass * gamma * speed * kSpeedOfLight;
      // The atom takes the fractions m/M = 5e-8 and threshold/2T = 5e-8 at most.
      for (int axis = 0; axis < 3; ++axis) {
        EXPECT_NEAR(run.rows.back().species[0].momentum[axis] / momentum, (std::array{0.6, 0.0, -0.8}[axis]),
                    2e-7)
            << gamma << sharing;
      }
    }
  }
}

TEST_P(CollisionProducts, OfASmallWeightTakeOnlyTheMemoryThatTheyNeed) {
  // One candidate in a thousand ionises. Room for all 1600 candidates would hold 1.6 million ions.
  const Overrides rare{"collisions.c.process.p.formula=1e-22", "time.steps=10",
                       "collisions.c.process.q={kind='elastic', formula=1e-19}"};
  const FinishedRun equal(device(), ionizing_beam(rare));
  for (const auto& [ratio, defers] :
       {std::pair{1000.0, false}, {312.5, false}, {1000.0, true}, {312.5, true}}) {
    const auto own = open({.defers_counts = defers});
    const FinishedRun run(*own,
                          ionizing_beam(rare + Overrides{fmt::format("species.i.weight={}", 1 / ratio)}));
    ASSERT_GT(ionizations_of(run), 0);
    EXPECT_EQ(run.rows.back().collisions[0].events, equal.rows.back().collisions[0].events);
    const Particles& ions = run.simulation.populations()[1].particles;
    const auto events = static_cast<double>(ionizations_of(run));
    // Each event rounds the ratio up or down.
    EXPECT_NEAR(static_cast<double>(ions.count()), ratio * events, ratio == 1000 ? 0 : events / 2);
    // The spare slots take the births of the steps in which the host does not read the counts.
    EXPECT_EQ(ions.spare(), defers ? 1 << 16 : 0);
    EXPECT_LE(ions.capacity() - ions.spare(), Particles::grown_capacity(ions.count()));
  }
}

TEST_P(CollisionProducts, TheEstimateOfTheMemoryHasTheirRoom) {
  const Problem problem =
      ionizing_beam({"species.i.weight=0.01", "collisions.c.process.p.formula=energy > 150 ? 1e-19 : 0"});
  for (const bool defers : {false, true}) {
    const auto own = open({.defers_counts = defers});
    const i64 estimate = product_room_bytes({problem, *own});
    const FinishedRun run(*own, problem);
    // An ion has a position, three velocities, and two words for the sort. The estimate also has the room for
    // the electrons, which is about a hundredth of that for the ions. Population::bytes has the spare slots.
    const Particles& ions = run.simulation.populations()[1].particles;
    const auto taken = static_cast<double>(24 * (ions.capacity() - ions.spare()));
    EXPECT_GT(taken, 24 * 100 * 1500);
    EXPECT_NEAR(static_cast<double>(estimate) / taken, 1, 0.03) << defers;
  }
}

TEST_P(CollisionProducts, AnExceededRateIsCountedAgainstTheGasThatExceedsIt) {
  // The electrons are 100 times as energetic as the end of the second table, and so 10 times as fast.
  const FinishedRun run(device(), ionizing_beam({"gas.h={mass='1e4 amu', temperature=0, density=1e20}",
                                                 "collisions.d={species='e', gas='h', max_energy='1 eV', "
                                                 "process.p={kind='elastic', formula=1e-19}}"}));
  const std::vector<CollisionCounts>& counts = run.rows.back().collisions;
  EXPECT_EQ(counts[0].capped, 0);
  EXPECT_GT(counts[1].capped, 0);
  EXPECT_EQ(counts[1].capped, counts[1].past_table);
}

TEST_P(CollisionProducts, PositronsScatterButNeitherIonizeNorAttach) {
  const Overrides positrons{"species.e.particle=positron", "species.i.charge=-q_e", "gas.g.mass=39.95 amu"};
  for (const char* change : {"time.steps=1", "collisions.c.process.p={kind='attachment', formula=1e-19}",
                             "collisions.c={species='e', gas='g', cross_sections='builtin:argon'}"}) {
    EXPECT_THAT([&] { ionizing_beam(positrons + Overrides{change}); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr("Positrons")));
  }
  const Overrides elastic{"collisions.c.process.p={kind='elastic', formula=1e-19}", "gas.g.mass=39.95 amu"};
  EXPECT_EQ(FinishedRun(device(), ionizing_beam(positrons + elastic)).hash(),
            FinishedRun(device(), ionizing_beam(elastic)).hash());
}

}  // namespace
}  // namespace tonks
