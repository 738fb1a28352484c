#pragma once

#include "kernels/diagnostics/output_points.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {

/// Sums over the particles at a node, each by its share of the node: 1, v and the squares of v's components.
struct NodeMoments {
  double particles;
  Vec3<double> velocity;
  Vec3<double> square;
  double work;  ///< the sum of v times the E of the node
};

/// Sums a species' velocities onto the distinct nodes with the weights of its charge, in SI units.
class MomentDiagnostic {
 public:
  MomentDiagnostic(const RunContext& run, const FieldOutput& output);

  static bool is_needed(const FieldOutput& output);

  static i64 bytes(const Problem& problem);

  /// Takes the sums of the present step.
  void take(const Population& population, const Synchronizer& synchronizer);
  /// Adds those at the output's points to an array in device memory.
  void add_to(NodeMoments* totals, i64 step, const PotentialView& potential) const;

  static constexpr int kSums = 7;

 private:
  RunContext run_;
  OutputPoints output_points_;
  DeviceFormulas formulas_;
  std::array<FormulaView, 3> external_;  ///< E
  int wanted_;                           ///< the first so many sums
  Buffer<u64> sums_;                     ///< in fixed point, so that their order does not matter
  Buffer<double> units_;                 ///< the counts of one unit of each sum
  Buffer<VelocitySums> velocity_sums_;
};

}  // namespace tonks
