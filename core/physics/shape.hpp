// B-spline shape functions S (Birdsall and Langdon, chapter 8). For particles at xₚ and nodes at xᵢ:
//   deposit:   Qᵢ = Σₚ qₚ·S(xᵢ − xₚ)
//   gather:    E(xₚ) = Σᵢ Eᵢ·S(xᵢ − xₚ)
// In 2D and 3D, S is the product of one spline for each axis. The momentum-conserving scheme uses the same S
// for the gather and the deposit, so a particle exerts no force on itself.
#pragma once

#include <array>

#include "core/base/vec.hpp"
#include "core/grid/grid.hpp"
#include "core/physics/position.hpp"

namespace tonks {

/// The types of one compiled variant of the particle kernels.
template <class RealType, int Dimensions, int Order>
struct Variant {
  using Real = RealType;
  using Word = Fraction<Real>;
  using Position = Vec<Word, Dimensions>;
  using Field = Vec<Real, Dimensions>;
  static constexpr int kDimensions = Dimensions;
  static constexpr int kOrder = Order;
  static constexpr int kWidth = Order + 1;  ///< the number of nodes that a particle touches along an axis
  static constexpr int kReach = Order / 2;  ///< how many of these nodes lie before CellPosition::cell
  static constexpr int kNodes = kWidth * (Dimensions > 1 ? kWidth : 1) * (Dimensions > 2 ? kWidth : 1);
};

/// The position of a particle on the grid. For an even order, the cells are centred on the nodes.
template <class V>
struct CellPosition {
  Vec<int, V::kDimensions> cell;
  typename V::Position fraction;  ///< the position within the cell, in fixed point
};

/// `period` is the size of Grid::mesh.
template <class V>
TONKS_HOST_DEVICE CellPosition<V> locate(const typename V::Position& position, const Index3& cells,
                                         [[maybe_unused]] const Index3& period) {
  CellPosition<V> place;
  TONKS_UNROLL
  for (int axis = 0; axis < V::kDimensions; ++axis) {
    const auto count = static_cast<typename V::Word>(cells[axis]);
    place.cell[axis] = cell_of(cells[axis], position[axis]);
    place.fraction[axis] = count * position[axis];
    if constexpr (V::kOrder % 2 == 0) {
      constexpr int kTop = 8 * sizeof(count) - 1;
      place.cell[axis] += static_cast<int>(place.fraction[axis] >> kTop);
      place.cell[axis] = place.cell[axis] == period[axis] ? 0 : place.cell[axis];
      place.fraction[axis] ^= typename V::Word{1} << kTop;
    }
  }
  return place;
}

/// The B-spline weights of the nodes along one axis, at the fraction f of a cell. With g = 1 − f:
///   order 1 (linear):      g,  f
///   order 2 (quadratic):   g²/2,  ½ + f·g,  f²/2
///   order 3 (cubic):       g³/6,  ⅔ − f² + f³/2,  ⅔ − g² + g³/2,  f³/6
template <int Order, class Real>
TONKS_HOST_DEVICE Vec<Real, Order + 1> spline(Real f) {
  [[maybe_unused]] const Real g = 1 - f;
  [[maybe_unused]] constexpr Real kHalf = 0.5;
  if constexpr (Order == 0) {
    return {{1}};
  } else if constexpr (Order == 1) {
    return {{g, f}};
  } else if constexpr (Order == 2) {
    return {{kHalf * g * g, multiply_add(f, g, kHalf), kHalf * f * f}};
  } else {
    constexpr Real kSixth = Real{1} / 6;
    const auto inner = [](Real s) {
      return multiply_add(s * s, multiply_add(kHalf, s, Real{-1}), 4 * kSixth);
    };
    return {{kSixth * g * g * g, inner(f), inner(g), kSixth * f * f * f}};
  }
}

/// A particle's weights along each axis.
template <class V>
struct Weights {
  using Real = typename V::Real;
  Vec<Vec<Real, V::kWidth>, V::kDimensions> along;

  TONKS_HOST_DEVICE explicit Weights(const typename V::Position& fraction)
      : along(make_vec<V::kDimensions>(
            [&](int axis) { return spline<V::kOrder>(to_real<Real>(fraction[axis])); })) {}

  TONKS_HOST_DEVICE Real operator()(int axis, int j) const { return along[axis][j]; }
};

/// The gather weights of the energy-conserving scheme (Birdsall and Langdon, chapter 10), for each component
/// of E. A component is stored on the edge from a node to the next node. Along its own axis, it uses the
/// spline of one order less. The gathered field is then exactly E(x) = −∇ Σᵢ φᵢ·S(xᵢ − x).
template <class V>
struct EdgeWeights {
  using Real = typename V::Real;
  Weights<V> nodes;
  Vec<Vec<Real, V::kWidth>, V::kDimensions> edges;  ///< the last weight of each axis is 0

  TONKS_HOST_DEVICE explicit EdgeWeights(const typename V::Position& fraction)
      : nodes(fraction), edges(make_vec<V::kDimensions>([&](int axis) {
          return pad<V::kWidth>(spline<V::kOrder - 1>(to_real<Real>(fraction[axis])));
        })) {}

