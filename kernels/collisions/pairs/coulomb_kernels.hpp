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
// the velocities then restore the momentum and the energy of the cell.
#pragma once

#include "core/base/random.hpp"
#include "core/physics/coulomb.hpp"
#include "kernels/collisions/pairs/cell_list.hpp"

namespace tonks {

struct CoulombSpecies {
  CellListView list;
  double weight;  ///< the real particles of a stored weight of 1, or of a particle if the weights are equal
  double mass_fraction;  ///< μ/m; 0 for an immobile species
  double screening;      ///< ωp² for the density 1/Metric::cell_volume

  [[nodiscard]] TONKS_HOST_DEVICE double weight_of(i64 i) const {
    return list.particles.has_weights() ? weight * list.particles.real(Attribute::weight)[i] : weight;
  }
};

/// Computes s·g³/w_max for each cell.
struct CoulombStrength {
  /// The logarithm depends weakly on the plasma. So it is estimated from this many pairs.
  static constexpr u32 kSample = 8;

  std::array<CoulombSpecies, 2> species;
  bool is_within;
  Depositor depositor;
  double factor;     ///< s·g³/(w_max·M·ln Λ) for the reference cell
  double logarithm;  ///< 0 for the local value
  double coupling;
  double reduced_mass;
  double velocity_unit;
  double* strengths;

  TONKS_HOST_DEVICE void operator()(i64 cell) const {
    const CellListView::Cell first = species[0].list[cell];
    const CellListView::Cell second = species[1].list[cell];
    const i64 partners = is_within ? i64{first.count} - 1 : std::min(first.count, second.count);
    if (partners <= 0) return;
    const double volume = open_cell_volume(depositor, species[0].list.order.cell(cell));
    strengths[cell] = factor * static_cast<double>(partners) / volume *
                      (logarithm > 0 ? logarithm : local_logarithm(first, second, volume));
  }

