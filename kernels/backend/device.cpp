#include "kernels/backend/device.hpp"

#include <algorithm>
#include <stdexcept>

namespace tonks {

void* Device::allocate(std::size_t bytes, Memory memory) {
  if (bytes == 0) return nullptr;
  void* data = allocate_raw(bytes, memory);
  if (data == nullptr) {
    const auto megabytes = [](std::size_t size) { return std::to_string(size / 1000000) + " MB"; };
    throw std::runtime_error("out of memory on " + (is_own(memory) ? name() : "the host") + ": " +
                             megabytes(bytes) + " more were needed, with " + megabytes(bytes_) +
                             " in use. Use fewer particles or cells.");
  }
  if (is_own(memory)) bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, bytes_);
  return data;
}

void Device::release(void* data, std::size_t bytes, Memory memory) noexcept {
  if (data == nullptr) return;
  free_raw(data, memory);
  if (is_own(memory)) bytes_ -= bytes;
}

}  // namespace tonks
