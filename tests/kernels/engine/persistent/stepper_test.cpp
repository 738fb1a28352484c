#include <gmock/gmock.h>

#include "io/deck/deck.hpp"
#include "kernels/backend/devices.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// A quick discharge, in which much is born and lost.
const char* const kDischarge = R"toml(grid = {cells = [70], size = ['2 cm']}
time = {step = 5e-11, steps = 700}
boundary.x_low = {field = 'conductor', potential = '300 * sin(2 * pi * 5e7 * t)'}
boundary.x_high = {field = 'conductor', potential = 5}
species.electrons = {particle = 'electron', density = 1e14, temperature = '8 eV', weight = 1e8}
species.ions = {charge = 'q_e', mass = '200 * m_e', density = 1e14, temperature = '0.1 eV', weight = 1e8}
gas.argon = {mass = '39.95 amu', temperature = '300 K', pressure = '20 Pa'}
collisions.a = {species = 'electrons', gas = 'argon', cross_sections = 'builtin:argon', ions = 'ions'}
collisions.b = {species = 'ions', gas = 'argon', frame = 'laboratory', process.p = {kind = 'isotropic', formula = 1e-19}}
output.history.every = 233
)toml";

TEST(PersistentObstacle, NamesWhatKeepsADeckFromTheKernel) {
  const auto cpu = open_cpu(1);
  const auto obstacle = [&](const Overrides& overrides, int rank_count = 1) {
    const Problem problem = parse_deck(kDischarge, "deck.toml", overrides).problem;
    Communicator ranks = Communicator::planned(rank_count);
    return persistent_obstacle({problem, *cpu, ranks}).value_or("none");
  };
  EXPECT_EQ(obstacle({}), "none");
  EXPECT_THAT(obstacle({}, 2), testing::HasSubstr("ranks"));
  for (const auto& [change, cause] : std::vector<std::pair<std::string, std::string>>{
           {"grid.cells=[1151]", "1150"},
           {"object.grid={inside='x > 0.009 && x < 0.011'}", "object"},
           {"boundary.x_low.capacitance=1e-9", "x_low"},
           {"numerics.precision=double", "numerics.precision"},
           {"numerics.shape=2", "numerics.shape"},
           {"numerics.scheme=energy_conserving", "numerics.scheme"},
           {"numerics.smoothing=1", "numerics.smoothing"},
           {"fields.external_B=[0, 0, '1e3 * t']", "external field"},
           {"source.s={species='ions', rate=1e20, temperature='1 eV'}", "sources"},
           {"emission.e={species='ions', emits='electrons', yield=0.1}", "emission"},
           {"species.electrons.subcycle=2", "sub-cycled"},
           {"output.tracks.every=3", "output"}}) {
    EXPECT_THAT(obstacle({change}), testing::HasSubstr(cause)) << change;
  }
}

/// A CPU has no persistent kernel.
class PersistentSteps : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(On, PersistentSteps, testing::Values("gpu"), backend_name);

