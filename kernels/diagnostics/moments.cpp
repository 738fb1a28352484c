#include "kernels/diagnostics/moments.hpp"

#include "kernels/backend/for_each.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/particles/kinematics.hpp"
#include "kernels/push/particle_push.hpp"

namespace tonks {
namespace {

constexpr int kSums = MomentDiagnostic::kSums;

/// Chooses the fixed-point units so that no sum can overflow. The sum at a node cannot exceed the sum of the
/// magnitudes over all N particles, and Σ|v| ≤ √(N·Σv²). The units scale these bounds to 2⁶¹. A typical term
/// then has 29 bits for N = 2³², and 21 bits for N = 2⁴⁰.
struct ChooseUnits {
  const VelocitySums* velocity_sums;
  VelocitySumRange range;
  double velocity_unit;
  double* units;

  TONKS_HOST_DEVICE void operator()(i64 sum) const {
    const double count = std::max(static_cast<double>(velocity_sums->count), 1.0);
    const double squares = (velocity_sums->sums[3].value(range.of(3)) + count * range.of(3).quantum(1)) *
                           velocity_unit * velocity_unit;
    units[sum] = 0x1p61 / (sum == 0 ? count : sum < 4 ? std::sqrt(count * squares) : squares);
  }
};

/// A particle's nodes along one axis, for a shape that is chosen at run time.
struct AxisStencil {
  int width = 1;
  std::array<int, 4> nodes{};
  std::array<double, 4> weights{1};

  template <int Order>
  TONKS_HOST_DEVICE void place(u64 position, const Grid& grid, int axis) {
    using V = Variant<double, 1, Order>;
    const Index3 period{grid.mesh(Order).points[axis], 1, 1};
    const CellPosition<V> at = locate<V>({{position}}, {grid.cells[axis], 1, 1}, period);
    width = V::kWidth;
    for (int j = 0; j < V::kWidth; ++j) {
      nodes[j] = grid.mirror(axis, GridOffsets<V>{at.cell, period}(0, j));
      weights[j] = Weights<V>(at.fraction)(0, j);
    }
  }
};

struct SumMoments {
  ParticleView particles;
  Kinematics kinematics;
  Grid grid;
  int shape;
  int wanted;
  const double* units;
  u64* sums;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (!particles.alive(i)) return;
    const Extent nodes = grid.nodes();
    std::array<AxisStencil, 3> along;
    for (int axis = 0; axis < particles.dimensions; ++axis) {
      const u64 position = particles.position(axis, i);
      if (shape == 1) along[axis].place<1>(position, grid, axis);
      if (shape == 2) along[axis].place<2>(position, grid, axis);
      if (shape == 3) along[axis].place<3>(position, grid, axis);
    }
    const Vec3<double> v = kinematics.velocity(particles, i);
    std::array<double, kSums> terms{1, v[0], v[1], v[2], v[0] * v[0], v[1] * v[1], v[2] * v[2]};
    for (int sum = 0; sum < kSums; ++sum) terms[sum] *= units[sum];
    const auto& [x, y, z] = along;
    for (int c = 0; c < z.width; ++c) {
      for (int b = 0; b < y.width; ++b) {
        for (int a = 0; a < x.width; ++a) {
          add(nodes.index({x.nodes[a], y.nodes[b], z.nodes[c]}), x.weights[a] * y.weights[b] * z.weights[c],
              terms);
        }
      }
    }
  }

  TONKS_HOST_DEVICE void add(i64 node, double weight, const std::array<double, kSums>& terms) const {
    for (int sum = 0; sum < wanted; ++sum) {
      const double term = weight * terms[sum];
      atomic_add(sums[node * kSums + sum], static_cast<i64>(term + std::copysign(0.5, term)));
    }
  }
};

struct AddMoments {
  OutputPoints output_points;
  const u64* sums;
  const double* units;
  PotentialView potential;
  double field_unit;
  std::array<FormulaView, 3> external;
  double time;
  NodeMoments* totals;

  TONKS_HOST_DEVICE void operator()(const Index3& point, i64 index) const {
    const Index3 node = output_points.node(point);
    const auto value = [&](int sum) {
      return static_cast<double>(
                 static_cast<i64>(sums[i64{output_points.distinct.index(node)} * kSums + sum])) /
             units[sum];
    };
    NodeMoments& total = totals[index];
    total.particles += value(0);
    const SpacetimePoint where = spacetime_point(potential.grid, point_of(node), time);
    for (int axis = 0; axis < 3; ++axis) {
      total.velocity[axis] += value(1 + axis);
      total.square[axis] += value(4 + axis);
      const double own = axis < potential.grid.dimensions ? field_unit * potential.node_field(node, axis) : 0;
      total.work += value(1 + axis) * (own + external[axis](where));
    }
  }
};

}  // namespace

MomentDiagnostic::MomentDiagnostic(const RunContext& run, const FieldOutput& output)
    : run_(run),
      output_points_(run.problem.grid, output),
      formulas_(run.device),
      external_(formulas_.add(run.problem.fields.electric.formulas)),
      wanted_(output.has(Moment::temperature) || output.has(Moment::directional_temperature) ? kSums : 4),
      sums_(run.device, kSums * run.problem.grid.nodes().count()),
      units_(run.device, kSums),
      velocity_sums_(run.device, 1) {}

bool MomentDiagnostic::is_needed(const FieldOutput& output) {
  return output.moments.size() > (output.has(Moment::ionization_rate) ? 1U : 0U);
}

i64 MomentDiagnostic::bytes(const Problem& problem) { return 8 * kSums * problem.grid.nodes().count(); }

void MomentDiagnostic::take(const Population& population, const Synchronizer& synchronizer) {
  sums_.fill(0);
  take_velocity_sums(population, velocity_sums_.data());
  if (run_.ranks.size() > 1) {
    std::vector<VelocitySums> whole = velocity_sums_.download();
    sum_over_ranks(run_.ranks, whole);
    run_.device.transfer(velocity_sums_.data(), whole.data(), sizeof(VelocitySums));
  }
  for_each(run_.device, kSums,
           ChooseUnits{velocity_sums_.data(), population.sum_range, scales_of(run_.problem).velocity,
                       units_.data()});
  synchronizer.visit(population, [&](const ParticleView& particles) {
    for_each(run_.device, particles.count,
             SumMoments{particles, Kinematics(run_.problem), run_.problem.grid, run_.problem.numerics.shape,
                        wanted_, units_.data(), sums_.data()});
  });
  sum_over_ranks(run_, sums_);
}

void MomentDiagnostic::add_to(NodeMoments* totals, i64 step, const PotentialView& potential) const {
  for_each_point(run_.device, output_points_.points,
                 AddMoments{output_points_, sums_.data(), units_.data(), potential,
                            scales_of(run_.problem).field, external_, run_.problem.time_at(step), totals});
}

}  // namespace tonks
