// Finding and opening devices.
#pragma once

#include <memory>
#include <string>

#include "kernels/device.hpp"

namespace tonks {

/// One for each core that the process may use, where a core that several ranks may use counts for a part.
int default_threads(Ranks& ranks = Ranks::alone());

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
