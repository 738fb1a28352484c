#include "kernels/collisions/gases/gas_diffusion.hpp"

#include "core/grid/level_set.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct LegendreStage {
  Extent nodes;
  int dimensions;
  const double* inverse_capacity;
  const double* loss;
  const double* conductance;
  const double* source;
  const double* last;
  double* next;  ///< holds Yⱼ₋₂ before the stage
  double mu;
  double step;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    double gain = source[i] - loss[i] * last[i];
    // At a wall the index wraps too, but the edge beyond the last node has no conductance.
    for_axes(dimensions, [&](int axis) {
      const int at = index_along(node, axis);
      const i64 lower = i + i64{wrap(at - 1, nodes.points[axis]) - at} * nodes.stride(axis);
      const i64 upper = i + i64{wrap(at + 1, nodes.points[axis]) - at} * nodes.stride(axis);
      const double* edges = conductance + axis * nodes.count();
      gain += edges[lower] * (last[lower] - last[i]) + edges[i] * (last[upper] - last[i]);
    });
    next[i] = mu * (last[i] + step * inverse_capacity[i] * gain) + (1 - mu) * next[i];
  }
};

std::vector<double> initial_density(const Grid& grid, const Gas& gas, const std::vector<double>& volume) {
  std::vector<double> density(volume.size());
  for (int i = 0; i < std::ssize(density); ++i) {
    const double value =
        volume[i] > 0 ? gas.density(spacetime_point(grid, point_of(grid.nodes().point(i)), 0)) : 0;
    density[i] = value > 0 && std::isfinite(value) ? value : 0;
  }
  return density;
}

}  // namespace

GasDiffusion::GasDiffusion(const RunContext& run, int gas)
    : GasDiffusion(run, gas, {run.problem, run.problem.gases[gas]}) {}

GasDiffusion::GasDiffusion(const RunContext& run, int gas, const DiffusionOperator& matrix)
    : run_(run),
      gas_(gas),
      fastest_decay_(matrix.fastest_decay),
      volume_(run.device, matrix.volume),
      inverse_capacity_(run.device, matrix.inverse_capacity),
      loss_(run.device, matrix.loss),
      conductance_(run.device, matrix.conductance),
      density_(run.device, initial_density(run.problem.grid, run.problem.gases[gas], matrix.volume)),
      earlier_(run.device, volume_.size()),
      source_(run.device, volume_.size()) {
  earlier_.clear();
}

void GasDiffusion::advance(int parts) {
  const DiffusionSteps steps = diffusion_steps(run_.problem, gas_, fastest_decay_, parts);
  const Grid& grid = run_.problem.grid;
  const auto stages = static_cast<double>(steps.stages);
  double* last = density_.data();
  double* next = earlier_.data();
  for (int step = 0; step < steps.count; ++step) {
    for (i64 j = 1; j <= steps.stages; ++j, std::swap(last, next)) {
      for_each_point(
          run_.device, grid.nodes(),
          LegendreStage{grid.nodes(), grid.dimensions, inverse_capacity_.data(), loss_.data(),
                        conductance_.data(), source_.data(), last, next, 2 - 1 / static_cast<double>(j),
                        2 * steps.duration / (stages * (stages + 1))});
    }
    run_.device.submit();
  }
  if (last != density_.data()) run_.device.copy(density_.data(), last, 8 * density_.size());
}

}  // namespace tonks
