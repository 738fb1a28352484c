#include <cmath>

#include "kernels/cuda/tile_mover.cuh"
#include "kernels/variant.hpp"

namespace tonks::cuda {

TileShape CudaDevice::tile_shape(const Method& method, i64 particles) const {
  constexpr std::array<int, 3> kCells{1024, 32, 8};
  constexpr std::array<int, 3> kHalo{512, 16, 4};
  // Enough blocks to keep every multiprocessor busy to the end, each with enough to pay for its window.
  // The upper limit also keeps a thread's share within what a PartialTally takes.
  const i64 chunk = std::clamp(particles / (16 * properties_.multiProcessorCount), i64{2048}, i64{32768});
  TileShape shape{kCells[method.dimensions - 1], kHalo[method.dimensions - 1], chunk, 0.005};

  // Two blocks to a multiprocessor, so that one moves particles while the other fills its window.
  constexpr double kReserved = 2048;
  const double room =
      std::min<double>(properties_.sharedMemPerMultiprocessor / 2, properties_.sharedMemPerBlockOptin);
  with_variant(method, [&]<class V>(V) {
    const auto bytes = [&] {
      return std::pow(shape.cells + 2 * shape.halo + V::kOrder, V::kDimensions) * kBytesPerNode<V>;
    };
    while (bytes() + kReserved > room) {
      if (4 * shape.halo > shape.cells) {
        --shape.halo;
      } else {
        shape.cells /= 2;
      }
    }
  });
  return shape;
}

void CudaDevice::move(const MoveTask& task) {
  if (task.dynamics.method.precision == Precision::float32) return launch_mover<float>(*this, task);
  launch_mover<double>(*this, task);
}

}  // namespace tonks::cuda
