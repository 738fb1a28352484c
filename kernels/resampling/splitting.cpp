#include "kernels/resampling/splitting.hpp"

#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct CountPieces {
  ParticleView particles;
  const u32* selected;
  WeightProfile target;
  u64* counter;

  [[nodiscard]] TONKS_HOST_DEVICE int pieces(i64 i) const {
    const double ratio = particles.real(Attribute::weight)[i] / target.at(particles.fraction(0, i));
    return static_cast<int>(std::min(std::max(ratio, 2.0), 8.0));
  }

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    if (u64 more = pieces(selected[k]) - 1; combine_in_warp(counter, more)) atomic_add(*counter, more);
  }
};

struct SplitParticle : CountPieces {
  Depositor depositor;
  ChargeTarget charge;
  PassRandoms randoms;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 i = selected[k];
    const Grid& grid = depositor.shapes.grid;
    const u64 id = particles.id(i);
    const u64 weight = particles.weight(i);
    const int count = pieces(i);
    const int axis =
        grid.is_round() ? grid.dimensions - 1 : static_cast<int>(randoms.word(id, 1) % grid.dimensions);
    const Attribute coordinate = position_attribute(axis);
    const u64 middle = particles.word(coordinate, i);
    const i64 gap = gap_of(i, axis, count, randoms.uniform(id, 2));
    const auto first = static_cast<i64>(atomic_add(*counter, count - 1));
    // The pass with j = count takes the parent out of the charge. The parent then becomes piece 0.
    TONKS_NO_UNROLL
    for (int j = count; j >= 0; --j) {
      const i64 slot = j == 0 || j == count ? i : first + j - 1;
      if (slot != i) {
        particles.copy_from(slot, particles, i);
        particles.initialize(slot, randoms.word(id, 2 + j));
      }
      if (j < count) {
        particles.set_word(coordinate, slot, middle + (2 * j + 1 - count) * gap);
        particles.set_weight(slot, weight / count + (j == 0 ? weight % count : 0));
      }
      depositor(particles, slot, charge, j < count ? 1 : -1);
    }
  }

  /// Half the distance between two pieces, in the counts of a position. The outer pieces move by up to half
  /// the distance to the nearer face of the cell.
  [[nodiscard]] TONKS_HOST_DEVICE i64 gap_of(i64 i, int axis, int count, double uniform) const {
    const Index3& cells = depositor.shapes.grid.cells;
    if (depositor.cell_flags != nullptr &&
        depositor.cell_flags[Extent{cells}.index(particles.cell(cells, i))] != 0)
      return 0;
    const double place = particles.fraction(axis, i) * cells[axis];
    const double room = std::abs(place - std::round(place)) / cells[axis];
    return static_cast<i64>(0.5 * uniform * room / (count - 1) *
                            (particles.precision == Precision::float32 ? 0x1p32 : 0x1p64));
  }
};

}  // namespace

i64 split_particles(Population& population, Selection& selection, const WeightProfile& limit,
                    const WeightProfile& target, double probability, PassRandoms randoms) {
  Device& device = population.run.device;
  Particles& particles = population.particles;
  selection.select(population, Selection::Side::heavier, limit, probability, randoms);
  i64 own = 0;
  if (selection.size() > 0) {
    u64* counter = selection.counter(0);
    for_each(device, selection.size(), CountPieces{particles.view(), selection.indices(), target, counter});
    device.transfer(&own, counter, sizeof own);
    const i64 capacity = particles.capacity();
    population.reserve(own);
    if (particles.capacity() != capacity)
      selection.select(population, Selection::Side::heavier, limit, probability, randoms);
    for_each(
        device, selection.size(),
        SplitParticle{{particles.view(), selection.indices(), target, selection.counter(particles.count())},
                      population.depositor(),
                      population.charge_target(),
                      randoms});
    particles.extend(own);
  }
  const i64 all = population.run.ranks.total(own);
  population.created += all;
  return all;
}

}  // namespace tonks
