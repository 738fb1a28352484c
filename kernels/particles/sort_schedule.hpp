#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/portable.hpp"

namespace tonks {

/// Chooses the number of pushes between two sorts. Reading the count of out-of-tile particles in every step
/// would make the host wait for the device. So the schedule uses an interval, and corrects the interval
/// whenever a count is available.
class SortSchedule {
 public:
  /// `allowance` is the number of out-of-tile pushes between two sorts that minimises the total cost of sorts
  /// and out-of-tile pushes.
  SortSchedule(double first_guess, double allowance) : interval_(limit(first_guess)), allowance_(allowance) {}

  [[nodiscard]] i64 interval() const { return interval_; }
  [[nodiscard]] bool due() const { return age_ >= interval_; }

  void allow(double allowance) { allowance_ = allowance; }
  void count_push() { ++age_; }

  void sorted() {
    last_cycle_ = age_;
    age_ = 0;
  }

  /// The arguments count the out-of-tile pushes since the last sort, and between the last two sorts.
  void observe(double since_sort, double in_last_cycle) {
    if (since_sort > 2 * allowance_) {
      interval_ = corrected(age_, since_sort);
    } else if (last_cycle_ > 0) {
      interval_ = corrected(last_cycle_, in_last_cycle);
    }
  }

 private:
  static i64 limit(double interval) { return std::llround(std::clamp(interval, 1.0, 1000.0)); }

  /// In a thermal plasma, near the best interval, the number of out-of-tile pushes grows as interval⁶.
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
