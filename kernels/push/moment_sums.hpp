// The sums over the particles at each node, from which the moments are computed: ΣS, ΣS·v and ΣS·v², for each
// component of v(n). S is the shape function, times the stored weight if the particles have their own
// weights.
//
// Each term is rounded to an integer number of units, and the integers are added exactly. So a sum does not
// depend on the order of the particles, or on the threads or ranks. The units are fixed for a run.
#pragma once

#include <bit>

#include "core/physics/shape.hpp"
#include "kernels/backend/atomic.hpp"

namespace tonks {

/// Sum 0 is ΣS, the sums 1 to 3 are ΣS·v, and the sums 4 to 6 are ΣS·v².
inline constexpr int kMomentSums = 7;

/// An integer of more than 64 bits, low + middle·2³² + high·2⁶². Its words can be added separately.
struct WideSum {
  u64 low;
  u64 middle;
  u64 high;

  TONKS_HOST_DEVICE void add(i64 value) {
    atomic_add(low, static_cast<u32>(value));
    if (value >> 32 != 0) atomic_add(middle, value >> 32);
  }

  [[nodiscard]] TONKS_HOST_DEVICE double value() const {
    __extension__ using Wide = __int128;
    const Wide total = Wide{static_cast<i64>(high)} * (Wide{1} << 62) +
                       Wide{static_cast<i64>(middle)} * (Wide{1} << 32) + low;
    const auto rest = static_cast<i64>(total & ((Wide{1} << 62) - 1));
    const auto top = static_cast<i64>(total >> 62);
    return top == -1 ? static_cast<double>(rest - (i64{1} << 62))
                     : static_cast<double>(top) * 0x1p62 + static_cast<double>(rest);
  }
};

/// What a pass of a mover needs to take the sums.
struct MomentSums {
  /// A mover may add this many terms in 64 bits, if each is below kSmallTerm.
  static constexpr i64 kMostTerms = 1 << 16;
  static constexpr double kSmallTerm = 0x1p47;
  static constexpr double kRounder = 0x1.8p52;

  int count = 0;                              ///< the number of sums that are taken
  std::array<int, kMomentSums> kinds{};       ///< which sums these are
  std::array<double, kMomentSums> factors{};  ///< for each of them: its units in one unit of Scales
  Grid grid;
  Extent mesh;
  WideSum* sums = nullptr;  ///< on the distinct nodes, one sum after another

  /// The value of a particle for sum k, in units of this sum.
  [[nodiscard]] TONKS_HOST_DEVICE double value(int k, const Vec3<double>& v, double weight) const {
    const int kind = kinds[k];
    const double component = kind % 3 == 1 ? v[0] : kind % 3 == 2 ? v[1] : v[2];
    const double factor = factors[k] * weight;
    return kind == 0 ? factor : kind < 4 ? factor * component : factor * component * component;
  }

  /// Rounds a term that is below kSmallTerm.
  TONKS_HOST_DEVICE static i64 rounded(double term) {
    return std::bit_cast<i64>(term + kRounder) - std::bit_cast<i64>(double{kRounder});
  }

  /// Sum k at a point of the mesh. A ghost node adds to its mirror image.
  [[nodiscard]] TONKS_HOST_DEVICE WideSum& at(int k, int point) const {
    const Extent nodes = grid.nodes();
    if (nodes.count() == mesh.count()) return sums[k * nodes.count() + point];
    const Index3 node = mesh.point(point);
    return sums[k * nodes.count() +
                nodes.index({grid.mirror(0, node[0]), grid.mirror(1, node[1]), grid.mirror(2, node[2])})];
  }

  /// Adds a term of any size. A term of over 2¹²⁰ units belongs to a runaway particle, which ends the run.
  TONKS_OUT_OF_LINE void add_term(int k, int point, double term) const {
    if (!(std::abs(term) < 0x1p120)) return;
    const double top = std::rint(term * 0x1p-62);
    at(k, point).add(static_cast<i64>(std::rint(term - top * 0x1p62)));
    if (top != 0) atomic_add(at(k, point).high, static_cast<i64>(top));
  }

  /// Adds the sums from `first` to `end` − 1 of one particle, with atomics. The tuned movers add most
  /// particles in their windows instead.
  template <class V>
  TONKS_OUT_OF_LINE void add_particle(CellPosition<V> place, Vec3<double> v, double weight, int first,
                                      int end) const {
    const Weights<V> weights(place.fraction);
    const GridOffsets<V> offsets{place.cell, mesh.points};
    TONKS_NO_UNROLL
    for (int corner = 0; corner < V::kNodes; ++corner) {
      int point = 0;
      for (int axis = 0, rest = corner; axis < V::kDimensions; ++axis, rest /= V::kWidth)
        point += offsets(axis, rest % V::kWidth);
      for (int k = first; k < end; ++k)
        add_term(k, point, corner_weight<V>(weights, corner) * value(k, v, weight));
    }
  }

  /// S of a particle at one of its nodes. x varies fastest among the nodes.
  template <class V, class Weight>
  TONKS_HOST_DEVICE static double corner_weight(const Weight& weight, int corner) {
    typename V::Real product = weight(0, corner % V::kWidth);
    if constexpr (V::kDimensions > 1) product *= weight(1, corner / V::kWidth % V::kWidth);
    if constexpr (V::kDimensions > 2) product *= weight(2, corner / V::kWidth / V::kWidth);
    return product;
  }
};

}  // namespace tonks
