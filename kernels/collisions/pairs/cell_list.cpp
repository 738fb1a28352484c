// A counting sort puts the particles into bins, by their cell and the first bits of their hash. Each particle
// then finds its place in its bin by counting the smaller hashes.
#include "kernels/collisions/pairs/cell_list.hpp"

#include <numeric>

#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {
namespace {

/// A bin should hold at least this many particles, and less than twice as many.
constexpr i64 kBinSize = 8;
/// The number of bins is adapted to the crowding of the cells after this many builds.
constexpr i64 kAdaptEvery = 200;

/// A bijection of the low word of the id.
TONKS_HOST_DEVICE u32 shuffle_hash(const ParticleView& particles, i64 i, u64 key) {
  const u32 word = mix32(static_cast<u32>(particles.word(Attribute::id, i)) ^ static_cast<u32>(key));
  return mix32((word ^ (word >> 16)) + static_cast<u32>(key >> 32));
}

/// The cell of a living particle.
struct CellFinder {
  ParticleView particles;
  Index3 cells;
  CellOrder order;
  const u64* slots;  ///< null if the count of `particles` is exact

  /// −1 for a slot without a particle.
  TONKS_HOST_DEVICE int operator()(i64 i) const {
    if ((slots != nullptr && i >= static_cast<i64>(*slots)) || !particles.alive(i)) return -1;
    return order.index(particles.cell(cells, i));
  }
};

struct FindBin {
  CellFinder cell_of;
  u64 key;
  int bin_bits;
  u32 no_bin;
  u32* bins;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const int cell = cell_of(i);
    const u64 sortable = u64{static_cast<u32>(cell)} << 32 | shuffle_hash(cell_of.particles, i, key);
    bins[i] = cell < 0 ? no_bin : static_cast<u32>(sortable >> (32 - bin_bits));
  }
};

struct SumCrowding {
  const u32* starts;
  u64* squares;

  TONKS_HOST_DEVICE void operator()(i64 cell) const {
    const u64 count = starts[cell + 1] - starts[cell];
    if (u64 square = count * count; square > 0 && combine_in_warp(squares, square))
      atomic_add(*squares, square);
  }
};

struct FillBins {
  ParticleView particles;
  u64 key;
  const u32* bins;
  const u32* places;
  const u32* starts;
  u64* unordered;  ///< the hash and the index of each particle

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    unordered[i64{starts[bins[i]]} + places[i]] =
        u64{shuffle_hash(particles, i, key)} << 32 | static_cast<u64>(i);
  }
};

/// Called for each bin and each of its 2^lane_bits lanes, which share the particles of the bin.
struct OrderBins {
  ParticleView particles;
  int lane_bits;
  const u32* starts;
  const u64* unordered;
  u32* entries;

  TONKS_HOST_DEVICE void operator()(i64 index) const {
    const u32 start = starts[index >> lane_bits];
    const u32 count = starts[(index >> lane_bits) + 1] - start;
    const u64* all = unordered + start;
    const u32 lanes = u32{1} << lane_bits;
    for (u32 k = static_cast<u32>(index) & (lanes - 1); k < count; k += lanes) {
      const auto hash = static_cast<u32>(all[k] >> 32);
      const auto own = static_cast<u32>(all[k]);
      u32 smaller = 0;
      u32 equal = 0;
      for (u32 j = 0; j < count; ++j) {
        smaller += static_cast<u32>(all[j] >> 32) < hash ? 1 : 0;
        equal += static_cast<u32>(all[j] >> 32) == hash ? 1 : 0;
      }
      for (u32 j = 0; equal > 1 && j < count; ++j)
        smaller += all[j] >> 32 == hash && precedes(static_cast<u32>(all[j]), own) ? 1 : 0;
      entries[start + smaller] = own;
    }
  }

  /// For two particles with the same hash.
  [[nodiscard]] TONKS_HOST_DEVICE bool precedes(u32 one, u32 other) const {
    if (particles.id(one) != particles.id(other)) return particles.id(one) < particles.id(other);
    return particles.hash(one) != particles.hash(other) ? particles.hash(one) < particles.hash(other)
                                                        : one < other;
  }
};

struct SelectPart {
  CellFinder cell_of;
  int part;
  int parts;
  u32* selected;
  u64* count;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (const int cell = cell_of(i); cell >= 0 && cell % parts == part)
      selected[atomic_add(*count, 1)] = static_cast<u32>(i);
  }
};

struct CopySelected {
  ParticleView own;
  ParticleView gathered;
  const u32* selected;
  bool returns;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    returns ? own.copy_from(selected[k], gathered, k) : gathered.copy_from(k, own, selected[k]);
  }
};

}  // namespace

i64 CellList::bytes(const RunContext& run, const Species& species, i64 count) {
  const i64 copies = run.ranks.size() > 1 ? count * (4 + layout_of(run.problem, species).bytes()) : 0;
  return 5 * (count + std::max(CellOrder(run.problem.grid).count(), count * run.ranks.size() / kBinSize)) +
         copies;
}