TEST_P(PersistentSteps, GivesTheBitsOfSingleSteps) {
  for (const Overrides& overrides : std::vector<Overrides>{
           {},
           {"output.history={every=1, modes=[[1], [3]], probes={a=[0.0131], b=[0]}}",
            "species.ions.subcycle=3"},
           {"output.history={every=2, modes=[[2]]}", "grid.cells=[600]", "boundary.x_high.particles=thermal"},
           {"output.history.every=501", "time.steps=1100"},
           {"output.cycles.period=2e-9", "output.history.every=1e12", "species.ions.subcycle=3"},
           {"constants.V=100", "boundary.x_low.potential=V * sin(2 * pi * 2e9 * t)",
            "output.cycles.period=5e-10", "control.c={vary='V', hold='x_low_rms_potential', at=100}",
            "time.until={steady=0.5, over=8, then=5}"},
           {"grid.cells=[2]", "time.steps=250"},
           {"grid.cells=[1150]", "species.ions.subcycle=7", "species.ions.weight=3e7"},
           {"grid.cells=[575]", "species.electrons.weight=1e10", "species.ions.weight=1e10",
            "output.tracks.every=100"},
           {"boundary.x_high={field='symmetry'}", "fields.external_B=[0, '0.05 * x', 0.002]",
            "numerics.collision_rule=per_particle"},
           {"boundary.x_low={field='symmetry'}", "boundary.x_high.particles=thermal",
            "numerics.relativistic=true", "fields.background=neutralizing", "output.history.every=7"},
           {"species.negative={charge='-q_e', mass='300 * m_e', weight=2e8}",
            "collisions.a.negative_ions=negative",
            "collisions.a.process.p={kind='attachment', formula=1e-20}",
            "species.dust={charge='q_e', mass=1e-20, density=1e12, per_cell=3, mobile=false}",
            "output.history.every=5"},
           {"gas.argon.pressure=100 Pa", "species.electrons.temperature=200 eV", "time.steps=60",
            "output.history.every=1"}}) {
    const Problem problem = parse_deck(kDischarge, "deck.toml", overrides).problem;
    const FinishedRun persistent(device(), problem, 500);
    const auto single = open({.persistent = false});
    const FinishedRun stepped(*single, problem);
    const std::string label = testing::PrintToString(overrides);
    // With 1150 cells, the particles outgrow the shared memory during the run, and single steps follow.
    EXPECT_EQ(persistent.simulation.persistent_steps() > problem.steps / 5,
              std::ssize(problem.species) <= kMaxPersistentSpecies)
        << label;
    EXPECT_EQ(stepped.simulation.persistent_steps(), 0) << label;
    EXPECT_EQ(persistent.hash(), stepped.hash()) << label;
    EXPECT_EQ(persistent.numbers(), stepped.numbers()) << label;
    EXPECT_EQ(persistent.simulation.particle_steps(), stepped.simulation.particle_steps()) << label;
    EXPECT_EQ(persistent.rows.back().collisions[0].events, stepped.rows.back().collisions[0].events) << label;
  }
}

// Short enough for compute-sanitizer's racecheck.
TEST_P(PersistentSteps, AlsoForAFewSteps) {
  const Problem problem = parse_deck(kDischarge, "deck.toml",
                                     {"time.steps=16", "output.history.every=3", "gas.argon.pressure=100 Pa",
                                      "species.electrons.temperature=100 eV", "species.electrons.weight=2e9",
                                      "species.ions.weight=2e9"})
                              .problem;
  const FinishedRun persistent(device(), problem, 500);
  const FinishedRun stepped(device(), problem, 1);
  EXPECT_GT(persistent.simulation.persistent_steps(), problem.steps / 2);
  EXPECT_EQ(stepped.simulation.persistent_steps(), 0);
  EXPECT_EQ(persistent.hash(), stepped.hash());
  EXPECT_EQ(persistent.numbers(), stepped.numbers());
}

TEST_P(PersistentSteps, GivesTheFilesOfSingleSteps) {
  const Overrides files{
      "output.fields={every=200, average=330}",
      "output.maps.m={period=2e-9, periods=5, phases=8, moments=[]}",
      "output.maps.n={period=2e-9, periods=11, stride=11}",
      "output.histograms.h={species='ions', surface='x_low', axes=['energy'], range=[0, '300 eV']}"};
  const auto persistent = run_deck(kDischarge, files);
  const auto stepped = run_deck(kDischarge, files + Overrides{"output.tracks.every=1"});
  for (const char* file : {"history.csv", "fields/fields_000400.vti", "fields/fields_000700.vti",
                           "maps/m/m_000700.vti", "maps/n/n_000700.vti", "histograms/h/h_000700.vti"}) {
    EXPECT_TRUE(contents(persistent / file) == contents(stepped / file)) << file;
  }
  EXPECT_GT(record_of(persistent)["stage_seconds"]["sprint"], 0);
  EXPECT_EQ(record_of(stepped)["stage_seconds"]["sprint"], 0);
}

}  // namespace
}  // namespace tonks
