#pragma once

#include "kernels/backend/buffer.hpp"

namespace tonks {

/// The device stores up to this many rows of the history, so that a step does not wait for a copy to the
/// host.
inline constexpr i64 kRowsPerBatch = 256;

/// One stage's values for a batch of rows of the history, in device memory. Each row has `width` values.
template <class T>
class RowBuffer {
 public:
  RowBuffer(Device& device, i64 width)
      : device_(&device), width_(width), values_(device, kRowsPerBatch * width) {}

  static i64 bytes(i64 width) { return kRowsPerBatch * width * i64{sizeof(T)}; }

  [[nodiscard]] T* row(i64 index) const { return values_.data() + index * width_; }
  void clear() { values_.clear(); }

  /// Copies a device array into row `index`, starting at element `first` of the row.
  void store(i64 index, const Buffer<T>& values, i64 first = 0) const {
    if (values.size() > 0) device_->copy(row(index) + first, values.data(), values.size() * sizeof(T));
  }

  /// Writes whole rows from the host, starting at row `index`.
  void upload(i64 index, const std::vector<T>& rows) const {
    if (!rows.empty()) device_->upload(row(index), rows.data(), rows.size() * sizeof(T));
  }

  void repeat(i64 from, i64 to) const {
    if (from != to && width_ > 0) device_->copy(row(to), row(from), width_ * sizeof(T));
  }

  /// Returns the first `rows` rows, one after another. Waits for the device.
  [[nodiscard]] std::vector<T> download(i64 rows) const { return values_.download(rows * width_); }

 private:
  Device* device_;
  i64 width_;
  Buffer<T> values_;
};

}  // namespace tonks
