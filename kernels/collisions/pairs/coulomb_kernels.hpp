// Binary Coulomb collisions in the cells (Takizuka and Abe, J. Comput. Phys. 25, 205).
// core/physics/coulomb.hpp has the deflection of one pair.
//
// Within a species, the particles of a cell form pairs in the order of the cell list. If their number N is
// odd, the last three collide with each other, at half the strength. Between two species, each particle of
// the larger set collides once, and each particle of the smaller set takes as many partners as necessary.
//
// A pair with the weights w₁ and w₂ sees the density max(w₁, w₂)·M/V in a cell of the volume V. M is N − 1,
// or the size of the smaller set. The lighter particle is always deflected, and the heavier one with the
// probability w_min/w_max (Higginson, Holod and Link, J. Comput. Phys. 413, 109450). A shift and a scaling of
// the velocities then restore the momentum and the energy of each group of cells. This correction cools the
// heavier particles, by a fraction that falls as one over their number. So a single cell would be too small
// for it.
#pragma once

#include "core/base/random.hpp"
#include "core/physics/coulomb.hpp"
#include "kernels/collisions/pairs/velocity_list.hpp"

namespace tonks {

template <class Real>
struct CoulombSpecies {
  VelocityListView<Real> list;
  double weight;       ///< Species::weight_unit
  Real mass_fraction;  ///< μ/m; 0 for an immobile species
  double screening;    ///< ωp² for the density 1/Metric::cell_volume

  [[nodiscard]] TONKS_HOST_DEVICE double weight_of(u32 slot) const {
    return list.weights != nullptr ? weight * list.weights[slot] : weight;
  }
};

template <class Real>
struct CoulombPartners {
  std::array<CoulombSpecies<Real>, 2> species;
  bool is_within;

  [[nodiscard]] TONKS_HOST_DEVICE bool has_pairs(i64 cell) const {
    return is_within ? species[0].list[cell].count > 1
                     : species[0].list[cell].count > 0 && species[1].list[cell].count > 0;
  }
};

/// Computes s·g³/w_max for each cell.
template <class Real>
struct CoulombStrength : CoulombPartners<Real> {
  using CoulombPartners<Real>::species;
  using CoulombPartners<Real>::is_within;

  /// The logarithm depends weakly on the plasma. So it is estimated from this many pairs.
  static constexpr u32 kSample = 8;

  Depositor depositor;
  double factor;     ///< s·g³/(w_max·M·ln Λ) for the reference cell
  double logarithm;  ///< 0 for the local value
  double coupling;
  double reduced_mass;
  double velocity_unit;
  double* strengths;
  /// Counts the particles, and those in cells where a typical pair has a large s. May be null.
  u64* census;

  TONKS_HOST_DEVICE void operator()(i64 cell) const {
    if (!this->has_pairs(cell)) return;
    const SortedCells::Cell first = species[0].list[cell];
    const SortedCells::Cell second = species[1].list[cell];
    const double volume = open_cell_volume(depositor, species[0].list.order.cell(cell));
    const Means means = logarithm > 0 && census == nullptr ? Means{} : sample(first, second);
    const double strength = strengths[cell] =
        factor * (is_within ? first.count - 1 : std::min(first.count, second.count)) / volume *
        (logarithm > 0
             ? logarithm
             : coulomb_logarithm(coupling, reduced_mass, velocity_unit * velocity_unit * means.square + 1e-30,
                                 means.plasma_square / volume));
    if (census == nullptr || means.square == 0) return;
    u64 all = std::max(first.count, second.count);
    u64 large =
        strength * means.weight > kLargeCoulombDeflection * means.square * std::sqrt(means.square) ? all : 0;
    if (!combine_in_warp(census, all, large)) return;
    atomic_add(census[0], all);
    atomic_add(census[1], large);
  }

 private:
  struct Means {
    double square;  ///< of g
    double plasma_square;
    double weight;  ///< w_max
  };

