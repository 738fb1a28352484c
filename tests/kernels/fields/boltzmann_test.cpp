// The field of Boltzmann fluids, and their flux to surfaces.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/deck/deck.hpp"
#include "io/output/vtk_images.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// Electrons of 1 eV on a fixed background. Their Debye length is 1 m.
const std::string kScreenedLine = R"toml(
  constants = {n0 = "epsilon_0 / q_e", omega_p = "sqrt(q_e / m_e)"}
  grid = {cells = [400], size = [20]}
  time = {step = "10 / omega_p", steps = 0}
  fields.background = "neutralizing"
  boundary = {x_low.field = "conductor", x_high.field = "ambient"}
  species.e = {particle = "electron", model = "boltzmann", density = "n0", temperature = "1 eV"}
)toml";

Problem screened(const Overrides& overrides) {
  return parse_deck(kScreenedLine, "d.toml", overrides).problem;
}

/// The charge of a wall at the potential φ in C/m², from the first integral of the Poisson–Boltzmann
/// equation.
double wall_charge(double potential, double index = 1) {
  const double pressure =
      index == 1 ? std::exp(potential)
                 : std::pow(std::max(1 + potential * (index - 1) / index, 0.0), index / (index - 1));
  return -kEpsilon0 * std::sqrt(2 * (pressure - 1 - potential));
}

class Boltzmann : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Boltzmann);

TEST_P(Boltzmann, ConvergesFromAColdStartAtMinusAThousandTemperatures) {
  for (const double index : {1.0, 5.0 / 3, 3.0}) {
    for (const Overrides& grid :
         std::vector<Overrides>{{"grid={cells=[400], size=[80]}"},
                                {"grid={cells=[200, 5], size=[80, 1]}"},
                                {"grid={cells=[100, 3, 4], size=[80, 1, 1]}", "numerics.precision=double"}}) {
      const FinishedRun run(device(),
                            screened(grid + Overrides{"boundary.x_low.potential=-1000",
                                                      fmt::format("species.e.polytropic_index={}", index)}));
      EXPECT_NEAR(run.rows[0].electrodes[0].charge / wall_charge(-1000, index), 1, 1e-3) << index << grid[0];
    }
  }
}

TEST_P(Boltzmann, AFieldReturnsToZeroAndAnAttractingWallStaysFinite) {
  const FinishedRun run(
      device(), screened({"time.steps=3",
                          "boundary.x_low.potential=t * omega_p < 5 ? -300 : t * omega_p < 15 ? 300 : 0"}));
  EXPECT_THAT(run.numbers(), testing::Each(testing::Lt(1e30)));
  EXPECT_LT(run.rows.back().field_energy, 1e-18 * run.rows[0].field_energy);
}

// The box is half a Debye length larger than the body.
TEST_P(Boltzmann, AnAmbientSideGivesTheFieldOfAnUnboundedPlasmaInEveryGeometry) {
  const auto charge = [&](const Overrides& overrides) {
    return FinishedRun(device(), screened(overrides)).rows[0].electrodes[0].charge / (-1e-4 * kEpsilon0);
  };
  const double cylinder = 2 * kPi * std::cyl_bessel_k(1, 1) / std::cyl_bessel_k(0, 1);
  EXPECT_NEAR(charge({"grid={cells=[20], size=[0.5]}", "boundary.x_low.potential=-1e-4"}), 1, 1e-3);
  for (const auto& [geometry, expected] : {std::pair{"cylindrical", cylinder}, {"spherical", 8 * kPi}})
    EXPECT_NEAR(charge({fmt::format("grid={{geometry='{}', cells=[20], lower=[1], size=[0.5]}}", geometry),
                        "boundary={r_low={field='conductor', potential=-1e-4}, r_high.field='ambient'}"}) /
                    expected,
                1, 1e-3);
  const std::string sides =
      "x_low.field='ambient', x_high.field='ambient', y_low.field='ambient', y_high.field='ambient'";
  EXPECT_NEAR(charge({"grid={cells=[48, 48], lower=[-1.5, -1.5], size=[3, 3]}", "boundary={" + sides + "}",
                      "object.o={inside='x^2 + y^2 < 1', potential=-1e-4}"}) /
                  cylinder,
              1, 0.01);
  // A symmetry plane cuts the sphere in half.
  EXPECT_NEAR(charge({"grid={cells=[36, 36, 18], lower=[-1.5, -1.5, 0], size=[3, 3, 1.5]}",
                      "boundary={" + sides + ", z_low.field='symmetry', z_high.field='ambient'}",
                      "object.o={inside='x^2 + y^2 + z^2 < 1', potential=-1e-4}"}) /
                  (4 * kPi),
              1, 0.02);
}

