#pragma once

#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"
#include "kernels/backend/formulas.hpp"
#include "kernels/push/dynamics.hpp"

namespace tonks {

/// An external field, tabulated on a lattice for one species. The values are multiplied by `factor`, which is
/// q·dt/2m in the units of the push.
class ExternalTable {
 public:
  ExternalTable(Device& device, const Problem& problem, const Species& species, const ExternalField& field,
                double factor);

  /// Tabulates the field for the push that starts at `step`. The table holds the time average over one
  /// sub-cycle, centred on `step`.
  void centre_on(i64 step);

  [[nodiscard]] FieldTable table() const { return {values_.data(), lattice_, components_}; }

 private:
  Device& device_;
  const Problem& problem_;
  int steps_;  ///< the number of steps in the time average
  bool steady_;
  double factor_;
  Extent lattice_;
  int components_ = 0;  ///< see FieldTable
  DeviceFormulas programs_;
  std::array<FormulaView, 3> formulas_;
  RealBuffer values_;
};

struct AddToMean {
  RealView field;
  RealView sum;
  RealView mean;
  int step;  ///< the index of the step within the sub-cycle
  int steps;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const double total = field[i] + (step == 0 ? 0 : sum[i]);
    if (step + 1 < steps) return sum.set(i, total);
    mean.set(i, total / steps);
  }
};

/// The fields that the push of one species gathers.
///
/// A species with a sub-cycle of N steps stays at x(mN) during the steps mN to mN + N − 1. It is then pushed
/// with the time average of the N fields of these steps. So the species receives exactly the opposite of the
/// impulse that its charge gave to the other species.
class GatherFields {
 public:
  /// `field` is the solver's E.
  GatherFields(Device& device, const Problem& problem, const Species& species, const void* field);

  static i64 bytes(const Problem& problem, const Species& species);

  /// Initialises the time average with E(0), which is used until the first sub-cycle is complete.
  void start();
  /// Adds E(step) to the time average.
  void accumulate(i64 step);
  /// Updates the external fields, after a push has advanced the species to `step`.
  void update_external(i64 step);

  [[nodiscard]] const void* field() const { return sum_.data() != nullptr ? mean_.data() : field_; }
  /// The sum of E over the present sub-cycle so far, and the time average of E over the last sub-cycle. Both
  /// arrays are empty without sub-cycling.
  [[nodiscard]] const RealBuffer& sum() const { return sum_; }
  [[nodiscard]] const RealBuffer& mean() const { return mean_; }
  [[nodiscard]] FieldTable electric() const { return electric_.table(); }
  [[nodiscard]] FieldTable magnetic() const { return magnetic_.table(); }

 private:
  Device& device_;
  const Species& species_;
  const void* field_;
  i64 size_;  ///< the number of elements of `sum_` and of `mean_`
  RealBuffer sum_;
  RealBuffer mean_;
  ExternalTable electric_;
  ExternalTable magnetic_;
};

}  // namespace tonks
