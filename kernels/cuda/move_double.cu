#include "kernels/cuda/tile_mover.cuh"

namespace tonks::cuda {

template void launch_mover<double>(CudaDevice& device, const MoveTask& task);

}  // namespace tonks::cuda
