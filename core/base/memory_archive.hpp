#pragma once

#include <cstring>
#include <map>

#include "core/base/archive.hpp"

namespace tonks {

/// An Archive in host memory. It saves until `rewind` is called, and it restores from then on.
class MemoryArchive final : public Archive {
 public:
  void rewind() { restores_ = true; }

  /// Saves all arrays into another archive.
  void copy_to(Archive& other) {
    for (auto& [name, array] : arrays_) {
      other.open(name, array.element, array.count());
      other.transfer(0, array.count(), array.bytes.data());
    }
  }

  [[nodiscard]] bool restores() const override { return restores_; }

  std::optional<i64> open(const std::string& name, Element element, i64 count) override {
    if (!restores_) arrays_[name] = {element, std::vector<char>(count * bytes_of(element))};
    const auto found = arrays_.find(name);
    if (found == arrays_.end()) return std::nullopt;
    open_ = &found->second;
    return open_->count();
  }

  void transfer(i64 first, i64 count, void* data) override {
    void* own = open_->bytes.data() + first * bytes_of(open_->element);
    std::memcpy(restores_ ? data : own, restores_ ? own : data, count * bytes_of(open_->element));
  }

 private:
  struct Array {
    Element element;
    std::vector<char> bytes;

    [[nodiscard]] i64 count() const { return std::ssize(bytes) / bytes_of(element); }
  };

  std::map<std::string, Array> arrays_;
  Array* open_ = nullptr;
  bool restores_ = false;
};

}  // namespace tonks
