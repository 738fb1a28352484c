// The deposit of single particles: those that a surface, a source or a collision creates, moves or removes.
// Few particles need it, so it is compiled once for all variants. It gives the same integers as
// TypedDynamics::deposit.
#pragma once

#include "core/grid/level_set.hpp"
#include "kernels/push/dynamics.hpp"

namespace tonks {

/// The fixed-point charge of a species on Grid::mesh.
struct ChargeTarget {
  u64* charge;
  u64 unit;
  bool weighted = false;  ///< it need not be set if the deposited particle belongs to this species
};

struct Depositor {
  LevelSetView shapes;
  Extent mesh;
  int shape;
  const std::uint8_t* cell_flags;

  Depositor(const Dynamics& dynamics, const LevelSetView& objects)
      : shapes(objects),
        mesh{dynamics.period},
        shape(dynamics.variant.shape),
        cell_flags(dynamics.cell_flags) {}

  /// Adds `count` particles at the position of particle i. A negative count subtracts them. If particle i
  /// has its own weight, they have this weight too.
  TONKS_HOST_DEVICE void operator()(const ParticleView& particles, i64 i, const ChargeTarget& target,
                                    i64 count = 1) const {
    const Index3& cells = shapes.grid.cells;
    if (cell_flags != nullptr && cell_flags[Extent{cells}.index(particles.cell(cells, i))] == kCutCell)
      return in_cut_cell(point_of(particles, shapes.grid, i),
                         {target.charge, charge_of(particles, i, target)}, count);
    const auto position = make_vec<3>([&](int axis) {
      return axis < particles.dimensions ? particles.word(position_attribute(axis), i) : 0;
    });
    if (target.weighted || particles.has_weights()) {
      const ChargeTarget own{target.charge, charge_of(particles, i, target)};
      return particles.precision == Precision::float32 ? by_weight<float>(position, own, count)
                                                       : by_weight<double>(position, own, count);
    }
    particles.precision == Precision::float32 ? by_shape<float>(position, target, count)
                                              : by_shape<double>(position, target, count);
  }

 private:
  TONKS_HOST_DEVICE static u64 charge_of(const ParticleView& particles, i64 i, const ChargeTarget& target) {
    return particles.has_weights() ? static_cast<i64>(particles.real(Attribute::weight)[i]) : target.unit;
  }

  template <class Real>
  struct AxisWeights {
    int first = 0;
    Vec<Real, 4> weights;
  };

  template <class Real, int Order>
  [[nodiscard]] TONKS_HOST_DEVICE AxisWeights<Real> weigh(int axis, u64 position) const {
    using V = Variant<Real, 1, Order>;
    const CellPosition<V> at = locate<V>({{static_cast<Fraction<Real>>(position)}},
                                         {shapes.grid.cells[axis], 1, 1}, {mesh.points[axis], 1, 1});
    return {at.cell[0] - V::kReach, pad<4>(Weights<V>(at.fraction).along[0])};
  }

  /// Gives the integers of `scatter_weight`.
  template <class Real>
  TONKS_OUT_OF_LINE void by_weight(Vec3<u64> position, ChargeTarget target, i64 count) const {
    const int dimensions = shapes.grid.dimensions;
    std::array<AxisWeights<Real>, 3> along;
    TONKS_NO_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      along[axis] = axis >= dimensions ? AxisWeights<Real>{0, {{1, 0, 0, 0}}}
                    : shape == 1       ? weigh<Real, 1>(axis, position[axis])
                    : shape == 2       ? weigh<Real, 2>(axis, position[axis])
                                       : weigh<Real, 3>(axis, position[axis]);
    }
    const auto offset = [&](int axis, int j) {
      return mesh.stride(axis) * wrap(along[axis].first + j, mesh.points[axis]);
    };
    const auto total = static_cast<Real>(static_cast<i64>(target.unit));
    for (int k = 0; k <= (dimensions > 2 ? shape : 0); ++k) {
      for (int j = 0; j <= (dimensions > 1 ? shape : 0); ++j) {
        const Real row = total * along[2].weights[k] * along[1].weights[j];
        u64* charge = target.charge + offset(2, k) + offset(1, j);
        TONKS_NO_UNROLL
        for (int i = 0; i <= shape; ++i)
          atomic_add(charge[offset(0, i)], static_cast<u64>(count) * to_charge(row * along[0].weights[i]));
      }
    }
  }

