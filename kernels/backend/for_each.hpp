// Parallel loops that call a function object on the CPU or on a GPU. In a CUDA build, nvcc must compile every
// file that includes this header. So put such a file into a CUDA unit in kernels/CMakeLists.txt.
#pragma once

#include "core/grid/grid.hpp"
#include "kernels/backend/cpu/threads.hpp"
#include "kernels/backend/device.hpp"

#if defined(__CUDACC__)
#include "kernels/backend/cuda/launch.cuh"
#elif defined(TONKS_HAS_CUDA)
#error "this file launches kernels, so it must be compiled as CUDA"
#endif

namespace tonks {

/// Calls `body(i)` once for each i from 0 to count − 1, in no particular order.
template <class Body>
void for_each(Device& device, i64 count, const Body& body) {
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::for_each(device, count, body);
#endif
  cpu::for_ranges(device, count, [&body](i64 first, i64 last) {
    const Body own = body;  // no store can alias a local copy, so its members stay in registers
    for (i64 i = first; i < last; ++i) own(i);
  });
}

/// `for_each` for a body that runs for every particle. A CPU uses AVX2 and FMA if it has them.
template <class Body>
void for_each_vectorized(Device& device, i64 count, const Body& body) {
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::for_each(device, count, body);
#endif
  cpu::for_ranges_avx2(device, count, [&body](i64 first, i64 last) {
    const Body own = body;
    for (i64 i = first; i < last; ++i) own(i);
  });
}

/// `for_each` for a count that is in device memory. `most` is an upper bound of the count. The host does not
/// wait for the device.
template <class Body>
void for_each_counted(Device& device, const u64* count, [[maybe_unused]] i64 most, const Body& body) {
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::for_each(device, most, body, count);
#endif
  for_each(device, static_cast<i64>(*count), body);
}

template <class Body>
struct AtPoint {
  Extent extent;
  Body body;

  TONKS_HOST_DEVICE auto operator()(i64 i) const { return body(extent.point(static_cast<int>(i)), i); }
};

/// Calls `body(point, index)` once for each point of an extent.
template <class Body>
void for_each_point(Device& device, const Extent& extent, const Body& body) {
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::for_each(device, extent.count(), AtPoint<Body>{extent, body});
#endif
  cpu::for_ranges(device, extent.count(), [&](i64 first, i64 last) {
    const Body own = body;
    for (i64 i = first; i < last;) {
      Index3 point = extent.point(static_cast<int>(i));
      for (; i < last && point[0] < extent.points[0]; ++i, ++point[0]) own(point, i);
    }
  });
}

}  // namespace tonks
