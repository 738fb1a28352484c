// Multiplies each line of a grid by a square matrix. A block computes a tile of outputs × lines from tiles in
// shared memory.
#include "kernels/backend/cuda/launch.cuh"
#include "kernels/fields/poisson/lines.hpp"

namespace tonks::cuda {
namespace {

constexpr int kSide = 16;  ///< a block has kSide² threads

/// A thread computes `Each` × `Each` results.
template <class Real, int Each>
__global__ void __launch_bounds__(kSide* kSide) multiply_tile(const __grid_constant__ LineProduct task) {
  constexpr int kTile = Each * kSide;
  constexpr int kDepth = Each == 1 ? 128 : 80;
  __shared__ Real matrix[kDepth][kTile];
  __shared__ Real lines[kDepth][kTile + 1];
  await_predecessor(task);
  const int across = (task.nodes + kTile - 1) / kTile;
  const int first_output = blockIdx.x % across * kTile;
  const int first_line = blockIdx.x / across * kTile;
  const auto start_of = [&](int line) {
    return line % task.stride + line / task.stride * task.stride * task.nodes;
  };
  // Adjacent threads take the elements that are adjacent in memory.
  const bool contiguous = task.stride == 1;
  const int fast = threadIdx.x % kSide;
  const int slow = threadIdx.x / kSide;
  const int line = contiguous ? slow : fast;
  const int output = contiguous ? fast : slow;
  const auto starts =
      make_vec<Each>([&](int b) { return start_of(min(first_line + line + b * kSide, task.lines - 1)); });
  Real sums[Each][Each]{};
  for (int first = 0; first < task.nodes; first += kDepth) {
    const int depth = min(kDepth, task.nodes - first);
    // All loads are issued before the first store.
    constexpr int kRounds = kDepth / kSide;
    Real elements[kRounds * Each];
    Real values[kRounds * Each];
#pragma unroll
    for (int k = 0; k < kRounds * Each; ++k) {
      const int row = first + min(k / Each * kSide + slow, depth - 1);
      const int j = first + min(k / Each * kSide + output, depth - 1);
      elements[k] = static_cast<const Real*>(
          task.matrix)[row * task.nodes + min(first_output + fast + k % Each * kSide, task.nodes - 1)];
      values[k] = static_cast<const Real*>(task.from.data)[starts[k % Each] + j * task.stride];
    }
#pragma unroll
    for (int k = 0; k < kRounds * Each; ++k) {
      matrix[k / Each * kSide + slow][fast + k % Each * kSide] = elements[k];
      lines[k / Each * kSide + output][line + k % Each * kSide] = values[k];
    }
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < depth; ++j) {
#pragma unroll
      for (int k = 0; k < Each * Each; ++k)
        sums[k / Each][k % Each] = fma(matrix[j][output + k / Each * kSide],
                                       lines[j][line + k % Each * kSide], sums[k / Each][k % Each]);
    }
    __syncthreads();
  }
#pragma unroll
  for (int k = 0; k < Each * Each; ++k) {
    const int own = first_output + output + k / Each * kSide;
    if (own < task.nodes && first_line + line + k % Each * kSide < task.lines)
      static_cast<Real*>(task.to.data)[starts[k % Each] + own * task.stride] = sums[k / Each][k % Each];
  }
}

}  // namespace

void multiply_lines(Device& any, const LineProduct& task) {
  auto& device = static_cast<CudaDevice&>(any);
  const auto blocks = [&](int each) {
    return divide_up(task.nodes, each * kSide) * divide_up(task.lines, each * kSide);
  };
  const bool large = blocks(1) > 2 * device.properties().multiProcessorCount;
  const auto kernel = task.from.precision == Precision::float32
                          ? (large ? multiply_tile<float, 2> : multiply_tile<float, 1>)
                          : (large ? multiply_tile<double, 2> : multiply_tile<double, 1>);
  launch(device, kernel, awaiting(blocks(large ? 2 : 1), kSide * kSide), task);
}

}  // namespace tonks::cuda
