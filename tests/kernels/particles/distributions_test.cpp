// The samplers of the velocity distributions, against moments from theory.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/problem/scales.hpp"
#include "io/deck/deck.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// Test particles, so that a run keeps the velocities that it has drawn.
const std::string kFreeElectrons = R"toml(
  constants = {n0 = 1e10, v_t = "sqrt(10 * q_e / m_e)"}
  grid = {cells = [8], size = [1]}
  time = {step = 1e-12, steps = 0}
  fields.self_consistent = false
  numerics.precision = "double"
  species.e = {particle = "electron", density = "n0", per_cell = 16384, loading = "quiet"}
)toml";
constexpr double kRestEnergy = kElectronMass * kSpeedOfLight * kSpeedOfLight;
const double kSpeedAt10eV = std::sqrt(10 * kElementaryCharge / kElectronMass);

Problem free_electrons(const Overrides& overrides) {
  return parse_deck(kFreeElectrons, "d.toml", overrides).problem;
}

/// The mean of a function of x and γv over the particles at the end of a run.
template <class Function>
double mean_over(const FinishedRun& run, const Function& function) {
  const HostParticles host(run.simulation.populations()[0]);
  double sum = 0;
  double count = 0;
  for (i64 i = 0; i < host.view.count; ++i) {
    if (!host.view.alive(i)) continue;
    sum += function(host.view.fraction(0, i), make_vec<3>([&](int axis) {
                      return host.view.velocity(axis)[i] * scales_of(run.problem).velocity;
                    }));
    ++count;
  }
  return sum / count;
}

class Distributions : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Distributions);

// The tolerances allow for the sampling error of the slowest converging moment.
TEST_P(Distributions, KappaHasTheMeanEnergyOfItsTemperatureAndItsTailAlongEveryAxis) {
  for (const std::string loading : {"quiet", "random"}) {
    const FinishedRun run(
        device(), free_electrons({"species.e.kappa=6", "species.e.temperature=['10 eV', '40 eV', '10 eV']",
                                  "species.e.drift=['v_t', 0, 0]", "species.e.loading=" + loading}));
    for (int axis = 0; axis < 3; ++axis) {
      const auto moment = [&](int power) {
        return mean_over(run, [&](double, const Vec3<double>& u) {
          return std::pow((u[axis] / kSpeedAt10eV - (axis == 0 ? 1 : 0)) / (axis == 1 ? 2 : 1), power);
        });
      };
      EXPECT_NEAR(moment(2), 1, 0.015) << loading << axis;
      EXPECT_NEAR(moment(4), 3 * (2 * 6 - 3) / (2 * 6 - 5.0), 0.25) << loading << axis;
    }
  }
}

// At rest, ⟨γ⟩ = K₃/K₂ − θ with the argument 1/θ. In a drift, ⟨u⟩ = Γ·V·K₃/K₂.
TEST_P(Distributions, ARelativisticRunHasJuttnersDistributionAtAnyTemperatureAndDrift) {
  for (const double theta : {0.01, 0.7, 30.0}) {
    const double enthalpy = std::cyl_bessel_k(3, 1 / theta) / std::cyl_bessel_k(2, 1 / theta);
    const Overrides hot{"numerics.relativistic=true",
                        fmt::format("species.e.temperature={} J", theta * kRestEnergy)};
    const HistoryRow::OfSpecies rest = FinishedRun(device(), free_electrons(hot)).rows[0].species[0];
    EXPECT_NEAR(rest.kinetic_energy / (rest.number * kRestEnergy) / (enthalpy - theta - 1), 1, 3e-3) << theta;
    const HistoryRow::OfSpecies moving =
        FinishedRun(device(), free_electrons(hot + Overrides{"species.e.drift=[0, '0.8 * c', 0]"}))
            .rows[0]
            .species[0];
    EXPECT_NEAR(moving.momentum[1] / (moving.number * kElectronMass * kSpeedOfLight) / (enthalpy * 0.8 / 0.6),
                1, 3e-3)
        << theta;
  }
}

TEST_P(Distributions, AFormulaGivesItsShapeAtEachPositionAndLeavesTheDensityAlone) {
  // The factor exp(5·x) must not count.
  const FinishedRun run(
      device(),
      free_electrons({"species.e.distribution=exp(5 * x - (vx / v_t - 2 * x)^2 / 2)",
                      "species.e.velocity_range=['-6 * v_t', '8 * v_t']", "species.e.temperature=40 eV"}));
  EXPECT_NEAR(mean_over(run, [](double x, const Vec3<double>&) { return x; }), 0.5, 1e-6);
  EXPECT_NEAR(mean_over(run, [](double x,
                                const Vec3<double>& u) { return std::pow(u[0] / kSpeedAt10eV - 2 * x, 2); }),
              1, 2e-3);
  EXPECT_NEAR(mean_over(run, [](double, const Vec3<double>& u) { return std::pow(u[2] / kSpeedAt10eV, 2); }),
              4, 8e-3);
}

