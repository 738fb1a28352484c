// Ambient sides, objects in open space, light and beams.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/deck/deck.hpp"
#include "io/output/vtk_images.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

const std::string kEmptySpace = R"toml(
  constants = {v_t = "sqrt(q_e / m_e)"}
  grid = {cells = [24, 24], lower = [-1, -1], size = [2, 2]}
  time = {step = "0.05 / v_t", steps = 0}
  fields.self_consistent = false
)toml";

Problem in_space(const Overrides& overrides) { return parse_deck(kEmptySpace, "d.toml", overrides).problem; }

std::string all_sides(int dimensions, const std::string& keys) {
  std::string text;
  for (int side = 0; side < 2 * dimensions; ++side)
    text += fmt::format("{}{}={{{}}}", side > 0 ? ", " : "", side_name({}, side), keys);
  return "boundary={" + text + "}";
}

const std::string kCube = "grid={cells=[24, 24, 24], lower=[-1, -1, -1], size=[2, 2, 2]}";

class Ambient : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Ambient);

// ωc·dt is 0.5, and the gyroradius is about a cell. The noise of a node is 0.4 %.
TEST_P(Ambient, AMagnetizedPlasmaThatDriftsAcrossBIsUniformUpToTheSides) {
  const std::filesystem::path folder = run_deck(
      kEmptySpace, {"grid={cells=[12], size=[1]}", all_sides(1, "particles='ambient'"), "time.steps=600",
                    "constants.B=10 * v_t * m_e / q_e", "fields.external_B=[0, 0, 'B']",
                    "fields.external_E=[0, '0.5 * v_t * B', 0]", "output.fields.average=400",
                    "species.e={particle='electron', density=1e6, temperature='1 eV', drift=['0.5 * v_t', "
                    "0, 0], per_cell=2000, loading='empty'}"});
  EXPECT_THAT(read_image_array(folder / "fields/fields_000600.vti", "e_density"),
              testing::Each(testing::DoubleNear(1e6, 1.5e4)));
}

TEST_P(Ambient, AColdBeamEntersUpstreamOnlyAndADensityProfileIsFollowed) {
  const FinishedRun run(
      device(),
      in_space(
          {all_sides(2, "particles='ambient'"), "time.steps=100",
           "species.e={particle='electron', density='1e6 * (2 + y)', drift=['v_t', 0, 0], weight=1e3}"}));
  const HistoryRow::OfSpecies& last = run.rows.back().species[0];
  EXPECT_NEAR(last.at_surfaces[0].emitted, 4e6 * 5, 1e3);
  EXPECT_EQ(last.created, last.at_surfaces[0].emitted);
  EXPECT_NEAR(last.number / 8e6, 1, 1e-3);
}

// The box ends at three radii, where the potential is still a third of the sphere's. The cold electrons
// start with 1 eV.
TEST_P(Ambient, AParticleEscapesOnlyWithTheEnergyToReachInfinity) {
  for (const auto& [volts, escapes] : {std::pair{0.95, true}, {1.05, false}}) {
    const FinishedRun run(
        device(),
        in_space(
            {"grid={geometry='spherical', cells=[100], lower=[1], size=[2]}", "time.steps=500",
             fmt::format("boundary={{r_low={{field='conductor', potential={}}}, r_high.field='ambient'}}",
                         volts),
             "species.e={particle='electron', weight=1}",
             "source.s={species='e', wall='r_low', flux='v_t', drift=['sqrt(2) * v_t', 0, 0]}"}));
    EXPECT_EQ(run.rows.back().species[0].at_surfaces[1].particles > 0, escapes);
    EXPECT_EQ(run.rows.back().species[0].at_surfaces[0].particles > 0, !escapes);
  }
}

// The discretization of a sphere of four cells' radius costs about 1 %.
TEST_P(Ambient, OpenSpaceGivesTheCapacitanceOfASphereAnywhereInTheBox) {
  for (const double shift : {0.0, 0.31}) {
    const FinishedRun run(
        device(),
        in_space({kCube, all_sides(3, "field='open'"),
                  fmt::format("object.o={{inside='(x - {})^2 + y^2 + z^2 < 0.35^2', potential=1}}", shift)}));
    EXPECT_NEAR(run.rows[0].electrodes[0].charge / (4 * kPi * kEpsilon0 * 0.35), 1, 0.015);
  }
}

