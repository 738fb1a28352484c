// Several emissions at one surface, yields that know the angle, inelastic reflection, and Thompson's
// spectrum.
#include "tests/support/box_fixture.hpp"

namespace tonks {
namespace {

/// 20,000 argon ions of 500 eV hit x_low at 60° from the normal. Nothing that leaves the wall reaches the
/// other one.
class AtTarget : public InBox {
 protected:
  AtTarget()
      : InBox(R"(constants.v = 'sqrt(1000 * q_e / (40 * amu))'
grid = {cells = [16], size = [1]}
time = {step = '0.01 / v', steps = 10}
fields.self_consistent = false
boundary = {x_low.field = 'conductor', x_high.field = 'conductor'}
species.i = {charge = 'q_e', mass = '40 amu', density = 'x < 0.03125 ? 64e4 : 0', weight = 1, drift = ['-v / 2', 'sqrt(0.75) * v', 0]}
species.Cu = {charge = 0, mass = '63.5 amu', weight = 1}
species.n = {charge = '-q_e', mass = '16 amu', weight = 0.5}
emission.s = {species = 'i', surfaces = 'x_low', emits = 'Cu', yield = 2, binding_energy = '3.5 eV'}
)") {}
};
TONKS_ON_BOTH_DEVICES(AtTarget);

TEST_P(AtTarget, EachEmissionHasItsOwnYieldAndTheyAreIndependent) {
  const Table found =
      history({"emission.s.yield=0.5 / cos(angle)",
               "emission.t={species='i', emits='n', yield='energy / 2000', temperature='1 eV'}",
               "emission.u={species='i', emits='Cu', yield=0.3, temperature='1 eV'}"});
  const double hits = found["i_absorbed_x_low"].back();
  EXPECT_NEAR(hits, 20000, 2);
  EXPECT_NEAR(found["Cu_created"].back() / hits, 1.3, 0.01);
  EXPECT_NEAR(found["n_created"].back() / hits, 0.25, 0.006);
}

TEST_P(AtTarget, AConstantOfTheDeckThatIsCalledAngleKeepsItsMeaning) {
  const Table found = history({"constants.angle=3", "emission.s.yield=angle"});
  EXPECT_EQ(found["Cu_created"].back(), 3 * found["i_absorbed_x_low"].back());
}

TEST_P(AtTarget, SputteredAtomsHaveThompsonsSpectrumAndACosineLaw) {
  const double most = 500 * 4 * 40 * 63.5 / (103.5 * 103.5);
  std::array<double, 3> integrals{};  // of f, of E·f, and of f below the binding energy
  for (int k = 0; k < 100000; ++k) {
    const double energy = (k + 0.5) * 1e-5 * (most - 3.5);
    const double f = energy / std::pow(energy + 3.5, 3) * (1 - std::sqrt((energy + 3.5) / most));
    integrals = {integrals[0] + f, integrals[1] + energy * f, integrals[2] + (energy < 3.5 ? f : 0)};
  }
  for (const char* subcycle : {"species.Cu.subcycle=1", "species.Cu.subcycle=5"}) {
    const std::vector<Vec3<double>> atoms = velocities({subcycle}, 1);
    const auto energy = [](const Vec3<double>& v) { return energy_in_ev(v, 63.5 * kAtomicMass); };
    EXPECT_NEAR(mean_of(atoms, energy), integrals[1] / integrals[0], 0.4);
    EXPECT_NEAR(mean_of(atoms, [&](const auto& v) { return energy(v) < 3.5 ? 1 : 0; }),
                integrals[2] / integrals[0], 0.007);
    EXPECT_NEAR(mean_of(atoms, [](const auto& v) { return v[0] / std::sqrt(dot(v, v)); }), 2.0 / 3, 0.004);
  }
}

TEST_P(AtTarget, AnInelasticReflectionLeavesTheRestOfTheEnergyInTheWall) {
  const Overrides reflecting{
      "emission.r={species='i', elastic='0.4 * cos(angle)', inelastic='energy > 100 ? 0.3 : 0'}"};
  for (const auto& [kept, key] : {std::pair{0.5, "time.steps=10"}, {0.2, "emission.r.retained_energy=0.2"}}) {
    const Table found = history(reflecting + Overrides{key});
    EXPECT_NEAR(found["i_absorbed_x_low"].back() / 20000, 0.5, 0.011);
    EXPECT_EQ(found["Cu_created"].back(), 2 * found["i_absorbed_x_low"].back());
    EXPECT_NEAR(found["i_kinetic_energy"].back() / found["i_kinetic_energy"][0], 0.2 + 0.3 * kept, 0.009);
    EXPECT_NEAR(found["i_kinetic_energy"].back() + found["i_absorbed_energy_x_low"].back(),
                found["i_kinetic_energy"][0], 1e-6 * found["i_kinetic_energy"][0]);
    EXPECT_NEAR(found["i_momentum_y"].back() / found["i_momentum_y"][0], 0.2, 0.011);
  }
}

}  // namespace
}  // namespace tonks
