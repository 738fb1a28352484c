#pragma once

#include "kernels/collisions/pairs/coulomb_kernels.hpp"

namespace tonks {

/// Launches the kernels of the Coulomb collisions, and owns their work space.
class CoulombOperator {
 public:
  explicit CoulombOperator(const RunContext& run);

  static i64 bytes(const RunContext& run);

  /// `lists` has an entry for each species. `part` is that of GatheredParticles::gather.
  void collide(const CoulombCollisions& collisions, const std::vector<VelocityList>& lists,
               const Depositor& depositor, i64 step, int part);

  /// Whether most particles had too large a deflection in a recent pass. Waits for the device.
  [[nodiscard]] bool is_too_coarse(const CoulombCollisions& collisions) const;

  void serialize(Archive& archive);

 private:
  template <class Real>
  void collide_in(const CoulombCollisions& collisions, const std::vector<VelocityList>& lists,
                  const Depositor& depositor, i64 step, u64* census);
  [[nodiscard]] i64 index_of(const CoulombCollisions& collisions) const {
    return &collisions - run_.problem.coulomb.data();
  }

  RunContext run_;
  Buffer<double> strengths_;
  Buffer<CoulombSums> sums_;
  Buffer<u64> censuses_;  ///< see CoulombStrength; the same on all ranks
};

}  // namespace tonks
