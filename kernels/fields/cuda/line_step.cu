#include "kernels/backend/cuda/launch.cuh"
#include "kernels/fields/line_step.hpp"
#include "kernels/fields/poisson/cuda/solve_1d.cuh"
#include "kernels/fields/surface_layer.hpp"

namespace tonks::cuda {
namespace {

/// The general formulas are used with a grid whose other members are constants, so the compiler reduces them
/// to 1D.
__global__ void __launch_bounds__(kLineThreads, 1) take_line_step(const __grid_constant__ LineStep task) {
  __shared__ double source[kMaxCells1d + 1];
  __shared__ double potential[kMaxCells1d + 1];
  __shared__ std::array<double, 2> walls;
  await_predecessor(task);
  const LineElectrodes& electrodes = task.electrodes;
  const PotentialView& global = electrodes.potential.view;
  const int cells = global.grid.cells[0];
  const Grid grid{1, {cells, 1, 1}, {1, 1, 1}, {0, 0, 0}, {true, false, false}};
  const PotentialView view{{potential}, {source}, grid, grid.nodes(), {1, 1, 1}, global.sides, {}};
  // Two threads of the last warp serve the walls.
  const int side = blockDim.x - 1 - threadIdx.x;
  const int conductor = side < 2 ? electrodes.conductors[side] : -1;

  if (side < 2) walls[side] = conductor < 0 ? 0 : electrodes.potential({side * cells, conductor});
  const ChargeView charge{
      grid,    grid.nodes(), task.charge.sources,     task.charge.count, task.charge.background,
      nullptr, nullptr,      task.charge.unstable_row};
#pragma unroll 1
  for (int j = threadIdx.x; j <= cells; j += blockDim.x) source[j] = charge({j, 0, 0}, j);
  __syncthreads();
  if (threadIdx.x == 0) {  // as Electrodes::add_to_source does
    source[1] += walls[0];
    source[cells - 1] += walls[1];
  }
  __syncthreads();
  solve_1d(source, potential, cells, {electrodes.conductors[0] >= 0, electrodes.conductors[1] >= 0}, walls);
  __syncthreads();

  const SolveCircuit& circuits = electrodes.circuits;
  if (conductor >= 0 && electrodes.advances)
    circuits.sums[conductor] = {{view.gauss_residual({side * cells, 0, 0}), potential[side * cells]}};
  if (circuits.circuits > 0) {
    __syncthreads();
    if (side < circuits.circuits) circuits(side);
    __syncthreads();
#pragma unroll 1
    for (int j = threadIdx.x; j <= cells; j += blockDim.x) {
#pragma unroll 1
      for (int k = 0; k < circuits.circuits; ++k)
        potential[j] += circuits.changes[k] * electrodes.unit_potentials[k * (cells + 1) + j];
    }
    __syncthreads();
  }
  if (conductor >= 0 && electrodes.advances) electrodes.advance(conductor);

#pragma unroll 1
  for (int j = threadIdx.x; j <= cells; j += blockDim.x) {
    static_cast<double*>(global.values.data)[j] = potential[j];
    static_cast<double*>(global.source.data)[j] = source[j];
    const bool on_wall = j == 0 || j == cells;
    const int high = j > 0 ? 1 : 0;
    const double field = on_wall ? view.field_near_surface({j, 0, 0}, 0) : view.central_field({j, 0, 0}, 0);
    const double in_layer = on_wall ? field_of_wall_layer(view, {j, 0, 0}, 0, high) : 0;
#pragma unroll 1
    for (int k = 0; k < task.field_count; ++k)
      task.fields[k].values.set(j, on_wall && (task.fields[k].layers >> high & 1) != 0 ? in_layer : field);
  }
}

}  // namespace

void solve_line(Device& device, const LineStep& task) {
  const i64 threads = std::min<i64>(round_up(task.charge.grid.cells[0] + 1, 32) + 32, kLineThreads);
  launch(static_cast<CudaDevice&>(device), take_line_step, awaiting(1, static_cast<int>(threads)), task);
}

}  // namespace tonks::cuda
