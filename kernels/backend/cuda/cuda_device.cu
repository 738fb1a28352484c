#include <cub/device/device_scan.cuh>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "kernels/backend/cuda/cufft_library.cuh"
#include "kernels/backend/cuda/launch.cuh"
#include "kernels/backend/devices.hpp"

namespace tonks {
namespace cuda {
namespace {

__global__ void nothing() {}

/// Each thread writes 16 bytes.
template <class Word>
struct Fill {
  static constexpr int kWords = 16 / sizeof(Word);

  Word* words;
  i64 count;
  Word value;

  __device__ void operator()(i64 i) const {
    Word* own = words + i * kWords;
    std::array<Word, kWords> all;
    for (Word& word : all) word = value;
    if ((i + 1) * kWords <= count && reinterpret_cast<std::uintptr_t>(own) % 16 == 0) {
      *reinterpret_cast<uint4*>(own) = std::bit_cast<uint4>(all);
      return;
    }
    for (int k = 0; k < kWords && i * kWords + k < count; ++k) own[k] = value;
  }
};

struct CopyWords {
  u32* to;
  const u32* from;

  __device__ void operator()(i64 i) const { to[i] = from[i]; }
};

/// Throws if this build contains no code that the GPU can run.
void require_kernel_image(const cudaDeviceProp& properties) {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, nothing);
  if (status == cudaSuccess) return;
  cudaGetLastError();
  const std::string architecture = std::to_string(10 * properties.major + properties.minor);
  throw UsageError(std::string(properties.name) + " (architecture " + architecture +
                   ") cannot run this build, which is for " TONKS_CUDA_ARCHITECTURES ": " +
                   cudaGetErrorString(status) +
                   ". Build again with -DCMAKE_CUDA_ARCHITECTURES=" + architecture);
}

}  // namespace

CudaDevice::CudaDevice(int index, const Tuning& tuning) : Device(tuning), index_(index) {
  check(cudaGetDeviceProperties(&properties_, index), "asking about a GPU");
  if (const cudaError_t status = cudaSetDevice(index); status != cudaSuccess) {
    cudaGetLastError();
    throw UsageError(name() + " cannot be opened: " + cudaGetErrorString(status));
  }
  require_kernel_image(properties_);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  stream_.reset(stream);
  queue_.emplace(stream, tuning);
}

void CudaDevice::make_current() const { check(cudaSetDevice(index_), "selecting a GPU"); }

u64 CudaDevice::serial() const {
  return fingerprint_of({properties_.uuid.bytes, sizeof properties_.uuid.bytes});
}

std::size_t CudaDevice::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for free memory");
  return free;
}

void* CudaDevice::allocate_raw(std::size_t bytes, Memory memory) {
  void* data = nullptr;
  const cudaError_t status =
      memory == Memory::device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating memory");
  return data;
}

// Freeing memory waits for the device. It fails only after an earlier error, and another call reports that
// error.
void CudaDevice::free_raw(void* data, Memory memory) noexcept {
  queue_->try_submit();
  memory == Memory::device ? cudaFree(data) : cudaFreeHost(data);
}

void CudaDevice::fill(u32* words, i64 count, u32 value) {
  for_each(*this, divide_up(count, Fill<u32>::kWords), Fill<u32>{words, count, value});
}

void CudaDevice::fill(u64* words, i64 count, u64 value) {
  for_each(*this, divide_up(count, Fill<u64>::kWords), Fill<u64>{words, count, value});
}

void CudaDevice::copy(void* to, const void* from, std::size_t bytes) {
  // A kernel can be a part of a graph.
  const bool aligned =
      (reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) | bytes) % 4 == 0;
  if (aligned && bytes <= 1 << 24)
    return for_each(*this, static_cast<i64>(bytes / 4),
                    CopyWords{static_cast<u32*>(to), static_cast<const u32*>(from)});
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
}

void CudaDevice::transfer(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
  wait();
}

// CUDA copies pageable memory into its own buffer before the call returns.
void CudaDevice::upload(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "copying");
}

void CudaDevice::wait() { check(cudaStreamSynchronize(stream()), "running kernels"); }

u64* CudaDevice::staging(i64 count) {
  if (count > staging_.size()) staging_ = Buffer<u64>(*this, count, Memory::staging);
  return staging_.data();
}

void CudaDevice::mark() {
  if (marks_ == events_.size()) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "making an event");
    events_.emplace_back(event, cudaEventDestroy);
  }
  check(cudaEventRecord(events_[marks_++].get(), stream()), "recording an event");
}

std::vector<double> CudaDevice::take_intervals() {
  wait();
  std::vector<double> seconds;
  for (std::size_t i = 1; i < marks_; ++i) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events_[i - 1].get(), events_[i].get()), "reading a timer");
    seconds.push_back(1e-3 * milliseconds);
  }
  marks_ = 0;
  return seconds;
}

void CudaDevice::exclusive_scan(u32* values, i64 count) {
  run_cub("scanning", [&](void* space, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(space, bytes, values, count, stream());
  });
}

}  // namespace cuda

GpuCount count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return {count, ""};
  cudaGetLastError();
  int driver = 0;
  cuda::check(cudaDriverGetVersion(&driver), "asking for the driver");
  const std::string cause = driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status);
  return {0, cause + " (this build is for CUDA " + std::to_string(CUDART_VERSION / 1000) +
                 " and architecture " TONKS_CUDA_ARCHITECTURES ", set by CMAKE_CUDA_ARCHITECTURES)"};
}

std::unique_ptr<Device> open_gpu(int index, const Tuning& tuning) {
  const GpuCount gpus = count_gpus();
  if (gpus.count == 0) throw UsageError(gpus.why_none);
  if (index >= gpus.count) {
    throw UsageError("there is no GPU " + std::to_string(index) +
                     ": the last is gpu:" + std::to_string(gpus.count - 1));
  }
#if CUDART_VERSION < 12040  // see toolchain.cmake
  int driver = 0;
  cuda::check(cudaDriverGetVersion(&driver), "asking for the driver");
  if (driver < 12040)
    throw UsageError(
        "this build needs a driver for CUDA 12.4 or later. Update the driver, or build with CUDA 12.4");
#endif
  cuda::cufft_symbol("cufftCreate");  // throws if cuFFT is missing, because the GPU is then not usable
  return std::make_unique<cuda::CudaDevice>(index, tuning);
}

}  // namespace tonks
