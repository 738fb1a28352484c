#pragma once

#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"
#include "kernels/backend/formulas.hpp"
#include "kernels/push/dynamics.hpp"

namespace tonks {

/// An external field as one species feels it: on a lattice, and scaled to half a move.
class ExternalTable {
 public:
  ExternalTable(Device& device, const Problem& problem, const Species& species, const ExternalField& field,
                double factor);

  /// Makes this the field of the move from `step`: the mean over a move's steps, centred on that one.
  void centre_on(i64 step);

  [[nodiscard]] FieldTable table() const { return {values_.data(), lattice_}; }

 private:
  Device& device_;
  const Problem& problem_;
  int steps_;  ///< that the mean is taken over
  bool steady_;
  double factor_;
  Extent lattice_;
  DeviceFormulas programs_;
  std::array<FormulaView, 3> formulas_;
  RealBuffer values_;
};

struct AddToMean {
  RealView field;
  RealView sum;
  RealView mean;
  int step;  ///< within the interval
  int steps;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const double total = field[i] + (step == 0 ? 0 : sum[i]);
    if (step + 1 < steps) return sum.set(i, total);
    mean.set(i, total / steps);
  }
};

/// The fields that move one species.
///
/// A species with a subcycle of N rests at x(mN) for the steps mN to mN + N − 1, and then moves with
/// the mean of their N fields. So it takes just the impulse that its charge gave to the others.
class GatherFields {
 public:
  /// `field` is the solver's E.
  GatherFields(Device& device, const Problem& problem, const Species& species, const void* field);

  static i64 bytes(const Problem& problem, const Species& species);

  /// Until a first mean is there, E(0) stands for it.
  void start();
  /// Takes in E(step), and returns whether the species moves in this step.
  bool take(i64 step);
  /// After a move that has led to `step`.
  void arrive_at(i64 step);

  [[nodiscard]] const void* field() const { return sum_.data() != nullptr ? mean_.data() : field_; }
  /// Of the fields so far in the interval, and of the last interval. Both are empty without a subcycle.
  [[nodiscard]] const RealBuffer& sum() const { return sum_; }
  [[nodiscard]] const RealBuffer& mean() const { return mean_; }
  [[nodiscard]] FieldTable electric() const { return electric_.table(); }
  [[nodiscard]] FieldTable magnetic() const { return magnetic_.table(); }

 private:
  Device& device_;
  const Species& species_;
  const void* field_;
  i64 size_;  ///< the numbers in `sum_` and in `mean_`
  RealBuffer sum_;
  RealBuffer mean_;
  ExternalTable electric_;
  ExternalTable magnetic_;
};

}  // namespace tonks
