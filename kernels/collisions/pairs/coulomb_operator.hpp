#pragma once

#include "kernels/collisions/pairs/coulomb_kernels.hpp"

namespace tonks {

/// Launches the kernels of the Coulomb collisions, and owns their work space.
class CoulombOperator {
 public:
  explicit CoulombOperator(const RunContext& run) : run_(run) {}

  static i64 bytes(const RunContext& run);

  /// `lists` and `depositor` are those of the two species.
  void collide(const CoulombCollisions& collisions, const std::array<CellListView, 2>& lists,
               const Depositor& depositor, i64 step);

 private:
  RunContext run_;
  Buffer<double> strengths_;
  Buffer<CoulombSums> sums_;
};

}  // namespace tonks