// The first step would overshoot by a hundred temperatures if the flux were explicit.
TEST_P(Boltzmann, ACurrentSourceOrAResistorGetsTheThermalFluxAtAnyTimeStep) {
  const double thermal = kEpsilon0 * std::sqrt(kElementaryCharge / (2 * kPi * kElectronMass));
  const Overrides long_steps{"time={step='300 / omega_p', steps=30}"};
  const FinishedRun driven(
      device(),
      screened(long_steps + Overrides{fmt::format("boundary.x_low.current={}", thermal * std::exp(-3))}));
  for (const HistoryRow& row : driven.rows) EXPECT_GT(row.electrodes[0].potential, -4.1);
  EXPECT_NEAR(driven.rows.back().electrodes[0].potential, -3, 1e-4);
  const HistoryRow::AtSurface taken = driven.rows.back().fluids[0].at_surfaces[0];
  EXPECT_NEAR((driven.rows.back().electrodes[0].charge + taken.charge) / wall_charge(-3), 1, 2e-3);
  EXPECT_NEAR(taken.energy / taken.particles / kElementaryCharge, 2, 1e-9);

  const FinishedRun resistive(device(),
                              screened(long_steps + Overrides{fmt::format("boundary.x_low.resistance={}",
                                                                          2 / (thermal * std::exp(-2)))}));
  EXPECT_NEAR(resistive.rows.back().electrodes[0].potential, -2, 1e-4);
}

TEST_P(Boltzmann, AFloatingObjectAndADielectricBalanceTheIonsWhereverTheirFaceLies) {
  const Overrides beam{"grid={cells=[80], size=[20]}",
                       "fields={}",
                       "time={step='1 / omega_p', steps=800}",
                       "boundary.x_low.field=symmetry",
                       "species.i={charge='q_e', mass='400 * m_e', density='n0', drift=['-2 * omega_p / "
                       "20', 0, 0], per_cell=32, loading='quiet'}",
                       "output.history.probes.inside=[1]"};
  for (const char* kind : {"floating=true", "permittivity=4"}) {
    for (const double face : {2.01, 2.12, 2.24}) {
      const FinishedRun run(
          device(), screened(beam + Overrides{fmt::format("object.o={{inside='x < {}', {}}}", face, kind)}));
      EXPECT_NEAR(run.rows.back().probes[0].potential, -std::log(20 / std::sqrt(2 * kPi) / 2), 0.02)
          << kind << face;
    }
  }
}

TEST_P(Boltzmann, TheFilesHoldTheFluidAlsoInATimeAverage) {
  for (const char* average : {"output.fields.average=1", "output.fields.average=3"}) {
    const std::filesystem::path folder =
        run_deck(kScreenedLine, {"time.steps=5", "boundary.x_low.potential=-2", average});
    const auto array = [&](const char* name) {
      return read_image_array(folder / "fields/fields_000005.vti", name);
    };
    const double factor = std::exp(array("potential")[10]);
    EXPECT_NEAR(array("e_density")[10] * kElementaryCharge / kEpsilon0, factor, 1e-6);
    EXPECT_NEAR(array("charge_density")[10] / kEpsilon0, 1 - factor, 1e-6);
  }
}

// ωpi·dt is 5 here. The fluid screens the ions, so only the speed of sound limits the step.
TEST_P(Boltzmann, CellsOfManyDebyeLengthsTakeStepsBeyondTheIonPlasmaPeriod) {
  const FinishedRun run(device(),
                        screened({"grid={cells=[64], size=[3200]}", "boundary={}", "fields={}",
                                  "time={step='500 / omega_p', steps=320}",
                                  "species.i={charge='q_e', mass='1e4 * m_e', density='n0 * (1 + 1e-3 * "
                                  "cos(2 * pi * x / 3200))', per_cell=16, loading='quiet'}",
                                  "output.history.modes=[[1]]"}));
  EXPECT_NEAR(run.rows.back().modes[0].real() / run.rows[0].modes[0].real(), -1, 0.01);
}

