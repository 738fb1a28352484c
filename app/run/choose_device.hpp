#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/backend/devices.hpp"

namespace tonks {

struct ChosenDevice {
  std::unique_ptr<Device> device;
  std::string description;  ///< which it is and, for "auto", why
};

/// Opens "auto", "cpu", "gpu" or "gpu:N". Only "auto" falls back on the CPU. The ranks of a node take its
/// usable GPUs each in its `turn`. Throws a UsageError.
ChosenDevice choose_device(const std::string& request, int threads, const Tuning& tuning = {}, int turn = 0);

/// The same choice among so many GPUs, which `open` opens by number or refuses with a UsageError. Without a
/// device, the description is the reason.
ChosenDevice take_gpu_in_turn(const GpuCount& gpus, int turn, const std::function<ChosenDevice(int)>& open);

}  // namespace tonks
