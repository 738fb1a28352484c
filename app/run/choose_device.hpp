#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/backend/devices.hpp"
#include "kernels/parallel/communicator.hpp"

namespace tonks {

struct ChosenDevice {
  std::unique_ptr<Device> device;
  std::string description;  ///< which device it is and, for "auto", why it was chosen
};

/// The default number of threads of a rank. It is OMP_NUM_THREADS, or else the rank's part of the cores and
/// of the CPU quota. All ranks must call this function.
int choose_threads(Communicator& ranks = Communicator::serial());

/// Opens "auto", "cpu", "gpu" or "gpu:N". Only "auto" uses the CPU if no GPU is usable. `turn` is the index
/// of the rank on its cluster node, and distributes the ranks over the usable GPUs. Throws a UsageError.
ChosenDevice choose_device(const std::string& request, int threads, const Tuning& tuning = {}, int turn = 0);

/// The CPU, with the reason why "auto" has chosen it.
ChosenDevice cpu_because(const std::string& reason, int threads, const Tuning& tuning = {});

/// Tries the GPUs in cyclic order, starting at `turn`. `open` opens a GPU by its index, or throws a
/// UsageError. If no GPU is usable, the device is null and the description gives the reason.
ChosenDevice take_gpu_in_turn(const GpuCount& gpus, int turn, const std::function<ChosenDevice(int)>& open);

}  // namespace tonks
