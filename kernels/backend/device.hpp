// What a back end supplies. Everything else in kernels/ is written once for all of them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/precision.hpp"
#include "core/grid/grid.hpp"
#include "kernels/backend/tuning.hpp"

namespace tonks {

/// Unnormalised transforms between a real grid and the half of its spectrum with kx ≥ 0.
class Fourier {
 public:
  virtual ~Fourier() = default;

  /// The size of the spectrum. Rows may be padded past cells/2 + 1.
  [[nodiscard]] virtual Extent modes() const = 0;
  /// Pairs of real and imaginary parts.
  [[nodiscard]] virtual void* spectrum() = 0;
  virtual void forward() = 0;
  /// Destroys the spectrum.
  virtual void backward() = 0;
};

/// Unnormalised forward transforms of lines of complex numbers, in place.
class LineFourier {
 public:
  /// The number of lines is a multiple of this.
  static constexpr int kBatch = 8;

  virtual ~LineFourier() = default;
  virtual void run() = 0;
};

struct LineLayout {
  int length;
  int lines;
  bool interleaved;  ///< false: one line after another

  [[nodiscard]] int stride() const { return interleaved ? lines : 1; }
  [[nodiscard]] int distance() const { return interleaved ? 1 : length; }
};

/// `staging` is host memory that the device copies into at full speed.
enum class Memory { device, staging };

/// A CPU's threads or one GPU. Work is done in the order in which it is asked for, but perhaps later.
class Device {
 public:
  explicit Device(const Tuning& tuning) : tuning_(tuning) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// Devices of one kind give the same bits.
  [[nodiscard]] virtual std::string kind() const { return name(); }
  /// Tells the devices of one machine apart.
  [[nodiscard]] virtual u64 serial() const { return 0; }
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;
  /// For all the processes that use it.
  [[nodiscard]] virtual std::size_t free_shared_bytes() const { return free_bytes(); }
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }

  void* allocate(std::size_t bytes, Memory memory);
  void release(void* data, std::size_t bytes, Memory memory) noexcept;

  virtual void fill(u32* words, i64 count, u32 value) = 0;
  virtual void fill(u64* words, i64 count, u64 value) = 0;
  /// Within the device.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Between host and device, either way. Returns when the bytes are there.
  virtual void transfer(void* to, const void* from, std::size_t bytes) = 0;

  /// Returns when the work asked for so far is done.
  virtual void wait() {}
  /// So many words of Memory::staging, which are good until the next call.
  virtual u64* staging(i64 count) = 0;

  /// Notes the moment at which the work asked for so far is done.
  virtual void mark() = 0;
  /// Waits for the device, and returns the seconds between the marks made since the last call.
  virtual std::vector<double> take_intervals() = 0;

  /// Replaces each value by the sum of those before it.
  virtual void exclusive_scan(u32* values, i64 count) = 0;
  /// Numbers the elements of each key from 0 in any order, and adds their number to `totals[key]`.
  virtual void rank_by_key(const u32* keys, i64 count, u32* ranks, u32* totals, i64 key_count) = 0;

  virtual std::unique_ptr<Fourier> make_fourier(const Grid& grid, Precision precision, void* values) = 0;
  virtual std::unique_ptr<LineFourier> make_line_fourier(const LineLayout& layout, Precision precision,
                                                         void* values) = 0;

 private:
  /// Null if there is no room.
  virtual void* obtain(std::size_t bytes, Memory memory) = 0;
  virtual void give_back(void* data, Memory memory) noexcept = 0;

  [[nodiscard]] bool is_own(Memory memory) const { return memory == Memory::device || !is_gpu(); }

  Tuning tuning_;

  std::size_t bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

}  // namespace tonks
