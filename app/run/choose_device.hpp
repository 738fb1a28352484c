#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/backend/devices.hpp"

namespace tonks {

struct ChosenDevice {
  std::unique_ptr<Device> device;
  std::string description;  ///< which device it is and, for "auto", why it was chosen
};

/// Opens "auto", "cpu", "gpu" or "gpu:N". Only "auto" uses the CPU if no GPU is usable. `turn` is the index
/// of the rank on its cluster node, and distributes the ranks over the usable GPUs. Throws a UsageError.
ChosenDevice choose_device(const std::string& request, int threads, const Tuning& tuning = {}, int turn = 0);

/// Tries the GPUs in cyclic order, starting at `turn`. `open` opens a GPU by its index, or throws a
/// UsageError. If no GPU is usable, the device is null and the description gives the reason.
ChosenDevice take_gpu_in_turn(const GpuCount& gpus, int turn, const std::function<ChosenDevice(int)>& open);

}  // namespace tonks
