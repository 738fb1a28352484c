// What a source or an emitting surface may change, and what it may not.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

class Emitters : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Emitters);

TEST_P(Emitters, ASourceChangesNothingForOtherSpeciesOrBeforeItEmits) {
  const Overrides sheath{"boundary={x_low.field='conductor', x_high.field='conductor'}", "time.steps=60",
                         "species.atoms={charge=0, mass='m_p', weight=1}"};
  for (const Overrides& method : all_methods()) {
    const auto energies = [&](const Overrides& source) {
      return Table(run_deck(thermal_deck({24}), sheath + method + source) /
                   "history.csv")["electrons_kinetic_energy"];
    };
    const std::vector<double> alone = energies({});
    // In double precision, a species with a source rounds its charge to 2⁻³¹ of a particle.
    const double rounding = method[0].ends_with("double") ? 1e-7 * alone[0] : 0;
    for (const char* source : {"species='electrons', flux=0", "species='electrons', flux='t > 1 ? 1e20 : 0'",
                               "species='atoms', flux='omega_p'"})
      EXPECT_THAT(energies({fmt::format("source.s={{wall='x_low', temperature='1 eV', {}}}", source)}),
                  testing::Pointwise(testing::DoubleNear(rounding), alone))
          << source << testing::PrintToString(method);
  }
}

TEST_P(Emitters, SlowParticlesAtAWallLeaveNoNegativeCharge) {
  for (const int shape : {2, 3}) {
    const std::filesystem::path folder = run_deck(
        thermal_deck({16, 16}),
        {"boundary={x_low.field='conductor', x_high.field='conductor'}", "fields={}", "time.steps=1",
         "species={ions={charge='q_e', mass='40 amu', weight=1e3}}", fmt::format("numerics.shape={}", shape),
         "source.s={species='ions', wall='x_high', flux=1e20, temperature='1 K'}"});
    // All particles of one step lie in the half cell at the wall. Their noise is about 6 % on a node.
    const Problem problem = thermal_problem({16, 16});
    const double density = 1e20 * problem.time_step / (problem.grid.spacing(0) / 2);
    EXPECT_THAT(VtkFile(folder / "fields/fields_000001.vti").point_data.at("ions_density"),
                testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(1.3 * density))));
  }
}

/// One particle a step hits the wall x_high, and releases a secondary.
constexpr const char* kSputtering = R"([grid]
cells = [10]
size = [10]
[time]
step = 1
steps = 200
[fields]
self_consistent = false
[boundary]
x_low.field = 'conductor'
x_high.field = 'conductor'
[species]
fast = {charge = 1, mass = 1, weight = 1}
slow = {charge = 1, mass = 1, weight = 1, subcycle = 10}
[source.gun]
species = 'fast'
wall = 'x_low'
flux = 1
drift = [0.93, 0, 0]
[emission.e]
species = 'fast'
emits = 'slow'
yield = 1
temperature = '1e-5 J'
[output]
particles = {}
checkpoint.every = 67
)";

TEST_P(Emitters, SubcycledSecondariesHaveFlownSinceTheirImpact) {
  const std::filesystem::path folder = run_deck(kSputtering);
  const VtkFile file(folder / "particles/slow/slow_000200.vtp");
  std::vector<double> ages;
  for (std::size_t i = 0; i < file.points.size(); ++i)
    ages.push_back((file.points[i][0] - 10) / file.point_data.at("velocity")[3 * i]);
  std::ranges::sort(ages, std::greater());
  // Particle k leaves the gun at t = k + ½.
  ASSERT_EQ(ages.size(), 189);
  for (int k = 0; k < 189; ++k) EXPECT_NEAR(ages[k], 200 - (k + 0.5 + 10 / 0.93), 0.02) << k;

  const std::filesystem::path broken = run_deck(kSputtering);
  as_if_killed(broken);
  ASSERT_TRUE(resume(broken));
  EXPECT_TRUE(same_results(folder, broken));
}

}  // namespace
}  // namespace tonks