TEST_P(Distributions, ALossConeIsEmpty) {
  const FinishedRun run(
      device(),
      free_electrons(
          {"species.e.distribution=vx^2 + vy^2 > vz^2 ? exp(-(vx^2 + vy^2 + vz^2) / (2 * v_t^2)) : 0",
           "species.e.velocity_range=['-5 * v_t', '5 * v_t']"}));
  // Only the parts of the lattice that the edge of the cone cuts can hold a particle inside it.
  EXPECT_EQ(mean_over(run,
                      [](double, const Vec3<double>& u) {
                        return std::abs(u[2]) - std::hypot(u[0], u[1]) > 0.15 * kSpeedAt10eV;
                      }),
            0);
  // ⟨cos²⟩ = 1/6 for |cos| < 1/√2.
  EXPECT_NEAR(mean_over(run, [](double, const Vec3<double>& u) { return u[2] * u[2] / dot(u, u); }), 1.0 / 6,
              2e-3);
}

// Two sides let in the flux of each distribution. If its rate or its weighting were wrong, the box would
// not keep the number, the momentum and the energy of its start. The run lasts several transits.
TEST_P(Distributions, AmbientSidesKeepEachOfThemUp) {
  const Overrides box{"boundary={x_low.particles='ambient', x_high.particles='ambient'}",
                      "species.e.per_cell=4096", "time={step='0.1 / v_t', steps=100}",
                      "output.history.every=1"};
  const Overrides relativistic{"numerics.relativistic=true", "time.step=0.1 / c"};
  for (const Overrides& shape : std::vector<Overrides>{
           {"species.e.kappa=4", "species.e.temperature=10 eV", "species.e.drift=['-0.7 * v_t', 0, 0]"},
           {"species.e.distribution=exp(-(sqrt(vx^2 + vy^2) / v_t - 1.5)^2 * 4)",
            "species.e.velocity_range=['-3.5 * v_t', '3.5 * v_t']", "species.e.drift=['0.5 * v_t', 0, 0]"},
           relativistic +
               Overrides{"species.e.temperature=500 keV", "species.e.drift=['0.5 * c', '0.5 * c', 0]"},
           relativistic + Overrides{"species.e.temperature=1 keV", "species.e.drift=['0.999 * c', 0, 0]"}}) {
    SCOPED_TRACE(shape[0] + shape.back());
    const FinishedRun run(device(), free_electrons(box + shape));
    const HistoryRow::OfSpecies& first = run.rows[0].species[0];
    std::array<double, 3> late{};
    for (const HistoryRow& row : std::span(run.rows).last(50)) {
      const HistoryRow::OfSpecies& own = row.species[0];
      late = {late[0] + own.number / 50, late[1] + own.momentum[0] / 50, late[2] + own.kinetic_energy / 50};
    }
    EXPECT_NEAR(late[0] / first.number, 1, 0.006);
    EXPECT_NEAR(late[1] / first.momentum[0], 1, 0.015);
    EXPECT_NEAR(late[2] / first.kinetic_energy, 1, 0.012);
  }
}

TEST(DistributionKeys, BadOnesAreRefusedWithTheirCause) {
  const std::string range = "species.e.velocity_range=['-v_t', 'v_t']";
  for (const auto& [overrides, message] : std::vector<std::pair<Overrides, std::string>>{
           {{"species.e.kappa=1.5", "species.e.temperature=1 eV"}, "above 1.5"},
           {{"species.e.kappa=3"}, "there is no 'temperature'"},
           {{"species.e.distribution=1 + vx^2"}, "missing key 'species.e.velocity_range'"},
           {{range}, "there is no 'distribution'"},
           {{"species.e.distribution=vx", range}, "the formula is negative for the velocity"},
           {{"species.e.distribution=exp(-(vx - 1e9)^2)", range}, "0 in the whole velocity_range"},
           {{"species.e.distribution=x > 0.5 ? vx^2 : 0", range}, "0 in the whole velocity_range at x = 0 m"},
           {{"species.e.distribution=1 + x", range}, "uses no velocity"},
           {{"species.e.distribution=vx^2 + vy^2 + vz^2", range, "species.e.temperature=1 eV",
             "species.e.kappa=2"},
            "has no effect"},
           {{"species.e.distribution=vx^2 + vy^2", "species.e.velocity_range=[[-1, 1], [0, 0], [0, 0]]"},
            "uses vy"},
           {{"species.e.distribution=vx^2", range, "constants.vx=1"}, "Rename the constant"},
           {{"species.e.density=n0 * vx"}, "unknown name 'vx'"}})
    EXPECT_THAT(usage_error_of([own = overrides] { free_electrons(own); }), testing::HasSubstr(message));
  const auto warnings = [](const Overrides& overrides) {
    return parse_deck(kFreeElectrons, "d.toml", overrides).warnings;
  };
  EXPECT_THAT(warnings({"species.e.distribution=exp(-vx^2 / v_t^2)", range}),
              testing::ElementsAre(testing::HasSubstr("cuts off")));
  EXPECT_THAT(warnings({"species.e.distribution=exp(-1e6 * vx^2 / v_t^2)", range}),
              testing::ElementsAre(testing::HasSubstr("too finely")));
}

}  // namespace
}  // namespace tonks
