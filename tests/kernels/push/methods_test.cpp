// Shapes, schemes, smoothing, precision, sub-cycling and immobile species.
#include <fmt/format.h>

#include "core/base/constants.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

const Overrides kIons{
    "fields.background=none",
    "species.ions={charge='q_e', mass='100 * m_e', density='n0', temperature='1 eV', per_cell=10}"};

template <class Value>
double largest_change_of(const std::vector<HistoryRow>& rows, const Value& value) {
  std::vector<double> column(rows.size());
  std::transform(rows.begin(), rows.end(), column.begin(), value);
  return largest_change(column);
}

double total_energy(const HistoryRow& row) { return row.field_energy + row.species[0].kinetic_energy; }

/// The momentum of the electrons if they moved as one at their thermal speed.
double momentum_scale(const HistoryRow& row) {
  return row.species[0].kinetic_energy / (1.5 * std::sqrt(2 * kElementaryCharge / kElectronMass));
}

class Methods : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Methods);

TEST_P(Methods, AColdRippleHasTheFrequencyOfTheDiscreteDispersionRelation) {
  constexpr int kCells = 8;
  constexpr double kStep = 0.1;
  const double half = kPi / kCells;  // k·dx/2
  for (const Overrides& method : all_methods()) {
    for (const int smoothing : {0, 2}) {
      SCOPED_TRACE(testing::PrintToString(method) + std::to_string(smoothing));
      const FinishedRun run(
          device(),
          thermal_problem(
              {kCells},
              method + Overrides{"species.electrons.density=n0 * (1 + 1e-3 * cos(2 * pi * x / L))",
                                 "species.electrons.temperature=0", "species.electrons.loading=quiet",
                                 "species.electrons.per_cell=256", "time.steps=150",
                                 "output.history.modes=[[1]]",
                                 fmt::format("numerics.smoothing={}", smoothing)}));
      // Birdsall and Langdon, chapters 8 and 10: the sum over the aliases k + 2πp/dx.
      const Numerics& numerics = run.problem.numerics;
      double square = 0;
      for (int p = -2000; p <= 2000; ++p) {
        const double alias = half + kPi * p;
        const double gradient = numerics.scheme == Scheme::energy_conserving ? alias : std::sin(2 * half) / 2;
        square += std::pow(std::sin(half) / alias, 2 * numerics.shape + 2) * alias * gradient /
                  std::pow(std::sin(half), 2);
      }
      const double frequency = std::sqrt(square) * std::pow(std::cos(half), smoothing);
      Signal signal;
      for (const HistoryRow& row : run.rows) {
        signal.time.push_back(kStep * static_cast<double>(row.step));
        signal.value.push_back(row.modes[0]);
      }
      // The methods differ from each other by a percent or more.
      EXPECT_NEAR(fit_standing_wave(signal, 0.3, 3).frequency, 2 / kStep * std::asin(frequency * kStep / 2),
                  1e-3);
    }
  }
}

TEST_P(Methods, EachSchemeKeepsWhatItIsNamedFor) {
  for (const Overrides& method : all_methods()) {
    for (const std::vector<int>& cells : {std::vector{32}, {7, 6}, {4, 3, 5}}) {
      SCOPED_TRACE(testing::PrintToString(method) + testing::PrintToString(cells));
      // Cells of ten Debye lengths.
      const auto rows_with = [&](int steps) {
        return FinishedRun(
                   device(),
                   thermal_problem(
                       cells, method + Overrides{"species.electrons.temperature=0.02 eV",
                                                 fmt::format("time={{steps={0}, step='10 / {0} / omega_p'}}",
                                                             steps)}))
            .rows;
      };
      if (method[2].ends_with("energy_conserving")) {
        // What is left is the error of the time step.
        const std::vector<HistoryRow> rows = rows_with(400);
        EXPECT_LT(largest_change_of(rows, total_energy) / total_energy(rows[0]), 2e-3);
        continue;
      }
      const std::vector<HistoryRow> rows = rows_with(50);
      for (std::size_t axis = 0; axis < cells.size(); ++axis) {
        const double change =
            largest_change_of(rows, [&](const HistoryRow& row) { return row.species[0].momentum[axis]; });
        EXPECT_LT(change / momentum_scale(rows[0]), method[0].ends_with("single") ? 1e-4 : 1e-12);
      }
    }
  }
}

TEST_P(Methods, DoublePrecisionFollowsARippleThatSingleCannotHold) {
  const std::filesystem::path folder =
      run_deck(thermal_deck({64}), {"numerics.precision=double", "species.electrons.temperature=0",
                                    "species.electrons.loading=quiet",
                                    "species.electrons.density=n0 * (1 + 1e-10 * cos(2 * pi * x / L))",
                                    "output.history.modes=[[1]]", "time.steps=130"});
  const Signal signal = mode_signal(Table(folder / "history.csv"), "phi_1", electron_plasma_frequency(1e16));
  EXPECT_NEAR(fit_standing_wave(signal, 0.3, 3).frequency, 1, 0.003);
  const VtkFile fields(folder / "fields/fields_000000.vti");
  EXPECT_NEAR(fields.at("electrons_density", {0, 0, 0}) - fields.at("electrons_density", {32, 0, 0}), 2e6,
              2e4);
}

