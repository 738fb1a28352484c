// The kernels that form the arrays of a field file or a map. FieldDiagnostic decides when they run.
#pragma once

#include "core/grid/metric.hpp"
#include "core/problem/scales.hpp"
#include "kernels/diagnostics/field_diagnostic.hpp"

namespace tonks {

struct FormArrays {
  const FieldDiagnostic::Target* targets;  ///< the arrays to which the values are added; null to set `single`
  FieldDiagnostic::Target single;
  OutputPoints output_points;
  i64 step;  ///< of frame 0, within the period
  i64 first_frame;
  i64 first_phase;
  i64 frames;
  Scales scales;
  PotentialView potential;
  ChargeView charge;
  int walls;

  [[nodiscard]] TONKS_HOST_DEVICE double value(const FieldDiagnostic::Target& target, const Index3& node,
                                               int axis, i64 frame) const {
    const int at = potential.nodes.index(node);
    const i64 shift = frame * potential.nodes.count();
    const std::uint16_t* owner = potential.materials.shapes.owner;
    switch (target.quantity) {
      case FieldQuantity::potential: return scales.potential * potential.values[shift + at];
      case FieldQuantity::charge_density:
        return scales.charge_density *
               (target.array != nullptr ? charge(node, at) + target.array[at] : charge(node, at, frame));
      case FieldQuantity::fluid_density: return target.per_count * target.array[at];
      case FieldQuantity::gas_density: return std::max(target.array[at], 0.0);
      case FieldQuantity::object: return owner[at] == 0 ? 0 : owner[at] - walls;
      case FieldQuantity::electric_field: {
        if (axis >= potential.grid.dimensions) return 0;
        if (frame == 0) return scales.field * potential.node_field(node, axis);
        return scales.field * potential.frame(frame).node_field(node, axis);
      }
      default:
        // Next to an emitting wall, the rounding of a higher-order shape can leave a count below 0.
        const auto charges = std::max(
            static_cast<i64>(charge.sources[target.species].charges[shift + charge.mesh.index(node)]),
            i64{0});
        return target.per_count * static_cast<double>(charges) *
               Metric(potential.grid).inverse_volume_fraction(node);
    }
  }

  /// `at` has the index of a point, the index of a target, and a component.
  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 /*index*/) const {
    const i64 index = at[0];
    const Index3 node = output_points.node(output_points.point(at[0]));
    const bool add = targets != nullptr;
    const FieldDiagnostic::Target target = add ? targets[at[1]] : single;
    const RealView values = target.values;
    const int components = target.quantity == FieldQuantity::electric_field ? 3 : 1;
    const int axis = at[2];
    if (axis >= components || (add && axis >= potential.grid.dimensions)) return;
    TONKS_NO_UNROLL
    for (i64 frame = first_frame; frame < frames; ++frame) {
      const i64 phase = frame == first_frame || output_points.phases == 1
                            ? first_phase
                            : output_points.phase_within(step + frame);
      const i64 first = components * (index + phase * output_points.points.count());
      const i64 place = first + potential.grid.file_component(axis);
      const double before = add ? values[place] : 0;
      values.set(place, value(target, node, axis, frame) + before);
    }
  }
};

/// Divides the sums by the number of steps. A phase that contains no step gets 0.
struct FormMean {
  RealView sums;
  const double* steps;
  i64 in_phase;
  RealView values;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    values.set(i, sums[i] / std::max(steps[i / in_phase], 1.0));
  }
};

/// A node without particles has a velocity and a temperature of 0.
struct FormMoment {
  Moment moment;
  Grid grid;
  OutputPoints output_points;
  const NodeMoments* sums;
  const double* steps;
  double charge_per_volume;
  double electronvolts_per_square;
  RealView values;
  bool add;

  TONKS_HOST_DEVICE void operator()(i64 index) const {
    const NodeMoments& sum = sums[index];
    // A smaller fraction of a particle is dominated by the rounding error of the sums.
    const double each = sum.particles > 1e-6 ? 1 / sum.particles : 0;
    const Vec3<double> mean = each * sum.velocity;
    const Vec3<double> temperature = make_vec<3>([&](int axis) {
      return electronvolts_per_square * std::max(each * sum.square[axis] - mean[axis] * mean[axis], 0.0);
    });
    if (moment == Moment::temperature)
      return values.set(index, (temperature[0] + temperature[1] + temperature[2]) / 3);
    const i64 points = output_points.points.count();
    const Index3 node = output_points.node(output_points.points.point(static_cast<int>(index % points)));
    const double charge =
        charge_per_volume * Metric(grid).inverse_volume_fraction(node) / std::max(steps[index / points], 1.0);
    if (moment == Moment::power_density) return values.set(index, charge * sum.work);
    const Vec3<double> vector = moment == Moment::velocity          ? mean
                                : moment == Moment::current_density ? charge * sum.velocity
                                                                    : temperature;
    for (int axis = 0; axis < 3; ++axis) {
      const i64 place = 3 * index + grid.file_component(axis);
      values.set(place, vector[axis] + (add ? values[place] : 0));
    }
  }
};

}  // namespace tonks
