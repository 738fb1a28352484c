#include "kernels/push/mover.hpp"

namespace tonks {

std::unique_ptr<Mover> make_mover(Device& device, const KernelVariant& variant) {
  if (device.tuning().reference_mover) return make_reference_mover(device);
#ifdef TONKS_HAS_CUDA
  if (device.is_gpu() && variant.general && !has_general_gpu_mover(variant.dimensions, variant.shape))
    return make_reference_mover(device);
  if (device.is_gpu()) return cuda::make_tuned_mover(device, variant);
#endif
  return cpu::make_tuned_mover(device, variant);
}

}  // namespace tonks
