#pragma once

#include <cuda_runtime.h>

#include <map>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "kernels/backend/buffer.hpp"
#include "kernels/backend/device.hpp"

namespace tonks::cuda {

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears a non-sticky error, so that the next call does not report it again
  throw std::runtime_error(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
}

/// One GPU. All work goes through one stream, so each stage sees the results of the stage before it.
class CudaDevice final : public Device {
 public:
  CudaDevice(int index, const Tuning& tuning);

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }

  /// The cached block size that gives a kernel the highest occupancy. It is 0 until launch.cuh computes it.
  int& block_size(const void* kernel, std::size_t shared_bytes) {
    return block_sizes_[{kernel, shared_bytes}];
  }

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
  [[nodiscard]] std::size_t free_bytes() const override;
  void fill(u32* words, i64 count, u32 value) override;
  void fill(u64* words, i64 count, u64 value) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void transfer(void* to, const void* from, std::size_t bytes) override;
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

  cudaDeviceProp properties_{};
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::vector<std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>> events_;
  std::size_t marks_ = 0;
  std::map<std::pair<const void*, std::size_t>, int> block_sizes_;
  Buffer<char> work_space_;
  Buffer<u64> staging_;
};

}  // namespace tonks::cuda
