// Replaces the CUDA back end in a build without CUDA.
#include "core/base/error.hpp"
#include "kernels/backend/devices.hpp"

namespace tonks {

GpuCount count_gpus() {
  return {0, "this build has no CUDA support. Build again with nvcc on the PATH and -DTONKS_CUDA=ON"};
}

std::unique_ptr<Device> open_gpu(int /*index*/, const Tuning& /*tuning*/) {
  throw UsageError(count_gpus().why_none);
}

}  // namespace tonks