void CellList::gather(int part, CellListSpace& space) {
  const RunContext& run = population_->run;
  const ParticleView own = population_->bounded_view();
  space.counter.clear();
  for_each(run.device, own.count,
           SelectPart{{own, run.problem.grid.cells, order_, &population_->slot_counter.counts()->slots},
                      part,
                      run.ranks.size(),
                      grown(run.device, origins_, own.count),
                      space.counter.data()});
  own_count_ = static_cast<i64>(space.counter.download()[0]);
  const std::vector<i64> counts = run.ranks.all(own_count_);
  first_own_ = std::accumulate(counts.begin(), counts.begin() + run.ranks.rank(), i64{0});
  const i64 total = std::accumulate(counts.begin(), counts.end(), i64{0});
  if (total > kMaxParticles)
    throw SharedFailure("'" + population_->species.name +
                        "' have too many particles in too few cells to find their partners. Use more cells.");
  gathered_.emplace(run.device, population_->particles.layout(), total);
  for_each(run.device, own_count_,
           CopySelected{own, gathered_->view().part(first_own_, own_count_), origins_.data(), false});
  // Each word is 0 on all ranks but one.
  for (const RealBuffer& column : gathered_->columns())
    sum_over_ranks(run, static_cast<u64*>(column.data()), static_cast<i64>(column.bytes() / 8));
}

void CellList::write_back() {
  population_->note_alteration();
  if (!gathered_) return;
  for_each(population_->run.device, own_count_,
           CopySelected{population_->bounded_view(), gathered_->view().part(first_own_, own_count_),
                        origins_.data(), true});
  gathered_.reset();
}

CellListView CellList::view() const {
  const ParticleView particles = gathered_ ? gathered_->view() : population_->bounded_view();
  return {particles,
          order_,
          starts_.data(),
          entries_.data(),
          bin_bits_,
          first_own_,
          gathered_ ? first_own_ + own_count_ : particles.count};
}

/// Sets `starts_`, and leaves the place of each particle within its bin in `entries_`.
void CellList::count_bins(const ParticleView& particles, u64 key, CellListSpace& space) {
  Device& device = population_->run.device;
  const Grid& grid = population_->run.problem.grid;
  const i64 bins = order_.count() << bin_bits_;
  const CellFinder cell_of{particles, grid.cells, order_,
                           gathered_ ? nullptr : &population_->slot_counter.counts()->slots};
  for_each_hot(
      device, particles.count,
      FindBin{cell_of, key, bin_bits_, static_cast<u32>(bins), grown(device, space.keys, particles.count)});
  device.fill(grown(device, starts_, bins + 1), bins + 1, u32{0});
  device.rank_by_key(space.keys.data(), particles.count, grown(device, entries_, particles.count),
                     starts_.data(), bins + 1);
  device.exclusive_scan(starts_.data(), bins + 1);
}

/// The work of ordering a bin grows with the square of its size. So the bins follow the cell of the average
/// particle.
void CellList::choose_bins(const ParticleView& particles, CellListSpace& space) {
  Device& device = population_->run.device;
  const i64 cells = order_.count();
  bin_bits_ = 0;
  count_bins(particles, 0, space);
  space.counter.clear();
  for_each(device, cells, SumCrowding{starts_.data(), space.counter.data()});
  u32 alive = 0;
  device.transfer(&alive, starts_.data() + cells, sizeof alive);
  const auto crowding = static_cast<i64>(space.counter.download()[0] / std::max(alive, u32{1}));
  const i64 most_bins = std::min<i64>(4 * i64{alive}, i64{1} << 30);
  while ((2 * kBinSize << bin_bits_) <= crowding && (2 * cells << bin_bits_) <= most_bins) ++bin_bits_;
}

void CellList::build(int part, i64 step, CellListSpace& space) {
  const RunContext& run = population_->run;
  grown(run.device, space.counter, 1);
  if (run.ranks.size() > 1) gather(part, space);
  const ParticleView particles = view().particles;
  if (builds_++ % kAdaptEvery == 0) choose_bins(particles, space);
  const u64 key =
      RandomStream(run.problem.numerics.seed, population_->species.name, Purpose::shuffle).word_of_step(step);
  count_bins(particles, key, space);
  u64* unordered = grown(run.device, space.unordered, particles.count);
  for_each_hot(run.device, particles.count,
               FillBins{particles, key, space.keys.data(), entries_.data(), starts_.data(), unordered});
  const int lane_bits = run.device.is_gpu() ? 3 : 0;
  for_each_hot(run.device, order_.count() << (bin_bits_ + lane_bits),
               OrderBins{particles, lane_bits, starts_.data(), unordered, entries_.data()});
}

}  // namespace tonks
