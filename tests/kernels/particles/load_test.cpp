#include "kernels/particles/load.hpp"

#include "core/base/constants.hpp"
#include "core/problem/scales.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

const double kThermalSpeed = std::sqrt(2 * kElementaryCharge / kElectronMass);

class Load : public OnDevice {
 protected:
  /// Positions as fractions of the box, then velocities in units of the thermal speed at 2 eV.
  std::vector<std::array<double, 6>> loaded(const std::vector<int>& cells, const Overrides& overrides) {
    const Problem problem = thermal_problem(cells, overrides);
    Population population = loaded_population(device(), problem);
    const HostParticles host(population);
    std::vector<std::array<double, 6>> particles(host.view.count);
    for (i64 i = 0; i < host.view.count; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        if (axis < host.view.dimensions) particles[i][axis] = host.view.fraction(axis, i);
        particles[i][3 + axis] = host.view.velocity(axis)[i] * scales_of(problem).velocity / kThermalSpeed;
      }
    }
    return particles;
  }
};
TONKS_ON_BOTH_DEVICES(Load);

template <class Term>
double mean(const std::vector<std::array<double, 6>>& particles, const Term& term) {
  double sum = 0;
  for (const auto& particle : particles) sum += term(particle);
  return sum / static_cast<double>(particles.size());
}

TEST_P(Load, GivesADriftingMaxwellianWithATemperatureAlongEachAxis) {
  // Four standard deviations of a random start's noise, and a tenth of that for a quiet one.
  for (const auto& [loading, noise] :
       {std::pair{"random", 4 / std::sqrt(120000)}, {"quiet", 0.4 / std::sqrt(120000)}}) {
    const auto particles = loaded({20, 30, 20}, {std::string("species.electrons.loading=") + loading,
                                                 "species.electrons.temperature=['2 eV', '8 eV', '0.5 eV']",
                                                 "species.electrons.drift=['v_t', 0, '-3 * v_t']"});
    const auto normal = [](const auto& p, int axis) {
      return (p[3 + axis] - std::array{1, 0, -3}[axis]) / std::array{1.0, 2.0, 0.5}[axis];
    };
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(mean(particles, [&](const auto& p) { return normal(p, axis); }), 0, noise);
      EXPECT_NEAR(mean(particles, [&](const auto& p) { return std::pow(normal(p, axis), 2); }), 1,
                  std::sqrt(2) * noise);
      EXPECT_NEAR(mean(particles, [&](const auto& p) { return std::pow(normal(p, axis), 4); }), 3,
                  std::sqrt(96) * noise);
      EXPECT_NEAR(mean(particles, [&](const auto& p) { return normal(p, axis) * normal(p, (axis + 1) % 3); }),
                  0, noise);
      EXPECT_NEAR(mean(particles, [&](const auto& p) { return normal(p, axis) * (p[axis] - 0.5); }), 0,
                  noise);
    }
  }
}

TEST_P(Load, FollowsADensityThatIsNoProductOfItsAxes) {
  for (const std::string loading : {"random", "quiet"}) {
    const auto particles =
        loaded({16, 16}, {"grid.size=['L', 'L']", "species.electrons.loading=" + loading,
                          "species.electrons.per_cell=400", "species.electrons.density=y < x ? n0 : 0"});
    // A triangle has its centroid a third of the way from each side.
    EXPECT_NEAR(mean(particles, [](const auto& p) { return p[0]; }), 2.0 / 3, 0.003);
    EXPECT_NEAR(mean(particles, [](const auto& p) { return p[1]; }), 1.0 / 3, 0.003);
    EXPECT_EQ(mean(particles, [](const auto& p) { return p[1] > p[0] + 0.002 ? 1 : 0; }), 0);
  }
}

TEST_P(Load, EvaluatesDriftAndTemperatureAtEachParticle) {
  const auto particles = loaded({4}, {"grid.lower=['-L']", "species.electrons.per_cell=500",
                                      "species.electrons.drift=[0, 'v_t * sin(2 * pi * x / L)', 0]",
                                      "species.electrons.temperature=['x < -L / 2 ? 0 : 2 eV', 0, 0]"});
  for (const auto& p : particles) {
    ASSERT_NEAR(p[4], std::sin(2 * kPi * p[0]), 1e-6);
    ASSERT_EQ(p[3] == 0, p[0] < 0.5);
  }
}

TEST_P(Load, AQuietStartReproducesATinyRipple) {
  constexpr double kRipple = 1e-5;
  for (const auto& [cells, phase] :
       {std::pair{std::vector{30}, "x"}, {{30, 21}, "x + y"}, {{18, 21, 20}, "x + y + z"}}) {
    const std::string size = cells.size() == 1   ? "['L']"
                             : cells.size() == 2 ? "['L', 'L']"
                                                 : "['L', 'L', 'L']";
    const auto particles = loaded(
        cells,
        {"grid.size=" + size, "species.electrons.loading=quiet", "species.electrons.per_cell=6",
         std::string("species.electrons.density=n0 * (1 + 1e-5 * cos(2 * pi * (") + phase + ") / L))"});
    const auto angle = [](const auto& p) { return 2 * kPi * (p[0] + p[1] + p[2]); };
    EXPECT_NEAR(2 * mean(particles, [&](const auto& p) { return std::cos(angle(p)); }) / kRipple, 1, 0.002)
        << phase;
    EXPECT_NEAR(2 * mean(particles, [&](const auto& p) { return std::sin(angle(p)); }) / kRipple, 0, 0.002)
        << phase;
  }
}

TEST_P(Load, TheSeedChangesBothKindsOfStart) {
  for (const std::string loading : {"species.electrons.loading=random", "species.electrons.loading=quiet"}) {
    EXPECT_EQ(loaded({8}, {loading, "numerics.seed=5"}), loaded({8}, {loading, "numerics.seed=5"}));
    EXPECT_NE(loaded({8}, {loading, "numerics.seed=5"}), loaded({8}, {loading, "numerics.seed=6"}));
  }
}

}  // namespace
}  // namespace tonks