TEST_P(Ambient, InOpenSpaceAFloatingBodyHasThePotentialOfAChargeAtItsCenter) {
  // A cloud of 1e6 protons lies 0.9 m from the center. In 2D, the potential is 0 at the diagonal of the
  // box.
  for (const int dimensions : {2, 3}) {
    const std::string depth = dimensions == 3 ? " + z^2" : "";
    const FinishedRun run(
        device(),
        in_space((dimensions == 3 ? Overrides{kCube} : Overrides{}) +
                 Overrides{all_sides(dimensions, "field='open'"), "fields={}",
                           "object.o={inside='(x + 0.35)^2 + y^2" + depth + " < 0.3^2', floating=true}",
                           "species.p={particle='proton', density='1e6 * exp(-((x - 0.55)^2 + y^2" + depth +
                               ") / 0.02)', per_cell=2, loading='quiet', mobile=false}"}));
    const double charge = run.rows[0].species[0].number * kElementaryCharge / kEpsilon0;
    const double expected =
        dimensions == 3 ? charge / (4 * kPi * 0.9) : charge / (2 * kPi) * std::log(std::sqrt(8) / 0.9);
    EXPECT_NEAR(run.rows[0].electrodes[0].potential / expected, 1, 0.005) << dimensions;
  }
}

/// The area in m² with which a source emits, at a flux of 1 and a weight of 1.
double lit_area(const Overrides& overrides, const std::string& wall, const std::string& light) {
  return in_space(overrides +
                  Overrides{
                      "species.e={particle='electron', weight=1, weighting='equal'}",
                      fmt::format("source.s={{species='e', wall='{}', flux=1, light_from={}}}", wall, light)})
      .sources[0]
      .mean_rate;
}

// The radius is 6 cells in 3D and 12 cells in r-z. A whole number is the worst case for the sum over the
// facets.
TEST(Light, ASphereTakesItsCrossSectionFromAnyDirectionInEveryGeometry) {
  const Overrides cube{kCube, all_sides(3, "field='conductor'"),
                       "object.o.inside=(x - 0.03)^2 + y^2 + z^2 < 0.25"};
  const Overrides rz{"grid={geometry='cylindrical', cells=[24, 48], lower=[0, -1], size=[1, 2]}",
                     "boundary={r_high.field='conductor', z_low.field='conductor', z_high.field='conductor'}",
                     "object.o.inside=r^2 + z^2 < 0.25"};
  const Overrides shell{"grid={geometry='spherical', cells=[8], lower=[0.5], size=[1]}",
                        "boundary={r_low.field='conductor', r_high.field='conductor'}"};
  for (const char* light : {"[0, 0, 1]", "[1, 0, 0]", "[-2, 1, 3]"}) {
    EXPECT_NEAR(lit_area(cube, "o", light) / (kPi / 4), 1, 0.03) << light;
    EXPECT_NEAR(lit_area(rz, "o", light) / (kPi / 4), 1, 0.02) << light;
    EXPECT_NEAR(lit_area(shell, "r_low", light) / (kPi / 4), 1, 0.01) << light;
  }
}

TEST(Light, AnObjectCastsItsShadowOnAnotherObjectAndOnAWall) {
  const Overrides rods{"grid.cells=[80, 80]", all_sides(2, "field='conductor'"),
                       "object.far.inside=(x + 0.4)^2 + y^2 < 0.4^2",
                       "object.near.inside=(x - 0.6)^2 + (y - 0.1)^2 < 0.15^2"};
  EXPECT_NEAR(lit_area(rods, "far", "[1, 0, 0]"), 0.8 - 0.3, 0.025);
  EXPECT_NEAR(lit_area(rods, "far", "[-1, 0, 0]"), 0.8, 0.01);
  EXPECT_NEAR(lit_area(rods, "x_low", "[1, 0, 1]"), (2 - 0.8) / std::sqrt(2), 0.02);
  EXPECT_EQ(lit_area(rods, "x_high", "[1, 0, 0]"), 0);
}

// 40,000 particles give each second moment to 0.7 %.
TEST_P(Ambient, ABeamHasItsCurrentAndItsTwissParametersInEveryGeometry) {
  const std::string ends = "z_low.field='conductor', z_high.field='conductor'";
  for (const auto& [geometry, wall, axis] : std::vector<std::tuple<Overrides, std::string, std::string>>{
           {{"grid={cells=[8, 8], size=[0.1, 1]}", all_sides(2, "field='conductor'")}, "y_high", "y"},
           {{"grid={cells=[4, 4, 8], size=[0.1, 0.1, 1]}", all_sides(3, "field='conductor'"),
             "source.b.profile=uniform"},
            "z_low",
            "z"},
           {{"grid={geometry='cylindrical', cells=[16, 8], size=[0.05, 1]}",
             "boundary={r_high.field='conductor', " + ends + "}"},
            "z_low",
            "z"}}) {
    SCOPED_TRACE(geometry[0]);
    const std::filesystem::path folder =
        run_deck(kEmptySpace, Overrides{"numerics.relativistic=true", "time={step='0.05 / c', steps=40}",
                                        "species.e={particle='electron', weight=500, weighting='equal'}",
                                        "source.b={species='e', wall='" + wall +
                                            "', current='1 mA', energy='1 MeV', energy_spread='2 keV', "
                                            "emittance='10 mm*mrad', twiss_beta=2, twiss_alpha=3}",
                                        "output.history.beams.e=" + axis,
                                        "output.histograms.b={species='e', axes=['" + axis +
                                            "'], bins=50, beam=true, average=10}"} +
                                  geometry);
    const auto at_entrance = [&, is_backward = wall == "y_high"](const char* name) {
      const std::vector<double> values = read_image_array(folder / "histograms/b/b_000040.vti", name);
      return is_backward ? values.back() : values.front();
    };
    EXPECT_NEAR(std::abs(at_entrance("current")), 1e-3, 1e-5);
    EXPECT_NEAR(at_entrance("size_x") / std::sqrt(1e-5 * (2 - 6 * 0.01)), 1, 0.025);
    EXPECT_NEAR(at_entrance("divergence_x") / std::sqrt(1e-5 * 10 / 2), 1, 0.025);
    EXPECT_NEAR(at_entrance("emittance_x") / 1e-5, 1, 0.04);
    EXPECT_NEAR(at_entrance("normalized_emittance_x") / at_entrance("emittance_x"),
                std::sqrt(std::pow(1 + 1 / 0.510999, 2) - 1), 1e-3);
    const Table history(folder / "history.csv");
    EXPECT_NEAR(history["e_mean_energy"].back(), 1e6, 100);
    EXPECT_NEAR(history["e_energy_spread"].back(), 2e3, 30);
    EXPECT_EQ(history["e_size_x"][0], 0);
  }
}

