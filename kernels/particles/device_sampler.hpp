#pragma once

#include "core/problem/velocity_tables.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// Makes the tables of a Distribution available to a device.
class DeviceSampler {
 public:
  DeviceSampler(Device& device, const Distribution& distribution) : tables_(distribution.tables.get()) {
    if (tables_ == nullptr || !device.is_gpu()) return;
    std::weak_ptr<void>& known = device.shared_copy(tables_);
    copy_ = std::static_pointer_cast<Buffer<double>>(known.lock());
    if (!copy_) known = copy_ = std::make_shared<Buffer<double>>(device, tables_->values);
  }

  static i64 bytes(const Distribution& distribution) {
    return distribution.tables ? 8 * std::ssize(distribution.tables->values) : 0;
  }

  [[nodiscard]] VelocitySampler view() const {
    return tables_ == nullptr ? VelocitySampler{}
                              : tables_->sampler(copy_ ? copy_->data() : tables_->values.data());
  }

 private:
  const VelocityTables* tables_;
  std::shared_ptr<Buffer<double>> copy_;  ///< a GPU has one copy for a species and all its ambient sides
};

}  // namespace tonks
