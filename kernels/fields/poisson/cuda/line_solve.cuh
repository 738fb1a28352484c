// Poisson's equation on a short bounded line, by one block. A charge at node j adds −(i − j) to the potential
// of each node i after it, so two running sums give a solution, and a straight line fits that to the walls.
#pragma once

#include "core/base/vec.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks::cuda {

inline constexpr int kLineThreads = 576;
static_assert(kMostLineCells < 2 * kLineThreads);

/// For all threads of a block, of which there is one for every two nodes, or more. A wall that is `grounded`
/// gets its value from `walls`, which the others do not feel.
__device__ inline void solve_line(const double* source, double* potential, int cells,
                                  const std::array<bool, 2>& grounded, const std::array<double, 2>& walls) {
  using Sums = Vec<double, 2>;  // of ρ(j) and of j·ρ(j)
  __shared__ Sums of_warp[kLineThreads / 32];
  const auto charge = [&](int j) {
    const double value = source[min(j, cells)];
    return j > cells || (j == 0 && grounded[0]) || (j == cells && grounded[1]) ? 0
           : j == 0 || j == cells                                              ? 0.5 * value
                                                                               : value;
  };
  // CUB's scan would keep all warps busy, and this is on the critical path of a step.
  const int node = 2 * threadIdx.x;
  const int warp = threadIdx.x / 32;
  const int warps = cells / 64 + 1;
  const double inverse_cells = 1.0 / cells;
  Sums sums{};
  const double place = node;
  const double second = charge(node + 1);
  if (warp < warps) {
    const double both = charge(node) + second;
    sums = {{both, place * both + second}};
#pragma unroll
    for (int reach = 1; reach < 32; reach *= 2) {
      const Sums before{{__shfl_up_sync(~0U, sums[0], reach), __shfl_up_sync(~0U, sums[1], reach)}};
      if (threadIdx.x % 32 >= reach) sums = sums + before;
    }
    if (threadIdx.x % 32 == 31) of_warp[warp] = sums;
  }
  __syncthreads();
  if (node > cells) return;
  Sums total{};
  for (int other = 0; other < warps; ++other) {
    if (other == warp) sums = sums + total;
    total = total + of_warp[other];
  }
  const double at_end = total[1] - cells * total[0];
  const double slope = !grounded[0] ? 0 : grounded[1] ? -at_end * inverse_cells : total[0];
  const double start = grounded[0] ? 0 : -at_end;
  // The sums reach to node + 1, whose charge adds nothing there, and must add nothing before it.
  const double rise = slope - sums[0];
  const double next = start + (place + 1) * rise + sums[1];
  const auto put = [&](int j, double value) {
    potential[j] = j == 0 && grounded[0] ? walls[0] : j == cells && grounded[1] ? walls[1] : value;
  };
  put(node, next - rise - second);
  if (node < cells) put(node + 1, next);
}

}  // namespace tonks::cuda
