#pragma once

#include "kernels/diagnostics/output_points.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The sums over the particles at one node: ΣS, ΣS·v, and ΣS·v² for each component of v. S is the shape
/// function of a particle at the node.
struct NodeMoments {
  double particles;
  Vec3<double> velocity;
  Vec3<double> square;
  double work;  ///< ΣS·v·E, where E is the total electric field at the node
};

/// The kinds of MomentSums that an output needs.
std::vector<int> needed_sums(const Problem& problem, const FieldOutput& output);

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
  static i64 bytes(const Problem& problem, const FieldOutput& output);

  /// Bit k is set if sum k of MomentSums is taken. The other members of NodeMoments stay 0.
  [[nodiscard]] i64 kinds() const { return kinds_; }

  /// Computes the sums of the present step. Different species may be in different Branches.
  void take(int species, const Population& population);
  /// Adds the sums of a species at the output points to an array in device memory.
  void add_to(int species, NodeMoments* totals, i64 step, const PotentialView& potential) const;

 private:
  /// Between two pushes of a species, its sums change only by the particles that are born.
  struct OfSpecies {
    MomentSums moments;
    Buffer<WideSum> sums;
    Buffer<u64> covered;  ///< the number of slots in the sums
    /// The pushes, reorderings and alterations of the species at that time, and `exponent`.
    std::array<i64, 4> version{-1, -1, -1, 0};
    int exponent = 0;  ///< the units of the sums are 2^exponent times larger, to follow the mean weight
  };

  RunContext run_;
  OutputPoints output_points_;
  DeviceFormulas formulas_;
  std::array<FormulaView, 3> external_;  ///< the external E
  std::vector<OfSpecies> species_;
  i64 kinds_ = 0;
};

}  // namespace tonks
