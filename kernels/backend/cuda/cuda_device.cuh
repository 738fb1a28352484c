#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/backend/buffer.hpp"
#include "kernels/backend/cuda/launch_queue.cuh"
#include "kernels/backend/device.hpp"

namespace tonks::cuda {

/// What is known of a kernel, for one size of its shared memory.
struct KernelFacts {
  int threads = 0;         ///< the block size with the highest occupancy
  bool can_await = false;  ///< whether it was compiled for a GPU on which `await_predecessor` has an effect
};

/// One GPU. All work goes through one stream, so each stage sees the results of the stage before it.
class CudaDevice final : public Device {
 public:
  CudaDevice(int index, const Tuning& tuning);

  /// For work that does not go through the queue. Submits the queue first.
  cudaStream_t stream() {
    submit();
    return stream_.get();
  }
  LaunchQueue& queue() { return *queue_; }
  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }

  /// The number of blocks that run at the same time, if two fit on a multiprocessor. A few places stay free
  /// for the small kernels of other branches.
  [[nodiscard]] i64 wave() const { return std::max(2 * properties_.multiProcessorCount - 8, 1); }
  /// The dynamic shared memory of a block with which two blocks fit on a multiprocessor.
  [[nodiscard]] i64 shared_bytes_of_two() const {
    constexpr i64 kReserved = 2048;
    return static_cast<i64>(
               std::min(properties_.sharedMemPerMultiprocessor / 2, properties_.sharedMemPerBlockOptin)) -
           kReserved;
  }

  /// A cache, which launch.cuh fills.
  KernelFacts& facts(const void* kernel, std::size_t shared_bytes) { return facts_[{kernel, shared_bytes}]; }

  /// Runs a CUB algorithm. `call(space, bytes)` is called twice: first to get the size of the work space, and
  /// then to run the algorithm.
  template <class Call>
  void run_cub(const char* doing, const Call& call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes), doing);
    if (static_cast<i64>(bytes) > work_space_.size()) {
      work_space_ = Buffer<char>(*this, std::max<i64>(static_cast<i64>(bytes), 1 << 16));
    }
    check(call(work_space_.data(), bytes), doing);
  }

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override { return properties_.name; }
  [[nodiscard]] u64 serial() const override;
  void make_current() const override;
  [[nodiscard]] std::size_t free_bytes() const override;
  void fill(u32* words, i64 count, u32 value) override;
  void fill(u64* words, i64 count, u64 value) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void transfer(void* to, const void* from, std::size_t bytes) override;
  void fork() override { queue_->fork(); }
  void branch() override { queue_->branch(); }
  void join() override { queue_->join(); }
  void submit() override { queue_->submit(); }
  void upload(void* to, const void* from, std::size_t bytes) override;
  void wait() override;
  u64* staging(i64 count) override;
  void mark() override;
  std::vector<double> take_intervals() override;
  void exclusive_scan(u32* values, i64 count) override;
  void rank_by_key(const u32* keys, i64 count, u32* ranks, u32* totals, i64 key_count) override;
  std::unique_ptr<Fourier> make_fourier(const Grid& grid, Precision precision, void* values) override;
  std::unique_ptr<LineFourier> make_line_fourier(const LineLayout& layout, Precision precision,
                                                 void* values) override;

 private:
  void* allocate_raw(std::size_t bytes, Memory memory) override;
  void free_raw(void* data, Memory memory) noexcept override;

  int index_;
  cudaDeviceProp properties_{};
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::optional<LaunchQueue> queue_;
  std::vector<std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>> events_;
  std::size_t marks_ = 0;
  std::map<std::pair<const void*, std::size_t>, KernelFacts> facts_;
  Buffer<char> work_space_;
  Buffer<u64> staging_;
};

}  // namespace tonks::cuda