  TONKS_HOST_DEVICE typename V::Field operator()(int axis, int j) const {
    return make_vec<V::kDimensions>(
        [&](int component) { return component == axis ? edges[axis][j] : nodes(axis, j); });
  }
};

/// Divides a fixed-point charge among the nodes along one axis. Node 1 receives the remainder after rounding,
/// so that the sum of the parts is exactly `total`. For a higher-order shape, the weight of node 1 is never
/// small.
template <class Real, int Width>
TONKS_HOST_DEVICE Vec<Fraction<Real>, Width> split(Fraction<Real> total, const Vec<Real, Width>& weights) {
  // From kRounder to 2·kRounder, the values of a Real are the integers. So adding kRounder rounds a number to
  // an integer, which the low bits then hold.
  constexpr Real kRounder = 1 / std::numeric_limits<Real>::epsilon();
  constexpr auto kRounderBits = std::bit_cast<Fraction<Real>>(kRounder);
  const Real whole = std::bit_cast<Real>(total + kRounderBits) - kRounder;
  Vec<Fraction<Real>, Width> charges;
  charges[1] = total;
  TONKS_UNROLL
  for (int j = 0; j < Width; ++j) {
    if (j == 1) continue;
    charges[j] = std::bit_cast<Fraction<Real>>(multiply_add(whole, weights[j], kRounder)) - kRounderBits;
    charges[1] -= charges[j];
  }
  return charges;
}

template <class V>
struct GridOffsets;

/// Calls `body(j)` for the nodes of a particle along one axis. The loop is unrolled, except for a
/// higher-order shape with GridOffsets. That path is rarely taken, and unrolling it would add minutes to the
/// build.
template <class V, class Offset, class Body>
TONKS_HOST_DEVICE void for_nodes(const Body& body) {
  if constexpr (V::kOrder > 1 && std::is_same_v<Offset, GridOffsets<V>>) {
    TONKS_NO_UNROLL
    for (int j = 0; j < V::kWidth; ++j) body(j);
  } else {
    TONKS_UNROLL
    for (int j = 0; j < V::kWidth; ++j) body(j);
  }
}

/// The weighted sum of `read(node)` over the nodes of a particle. `weight(axis, j)` is the weight of node j
/// along an axis. `offset(axis, j)` is the contribution of node j to the array index.
template <class V, int Axis = V::kDimensions - 1, class Weight, class Offset, class Read, class Node>
TONKS_HOST_DEVICE auto interpolate(const Weight& weight, const Offset& offset, const Read& read, Node node) {
  if constexpr (Axis < 0) {
    return read(node);
  } else {
    decltype(read(node)) sum{};
    for_nodes<V, Offset>([&](int j) {
      const auto value = interpolate<V, Axis - 1>(weight, offset, read, node + offset(Axis, j));
      sum = j == 0 ? weight(Axis, j) * value : multiply_add(weight(Axis, j), value, sum);
    });
    return sum;
  }
}

/// E at a particle. It is interpolated from the edges if `staggered` is true, and otherwise from the nodes.
template <class V, class Offset, class Read>
TONKS_HOST_DEVICE typename V::Field gather_field(bool staggered, const CellPosition<V>& place,
                                                 const Offset& offset, const Read& read, int node) {
  if (staggered) return interpolate<V>(EdgeWeights<V>(place.fraction), offset, read, node);
  return interpolate<V>(Weights<V>(place.fraction), offset, read, node);
}

/// Calls `add(node, charge)` for each node of a particle. The fixed-point charges add up to `total` exactly.
template <class V, int Axis = V::kDimensions - 1, class Offset, class Add>
TONKS_HOST_DEVICE void scatter_charge(typename V::Word total, const Weights<V>& weights, const Offset& offset,
                                      const Add& add, int node) {
  if constexpr (Axis < 0) {
    add(node, total);
  } else {
    const auto charges = split(total, weights.along[Axis]);
    for_nodes<V, Offset>([&](int j) {
      scatter_charge<V, Axis - 1>(charges[j], weights, offset, add, node + offset(Axis, j));
    });
  }
}

/// Rounds a part of a particle's own weight to a fixed-point charge.
template <class Real>
TONKS_HOST_DEVICE u64 to_charge(Real part) {
  return static_cast<u64>(std::llrint(part));
}

/// `scatter_charge` for a particle with its own weight. Each part is rounded by itself.
template <class V, int Axis = V::kDimensions - 1, class Weight, class Offset, class Add>
TONKS_HOST_DEVICE void scatter_weight(typename V::Real total, const Weight& weight, const Offset& offset,
                                      const Add& add, int node) {
  if constexpr (Axis < 0) {
    add(node, to_charge(total));
  } else {
    for_nodes<V, Offset>([&](int j) {
      scatter_weight<V, Axis - 1>(total * weight(Axis, j), weight, offset, add, node + offset(Axis, j));
    });
  }
}

/// The index offsets of the nodes of a particle in the whole mesh, with periodic wrapping.
template <class V>
struct GridOffsets {
  Vec<int, V::kDimensions> cell;
  Index3 period;

  TONKS_HOST_DEVICE int operator()(int axis, int j) const {
    return Extent{period}.stride(axis) * wrap(cell[axis] + j - V::kReach, period[axis]);
  }
};

}  // namespace tonks