  [[nodiscard]] TONKS_HOST_DEVICE Means sample(const SortedCells::Cell& first,
                                               const SortedCells::Cell& second) const {
    const u32 pairs =
        std::min(is_within ? first.count / 2 : std::max(first.count, second.count), u32{kSample});
    Means sums{0, 1e-30, 0};
    for (u32 k = 0; k < pairs; ++k) {
      const u32 a = first.entries[is_within ? 2 * k : k % first.count];
      const u32 b = second.entries[is_within ? 2 * k + 1 : k % second.count];
      if (a == kNoSlot || b == kNoSlot) continue;
      const VelocityRecord<Real> one = species[0].list.records[a];
      const VelocityRecord<Real> other = species[1].list.records[b];
      const Vec3<Real> g = multiply_add(Real{-1}, other.velocity, one.velocity);
      sums.square += dot(g, g);
      sums.plasma_square += species[0].screening * species[0].weight_of(a) * first.count +
                            species[1].screening * species[1].weight_of(b) * second.count;
      sums.weight += std::max(species[0].weight_of(a), species[1].weight_of(b));
    }
    const double share = 1.0 / pairs;
    return {share * sums.square, share * sums.plasma_square, share * sums.weight};
  }
};

/// Σ w·m, Σ w·m·v and Σ w·m·v² of some particles, before and after their collisions. The masses are in units
/// of μ.
struct CoulombSums {
  double mass;
  std::array<Vec3<double>, 2> momentum;
  std::array<double, 2> square;
};

/// Several threads, the lanes, share the pairs of a cell. The kernel is called for each cell and each lane.
/// Without `Weighted`, all particles have the same weight.
template <class Real, bool Weighted>
struct CollideCoulombPairs : CoulombPartners<Real> {
  using CoulombPartners<Real>::species;
  using CoulombPartners<Real>::is_within;

  int lane_bits;
  /// For each cell and each lane. Null if the collisions keep momentum and energy by themselves.
  CoulombSums* sums;
  const double* strengths;
  u64 key;

  TONKS_HOST_DEVICE void operator()(i64 index) const {
    const i64 cell = index >> lane_bits;
    CoulombSums own{};
    if (this->has_pairs(cell)) collide_lane(cell, static_cast<u32>(index - (cell << lane_bits)), own);
    if (Weighted && sums != nullptr) sums[index] = own;
  }

 private:
  struct Partner {
    u32 slot;
    Vec3<Real> velocity;
    Real mass_fraction;
    double weight;
  };
  using Strength = std::conditional_t<Weighted, double, Real>;

  TONKS_HOST_DEVICE void collide_lane(i64 cell, u32 lane, CoulombSums& own) const {
    const bool is_swapped = species[0].list[cell].count > species[1].list[cell].count;
    const CoulombSpecies<Real>& few = species[is_swapped ? 1 : 0];
    const CoulombSpecies<Real>& many = species[is_swapped ? 0 : 1];
    const SortedCells::Cell leaders = few.list[cell];
    const SortedCells::Cell partners = many.list[cell];
    const u64 seed = key + (static_cast<u64>(cell) << 32);
    const auto strength = static_cast<Strength>(Weighted ? strengths[cell] : strengths[cell] * few.weight);
    for (u32 k = lane; k < (is_within ? leaders.count / 2 : leaders.count); k += u32{1} << lane_bits) {
      const bool is_triple = is_within && 2 * k + 3 == leaders.count;
      const u32 first = is_within ? 2 * k + 1 : k;
      const i64 end = is_within ? first + (is_triple ? 2 : 1) : partners.count;
      Partner leader = load(few, leaders.entries[is_within ? 2 * k : k], own);
      for (i64 j = first; j < end; j += is_within ? 1 : leaders.count) {
        Partner partner = load(many, partners.entries[j], own);
        collide(leader, partner, is_triple ? strength / 2 : strength, mix(seed + j));
        store(many, partner, own);
      }
      store(few, leader, own);
      if (is_triple) collide_last_two(many, partners.entries + first, strength / 2, mix(seed), own);
    }
  }

  /// `when` is 0 before a collision, and 1 after it.
  TONKS_HOST_DEVICE static void add(const Partner& one, int when, CoulombSums& own) {
    if (!Weighted || one.mass_fraction == 0) return;
    const double mass = one.weight / one.mass_fraction;
    const auto v = make_vec<3>([&](int axis) { return double{one.velocity[axis]}; });
    own.mass += when * mass;
    own.momentum[when] = multiply_add(mass, v, own.momentum[when]);
    own.square[when] += mass * dot(v, v);
  }

  TONKS_HOST_DEVICE static Partner load(const CoulombSpecies<Real>& from, u32 slot, CoulombSums& own) {
    if (slot == kNoSlot) return {slot, {}, 0, 0};
    const VelocityRecord<Real> record = from.list.records[slot];
    const Partner one{slot, record.velocity, from.mass_fraction, Weighted ? from.weight_of(slot) : 0};
    add(one, 0, own);
    return one;
  }

  TONKS_HOST_DEVICE static void store(const CoulombSpecies<Real>& into, const Partner& one,
                                      CoulombSums& own) {
    if (one.mass_fraction == 0) return;
    into.list.records[one.slot] = {one.velocity, 0};
    add(one, 1, own);
  }

