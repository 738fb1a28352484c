#include "kernels/diagnostics/local_plasma.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tonks {
namespace {

/// With this many particles, a thermal speed has a statistical error of 6 %.
constexpr i64 kSampledPerBlock = 128;
constexpr i64 kFewestInBlock = 16;
/// The terms of the sums are integers up to this value.
constexpr double kLargestTerm = 0x1p22;

struct BlockSums {
  i64 count = 0;
  i64 per_cell = 0;
  std::array<i64, 3> velocity{};
  std::array<i64, 3> square{};
};

/// Halves the longest side of the blocks until they hold about kSampledPerBlock particles.
Extent blocks_for(const Grid& grid, i64 particles) {
  Extent blocks;
  while (2 * blocks.count() * kSampledPerBlock <= particles) {
    int longest = 0;
    for (int axis = 1; axis < grid.dimensions; ++axis) {
      if (grid.cells[axis] / blocks.points[axis] > grid.cells[longest] / blocks.points[longest])
        longest = axis;
    }
    if (2 * blocks.points[longest] > grid.cells[longest]) break;
    blocks.points[longest] *= 2;
  }
  return blocks;
}

/// The value that a tenth of the weight exceeds. The pairs are (value, weight).
double top_tenth(std::vector<std::pair<double, i64>> values) {
  std::ranges::sort(values);
  i64 left = 0;
  for (const auto& entry : values) left += 9 * entry.second;
  for (const auto& [value, weight] : values) {
    left -= 10 * weight;
    if (left < 0) return value;
  }
  return 0;
}

}  // namespace

LocalPlasma estimate_local_plasma(const Grid& grid, double phase_per_particle,
                                  std::span<const SampledParticle> sample) {
  if (sample.empty()) return {};
  std::vector<float> per_cell;
  double fastest = 1e-30;
  for (const SampledParticle& one : sample) {
    per_cell.push_back(one.per_cell);
    for (const float component : one.velocity) fastest = std::max<double>(fastest, std::abs(component));
  }
  const double densest = std::max<double>(std::ranges::max(per_cell), 1e-30);
  const auto tenth = per_cell.begin() + 9 * std::ssize(per_cell) / 10;
  std::nth_element(per_cell.begin(), tenth, per_cell.end());
  LocalPlasma plasma{.plasma_phase = phase_per_particle * std::sqrt(*tenth)};

  const Extent blocks = blocks_for(grid, std::ssize(sample));
  std::vector<BlockSums> all(blocks.count());
  for (const SampledParticle& one : sample) {
    Index3 block{};
    for (int axis = 0; axis < grid.dimensions; ++axis)
      block[axis] = static_cast<int>(i64{one.cell[axis]} * blocks.points[axis] / grid.cells[axis]);
    BlockSums& sums = all[blocks.index(block)];
    ++sums.count;
    sums.per_cell += static_cast<i64>(one.per_cell * (kLargestTerm / densest));
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const auto term = static_cast<i64>(one.velocity[axis] * (kLargestTerm / fastest));
      sums.velocity[axis] += term;
      sums.square[axis] += term * term;
    }
  }

  std::vector<std::pair<double, i64>> per_debye;
  std::vector<std::pair<double, i64>> per_travel;
  for (const BlockSums& sums : all) {
    if (sums.count < kFewestInBlock) continue;
    const auto mean = [&](i64 sum) { return static_cast<double>(sum) / static_cast<double>(sums.count); };
    const double own = mean(sums.per_cell) * densest / kLargestTerm;
    plasma.per_cell = std::max(plasma.per_cell, own);
    double variance = kLargestTerm * kLargestTerm;
    double square = variance;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      square = std::min(square, mean(sums.square[axis]));
      variance = std::min(variance, mean(sums.square[axis]) - std::pow(mean(sums.velocity[axis]), 2));
    }
    // Below the resolution of the sums, the block is cold and has no Debye length.
    if (variance < 1) continue;
    const double phase = phase_per_particle * std::sqrt(own) * kLargestTerm / fastest;
    per_debye.emplace_back(phase / std::sqrt(variance), sums.count);
    per_travel.emplace_back(phase / std::sqrt(square), sums.count);
  }
  plasma.cell_per_debye = top_tenth(per_debye);
  plasma.cell_per_travel = top_tenth(per_travel);
  return plasma;
}

}  // namespace tonks
