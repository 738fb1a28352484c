// Arrays in a device's memory.
#pragma once

#include <bit>
#include <memory>
#include <type_traits>
#include <vector>

#include "core/base/precision.hpp"
#include "kernels/backend/device.hpp"

namespace tonks {

/// An array on a device. Its elements are not initialised. It is safe to destroy a buffer while queued work
/// still uses it.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Device& device, i64 size, Memory memory = Memory::device)
      : data_(static_cast<T*>(device.allocate(size * sizeof(T), memory)), Release{&device, size, memory}) {}
  Buffer(Device& device, const std::vector<T>& values) : Buffer(device, std::ssize(values)) {
    if (!values.empty()) device.transfer(data(), values.data(), values.size() * sizeof(T));
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] i64 size() const { return data_ ? data_.get_deleter().size : 0; }

  void fill(T value) {
    using Word = std::conditional_t<sizeof(T) == 4, u32, u64>;
    if (data_) device().fill(reinterpret_cast<Word*>(data()), size(), std::bit_cast<Word>(value));
  }

  /// Sets all bits to zero, from element `first` on.
  void clear(i64 first = 0) const {
    static_assert(sizeof(T) % 4 == 0);
    if (first < size())
      device().fill(reinterpret_cast<u32*>(data() + first), (size() - first) * sizeof(T) / 4, 0U);
  }

  /// Waits for the device.
  [[nodiscard]] std::vector<T> download(i64 count) const {
    std::vector<T> values(count);
    if (count > 0) device().transfer(values.data(), data(), count * sizeof(T));
    return values;
  }
  [[nodiscard]] std::vector<T> download() const { return download(size()); }

 private:
  struct Release {
    Device* device;
    i64 size;
    Memory memory;
    void operator()(T* data) const { device->release(data, size * sizeof(T), memory); }
  };

  [[nodiscard]] Device& device() const { return *data_.get_deleter().device; }

  std::unique_ptr<T, Release> data_{nullptr, Release{}};
};

/// Returns a work space of at least `size` elements. If the buffer must grow, it loses its contents.
template <class T>
T* grown(Device& device, Buffer<T>& buffer, i64 size) {
  if (buffer.size() < size) {
    buffer = {};
    buffer = Buffer<T>(device, size + size / 8);
  }
  return buffer.data();
}

/// Returns `size` zeros at the start of a buffer, which grows if necessary.
template <class T>
T* zeros(Device& device, Buffer<T>& buffer, i64 size) {
  device.fill(grown(device, buffer, size), size, T{0});
  return buffer.data();
}

/// An array of floats or doubles. The precision is chosen at run time.
class RealBuffer {
 public:
  RealBuffer() = default;
  RealBuffer(Device& device, i64 size, Precision precision, Memory memory = Memory::device)
      : words_(device, size * (bytes_of(precision) / 4), memory), precision_(precision) {}

  [[nodiscard]] void* data() const { return words_.data(); }
  [[nodiscard]] RealView view() const { return {data(), precision_}; }
  [[nodiscard]] std::size_t bytes() const { return 4 * words_.size(); }

  void clear(i64 first = 0) { words_.clear(first * (bytes_of(precision_) / 4)); }

 private:
  Buffer<u32> words_;
  Precision precision_ = Precision::float32;
};

}  // namespace tonks
