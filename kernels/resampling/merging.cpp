#include "kernels/resampling/merging.hpp"

#include "kernels/backend/reduce.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {
namespace {

/// The mean number of selected particles in a block is at least this.
constexpr i64 kSelectedPerBlock = 1024;
/// With fewer survivors in a block, the correction would distort the distribution of the velocities.
constexpr u64 kFewestSurvivors = 32;

struct CountAndWeigh {
  ParticleView particles;
  CellBins bins;
  u64* sums;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (!particles.alive(i)) return;
    u64* count = sums + bins.of(particles, i);
    u64 one = 1;
    u64 weight = particles.weight(i);
    if (!combine_in_warp(count, one, weight)) return;
    atomic_add(*count, one);
    atomic_add(count[bins.bins.count()], weight);
  }
};

struct CappedCount {
  const u64* counts;
  u64 cap;

  TONKS_HOST_DEVICE u64 operator()(int /*row*/, i64 bin) const {
    return counts[bin] < cap ? counts[bin] : cap;
  }
};

struct SelectCrowded {
  ParticleView particles;
  CellBins bins;
  const u64* sums;
  double cap;
  PassRandoms randoms;
  SelectionList list;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (!SelectionList::admits(particles, i)) return;
    const int bin = bins.of(particles, i);
    const auto count = static_cast<double>(sums[bin]);
    const auto total = static_cast<double>(sums[bins.bins.count() + bin]);
    const double weight = particles.real(Attribute::weight)[i];
    if (count <= cap || weight * cap > total || weight >= static_cast<double>(u64{1} << kMergedWeightBits))
      return;
    const double probability = (1 - cap / count) / Merger::kRemoved * total / (count * weight);
    if (randoms.uniform(particles.id(i), 0) < probability) list.add(i);
  }
};

struct SumSpeeds {
  ParticleView particles;
  const u32* selected;
  TypicalSpeeds speeds;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    u64* sums = speeds.sums + 2 * speeds.blocks.of(particles, selected[k]);
    u64 one = 1;
    u64 logarithm = TypicalSpeeds::logarithm(particles, selected[k]);
    if (!combine_in_warp(sums, one, logarithm)) return;
    atomic_add(sums[0], one);
    atomic_add(sums[1], logarithm);
  }
};

struct CountSelected {
  ParticleView particles;
  const u32* selected;
  MergeBins bins;
  u64* counts;

  TONKS_HOST_DEVICE void operator()(i64 k) const { atomic_count(counts[bins.of(particles, selected[k])]); }
};

struct CountGroups {
  const u64* counts;
  u32* groups;

  TONKS_HOST_DEVICE void operator()(i64 bin) const {
    groups[bin] = counts[bin] < 2 ? 0 : static_cast<u32>((counts[bin] + 1) / 2);
  }
};

/// The sums over the particles of a block that share a group with another particle. The moments are Σw·vx,
/// Σw·vy, Σw·vz and Σw·v², in units that fit the weight of the block and the largest speed.
struct MergedBlock {
  u64 weight;  ///< of all particles in groups
  u64 merged_weight;
  u64 survivors;
  std::array<u64, 4> before;
  std::array<u64, 4> after;
};

/// What the three kernels of the lottery have in common.
struct Lottery {
  ParticleView particles;
  const u32* selected;
  MergeBins bins;
  const u32* starts;
  u64* weights;
  u64* tickets;
  u64* fastest;  ///< the bits of the largest v²
  MergedBlock* blocks;
  PassRandoms randoms;

  /// −1 for a particle that is alone in its bin.
  [[nodiscard]] TONKS_HOST_DEVICE i64 group_of(i64 i) const {
    const i64 bin = bins.of(particles, i);
    const u64 groups = starts[bin + 1] - starts[bin];
    return groups == 0
               ? -1
               : starts[bin] + static_cast<i64>(multiply_high(groups, randoms.word(particles.id(i), 1)));
  }

  /// The largest ticket wins. It belongs to the smallest −ln(u)/w, which particle i has with the probability
  /// wᵢ/Σw.
  [[nodiscard]] TONKS_HOST_DEVICE u64 ticket_of(i64 i, u64 weight) const {
    return ~std::bit_cast<u64>(-std::log(randoms.uniform(particles.id(i), 2)) /
                               static_cast<double>(static_cast<i64>(weight)));
  }

