#include "kernels/collisions/pairs/cell_sort.hpp"

#include "core/base/random.hpp"
#include "kernels/backend/for_each.hpp"

#ifdef __CUDACC__
#include "kernels/collisions/pairs/cuda/count_bins.cuh"
#endif

namespace tonks {
namespace {

/// The number of bins is adapted to the crowding of the cells after this many steps.
constexpr i64 kAdaptEvery = 1000;

/// A bin should hold at least this many particles, and less than twice as many.
i64 wanted_bin_size(const Device& device) { return device.is_gpu() ? 48 : 10; }

/// `Word` is the unsigned integer with the size of the precision.
template <class Word>
struct FindBin {
  std::array<const Word*, 3> positions;  ///< null beyond the dimensions of the grid
  const Word* vx;
  const Word* ids;  ///< null if a bin is a whole cell
  const u64* slots;
  Index3 cells;
  CellOrder order;
  u64 key;
  int bin_bits;
  u32 no_bin;
  u32* bins;

  /// A GPU loads several particles before it uses any.
  struct Loaded {
    Vec3<Word> position;
    Word vx;
    u32 id;
  };

  [[nodiscard]] TONKS_HOST_DEVICE Loaded load(i64 i) const {
    return {make_vec<3>([&](int axis) { return positions[axis] != nullptr ? positions[axis][i] : 0; }), vx[i],
            ids != nullptr ? static_cast<u32>(ids[i]) : 0};
  }

  [[nodiscard]] TONKS_HOST_DEVICE u32 bin_of(const Loaded& one, i64 i) const {
    const auto along = [&](int axis) {
      return static_cast<int>(multiply_high(static_cast<Word>(cells[axis]), one.position[axis]));
    };
    const auto cell = static_cast<u32>(order.index({along(0), along(1), along(2)}));
    const bool is_used =
        one.vx != ~Word{0} && (slots == nullptr || i < static_cast<i64>(*slots));  // see is_dead
    return is_used ? static_cast<u32>((u64{cell} << 32 | shuffle_hash(one.id, key)) >> (32 - bin_bits))
                   : no_bin;
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const { bins[i] = bin_of(load(i), i); }
};

template <class Word>
void rank_in_bins(const GatheredParticles& gathered, const SlotFinder& finder, int bin_bits, u32* bins,
                  u32* places, u32* counts) {
  const RunContext& run = gathered.population().run;
  const ParticleView particles = gathered.view();
  const auto column = [&](Attribute attribute) {
    return static_cast<const Word*>(particles.column(attribute));
  };
  const FindBin<Word> find{
      {column(position_attribute(0)), column(position_attribute(1)), column(position_attribute(2))},
      column(Attribute::vx),
      bin_bits > 0 ? column(Attribute::id) : nullptr,
      gathered.slots(),
      run.problem.grid.cells,
      CellOrder(run.problem.grid),
      finder.key,
      bin_bits,
      finder.no_bin,
      bins};
#ifdef __CUDACC__
  if (run.device.is_gpu()) return cuda::count_bins(run.device, particles.count, find, places, counts);
#endif
  cpu::for_ranges_avx2(run.device, particles.count, [&find](i64 first, i64 last) {
    const FindBin<Word> own = find;
    for (i64 i = first; i < last; ++i) own(i);
  });
  run.device.rank_by_key(bins, particles.count, places, counts, i64{finder.no_bin} + 1);
}

struct SumCrowding {
  const u32* starts;
  u64* squares;

  TONKS_HOST_DEVICE void operator()(i64 cell) const {
    const u64 count = starts[cell + 1] - starts[cell];
    if (u64 square = count * count; square > 0 && combine_in_warp(squares, square))
      atomic_add(*squares, square);
  }
};

}  // namespace

i64 CellSort::bytes(const RunContext& run, i64 count) {
  const i64 bins =
      std::max(CellOrder(run.problem.grid).count(), count * run.ranks.size() / wanted_bin_size(run.device));
  return 9 * (count + bins) / 2;
}

SlotFinder CellSort::count_bins(u64 key, Buffer<u32>& space) {
  Device& device = particles_->population().run.device;
  const ParticleView particles = particles_->view();
  const i64 bins = order_.count() << bin_bits_;
  const SlotFinder finder{grown(device, space, particles.count), grown(device, entries_, particles.count),
                          grown(device, starts_, bins + 1), static_cast<u32>(bins), key};
  device.fill(starts_.data(), bins + 1, u32{0});
  const auto rank = particles.precision == Precision::float32 ? rank_in_bins<u32> : rank_in_bins<u64>;
  rank(*particles_, finder, bin_bits_, space.data(), entries_.data(), starts_.data());
  device.exclusive_scan(starts_.data(), bins + 1);
  return finder;
}

/// The work of ordering a bin grows with the square of its size. So the bins follow the cell of the average
/// particle.
void CellSort::choose_bins(Buffer<u32>& space) {
  Device& device = particles_->population().run.device;
  const i64 cells = order_.count();
  bin_bits_ = 0;
  count_bins(0, space);
  u64* squares = reinterpret_cast<u64*>(grown(device, space, 2));
  device.fill(squares, 1, u64{0});
  for_each(device, cells, SumCrowding{starts_.data(), squares});
  u64 sum = 0;
  u32 alive = 0;
  device.transfer(&sum, squares, sizeof sum);
  device.transfer(&alive, starts_.data() + cells, sizeof alive);
  crowding_ = static_cast<i64>(sum / std::max(alive, u32{1}));
  const i64 most_bins = std::min<i64>(4 * i64{alive}, i64{1} << 30);
  while ((2 * wanted_bin_size(device) << bin_bits_) <= crowding_ && (2 * cells << bin_bits_) <= most_bins)
    ++bin_bits_;
}

SlotFinder CellSort::find_slots(i64 step, Buffer<u32>& space) {
  const Population& population = particles_->population();
  if (step >= next_choice_) {
    choose_bins(space);
    next_choice_ = step + std::min(step + 20, kAdaptEvery);  // a plasma changes fastest at its start
  }
  return count_bins(
      RandomStream(population.run.problem.numerics.seed, population.species.name, Purpose::shuffle)
          .word_of_step(step),
      space);
}

}  // namespace tonks