TEST(AmbientKeys, BadOnesAreRefusedWithTheirCause) {
  const std::string walls = all_sides(2, "field='conductor'");
  const std::string empty = "species.e={particle='electron', weight=1}";
  const std::string beam = "source.b={species='e', wall='x_low', current=1e-12, energy='1 eV', size=0.1}";
  for (const auto& [overrides, message] : std::vector<std::pair<Overrides, std::string>>{
           {{walls, empty, "object.o={inside='x^2 + y^2 < 0.1', particles='ambient'}"}, "only a side"},
           {{walls, empty, "boundary.x_low.particles=ambient"}, "nothing can enter"},
           {{all_sides(2, "particles='ambient', potential=1")}, "is no conductor"},
           {{"species.e={particle='electron', density=1, per_cell=1, loading='empty'}"}, "no ambient side"},
           {{all_sides(2, "field='open'"), "object.o.inside=x > 0.8 && y^2 < 0.1"},
            "closer than three cells to the open side x_high"},
           {{"grid={cells=[20], size=[1]}", all_sides(1, "field='open'"),
             "object.o.inside=abs(x - 0.5) < 0.1"},
            "in 1D"},
           {{walls, empty, "source.s={species='e', rate=1, light_from=[1, 0, 0]}"}, "needs a surface"},
           {{walls, empty, beam, "source.b.flux=1"}, "makes the source a beam"},
           {{walls, empty, beam, "source.b.twiss_alpha=1"}, "need an emittance"},
           {{walls, empty, beam, "source.b.current=1e-12 * y^2"}, "cannot vary with position"},
           {{walls, empty, "source.s={species='e', wall='x_low', flux=1, energy='1 eV'}"}, "needs 'current'"},
           {{walls, empty, "output.histograms.h={species='e', axes=['x', 'y'], beam=true}"}, "one axis"},
           {{walls, empty, "output.history.beams.e=z"}, "no such axis"}})
    EXPECT_THAT(usage_error_of([own = overrides] { in_space(own); }), testing::HasSubstr(message));
  const auto warnings = [](const Overrides& overrides) {
    return parse_deck(kEmptySpace, "d.toml", overrides).warnings;
  };
  EXPECT_THAT(warnings({walls, empty, beam, "source.b.center=[1]"}),
              testing::Contains(testing::HasSubstr("50 % of it enters")));
  EXPECT_THAT(
      warnings({"grid={geometry='spherical', cells=[9], size=[1]}", "boundary.r_high.particles=ambient",
                "species.e={particle='electron', density=1, drift=['-v_t', 0, 0], per_cell=99}"}),
      testing::Contains(testing::HasSubstr("is radial")));
  EXPECT_THAT(warnings({all_sides(2, "particles='ambient'"), "fields.external_B=[0, 0, 1e-5]",
                        "species.e={particle='electron', density=1, drift=['v_t', 0, 0], per_cell=1}"}),
              testing::ElementsAre(testing::HasSubstr("−v × B")));
  // Without screening, φ = V·a/r on the side.
  const Overrides probe{"grid={geometry='spherical', cells=[9], lower=[1], size=[3]}",
                        "boundary={r_low={field='conductor', potential=5}, r_high.particles='ambient'}",
                        "species.e={particle='electron', density=1, temperature='1 eV', per_cell=99}"};
  const auto attracts = testing::Contains(testing::HasSubstr("with about 1.2 times their temperature"));
  EXPECT_THAT(warnings(probe), attracts);
  for (const char* remedy : {"grid.size=[9]", "boundary.r_low.potential=-5"})
    EXPECT_THAT(warnings(probe + Overrides{remedy}),
                testing::Each(testing::Not(testing::HasSubstr("attracts"))));
}

}  // namespace
}  // namespace tonks