  [[nodiscard]] TONKS_HOST_DEVICE double local_logarithm(const CellListView::Cell& first,
                                                         const CellListView::Cell& second,
                                                         double volume) const {
    const u32 pairs =
        std::min(is_within ? first.count / 2 : std::max(first.count, second.count), u32{kSample});
    double square = 0;
    double plasma_square = 0;
    for (u32 k = 0; k < pairs; ++k) {
      const u32 a = first.entries[is_within ? 2 * k : k % first.count];
      const u32 b = second.entries[is_within ? 2 * k + 1 : k % second.count];
      const Vec3<double> g = multiply_add(-1.0, species[1].list.velocity(b), species[0].list.velocity(a));
      square += dot(g, g);
      plasma_square += species[0].screening * species[0].weight_of(a) * first.count +
                       species[1].screening * species[1].weight_of(b) * second.count;
    }
    return coulomb_logarithm(coupling, reduced_mass, velocity_unit * velocity_unit * square / pairs + 1e-30,
                             plasma_square / (pairs * volume));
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
struct CoulombLanes {
  std::array<CoulombSpecies, 2> species;
  bool is_within;
  int lane_bits;
  CoulombSums*
      sums;  ///< for each cell and each lane; null if the collisions keep momentum and energy by themselves

  [[nodiscard]] TONKS_HOST_DEVICE bool has_pairs(i64 cell) const {
    return is_within ? species[0].list[cell].count > 1
                     : species[0].list[cell].count > 0 && species[1].list[cell].count > 0;
  }
};

/// Without `Weighted`, all particles have the same weight.
template <class Real, bool Weighted>
struct CollideCoulombPairs : CoulombLanes {
  const double* strengths;
  u64 key;

  TONKS_HOST_DEVICE void operator()(i64 index) const {
    const i64 cell = index >> lane_bits;
    if (!has_pairs(cell)) return;
#ifndef __CUDA_ARCH__
    if (lane_bits == 0) prefetch(cell + 1);
#endif
    const u32 lanes = u32{1} << lane_bits;
    const u32 lane = static_cast<u32>(index) & (lanes - 1);
    const bool is_swapped = species[0].list[cell].count > species[1].list[cell].count;
    const CoulombSpecies& few = species[is_swapped ? 1 : 0];
    const CoulombSpecies& many = species[is_swapped ? 0 : 1];
    const CellListView::Cell leaders = few.list[cell];
    const CellListView::Cell partners = many.list[cell];
    const u64 seed = key + (static_cast<u64>(cell) << 32);
    const double strength = Weighted ? strengths[cell] : strengths[cell] * few.weight;
    CoulombSums own{};
    for (u32 k = lane; k < (is_within ? leaders.count / 2 : leaders.count); k += lanes) {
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
    if (Weighted && sums != nullptr) sums[index] = own;
  }

 private:
  struct Partner {
    u32 index;
    Vec3<Real> velocity;
    Real mass_fraction;
    double weight;
  };

  TONKS_HOST_DEVICE static Real* column(const CoulombSpecies& own, int axis) {
    return static_cast<Real*>(own.list.particles.column(velocity_attribute(axis)));
  }

  void prefetch(i64 cell) const {
    for (int which = 0; which < (is_within ? 1 : 2) && cell < species[0].list.order.count(); ++which) {
      const CellListView::Cell members = species[which].list[cell];
      for (u32 k = 0; k < std::min(members.count, u32{128}); ++k) {
        for (int axis = 0; axis < 3; ++axis)
          __builtin_prefetch(column(species[which], axis) + members.entries[k], 1);
      }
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

  TONKS_HOST_DEVICE static Partner load(const CoulombSpecies& from, u32 i, CoulombSums& own) {
    const Partner one{i, make_vec<3>([&](int axis) { return column(from, axis)[i]; }),
                      static_cast<Real>(from.mass_fraction), Weighted ? from.weight_of(i) : 0};
    add(one, 0, own);
    return one;
  }

  TONKS_HOST_DEVICE static void store(const CoulombSpecies& into, const Partner& one, CoulombSums& own) {
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) column(into, axis)[one.index] = one.velocity[axis];
    add(one, 1, own);
  }

  /// Both particles are in the sums already, so only their change is added.
  TONKS_HOST_DEVICE static void collide_last_two(const CoulombSpecies& both, const u32* entries,
                                                 double strength, u64 word, CoulombSums& own) {
    CoulombSums again{};
    Partner first = load(both, entries[0], again);
    Partner second = load(both, entries[1], again);
    collide(first, second, strength, word);
    store(both, first, again);
    store(both, second, again);
    own.momentum[1] = own.momentum[1] + multiply_add(-1.0, again.momentum[0], again.momentum[1]);
    own.square[1] += again.square[1] - again.square[0];
  }

  TONKS_HOST_DEVICE static void collide(Partner& a, Partner& b, double strength, u64 word) {
    const Vec3<Real> g = multiply_add(Real{-1}, b.velocity, a.velocity);
    const Real square = dot(g, g);
    if (!(square > Real(1e-36))) return;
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

/// v′ = U + a·(v − U′), where U and U′ are the velocities of the centre of mass before and after the
/// collisions, and a² is the ratio of the thermal energies.
struct RestoreCellSums : CoulombLanes {
  TONKS_HOST_DEVICE void operator()(i64 index) const {
    const i64 cell = index >> lane_bits;
    if (!has_pairs(cell)) return;
    const u32 lanes = u32{1} << lane_bits;
    CoulombSums total{};
    for (const CoulombSums* own = sums + (cell << lane_bits); own < sums + ((cell + 1) << lane_bits); ++own) {
      total = {total.mass + own->mass,
               {total.momentum[0] + own->momentum[0], total.momentum[1] + own->momentum[1]},
               {total.square[0] + own->square[0], total.square[1] + own->square[1]}};
    }
    const Vec3<double> before = (1 / total.mass) * total.momentum[0];
    const Vec3<double> after = (1 / total.mass) * total.momentum[1];
    const double heat = total.square[1] / total.mass - dot(after, after);
    const double wanted = total.square[0] / total.mass - dot(before, before);
    // In a cold cell the thermal energies are rounding errors.
    const double scale = std::min(heat, wanted) > 1e-13 * dot(after, after) ? std::sqrt(wanted / heat) : 1;
    for (int which = 0; which < (is_within ? 1 : 2); ++which) {
      const CellListView& list = species[which].list;
      const CellListView::Cell members = list[cell];
      for (u32 k = static_cast<u32>(index) & (lanes - 1); k < members.count; k += lanes) {
        const Vec3<double> v = list.velocity(members.entries[k]);
        for (int axis = 0; axis < 3; ++axis)
          list.particles.velocity(axis).set(members.entries[k],
                                            before[axis] + scale * (v[axis] - after[axis]));
      }
    }
  }
};

}  // namespace tonks
