// Finding and opening devices.
#pragma once

#include <bitset>
#include <memory>
#include <string>

#include "kernels/backend/device.hpp"

namespace tonks {

/// The cores that this process may use.
using CoreSet = std::bitset<1024>;
CoreSet own_cores();

/// One thread for each core of this process. `neighbours` lists the cores of each process of this run on this
/// machine, including this process. A core that k processes may use counts as 1/k.
int default_threads(const std::vector<CoreSet>& neighbours = {});

std::unique_ptr<Device> open_cpu(int threads, const Tuning& tuning = {});

/// The number of GPUs and, if it is 0, the reason.
struct GpuCount {
  int count = 0;
  std::string why_none;
};
GpuCount count_gpus();

/// Throws a UsageError that names the cause if this build cannot use that GPU.
std::unique_ptr<Device> open_gpu(int index, const Tuning& tuning = {});

}  // namespace tonks
