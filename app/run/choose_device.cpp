#include "app/run/choose_device.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"
#include "kernels/backend/cpu_quota.hpp"

namespace tonks {
namespace {

ChosenDevice take_gpu(int index, const Tuning& tuning) {
  std::unique_ptr<Device> device = open_gpu(index, tuning);
  std::string description = fmt::format("gpu:{}, {}", index, device->name());
  return {std::move(device), std::move(description)};
}

ChosenDevice take_cpu(int threads, const Tuning& tuning) {
  std::unique_ptr<Device> device = open_cpu(threads, tuning);
  std::string description = "cpu, " + device->name();
  return {std::move(device), std::move(description)};
}

}  // namespace

int choose_threads(Communicator& ranks) {
  const int threads = default_threads(ranks.on_node(own_cores()));
  const cpu::CpuQuota quota = cpu::cpu_quota();
  const std::vector<cpu::CpuQuota> neighbours = ranks.on_node(quota);
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return threads;
  return cpu::threads_within_quota(threads, quota, neighbours);
}

ChosenDevice take_gpu_in_turn(const GpuCount& gpus, int turn, const std::function<ChosenDevice(int)>& open) {
  std::string cause = gpus.why_none;
  // Opening a GPU uses some of its memory. So a rank tries another GPU only if its own GPU fails.
  for (int tried = 0; tried < gpus.count; ++tried) {
    try {
      return open((turn + tried) % gpus.count);
    } catch (const UsageError& error) {
      cause = error.what();
    }
  }
  return {nullptr, "no GPU is usable: " + cause};
}

ChosenDevice cpu_because(const std::string& reason, int threads, const Tuning& tuning) {
  ChosenDevice cpu = take_cpu(threads, tuning);
  cpu.description += ", because " + reason;
  return cpu;
}

ChosenDevice choose_device(const std::string& request, int threads, const Tuning& tuning, int turn) {
  if (request == "cpu") return take_cpu(threads, tuning);
  if (request == "auto" || request == "gpu") {
    ChosenDevice gpu =
        take_gpu_in_turn(count_gpus(), turn, [&](int index) { return take_gpu(index, tuning); });
    if (gpu.device) {
      if (request == "auto") gpu.description += ", the first usable GPU";
      return gpu;
    }
    if (request == "gpu") throw UsageError(gpu.description + ". Use --device cpu to run without one.");
    return cpu_because(gpu.description, threads, tuning);
  }
  int index = -1;
  const char* end = request.data() + request.size();
  if (!request.starts_with("gpu:") || std::from_chars(request.data() + 4, end, index).ptr != end ||
      index < 0) {
    throw UsageError(fmt::format(
        "unknown device '{}'. Use auto, cpu, gpu or gpu:N; `tonks devices` lists them.", printable(request)));
  }
  try {
    return take_gpu(index, tuning);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} is not usable: {}.", request, error.what()));
  }
}

}  // namespace tonks
