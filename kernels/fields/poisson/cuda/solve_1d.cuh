// Solves Poisson's equation on a short bounded 1D grid by prefix sums, in one GPU block. In the units of
// Scales, dx = 1, and the solution of −φ(i − 1) + 2·φ(i) − φ(i + 1) = ρ(i) is
//   φ(i) = a + b·i − i·Σ ρ(j) + Σ j·ρ(j), with both sums over j ≤ i.
// The constants a and b follow from the boundary conditions at the two walls.
#pragma once

#include "core/base/vec.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks::cuda {

inline constexpr int kLineThreads = 576;
static_assert(kMaxCells1d < 2 * kLineThreads);

/// All threads of the block must call this function. The block needs at least one thread for every two nodes.
/// The solve uses φ = 0 on a `grounded` wall. The node of this wall then gets its value from `walls`, which
/// does not affect the other nodes.
__device__ inline void solve_1d(const double* source, double* potential, int cells,
                                const std::array<bool, 2>& grounded, const std::array<double, 2>& walls) {
  using Sums = Vec<double, 2>;  // Σρ(j) and Σj·ρ(j)
  __shared__ Sums of_warp[kLineThreads / 32];
  const auto charge = [&](int j) {
    const double value = source[min(j, cells)];
    return j > cells || (j == 0 && grounded[0]) || (j == cells && grounded[1]) ? 0
           : j == 0 || j == cells                                              ? 0.5 * value
                                                                               : value;
  };
  // A scan by warp shuffles. The scan of CUB would occupy all warps, and this code is on the critical path of
  // a step.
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
  // The sums include node + 1. Its charge contributes nothing to φ(node + 1), and its term must be removed
  // from φ(node).
  const double rise = slope - sums[0];
  const double next = start + (place + 1) * rise + sums[1];
  const auto put = [&](int j, double value) {
    potential[j] = j == 0 && grounded[0] ? walls[0] : j == cells && grounded[1] ? walls[1] : value;
  };
  put(node, next - rise - second);
  if (node < cells) put(node + 1, next);
}

}  // namespace tonks::cuda