  [[nodiscard]] TONKS_HOST_DEVICE double speed_unit() const {
    return std::sqrt(std::bit_cast<double>(*fastest)) + 1e-150;
  }
};

struct DrawTickets : Lottery {
  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 i = selected[k];
    const i64 group = group_of(i);
    if (group < 0) return;
    u64 weight = particles.weight(i);
    atomic_add(weights[group], weight);
    atomic_max(tickets[group], ticket_of(i, weight));
    atomic_max(*fastest, std::bit_cast<u64>(dot(particles.velocity_of(i), particles.velocity_of(i))));
    u64& total = blocks[bins.speeds.blocks.of(particles, i)].weight;
    if (combine_in_warp(&total, weight)) atomic_add(total, weight);
  }
};

struct SumBlocks : Lottery {
  const MergedBlock* totals;  ///< has the weight of each block on all ranks

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 i = selected[k];
    const i64 group = group_of(i);
    const u64 weight = particles.weight(i);
    if (group < 0 || weights[group] == weight || bins.speeds.side_of(particles, i) != 0) return;
    const int index = bins.speeds.blocks.of(particles, i);
    MergedBlock& block = blocks[index];
    const Vec3<double> v = (1 / speed_unit()) * particles.velocity_of(i);
    const auto add = [&](std::array<u64, 4>& sums, u64 own) {
      const double part = 0x1p61 * static_cast<double>(own) / static_cast<double>(totals[index].weight);
      TONKS_UNROLL
      for (int m = 0; m < 4; ++m) atomic_add(sums[m], static_cast<i64>(part * (m < 3 ? v[m] : dot(v, v))));
    };
    add(block.before, weight);
    if (tickets[group] != ticket_of(i, weight)) return;
    add(block.after, weights[group]);
    atomic_add(block.merged_weight, weights[group]);
    atomic_count(block.survivors);
  }
};

struct ApplyLottery : Lottery {
  const MergedBlock* totals;
  Depositor depositor;
  ChargeTarget target;
  u64* removed;
  EnergyMeter meter;
  double inverse_c_squared;

  TONKS_HOST_DEVICE void measure(i64 i, int sign) const {
    if (meter.is_on())
      meter.add(sign * energy_square(particles.velocity_of(i), inverse_c_squared), particles.weight(i));
  }

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 i = selected[k];
    const i64 group = group_of(i);
    const u64 weight = particles.weight(i);
    if (group < 0 || weights[group] == weight) return;
    const bool survives = tickets[group] == ticket_of(i, weight);
    depositor(particles, i, target, -1);
    measure(i, 1);
    if (!survives) {
      particles.remove(i);
      return atomic_count(*removed);
    }
    particles.set_weight(i, weights[group]);
    depositor(particles, i, target);
    if (bins.speeds.side_of(particles, i) == 0) correct_velocity(i, bins.speeds.blocks.of(particles, i));
    measure(i, -1);
  }

  TONKS_HOST_DEVICE void correct_velocity(i64 i, int index) const {
    const MergedBlock& block = blocks[index];
    if (block.survivors < kFewestSurvivors) return;
    const double unit =
        0x1p-61 * static_cast<double>(totals[index].weight) / static_cast<double>(block.merged_weight);
    const auto mean = [&](u64 sum) { return unit * static_cast<double>(static_cast<i64>(sum)); };
    const auto before =
        make_vec<3>([&](int axis) { return bins.may_shift(axis) ? mean(block.before[axis]) : 0; });
    const auto after =
        make_vec<3>([&](int axis) { return bins.may_shift(axis) ? mean(block.after[axis]) : 0; });
    const double ratio =
        (mean(block.before[3]) - dot(before, before)) / (mean(block.after[3]) - dot(after, after));
    // In a cold block the variances are rounding errors.
    const double scale = ratio > 0.25 && ratio < 4 ? std::sqrt(ratio) : 1;
    const Vec3<double> v = particles.velocity_of(i);
    for (int axis = 0; axis < 3; ++axis)
      particles.velocity(axis).set(i, scale * v[axis] + speed_unit() * (before[axis] - scale * after[axis]));
  }
};

}  // namespace

