#include <cmath>

#include "kernels/particles/variant.hpp"
#include "kernels/push/cuda/tile_moments.cuh"
#include "kernels/push/cuda/tile_mover.cuh"

namespace tonks::cuda {

namespace {

class CudaMover final : public Mover {
 public:
  CudaMover(CudaDevice& device, const KernelVariant& variant) : device_(device), variant_(variant) {}

  [[nodiscard]] TileShape tile_shape(i64 particles) const override;

  void run(const PushTask& task) override {
    if (task.moments.count > 0) return launch_moments(device_, task);
    if (variant_.precision == Precision::float32) return launch_mover<float>(device_, task);
    launch_mover<double>(device_, task);
  }

 private:
  CudaDevice& device_;
  KernelVariant variant_;
};

TileShape CudaMover::tile_shape(i64 particles) const {
  const cudaDeviceProp& properties = device_.properties();
  constexpr std::array<int, 3> kCells{1024, 32, 8};
  constexpr std::array<int, 3> kHalo{512, 16, 4};
  // See WorkPartition. The upper limit keeps the sums of a block within
  // the capacity of PartialVelocitySums and MomentSums.
  const i64 chunk = particles >= many_particles(properties)
                        ? 32768
                        : std::max<i64>(particles / (64 * properties.multiProcessorCount), 1024);
  TileShape shape{kCells[variant_.dimensions - 1], kHalo[variant_.dimensions - 1], chunk, 0.005};
  if (particles > 256 * properties.multiProcessorCount * i64{8}) shape.window_items = 3072 / chunk;

  // Two blocks must fit on one multiprocessor. Then one block pushes particles while the other block fills
  // its window.

  with_variant(variant_, [&]<class V>(V) {
    const auto bytes = [&] {
      Extent window;
      std::fill_n(window.points.begin(), V::kDimensions, shape.cells + 2 * shape.halo + V::kOrder);
      return window_bytes<V>(window, variant_.general);
    };
    while (bytes() > device_.shared_bytes_of_two()) {
      if (4 * shape.halo > shape.cells) {
        --shape.halo;
      } else {
        shape.cells /= 2;
      }
    }
  });
  return shape;
}

}  // namespace

std::unique_ptr<Mover> make_tuned_mover(Device& device, const KernelVariant& variant) {
  return std::make_unique<CudaMover>(static_cast<CudaDevice&>(device), variant);
}

}  // namespace tonks::cuda
