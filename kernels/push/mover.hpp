// A mover gathers the field, pushes the particles and deposits their charge, all in one pass.
#pragma once

#include <memory>

#include "kernels/backend/device.hpp"
#include "kernels/particles/tiling.hpp"
#include "kernels/push/dynamics.hpp"
#include "kernels/push/moment_sums.hpp"
#include "kernels/push/velocity_sums.hpp"

namespace tonks {

/// One pass of a mover over one species.
struct PushTask {
  Dynamics dynamics;
  ParticleView particles;
  Tiling tiling;
  WorkList work;
  /// The mover lists here the particles that may hit a surface. Such a particle gets v(n + ½), stays at x(n),
  /// and is not deposited. ParticleBoundaries completes its push.
  u32* boundary_candidates;
  u64* boundary_candidate_count;
  u64* out_of_tile;             ///< counts the sorted particles that were deposited outside their window
  bool advance;                 ///< false: take sums, and change nothing else
  VelocitySums* velocity_sums;  ///< null if no row of the history is due
  VelocitySumRange sum_range;
  MomentSums moments;  ///< taken only by a pass that neither advances nor takes the velocity sums
};

/// All movers give bitwise identical results. Read reference_mover.cpp first.
class Mover {
 public:
  virtual ~Mover() = default;

  /// The tiles with which this mover is fastest, for a number of particles.
  [[nodiscard]] virtual TileShape tile_shape(i64 particles) const = 0;
  virtual void run(const PushTask& task) = 0;
};

/// The GPU kernels for weights with a higher-order shape in 3D would take long to compile, for a rare case.
/// The reference mover takes their place.
constexpr bool has_general_gpu_mover(int dimensions, int shape) { return dimensions < 3 || shape == 1; }

/// Returns the tuned mover of the device, or the reference mover if the Tuning of the device requests it.
std::unique_ptr<Mover> make_mover(Device& device, const KernelVariant& variant);

std::unique_ptr<Mover> make_reference_mover(Device& device);
namespace cpu {
std::unique_ptr<Mover> make_tuned_mover(Device& device, const KernelVariant& variant);
}
namespace cuda {
std::unique_ptr<Mover> make_tuned_mover(Device& device, const KernelVariant& variant);
}

}  // namespace tonks
