#pragma once

#include "kernels/diagnostics/output_points.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {

/// The sums over the particles at one node: ΣS, ΣS·v, and ΣS·v² for each component of v. S is the shape
/// function of a particle at the node.
struct NodeMoments {
  double particles;
  Vec3<double> velocity;
  Vec3<double> square;
  double work;  ///< ΣS·v·E, where E is the total electric field at the node
};

/// The velocity moments of a species on the distinct nodes, in SI units. The sums use x(n) and v(n), and the
/// same shape function S as the deposit. FieldDiagnostic computes from the sums:
///   the mean velocity     u = ΣS·v/ΣS,
///   the temperature       T_i = m·(ΣS·v_i²/ΣS − u_i²), for each component i,
///   the current density   J = q·w·ΣS·v/V,
///   the power density     J·E.
/// Here w is the weight of the species, and V is the volume of the node.
class MomentDiagnostic {
 public:
  MomentDiagnostic(const RunContext& run, const FieldOutput& output);

  static bool is_needed(const FieldOutput& output);

  static i64 bytes(const Problem& problem);

  /// Computes the sums of the present step.
  void take(const Population& population, const Synchronizer& synchronizer);
  /// Adds the sums at the output points to an array in device memory.
  void add_to(NodeMoments* totals, i64 step, const PotentialView& potential) const;

  static constexpr int kSums = 7;

 private:
  RunContext run_;
  OutputPoints output_points_;
  DeviceFormulas formulas_;
  std::array<FormulaView, 3> external_;  ///< the external E
  int wanted_;                           ///< only the first `wanted_` sums are computed
  Buffer<u64> sums_;      ///< in fixed point, so that the order of the additions does not matter
  Buffer<double> units_;  ///< the fixed-point counts per SI unit, for each sum
  Buffer<VelocitySums> velocity_sums_;
};

}  // namespace tonks
