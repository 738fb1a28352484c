#include <numeric>

#include "core/base/constants.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/devices.hpp"
#include "kernels/push/deposit.hpp"
#include "kernels/push/particle_push.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

i64 field_size(const Problem& problem) { return problem.grid.nodes().count() * problem.grid.dimensions; }

/// One species in a uniform field, away from any solver.
struct Bench {
  Bench(Device& device, Problem what, double field_value)
      : problem(std::move(what)),
        field(device, field_size(problem), problem.numerics.precision),
        population(loaded_population(device, problem, field.data())) {
    std::vector<u64> words(field_size(problem));
    const RealView values{words.data(), problem.numerics.precision};
    for (i64 i = 0; i < std::ssize(words); ++i) values.set(i, field_value);
    device.transfer(field.data(), words.data(), field.bytes());

    population.order.sort(population.particles);
  }

  void push(VelocitySums* sums) {
    population.begin_step(true);
    push_particles(population, sums);
  }

  [[nodiscard]] DeviceCounts counts() const {
    DeviceCounts found{};
    population.run.device.transfer(&found, population.slot_counter.counts(), sizeof found);
    return found;
  }

  void expect_plain_deposit_agrees() {
    const std::vector<u64> fused = population.charge.download();
    EXPECT_EQ(std::accumulate(fused.begin(), fused.end(), u64{0}),
              population.particles.count() * population.dynamics.unit);
    deposit(population);
    EXPECT_EQ(fused, population.charge.download());
  }

  Problem problem;
  RealBuffer field;
  Population population;
};

class TunedMover : public OnDevice {};
TONKS_ON_BOTH_DEVICES(TunedMover);

TEST_P(TunedMover, DepositsExactlyWhatThePlainDepositDoesAndLosesNoCharge) {
  for (const std::vector<int>& cells : awkward_grids()) {
    SCOPED_TRACE(testing::PrintToString(cells));
    // Nothing sorts here, so that by the end most particles are outside their tiles.
    Bench bench(device(),
                thermal_problem(cells, {"species.electrons.temperature=1 keV",
                                        "species.electrons.drift=['900 * v_t', 0, 0]"}),
                0.01);
    for (int step = 0; step < 8; ++step) {
      bench.push(nullptr);
      bench.expect_plain_deposit_agrees();
    }
  }
}

TEST_P(TunedMover, DepositsExactlyWithEveryMethod) {
  for (const Overrides& method : all_methods()) {
    for (const std::vector<int>& cells : {std::vector{2}, {2600}, {2, 3}, {75, 5}, {2, 2, 2}, {3, 21, 18}}) {
      SCOPED_TRACE(testing::PrintToString(method) + testing::PrintToString(cells));
      // On the smallest grids, enough particles to overflow a window's 32 bits.
      const Overrides hot{
          "species.electrons.temperature=1 keV", "species.electrons.drift=['70 * v_t', 0, 0]",
          "species.electrons.per_cell=12000 / " +
              std::to_string(std::accumulate(cells.begin(), cells.end(), 1, std::multiplies()))};
      Bench bench(device(), thermal_problem(cells, method + hot), 0.01);
      for (int step = 0; step < 3; ++step) {
        bench.push(nullptr);
        bench.expect_plain_deposit_agrees();
      }
    }
  }
}

TEST_P(TunedMover, TakesAnyNumberOfParticles) {
  for (const int count : {1, 2, 3, 5, 255, 257, 511, 513, 2047, 2049, 7919, 222222}) {
    SCOPED_TRACE(count);
    Bench bench(
        device(),
        thermal_problem({97, 70}, {"species.electrons.per_cell=" + std::to_string(count) + " / 97 / 70"}), 0);
    ASSERT_EQ(bench.population.particles.count(), count);
    bench.push(nullptr);
    bench.expect_plain_deposit_agrees();
  }
}

