#include "app/choose_device.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/error.hpp"
#include "io/text.hpp"
#include "kernels/devices.hpp"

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

/// Without a device, the description is the reason.
ChosenDevice first_usable_gpu(const Tuning& tuning) {
  const GpuCount gpus = count_gpus();
  std::string cause = gpus.why_none;
  for (int index = 0; index < gpus.count; ++index) {
    try {
      return take_gpu(index, tuning);
    } catch (const UsageError& error) {
      cause = error.what();
    }
  }
  return {nullptr, "no GPU is usable: " + cause};
}

}  // namespace

ChosenDevice choose_device(const std::string& request, int threads, const Tuning& tuning) {
  if (request == "cpu") return take_cpu(threads, tuning);
  if (request == "auto" || request == "gpu") {
    ChosenDevice gpu = first_usable_gpu(tuning);
    if (gpu.device) {
      if (request == "auto") gpu.description += ", the first usable GPU";
      return gpu;
    }
    if (request == "gpu") throw UsageError(gpu.description + ". Use --device cpu to run without one.");
    ChosenDevice cpu = take_cpu(threads, tuning);
    cpu.description += ", because " + gpu.description;
    return cpu;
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
