#pragma once

#include <chrono>
#include <vector>

#include "kernels/backend/device.hpp"

namespace tonks::cpu {

class CpuDevice final : public Device {
 public:
  CpuDevice(int threads, const Tuning& tuning);

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] InstructionSet instruction_set() const { return instruction_set_; }

  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] std::string name() const override;
  [[nodiscard]] std::string kind() const override;
  [[nodiscard]] std::size_t free_bytes() const override;
  [[nodiscard]] std::size_t free_shared_bytes() const override;
  void fill(u32* words, i64 count, u32 value) override;
  void fill(u64* words, i64 count, u64 value) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void transfer(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes); }
  u64* staging(i64 count) override {
    staging_.resize(count);
    return staging_.data();
  }
  void mark() override { marks_.push_back(std::chrono::steady_clock::now()); }
  std::vector<double> take_intervals() override;
  void exclusive_scan(u32* values, i64 count) override;
  void rank_by_key(const u32* keys, i64 count, u32* ranks, u32* totals, i64 key_count) override;
  std::unique_ptr<Fourier> make_fourier(const Grid& grid, Precision precision, void* values) override;
  std::unique_ptr<LineFourier> make_line_fourier(const LineLayout& layout, Precision precision,
                                                 void* values) override;

 private:
  void* allocate_raw(std::size_t bytes, Memory memory) override;
  void free_raw(void* data, Memory memory) noexcept override;

  int threads_;
  InstructionSet instruction_set_;
  std::vector<std::chrono::steady_clock::time_point> marks_;
  std::vector<u64> staging_;
};

}  // namespace tonks::cpu
