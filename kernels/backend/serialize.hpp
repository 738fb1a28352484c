// Saves device arrays to an Archive, and restores them.
#pragma once

#include <algorithm>

#include "core/base/archive.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// Arrays are copied in parts of this many elements, so that the host needs little memory.
inline constexpr i64 kArchivePart = 1 << 21;

/// For an array that is the same on every rank.
inline bool serialize(Archive& archive, const std::string& name, Device& device, Element element, void* data,
                      i64 count, bool needed = true) {
  if (!archive.open_exactly(name, element, count, needed)) return false;

  std::vector<char> part(std::min(count, kArchivePart) * bytes_of(element));
  for (i64 first = 0; first < count; first += kArchivePart) {
    const i64 size = std::min(kArchivePart, count - first);
    char* place = static_cast<char*>(data) + first * bytes_of(element);
    if (!archive.restores()) device.transfer(part.data(), place, size * bytes_of(element));
    archive.transfer(first, size, part.data());
    if (archive.restores()) device.transfer(place, part.data(), size * bytes_of(element));
  }
  return true;
}

template <class T>
bool serialize(Archive& archive, const std::string& name, Device& device, const Buffer<T>& buffer,
               bool needed = true) {
  static_assert(sizeof(T) % 8 == 0);
  return serialize(archive, name, device, Archive::kElement<T>, buffer.data(),
                   buffer.size() * i64{sizeof(T) / 8}, needed);
}

inline Element real_element(Precision precision) {
  return precision == Precision::float32 ? Element::real32 : Element::real64;
}

inline bool serialize(Archive& archive, const std::string& name, Device& device, const RealBuffer& buffer,
                      bool needed = true) {
  const Precision precision = buffer.view().precision;
  return serialize(archive, name, device, real_element(precision), buffer.data(),
                   static_cast<i64>(buffer.bytes()) / bytes_of(precision), needed);
}

}  // namespace tonks
