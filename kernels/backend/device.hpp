// The interface that a back end implements. The other code in kernels/ is written once for all back ends.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/precision.hpp"
#include "core/grid/grid.hpp"
#include "kernels/backend/tuning.hpp"

namespace tonks {

/// Unnormalised FFTs between a real grid and the half of its spectrum with kx ≥ 0.
class Fourier {
 public:
  virtual ~Fourier() = default;

  /// The size of the spectrum. A row may be padded to more than cells/2 + 1 elements.
  [[nodiscard]] virtual Extent modes() const = 0;
  /// Pairs of real and imaginary parts.
  [[nodiscard]] virtual void* spectrum() = 0;
  virtual void forward() = 0;
  /// Overwrites the spectrum.
  virtual void backward() = 0;
};

/// Unnormalised forward 1D FFTs of many lines of complex numbers, in place.
class LineFourier {
 public:
  /// The number of lines must be a multiple of kBatch.
  static constexpr int kBatch = 8;

  virtual ~LineFourier() = default;
  virtual void run() = 0;
};

struct LineLayout {
  int length;
  int lines;
  bool interleaved;  ///< false: each line is contiguous in memory

  [[nodiscard]] int stride() const { return interleaved ? lines : 1; }
  [[nodiscard]] int distance() const { return interleaved ? 1 : length; }
};

/// `staging` is host memory into which the device copies at full speed (pinned memory, for a GPU).
enum class Memory { device, staging };

/// The threads of a CPU, or one GPU. The device does its work in the order of the calls. A call may return
/// before its work is complete.
class Device {
 public:
  explicit Device(const Tuning& tuning) : tuning_(tuning) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// Devices of the same kind give bitwise identical results.
  [[nodiscard]] virtual std::string kind() const { return name(); }
  /// Distinguishes the devices of one machine.
  [[nodiscard]] virtual u64 serial() const { return 0; }
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;
  /// The free memory for all processes that use the device.
  [[nodiscard]] virtual std::size_t free_shared_bytes() const { return free_bytes(); }
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }

  /// Call this before using the device from another thread, or after other code has used another GPU.
  virtual void make_current() const {}

  void* allocate(std::size_t bytes, Memory memory);
  void release(void* data, std::size_t bytes, Memory memory) noexcept;

  /// Remembers the copy of an object of the host, so that all who need it share one copy.
  std::weak_ptr<void>& shared_copy(const void* original) { return shared_copies_[original]; }

  virtual void fill(u32* words, i64 count, u32 value) = 0;
  virtual void fill(u64* words, i64 count, u64 value) = 0;
  /// Copies within the device.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Copies between host and device, in either direction. Returns when the copy is complete.
  virtual void transfer(void* to, const void* from, std::size_t bytes) = 0;
  /// Copies from ordinary host memory to the device. Returns when `from` may change, which can be before the
  /// copy is complete.
  virtual void upload(void* to, const void* from, std::size_t bytes) { transfer(to, from, bytes); }

  // See Branches.
  virtual void fork() {}
  virtual void branch() {}
  virtual void join() {}

  /// Starts the queued work. A GPU is fastest if the same sequences of calls lie between the calls of this
  /// function.
  virtual void submit() {}
  /// Returns when all queued work is complete.
  virtual void wait() {}
  /// Returns `count` words of Memory::staging. They are valid until the next call.
  virtual u64* staging(i64 count) = 0;

  /// Records the time at which the work queued so far is complete.
  virtual void mark() = 0;
  /// Waits for the device. Returns the seconds between successive marks, for the marks since the last call.
  virtual std::vector<double> take_intervals() = 0;

  /// Exclusive prefix sum: replaces each value by the sum of the values before it.
  virtual void exclusive_scan(u32* values, i64 count) = 0;
  /// The counting pass of a counting sort. The m elements that have the same key get the `ranks` 0 to m − 1,
  /// in any order. Adds m to `totals[key]`.
  virtual void rank_by_key(const u32* keys, i64 count, u32* ranks, u32* totals, i64 key_count) = 0;

  virtual std::unique_ptr<Fourier> make_fourier(const Grid& grid, Precision precision, void* values) = 0;
  virtual std::unique_ptr<LineFourier> make_line_fourier(const LineLayout& layout, Precision precision,
                                                         void* values) = 0;

 private:
  /// Returns null if there is not enough memory.
  virtual void* allocate_raw(std::size_t bytes, Memory memory) = 0;
  virtual void free_raw(void* data, Memory memory) noexcept = 0;

  [[nodiscard]] bool is_own(Memory memory) const { return memory == Memory::device || !is_gpu(); }

  Tuning tuning_;
  std::map<const void*, std::weak_ptr<void>> shared_copies_;

  std::size_t bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

/// Marks sequences of calls that a device may run at the same time. No branch may write what another branch
/// reads or writes, except by atomic operations. Each branch sees the work before the constructor, and the
/// work after the destructor sees all branches.
class Branches {
 public:
  explicit Branches(Device& device) : device_(device) { device.fork(); }
  Branches(const Branches&) = delete;
  Branches& operator=(const Branches&) = delete;
  ~Branches() { device_.join(); }

  /// Ends the present branch, and begins another.
  void next() { device_.branch(); }

 private:
  Device& device_;
};

}  // namespace tonks
