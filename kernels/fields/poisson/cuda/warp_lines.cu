// The Thomas algorithm for one line in one warp. Each of its two sweeps is a recurrence y(j) = a(j) +
// p(j)·y(j − 1). A thread composes the recurrence over its own nodes, a scan by shuffles gives the value
// before them, and the thread then repeats its part with this value.
#include "kernels/backend/cuda/launch.cuh"
#include "kernels/fields/poisson/lines.hpp"

namespace tonks::cuda {
namespace {

constexpr int kMaxPerThread = 18;
constexpr int kLinesPerBlock = 4;

struct WarpLinesTask {
  int lines;
  int nodes;
  int stride;
  double spacing_square;
  std::array<double, 2> end_volumes;
  const double* pivots;  ///< for each line and each node of a thread, the 32 threads are adjacent
  RealView from;
  RealView to;
  const double* volumes;  ///< these two are null on a Cartesian grid
  const double* areas;
};

/// Replaces a(k) by y(k) = a(k) + p(k)·y(k − 1), over the nodes of all threads in turn, or in the reverse
/// order.
template <bool Up, int Size>
__device__ void sweep(double (&a)[Size], const double (&p)[Size]) {
  const int place = Up ? threadIdx.x % 32 : 31 - threadIdx.x % 32;
  const auto earlier = [](double value, int by) {
    return Up ? __shfl_up_sync(~0U, value, by) : __shfl_down_sync(~0U, value, by);
  };
  double value = 0;
  double factor = 1;
#pragma unroll
  for (int k = 0; k < Size; ++k) {
    value = fma(p[Up ? k : Size - 1 - k], value, a[Up ? k : Size - 1 - k]);
    factor *= p[Up ? k : Size - 1 - k];
  }
#pragma unroll
  for (int by = 1; by < 32; by *= 2) {
    const double other_value = earlier(value, by);
    const double other_factor = earlier(factor, by);
    if (place < by) continue;
    value = fma(factor, other_value, value);
    factor *= other_factor;
  }
  value = earlier(value, 1);
  if (place == 0) value = 0;
#pragma unroll
  for (int k = 0; k < Size; ++k)
    a[Up ? k : Size - 1 - k] = value = fma(p[Up ? k : Size - 1 - k], value, a[Up ? k : Size - 1 - k]);
}

template <int Size, bool Round>
__global__ void __launch_bounds__(32 * kLinesPerBlock)
    solve_lines(const __grid_constant__ WarpLinesTask task) {
  const int line = min(blockIdx.x * kLinesPerBlock + threadIdx.x / 32, task.lines - 1);
  const int first = threadIdx.x % 32 * Size;
  double p[Size];
#pragma unroll
  for (int k = 0; k < Size; ++k)
    p[k] = task.pivots[(line * Size + k) * 32 + threadIdx.x % 32];  // constant during a run
  await_predecessor(task);
  if (blockIdx.x * kLinesPerBlock + threadIdx.x / 32 != line) return;
  const int start = line % task.stride + line / task.stride * task.stride * task.nodes;
  double y[Size];
#pragma unroll
  for (int k = 0; k < Size; ++k) {
    const int j = min(first + k, task.nodes - 1);
    const double volume = Round                 ? task.volumes[j]
                          : j == 0              ? task.end_volumes[0]
                          : j + 1 == task.nodes ? task.end_volumes[1]
                                                : 1;
    y[k] = p[k] * volume * task.spacing_square * task.from[start + j * task.stride];
  }
  if constexpr (Round) {
    double factors[Size];
#pragma unroll
    for (int k = 0; k < Size; ++k) factors[k] = p[k] * task.areas[min(first + k, task.nodes)];
    sweep<true>(y, factors);
#pragma unroll
    for (int k = 0; k < Size; ++k) p[k] *= task.areas[min(first + k + 1, task.nodes)];
  } else {
    sweep<true>(y, p);
  }
  sweep<false>(y, p);
#pragma unroll
  for (int k = 0; k < Size; ++k) {
    if (first + k < task.nodes) task.to.set(start + (first + k) * task.stride, y[k]);
  }
}

template <bool Round>
auto kernel_for(int size) {
  return size == 3   ? solve_lines<3, Round>
         : size == 9 ? solve_lines<9, Round>
                     : solve_lines<kMaxPerThread, Round>;
}

class WarpLines final : public LineSolver {
 public:
  WarpLines(CudaDevice& device, const PotentialView& view, const BoxOperator& box) : device_(device) {
    const LineSystem& system = box.lines;
    const int nodes = system.last + 1;
    const int size = nodes <= 32 * 3 ? 3 : nodes <= 32 * 9 ? 9 : kMaxPerThread;
    kernel_ = system.is_round() ? kernel_for<true>(size) : kernel_for<false>(size);
    volumes_ = Buffer<double>(device, system.volumes);
    areas_ = Buffer<double>(device, system.areas);
    std::vector<double> all(box.eigenvalues.size() * size * 32);
    for (std::size_t line = 0; line < box.eigenvalues.size(); ++line) {
      const std::vector<double> own = system.inverse_pivots(box.eigenvalues[line]);
      for (int j = 0; j < nodes; ++j) all[(line * size + j % size) * 32 + j / size] = own[j];
    }
    pivots_ = Buffer<double>(device, all);
    task_ = {static_cast<int>(box.eigenvalues.size()),
             nodes,
             view.nodes.stride(system.axis),
             system.spacing_square,
             {system.ends[0].volume, system.ends[1].volume},
             pivots_.data(),
             {},
             {},
             volumes_.data(),
             areas_.data()};
  }

  void solve(RealView from, RealView to) const override {
    WarpLinesTask task = task_;
    task.from = from;
    task.to = to;
    launch(device_, kernel_, awaiting(divide_up(task.lines, kLinesPerBlock), 32 * kLinesPerBlock), task);
  }

 private:
  CudaDevice& device_;
  void (*kernel_)(WarpLinesTask);
  Buffer<double> pivots_;
  Buffer<double> volumes_;
  Buffer<double> areas_;
  WarpLinesTask task_{};
};

}  // namespace

std::unique_ptr<LineSolver> warp_lines(Device& device, const PotentialView& view, const BoxOperator& box) {
  // The accesses of a warp are not coalesced, which is fast only while the grid fits into the cache.
  if (box.lines.last >= 32 * kMaxPerThread || view.nodes.count() > 1 << 19 ||
      box.eigenvalues.size() > 1 << 13)
    return nullptr;
  return std::make_unique<WarpLines>(static_cast<CudaDevice&>(device), view, box);
}

}  // namespace tonks::cuda