TEST_P(TunedMover, DoesNotOverflowWithAllParticlesInOneCell) {
  for (const std::vector<int>& cells : {std::vector{5000}, {100, 50}, {25, 20, 10}}) {
    const std::string corner = std::string("x < debye") + (cells.size() > 1 ? " && y < debye" : "") +
                               (cells.size() > 2 ? " && z < debye" : "");
    Bench bench(device(),
                thermal_problem(cells, {"species.electrons.density=" + corner + " ? n0 : 0",
                                        "species.electrons.per_cell=40"}),
                0);
    bench.push(nullptr);
    const std::vector<u64> charge = bench.population.charge.download();
    EXPECT_GT(charge[0], u64{1} << 35);
    bench.expect_plain_deposit_agrees();
  }
}

TEST_P(TunedMover, HoldsBackJustThoseThatMayPassAWallAndWrapsTheLongestPushesAlongIt) {
  for (const std::string precision : {"single", "double"}) {
    // A thermal speed is a tenth of the box in a step along x, and most of it along y.
    Bench bench(
        device(),
        thermal_problem({20, 2}, {"numerics.precision=" + precision, "species.electrons.temperature=800 eV",
                                  "species.electrons.per_cell=100",
                                  "boundary={x_low.field='conductor', x_high.field='conductor'}"}),
        0);
    const Problem& problem = bench.problem;
    const HostParticles before(bench.population);
    bench.push(nullptr);
    const HostParticles after(bench.population);
    u64 boundary_candidates = 0;
    int leaps = 0;
    for (i64 i = 0; i < before.view.count; ++i) {
      const auto path = make_vec<2>([&](int axis) {
        return before.view.velocity(axis)[i] * scales_of(problem).velocity * problem.time_step /
               problem.grid.size[axis];
      });
      const bool leaves = std::floor(before.view.fraction(0, i) + path[0]) != 0 || std::abs(path[0]) >= 0.5;
      boundary_candidates += leaves ? 1 : 0;
      leaps += !leaves && std::abs(path[1]) > 1 ? 1 : 0;
      for (int axis = 0; axis < 2; ++axis) {
        const double moved = after.view.fraction(axis, i) - before.view.fraction(axis, i);
        ASSERT_NEAR(std::remainder(moved - (leaves ? 0 : path[axis]), 1), 0, 1e-6) << precision << ' ' << i;
      }
    }
    EXPECT_GT(boundary_candidates, 100);
    EXPECT_GT(leaps, 100);
    EXPECT_EQ(bench.counts().boundary_candidates, boundary_candidates);
    const std::vector<u64> charge = bench.population.charge.download();
    EXPECT_EQ(std::accumulate(charge.begin(), charge.end(), u64{0}),
              (before.view.count - boundary_candidates) * bench.population.dynamics.unit);
  }
}

TEST_P(TunedMover, FollowsTheParabolaOfAUniformField) {
  constexpr double kField = 0.05;
  constexpr int kSteps = 50;
  // One particle, which a quiet start puts in the middle of the box.
  Bench bench(
      device(),
      thermal_problem({7, 6, 5},
                      {"species.electrons.per_cell=1 / 210", "species.electrons.loading=quiet",
                       "species.electrons.temperature=0", "species.electrons.drift=['v_t', '-2 * v_t', 0]"}),
      kField / 210);
  for (int step = 0; step < kSteps; ++step) bench.push(nullptr);

  const Problem& problem = bench.problem;
  const Scales scales = scales_of(problem);
  const double acceleration = -kElementaryCharge / kElectronMass * kField / 210 * scales.field;
  const double time = problem.time_at(kSteps);
  const HostParticles particle(bench.population);
  for (int axis = 0; axis < 3; ++axis) {
    // No half step back was taken, so the velocity that was loaded is that of t = −dt/2.
    const double start = problem.species[0].drift[axis]({}) + 0.5 * acceleration * problem.time_step;
    const double boxes = 0.5 + (start * time + 0.5 * acceleration * time * time) / problem.grid.size[axis];
    EXPECT_NEAR(particle.view.fraction(axis, 0), boxes - std::floor(boxes), 1e-5);
  }
}

