#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>

#include "kernels/backend/cuda/cuda_device.cuh"

namespace tonks::cuda {

/// The only function that passes a function object to Thrust or CUB. It uses a counting iterator, so `term`
/// receives indices and not values.
template <class T, class Term>
void sum(Device& any, i64 count, const Term& term, T* result) {
  auto& device = static_cast<CudaDevice&>(any);
  const auto terms = thrust::make_transform_iterator(thrust::counting_iterator<i64>(0), term);
  device.run_cub("summing", [&](void* space, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(space, bytes, terms, result, count, device.stream());
  });
}

}  // namespace tonks::cuda