TEST_P(Methods, SmoothingMultipliesEachModeByItsFilterAndLeavesTheCharge) {
  const auto run = [&](int passes) {
    return run_deck(thermal_deck({12, 7, 10}), {"time.steps=0", "output.history.modes=[[3, 1, -2]]",
                                                fmt::format("numerics.smoothing={}", passes)});
  };
  const std::filesystem::path plain = run(0);
  const std::filesystem::path smooth = run(3);
  const double filter = std::pow(std::cos(kPi * 3 / 12) * std::cos(kPi / 7) * std::cos(kPi * 2 / 10), 6);
  const auto mode = [](const std::filesystem::path& folder) {
    return Table(folder / "history.csv").mode("phi_3_1_m2")[0];
  };
  EXPECT_NEAR(std::abs(mode(smooth) / mode(plain) - filter), 0, 1e-5);
  EXPECT_EQ(VtkFile(smooth / "fields/fields_000000.vti").point_data.at("charge_density"),
            VtkFile(plain / "fields/fields_000000.vti").point_data.at("charge_density"));
}

TEST_P(Methods, ASubcycledSpeciesKeepsItsChargeAndItsReportBetweenPushes) {
  const Overrides overrides = kIons + Overrides{"species.ions.subcycle=4", "time.steps=10",
                                                "output.fields.every=1", "output.particles.every=1"};
  const std::filesystem::path folder = run_deck(thermal_deck({9, 8}), overrides);
  const Table history(folder / "history.csv");
  const auto fields = read_series(folder / "fields.pvd");
  const auto particles = read_series(folder / "particles/ions.pvd");
  for (int step = 1; step <= 10; ++step) {
    const bool rests = step % 4 != 0;
    const auto same = [&](const auto& series, const char* array) {
      return VtkFile(series[step].file).point_data.at(array) ==
             VtkFile(series[step - 1].file).point_data.at(array);
    };
    EXPECT_EQ(same(fields, "ions_density"), rests) << step;
    EXPECT_EQ(same(particles, "velocity"), rests) << step;
    EXPECT_EQ(history["ions_kinetic_energy"][step] == history["ions_kinetic_energy"][step - 1], rests)
        << step;
  }
  EXPECT_EQ(FinishedRun(device(), thermal_problem({9, 8}, overrides)).simulation.particle_steps(),
            720 * (10 + 2));
}

TEST_P(Methods, ASubcycledSpeciesTakesTheImpulseThatItGives) {
  const Problem problem =
      thermal_problem({9, 8}, kIons + Overrides{"species.ions.subcycle=5", "numerics.precision=double"});
  // The velocities as they are stored, which whole intervals of forces have changed.
  const auto momenta = [&](i64 steps) {
    Problem shorter = problem;
    shorter.steps = shorter.output.history.schedule.last = steps;
    const FinishedRun run(device(), shorter);
    std::vector<double> totals;
    for (const Population& population : run.simulation.populations()) {
      const HostParticles particles(population);
      double& total = totals.emplace_back();
      for (i64 i = 0; i < particles.view.count; ++i)
        total += population.species.mass * particles.view.velocity(0)[i];
    }
    return totals;
  };
  const std::vector<double> before = momenta(0);
  const std::vector<double> after = momenta(20);
  EXPECT_NEAR((after[1] - before[1]) / (after[0] - before[0]), -1, 1e-9);
}

TEST_P(Methods, AnImmobileSpeciesIsAFixedCharge) {
  const std::filesystem::path folder =
      run_deck(thermal_deck({32}), {"fields.background=none", "fields.external_E=[0, 50, 0]",
                                    "species.ions={particle='positron', density='n0 * (1 + 0.5 * cos(2 * pi "
                                    "* x / L))', per_cell=50, loading='quiet', mobile=false}",
                                    "output.particles={}"});
  const VtkFile first(folder / "fields/fields_000000.vti");
  const VtkFile last(folder / "fields/fields_000020.vti");
  EXPECT_EQ(last.point_data.at("ions_density"), first.point_data.at("ions_density"));
  EXPECT_GT(first.at("potential", {0, 0, 0}), 10);
  EXPECT_EQ(Table(folder / "history.csv")["ions_kinetic_energy"], std::vector<double>(21));
  EXPECT_EQ(VtkFile(folder / "particles/ions/ions_000020.vtp").point_data.at("velocity"),
            std::vector<double>(4800));
}

}  // namespace
}  // namespace tonks