TEST_P(TunedMover, TheVelocitySumsAloneChangeNothingAndEqualThoseOfAPush) {
  Bench bench(device(), thermal_problem({97, 70}), 0.1);
  deposit(bench.population);
  Buffer<VelocitySums> tallies(device(), 2);
  tallies.clear();
  const HostParticles before(bench.population);
  const std::vector<u64> charge = bench.population.charge.download();
  take_velocity_sums(bench.population, tallies.data());
  EXPECT_EQ(HostParticles(bench.population).columns, before.columns);
  EXPECT_EQ(bench.population.charge.download(), charge);

  bench.push(tallies.data() + 1);
  const std::vector<VelocitySums> found = tallies.download();
  const double impulse = 0.1 * bench.population.dynamics.impulse_per_field;
  std::array<double, kVelocitySums> expected{};
  for (i64 i = 0; i < before.view.count; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const double velocity = before.view.velocity(axis)[i] + (axis < 2 ? impulse : 0);
      expected[axis] += velocity;
      expected[3] += velocity * velocity;
    }
  }
  for (int sum = 0; sum < kVelocitySums; ++sum) {
    const SumRange& range = bench.population.sum_range.of(sum);
    EXPECT_EQ(found[0].sums[sum].value(range), found[1].sums[sum].value(range));
    EXPECT_NEAR(found[0].sums[sum].value(range), expected[sum],
                1e-8 * static_cast<double>(before.view.count));
  }
}

TEST_P(TunedMover, AgreesWithThePlainCpuToRounding) {
  const auto reference = open_cpu(1, {.instruction_set = InstructionSet::baseline});
  for (const std::vector<int>& cells : {std::vector{257}, {97, 70}, {19, 23, 17}}) {
    const std::vector<HistoryRow> expected = FinishedRun(*reference, thermal_problem(cells)).rows;
    const std::vector<HistoryRow> found = FinishedRun(device(), thermal_problem(cells)).rows;
    ASSERT_EQ(found.size(), 21);
    for (std::size_t row = 0; row < found.size(); ++row) {
      // The two transforms round differently, by a few parts in 1e7 of the field.
      EXPECT_NEAR(found[row].field_energy / expected[row].field_energy, 1, 1e-5);
      EXPECT_NEAR(found[row].species[0].kinetic_energy / expected[row].species[0].kinetic_energy, 1, 1e-6);
    }
  }
}

TEST_P(TunedMover, EveryMethodAgreesWithThePlainCpuInMagnetisedAndRelativisticRuns) {
  const auto reference = open_cpu(1, {.instruction_set = InstructionSet::baseline});
  int turn = 0;
  for (const Overrides& method : all_methods()) {
    for (const std::vector<int>& cells : {std::vector{57}, {17, 10}, {7, 6, 5}}) {
      const Overrides fields{
          "fields.external_B=['0.01 * x / L', 0, 0.02]", "fields.external_E=[0, 0, '100 * sin(omega_p * t)']",
          std::string("numerics.relativistic=") + (++turn % 2 == 0 ? "true" : "false"), "time.steps=5"};
      SCOPED_TRACE(testing::PrintToString(method + fields) + testing::PrintToString(cells));
      const Problem problem = thermal_problem(cells, method + fields);
      const HistoryRow expected = FinishedRun(*reference, problem).rows.back();
      const HistoryRow found = FinishedRun(device(), problem).rows.back();
      const double rounding = problem.numerics.precision == Precision::float32 ? 1e-5 : 1e-12;
      EXPECT_NEAR(found.field_energy / expected.field_energy, 1, rounding);
      EXPECT_NEAR(found.species[0].kinetic_energy / expected.species[0].kinetic_energy, 1, rounding);
    }
  }
}

}  // namespace
}  // namespace tonks