bool Merger::select_crowded(const Population& population, int level, i64 alive, i64 excess,
                            PassRandoms randoms, Selection& selection) {
  const RunContext& run = population.run;
  const ParticleView particles = population.particles.view();
  const CellBins bins(run.problem.grid, level);
  u64* sums = zeros(run.device, bins_, 2 * bins.bins.count());
  for_each(run.device, particles.count, CountAndWeigh{particles, bins, sums});
  sum_over_ranks(run, sums, 2 * bins.bins.count());

  // Bisection finds the largest count per bin with which the species is small enough.
  const Summation<u64> sum(run.device, bins.bins.count());
  u64* total = zeros(run.device, kept_, 1);
  const auto kept = [&](i64 cap) {
    sum(CappedCount{sums, static_cast<u64>(cap)}, total);
    return static_cast<i64>(kept_.download()[0]);
  };
  i64 cap = 4;
  if (kept(cap) > alive - excess) return false;
  while (kept(2 * cap) <= alive - excess) cap *= 2;
  for (i64 step = cap / 2; step > cap / 256; step /= 2) cap += kept(cap + step) <= alive - excess ? step : 0;

  for_each(
      run.device, particles.count,
      SelectCrowded{particles, bins, sums, static_cast<double>(cap), randoms, selection.begin(population)});
  selection.end();
  return true;
}

i64 Merger::merge(Population& population, const Selection& selection, int level, PassRandoms randoms) {
  const RunContext& run = population.run;
  Device& device = run.device;
  const i64 selected = run.ranks.total(selection.size());
  if (selected < 2) return 0;
  const ParticleView particles = population.particles.view();
  const Grid& grid = run.problem.grid;
  const bool by_orbit = grid.has_axis() && level == 0 && population.species.weighting == Weighting::radial;
  CellBins blocks(grid, level);
  while (blocks.bins.count() > std::max<i64>(selected / kSelectedPerBlock, 1))
    blocks = CellBins(grid, blocks.level + 1);
  const TypicalSpeeds speeds{blocks, zeros(device, speeds_, 2 * i64{blocks.bins.count()})};
  for_each(device, selection.size(), SumSpeeds{particles, selection.indices(), speeds});
  sum_over_ranks(run, speeds.sums, 2 * i64{blocks.bins.count()});

  const MergeBins bins{
      {grid, level}, by_orbit ? MergeBins::kOrbitClasses : 1, grid.geometry == Geometry::spherical, speeds};
  const i64 bin_count = bins.count();
  u64* counts = zeros(device, bins_, bin_count);
  for_each(device, selection.size(), CountSelected{particles, selection.indices(), bins, counts});
  sum_over_ranks(run, counts, bin_count);
  u32* starts = zeros(device, starts_, bin_count + 1);
  for_each(device, bin_count, CountGroups{counts, starts});
  device.exclusive_scan(starts, bin_count + 1);
  u32 groups = 0;
  device.transfer(&groups, starts + bin_count, sizeof groups);
  if (groups == 0) return 0;

  const i64 block_words = blocks.bins.count() * i64{sizeof(MergedBlock) / 8};
  u64* weights = zeros(device, groups_, 2 * i64{groups} + 1);
  u64* block_weights = zeros(device, blocks_, 2 * block_words + 1);
  u64* block_sums = block_weights + block_words;
  u64* removed = block_sums + block_words;
  auto* totals = reinterpret_cast<MergedBlock*>(block_weights);
  Lottery lottery{particles,        selection.indices(),       bins,   starts, weights,
                  weights + groups, weights + 2 * i64{groups}, totals, randoms};
  for_each(device, selection.size(), DrawTickets{lottery});
  sum_over_ranks(run, weights, groups);
  reduce_over_ranks(run, lottery.tickets, i64{groups} + 1, Reduction::maximum);
  sum_over_ranks(run, block_weights, block_words);

  lottery.blocks = reinterpret_cast<MergedBlock*>(block_sums);
  for_each(device, selection.size(), SumBlocks{lottery, totals});
  sum_over_ranks(run, block_sums, block_words);
  for_each(device, selection.size(),
           ApplyLottery{lottery, totals, population.depositor(), population.charge_target(), removed,
                        population.meter(kMergingFlow), population.dynamics.inverse_c_squared});
  i64 own = 0;
  device.transfer(&own, removed, sizeof own);
  const i64 all = run.ranks.total(own);
  population.lost += all;
  return all;
}

}  // namespace tonks