TEST_P(Boltzmann, ANeutralPlasmaInducesNoChargeOnAnObjectWhereverItsFaceLies) {
  for (const char* kind : {"potential=0", "permittivity=3"}) {
    for (const double face : {2.01, 2.04}) {
      const FinishedRun run(device(),
                            screened({fmt::format("object.o={{inside='x < {}', {}}}", face, kind)}));
      // The electrons in the open part of a cut cell have a charge of up to 0.025.
      EXPECT_NEAR(run.rows[0].electrodes.back().charge / kEpsilon0, 0, 1e-4) << kind << face;
    }
  }
}

TEST_P(Boltzmann, AnEmptyBoxWithoutAReferenceFillsAndStaysNeutral) {
  for (const double index : {1.0, 1.2, 2.0, 3.0}) {
    const FinishedRun run(
        device(),
        screened(
            {"grid.cells=[32]", "fields={}", "time.steps=20",
             "boundary={x_low={field='symmetry', particles='ambient'}, x_high.field='symmetry'}",
             "species.i={particle='proton', density='n0', temperature='1 eV', per_cell=200, loading='empty'}",
             fmt::format("species.e.polytropic_index={}", index)}));
    EXPECT_NEAR(run.rows.back().fluids[0].number / run.rows.back().species[0].number, 1, 1e-4) << index;
  }
}

TEST_P(Boltzmann, AUniformFlowStaysUniformInCellsOfThirtyDebyeLengths) {
  const FinishedRun run(
      device(),
      screened({"grid={cells=[30], size=[900]}", "fields={}", "time={step='300 / omega_p', steps=600}",
                "boundary={x_low.particles='ambient', x_high.particles='ambient'}",
                "species.i={charge='q_e', mass='1e4 * m_e', density='n0', temperature='0.05 eV', "
                "drift=['omega_p / 50', 0, 0], per_cell=200, loading='quiet'}"}));
  EXPECT_NEAR(run.rows.back().species[0].number / run.rows[0].species[0].number, 1, 0.02);
}

TEST(BoltzmannKeys, BadOnesAreRefusedWithTheirCause) {
  for (const auto& [overrides, message] : std::vector<std::pair<Overrides, std::string>>{
           {{"boundary={}", "fields={}"}, "must be neutral"},
           {{"object.coat={inside='x < 0.03', permittivity=2}"}, "one cell thick"},
           {{"species.e.polytropic_index=3", "time.step=0.5 / omega_p", "grid.cells=[8]",
             "species.i={particle='positron', density='100 * n0', per_cell=1}"},
            "unstable"},
           {{"species.e.per_cell=10"}, "has no particles"},
           {{"species.e.temperature=0"}, "one number above 0"},
           {{"species.e.density=n0 * x"}, "one number above 0"},
           {{"species.i={particle='proton', weight=1, polytropic_index=2}"}, "is kinetic"},
           {{"fields={self_consistent=false}"}, "has no effect"},
           {{"boundary={x_low.field='open', x_high.field='open'}"}, "no side can be open"},
           {{"boundary.x_low.potential_at=3"}, "shields the plane"},
           {{"output.histograms.h={species='e', axes=['x']}"}, "is a Boltzmann species"},
           {{"grid={cells=[20, 20], size=[20, 20]}", "object.a.inside=(x - 9)^2 + (y - 9)^2 < 9.5",
             "object.b={inside='(x - 9)^2 + (y - 9)^2 < 11', permittivity=2}"},
            "one cell thick"}})
    EXPECT_THAT(usage_error_of([own = overrides] { screened(own); }), testing::HasSubstr(message));
  EXPECT_THAT(parse_deck(kScreenedLine, "d.toml",
                         {"fields={}",
                          "species.i={particle='proton', density='2 * n0', temperature='1 eV', per_cell=99}",
                          "time.step=1 / omega_p"})
                  .warnings,
              testing::Contains(testing::HasSubstr("not neutral")));
  EXPECT_THAT(parse_deck(kScreenedLine, "d.toml",
                         {"time.steps=9", "boundary.x_low.potential=3 * sin(0.01 * omega_p * t)"})
                  .warnings,
              testing::ElementsAre(testing::HasSubstr("attracts")));
}

}  // namespace
}  // namespace tonks