  /// Both particles are in the sums already, so only their change is added.
  TONKS_HOST_DEVICE static void collide_last_two(const CoulombSpecies<Real>& both, const u32* entries,
                                                 Strength strength, u64 word, CoulombSums& own) {
    CoulombSums again{};
    Partner first = load(both, entries[0], again);
    Partner second = load(both, entries[1], again);
    collide(first, second, strength, word);
    store(both, first, again);
    store(both, second, again);
    own.momentum[1] = own.momentum[1] + multiply_add(-1.0, again.momentum[0], again.momentum[1]);
    own.square[1] += again.square[1] - again.square[0];
  }

  TONKS_HOST_DEVICE static void collide(Partner& a, Partner& b, Strength strength, u64 word) {
    const Vec3<Real> g = multiply_add(Real{-1}, b.velocity, a.velocity);
    const Real square = dot(g, g);
    if (a.slot == kNoSlot || b.slot == kNoSlot || !(square > Real(1e-36))) return;
    const auto uniform = [&](int shift) {
      return (static_cast<Real>(static_cast<int>(word >> shift & 0x1fffff)) + Real(0.5)) * Real(0x1p-21);
    };
    Real part_of_a = a.mass_fraction;
    Real part_of_b = b.mass_fraction;
    if constexpr (Weighted) {
      // The weight of a particle matters only to the partner that it deflects.
      const double largest = std::max(part_of_b > 0 ? a.weight : 0, part_of_a > 0 ? b.weight : 0);
      strength *= largest;
      const double drawn = largest * to_uniform(mix(word));
      part_of_a = drawn < b.weight ? part_of_a : 0;
      part_of_b = drawn < a.weight ? part_of_b : 0;
    }
    const Real speed = std::sqrt(square);
    const Vec3<Real> change = deflection(
        g, speed, coulomb_versine(static_cast<Real>(strength) / square / speed, uniform(0)), uniform(21));
    a.velocity = multiply_add(part_of_a, change, a.velocity);
    b.velocity = multiply_add(-part_of_b, change, b.velocity);
  }
};

/// Adds up each run of `count` sums that are `stride` apart, into its first element.
struct AddCoulombSums {
  CoulombSums* sums;
  int count;
  int stride;

  TONKS_HOST_DEVICE void operator()(i64 run) const {
    CoulombSums* first = sums + run * count * stride;
    CoulombSums total{};
    for (const CoulombSums* own = first; own < first + i64{count} * stride; own += stride) {
      total = {total.mass + own->mass,
               {total.momentum[0] + own->momentum[0], total.momentum[1] + own->momentum[1]},
               {total.square[0] + own->square[0], total.square[1] + own->square[1]}};
    }
    *first = total;
  }
};

/// v′ = U + a·(v − U′), where U and U′ are the velocities of the centre of mass of a group of cells before
/// and after the collisions, and a² is the ratio of the thermal energies. The kernel is called for each cell
/// and each lane.
template <class Real>
struct RestoreCoulombSums : CoulombPartners<Real> {
  int lane_bits;
  const CoulombSums* sums;  ///< the first lane of a group has its totals

  TONKS_HOST_DEVICE void operator()(i64 index) const {
    const i64 cell = index >> lane_bits;
    if (!this->has_pairs(cell)) return;
    const u32 lanes = u32{1} << lane_bits;
    const CoulombSums& total = sums[(cell - cell % CellOrder::kGroup) << lane_bits];
    const Vec3<double> before = (1 / total.mass) * total.momentum[0];
    const Vec3<double> after = (1 / total.mass) * total.momentum[1];
    const double heat = total.square[1] / total.mass - dot(after, after);
    const double wanted = total.square[0] / total.mass - dot(before, before);
    // In a cold plasma the thermal energies are rounding errors.
    const double scale = std::min(heat, wanted) > 1e-13 * dot(after, after) ? std::sqrt(wanted / heat) : 1;
    for (int which = 0; which < (this->is_within ? 1 : 2); ++which) {
      const VelocityListView<Real>& list = this->species[which].list;
      const SortedCells::Cell members = list[cell];
      for (u32 k = static_cast<u32>(index) & (lanes - 1); k < members.count; k += lanes) {
        if (members.entries[k] == kNoSlot) continue;
        const VelocityRecord<Real> record = list.records[members.entries[k]];
        list.records[members.entries[k]] = {
            make_vec<3>([&](int axis) {
              return static_cast<Real>(before[axis] + scale * (record.velocity[axis] - after[axis]));
            }),
            0};
      }
    }
  }
};

}  // namespace tonks
