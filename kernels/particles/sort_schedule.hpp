#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/portable.hpp"

namespace tonks {

/// Decides after how many moves to sort. The host learns how many strays there were only now and then,
/// so it keeps an interval and corrects it, instead of waiting for a count at every step.
class SortSchedule {
 public:
  /// `allowance` is the number of strays between two sorts at which sorting and straying cost least.
  SortSchedule(double first_guess, double allowance) : interval_(limit(first_guess)), allowance_(allowance) {}

  [[nodiscard]] i64 interval() const { return interval_; }
  [[nodiscard]] bool due() const { return age_ >= interval_; }

  void allow(double allowance) { allowance_ = allowance; }
  void moved() { ++age_; }

  void sorted() {
    last_cycle_ = age_;
    age_ = 0;
  }

  /// Takes the strays since the last sort, and those between the two last sorts.
  void observe(double since_sort, double in_last_cycle) {
    if (since_sort > 2 * allowance_) {
      interval_ = corrected(age_, since_sort);
    } else if (last_cycle_ > 0) {
      interval_ = corrected(last_cycle_, in_last_cycle);
    }
  }

 private:
  static i64 limit(double interval) { return std::llround(std::clamp(interval, 1.0, 1000.0)); }

  /// Near the best interval, the strays of a thermal plasma grow like its sixth power.
  [[nodiscard]] i64 corrected(i64 pushes, double out_of_tile) const {
    const double factor = std::pow(allowance_ / (out_of_tile + 1e-3), 1.0 / 6);
    return limit(static_cast<double>(pushes) * std::clamp(factor, 0.5, 1.5));
  }

  i64 interval_;
  double allowance_;
  i64 age_ = 0;
  i64 last_cycle_ = 0;
};

}  // namespace tonks
