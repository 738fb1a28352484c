#include "kernels/push/cuda/tile_mover.cuh"

namespace tonks::cuda {

template void launch_mover<double>(CudaDevice& device, const PushTask& task);

}  // namespace tonks::cuda
