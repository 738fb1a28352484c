#include <algorithm>

#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

std::vector<u64> sorted_hashes(const Population& population) {
  const HostParticles particles(population);
  std::vector<u64> hashes(particles.view.count);
  for (i64 i = 0; i < particles.view.count; ++i) hashes[i] = particles.view.hash(i);
  std::sort(hashes.begin(), hashes.end());
  return hashes;
}

int tile_of(const ParticleView& particles, i64 i, const Tiling& tiling) {
  Index3 tile{};
  for (int axis = 0; axis < particles.dimensions; ++axis) {
    tile[axis] = static_cast<int>(particles.fraction(axis, i) * tiling.cells[axis]) >> tiling.shift[axis];
  }
  return tiling.tiles.index(tile);
}

class Sort : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Sort);

TEST_P(Sort, KeepsEveryParticleGroupsThemByTileAndSplitsDenseTiles) {
  constexpr i64 kChunk = 64;
  const auto tuned = open({.tiles = TileShape{4, 1, kChunk, 0}});
  for (const std::vector<int>& cells : awkward_grids()) {
    SCOPED_TRACE(testing::PrintToString(cells));
    const Problem problem = thermal_problem(
        cells, {"species.electrons.density=n0 * exp(-12 * x / L)", "species.electrons.per_cell=9.3"});
    Population population = loaded_population(*tuned, problem);
    const std::vector<u64> before = sorted_hashes(population);
    population.order.sort(population.particles);
    ASSERT_EQ(sorted_hashes(population), before);

    const HostParticles particles(population);
    const Tiling& tiling = population.order.tiling();
    i64 next = 0;
    const WorkList work = population.order.work(population.particles.count());
    std::vector<WorkItem> items(work.sorted_items);
    tuned->transfer(items.data(), work.items, items.size() * sizeof(WorkItem));
    for (const WorkItem& item : items) {
      if (item.begin == item.end) continue;
      ASSERT_EQ(item.begin, next);
      ASSERT_EQ(item.begin % kParticleAlignment, 0);
      ASSERT_LE(item.end - item.begin, 3 * kChunk / 2 + kParticleAlignment);
      // Alignment hands a few particles of the tiles before to this one.
      for (i64 i = item.begin + kParticleAlignment; i < item.end; ++i)
        ASSERT_EQ(tile_of(particles.view, i, tiling), item.tile);
      next = item.end;
    }
    EXPECT_EQ(next, particles.view.count);
  }
}

TEST_P(Sort, AllTakesAtMost36BytesAParticle) {
  const auto peak = [&](int per_cell) {
    const auto fresh = open();
    const FinishedRun run(
        *fresh, thermal_problem({20, 20, 20},
                                {"time.steps=1", "species.electrons.per_cell=" + std::to_string(per_cell)}));
    EXPECT_GT(run.simulation.populations()[0].order.tiling().tiles.count(), 1);
    return static_cast<double>(fresh->peak_bytes());
  };
  EXPECT_LE((peak(20) - peak(10)) / (10 * 8000), 36);
}

/// Runs a schedule against a plasma whose out-of-tile particles, summed since a sort, go as (pushes / best)⁴.
i64 settled_interval(double first_guess, double best) {
  SortSchedule schedule(first_guess, 1000);
  double last_cycle = 0;
  for (int step = 1, age = 1; step < 2000; ++step, ++age) {
    schedule.count_push();
    double out_of_tile = 1000 * std::pow(age / best, 4);
    if (schedule.due()) {
      schedule.sorted();
      last_cycle = std::exchange(out_of_tile, 0);
      age = 0;
    }
    if (step % 13 == 0) schedule.observe(out_of_tile, last_cycle);
  }
  return schedule.interval();
}

TEST(SortSchedule, FindsTheIntervalAtWhichOutOfTileParticlesMeetTheAllowance) {
  for (const double first_guess : {1, 30, 1000}) {
    EXPECT_NEAR(settled_interval(first_guess, 8), 8, 1);
    EXPECT_NEAR(settled_interval(first_guess, 60), 60, 2);
  }
}

}  // namespace
}  // namespace tonks
