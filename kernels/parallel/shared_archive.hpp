#pragma once

#include "core/base/archive.hpp"
#include "kernels/parallel/communicator.hpp"

namespace tonks {

/// Gives all ranks access to the archive of the first rank. In a restore, the first rank reads the data and
/// broadcasts it. In a save, only the first rank writes.
class SharedArchive final : public Archive {
 public:
  /// `file` is null on all ranks except the first.
  SharedArchive(Communicator& ranks, Archive* file, bool restores)
      : ranks_(ranks), file_(file), restores_(restores) {}

  [[nodiscard]] bool restores() const override { return restores_; }

  std::optional<i64> open(const std::string& name, Element element, i64 count) override {
    element_ = element;
    i64 found = file_ != nullptr ? file_->open(name, element, count).value_or(-1) : count;
    if (restores_) ranks_.broadcast(found);
    return found >= 0 ? std::optional(found) : std::nullopt;
  }

  void transfer(i64 first, i64 count, void* data) override {
    if (file_ != nullptr) file_->transfer(first, count, data);
    if (restores_) ranks_.broadcast(data, count * bytes_of(element_));
  }

 private:
  Communicator& ranks_;
  Archive* file_;
  bool restores_;
  Element element_{};
};

}  // namespace tonks
