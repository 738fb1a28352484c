// All kernel launches of Tonks go through this file.
#pragma once

#include <algorithm>
#include <mutex>

#include "kernels/backend/cuda/cuda_device.cuh"

namespace tonks::cuda {

/// A kernel that calls this function may start before its predecessor has ended. The function returns when
/// the results of the predecessor are visible. Until then, it loads the `arguments` of the kernel into the
/// constant cache.
template <class Arguments>
__device__ __forceinline__ void await_predecessor([[maybe_unused]] const Arguments& arguments) {
#if __CUDA_ARCH__ >= 900
  u32 touched = 0;
#pragma unroll
  for (std::size_t at = 0; at < sizeof(Arguments); at += 64)
    touched ^= reinterpret_cast<const u32*>(&arguments)[at / 4];
  if (touched == 0x9e3779b9U) __nanosleep(1);  // keeps the loads
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Guards the limits of the kernels' shared memory, which hold for the whole process.
inline std::mutex shared_limit_mutex;

/// Also allows the kernel this much shared memory. Its limit only grows, so that simulations in other threads
/// keep theirs.
template <class Kernel>
const KernelFacts& facts_of(CudaDevice& device, Kernel kernel, std::size_t shared_bytes) {
  const auto* entry = reinterpret_cast<const void*>(kernel);
  KernelFacts& facts = device.facts(entry, shared_bytes);
  if (facts.threads > 0) return facts;
  const std::scoped_lock lock(shared_limit_mutex);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, entry), "loading a kernel");
  facts.can_await = attributes.ptxVersion >= 90;
  if (shared_bytes > static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes))
    check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes)),
          "asking for shared memory");
  int blocks = 0;
  check(cudaOccupancyMaxPotentialBlockSize(&blocks, &facts.threads, kernel, shared_bytes), "sizing a block");
  if (facts.threads == 0)
    throw std::runtime_error("a kernel needs more resources than " + device.name() + " has");
  return facts;
}

struct LaunchShape {
  i64 blocks;
  int threads =
      0;  ///< 0 selects the block size with the highest occupancy, within the kernel's __launch_bounds__
  std::size_t shared_bytes = 0;
  bool awaits = false;  ///< whether the kernel begins with `await_predecessor`
};

/// The shape of a kernel that begins with `await_predecessor`.
inline LaunchShape awaiting(i64 blocks, int threads) { return {blocks, threads, 0, true}; }

/// Queues `kernel(arguments…)`.
template <class... Parameters>
void launch(CudaDevice& device, void (*kernel)(Parameters...), const LaunchShape& shape,
            const std::type_identity_t<Parameters>&... arguments) {
  if (shape.blocks == 0) return;
  if (shape.blocks > device.properties().maxGridSize[0])
    throw std::runtime_error("too many blocks for one launch");
  const KernelFacts& facts = facts_of(device, kernel, shape.shared_bytes);
  device.queue().add({reinterpret_cast<const void*>(kernel), static_cast<unsigned>(shape.blocks),
                      static_cast<unsigned>(shape.threads > 0 ? shape.threads : facts.threads),
                      static_cast<unsigned>(shape.shared_bytes), shape.awaits && facts.can_await},
                     {std::as_bytes(std::span(&arguments, 1))...});
}

/// A cooperative launch: all blocks run at the same time, so they can wait for each other. The caller gives
/// the block size for which the kernel is written, and has called `facts_of` with the largest `shared_bytes`.
template <class... Parameters>
void launch_cooperative(CudaDevice& device, void (*kernel)(Parameters...), int blocks, int threads,
                        std::size_t shared_bytes, std::type_identity_t<Parameters>... arguments) {
  void* places[] = {&arguments...};
  const auto* entry = reinterpret_cast<const void*>(kernel);  // CUDA 12.0 to 12.4 take no other type
  check(blocks == 1
            ? cudaLaunchKernel(entry, 1, threads, places, shared_bytes, device.stream())
            : cudaLaunchCooperativeKernel(entry, blocks, threads, places, shared_bytes, device.stream()),
        "launching a kernel");
}

inline constexpr int kElementBlock = 256;

template <class Body>
__global__ void __launch_bounds__(kElementBlock)
    each_element(const __grid_constant__ Body body, i64 count, const u64* counted) {
  await_predecessor(body);
  if (counted != nullptr) count = static_cast<i64>(*counted);
  const i64 stride = i64{gridDim.x} * blockDim.x;
#pragma unroll 1
  for (i64 i = i64{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) body(i);
}

/// If `counted` is not null, the kernel reads the count from it, and `count` is only an upper bound.
template <class Body>
void for_each(Device& any, i64 count, const Body& body, const u64* counted = nullptr) {
  auto& device = static_cast<CudaDevice&>(any);
  const cudaDeviceProp& properties = device.properties();
  const i64 most = counted != nullptr ? (count > 1 << 22 ? 8 : 1) * properties.multiProcessorCount
                                      : properties.maxGridSize[0];
  launch(device, each_element<Body>, awaiting(std::min(divide_up(count, kElementBlock), most), kElementBlock),
         body, counted != nullptr ? 0 : count, counted);
}

}  // namespace tonks::cuda