  /// The parts of a charge on the nodes along one axis.
  template <class Real>
  struct AxisParts {
    int first = 0;
    Vec<Fraction<Real>, 4> charges;
  };

  template <class Real, int Order>
  [[nodiscard]] TONKS_HOST_DEVICE AxisParts<Real> divide(int axis, Fraction<Real> position,
                                                         Fraction<Real> total) const {
    using V = Variant<Real, 1, Order>;
    const CellPosition<V> at =
        locate<V>({{position}}, {shapes.grid.cells[axis], 1, 1}, {mesh.points[axis], 1, 1});
    return {at.cell[0] - V::kReach, pad<4>(split(total, Weights<V>(at.fraction).along[0]))};
  }

  /// Divides `total` along the axes from `Axis` down to 0, as `scatter_charge` does.
  template <class Real, int Axis = 2>
  TONKS_HOST_DEVICE void by_shape(const Vec3<u64>& position, const ChargeTarget& target, i64 count,
                                  int node = 0) const {
    if constexpr (Axis < 0) {
      atomic_add(target.charge[node], static_cast<u64>(count) * target.unit);
    } else {
      const auto own = static_cast<Fraction<Real>>(position[Axis]);
      const auto total = static_cast<Fraction<Real>>(target.unit);
      const bool used = Axis < shapes.grid.dimensions;
      const AxisParts<Real> parts = !used        ? AxisParts<Real>{0, {{total, 0, 0, 0}}}
                                    : shape == 1 ? divide<Real, 1>(Axis, own, total)
                                    : shape == 2 ? divide<Real, 2>(Axis, own, total)
                                                 : divide<Real, 3>(Axis, own, total);
      const int width = used ? shape + 1 : 1;
      TONKS_NO_UNROLL
      for (int j = 0; j < width; ++j) {
        const u64 part = j == 0   ? parts.charges[0]
                         : j == 1 ? parts.charges[1]
                         : j == 2 ? parts.charges[2]
                                  : parts.charges[3];
        by_shape<Real, Axis - 1>(position, {target.charge, part}, count,
                                 node + mesh.stride(Axis) * wrap(parts.first + j, mesh.points[Axis]));
      }
    }
  }

  /// The deposit in a cell that the surface of an object cuts. In the field solver, the charge of a node
  /// inside the object lies on the surface. The weights here agree with the solver: a particle on the surface
  /// gives no charge to the free nodes. Otherwise, slow particles on a cathode would screen the cathode as if
  /// they were half a cell away from it. The mover treats every particle near an object as a boundary
  /// candidate, so only this function deposits such particles.
  TONKS_OUT_OF_LINE void in_cut_cell(Point point, ChargeTarget target, i64 count) const {
    const LevelSetView::Cell cell(shapes, point);
    const Corners& corners = cell.corners;
    std::array<double, 8> skin_weights{};
    double free = 0;
    double height = 0;
    double depth = 0;
    double on_skin = 0;
    TONKS_UNROLL_ON_GPU
    for (int k = 0; k < 8; ++k) {
      if (k >= corners.count()) break;
      const double share = corners.weight(k);
      height += cell.values[k] > 0 ? share * cell.values[k] : 0;
      depth -= cell.values[k] > 0 ? 0 : share * cell.values[k];
      free += cell.values[k] > 0 ? share : 0;
      on_skin += skin_weights[k] =
          shapes.skin[shapes.grid.nodes().index(corners.node(k))] != 0 ? share + 1e-12 : 0;
    }
    const double kept = height > depth ? 1 - depth / height : 0;
    const auto weight = [&](int k) {
      return cell.values[k] > 0 ? kept * corners.weight(k)
                                : std::max(1 - kept * free, 0.0) * skin_weights[k] / on_skin;
    };
    scatter_to_corners(corners, target.unit, weight, [&](const Index3& node, u64 charge_part) {
      atomic_add(target.charge[mesh.index(node)], static_cast<u64>(count) * charge_part);
    });
  }
};

}  // namespace tonks
