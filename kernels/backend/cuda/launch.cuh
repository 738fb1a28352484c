// All kernel launches of Tonks are in this file. A caller gives the amount of work, and this file chooses the
// sizes of the CUDA grid and block. Only `launch_cooperative` takes these sizes from the caller.
#pragma once

#include <algorithm>

#include "kernels/backend/cuda/cuda_device.cuh"

namespace tonks::cuda {

/// The block size with the highest occupancy, given the registers and the shared memory of the kernel.
template <class Kernel>
int block_size(CudaDevice& device, Kernel kernel, std::size_t shared_bytes) {
  int& threads = device.block_size(reinterpret_cast<const void*>(kernel), shared_bytes);
  if (threads == 0) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    if (shared_bytes > static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shared_bytes)),
            "asking for shared memory");
    }
    int blocks = 0;
    check(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel, shared_bytes), "sizing a block");
    if (threads == 0)
      throw std::runtime_error("a kernel needs more resources than " + device.name() + " has");
  }
  return threads;
}

/// Runs `kernel(arguments…)` with `groups` blocks. A kernel that limits the block size must declare the limit
/// with __launch_bounds__.
template <class... Parameters, class... Arguments>
void launch_groups(CudaDevice& device, void (*kernel)(Parameters...), i64 groups, std::size_t shared_bytes,
                   const Arguments&... arguments) {
  if (groups == 0) return;
  if (groups > device.properties().maxGridSize[0]) throw std::runtime_error("too many blocks for one launch");
  const int threads = block_size(device, kernel, shared_bytes);
  kernel<<<static_cast<unsigned>(groups), threads, shared_bytes, device.stream()>>>(arguments...);
  check(cudaGetLastError(), "launching a kernel");
}

/// A cooperative launch: all blocks run at the same time, so they can wait for each other. The caller gives
/// the block size for which the kernel is written.
template <class... Parameters>
void launch_cooperative(CudaDevice& device, void (*kernel)(Parameters...), int blocks, int threads,
                        std::size_t shared_bytes, std::type_identity_t<Parameters>... arguments) {
  if (shared_bytes > 0)
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes)),
          "asking for shared memory");
  void* places[] = {&arguments...};
  check(blocks == 1
            ? cudaLaunchKernel(kernel, 1, threads, places, shared_bytes, device.stream())
            : cudaLaunchCooperativeKernel(kernel, blocks, threads, places, shared_bytes, device.stream()),
        "launching a kernel");
}

inline constexpr int kElementBlock = 256;

template <class Body>
__global__ void __launch_bounds__(kElementBlock)
    each_element(const __grid_constant__ Body body, i64 count, const u64* counted) {
  if (counted != nullptr) count = static_cast<i64>(*counted);
  const i64 stride = i64{gridDim.x} * blockDim.x;
  for (i64 i = i64{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) body(i);
}

/// If `counted` is not null, the kernel reads the count from it, and `count` is only an upper bound.
template <class Body>
void for_each(Device& any, i64 count, const Body& body, const u64* counted = nullptr) {
  auto& device = static_cast<CudaDevice&>(any);
  const cudaDeviceProp& properties = device.properties();
  const i64 most = counted != nullptr ? 8 * properties.multiProcessorCount : properties.maxGridSize[0];
  launch_groups(device, each_element<Body>, std::min(divide_up(count, kElementBlock), most), 0, body, count,
                counted);
}

}  // namespace tonks::cuda
