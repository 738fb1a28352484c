#pragma once

#include <memory>
#include <string>

#include "kernels/device.hpp"

namespace tonks {

struct ChosenDevice {
  std::unique_ptr<Device> device;
  std::string description;  ///< which it is and, for "auto", why
};

/// Opens "auto", "cpu", "gpu" or "gpu:N". Only "auto" falls back on the CPU. Throws a UsageError.
ChosenDevice choose_device(const std::string& request, int threads, const Tuning& tuning = {});

}  // namespace tonks
