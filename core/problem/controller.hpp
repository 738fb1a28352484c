// A proportional-integral (PI) controller that tunes itself.
//
// It works with the position x, which is ln|u| for a constant u that changes by factors, and 2·u/(high − low)
// otherwise. The held column is y. The controller changes x once in each block of periods.
//
// 1. To measure the response, it sets x ± 0.1 for 16 blocks, with the signs of the Thue–Morse sequence.
//    These signs cancel the drift of a plasma that is still settling. Each group of four blocks gives an
//    estimate of the slope dy/dx. If the four estimates disagree, the measurement is repeated with blocks of
//    twice the length.
// 2. With the error e = (target − y)/slope, each block then adds
//      Δx = 0.3·g·(e − e_last) + 0.15·g²·e.
//    The slope is that of one block. So these gains are stable for a first-order lag of any duration, from a
//    power that responds at once to a capacitor that integrates. The factor g ≤ 1 falls whenever e changes
//    its sign (Kesten, Ann. Math. Stat. 29, 41). So the noise of y moves x only a little.
#pragma once

#include <array>

#include "core/base/archive.hpp"
#include "core/problem/study.hpp"

namespace tonks {

class Controller {
 public:
  explicit Controller(const Control& control);

  /// The value of the constant for the next period.
  [[nodiscard]] double value() const;
  /// Takes the value of the held column in the period that has ended.
  void add(double held);

  [[nodiscard]] StudyStatus::OfControl status() const;
  [[nodiscard]] const ControlResponse& response() const { return response_; }
  /// `value` without the perturbation.
  [[nodiscard]] double centre() const { return value_at(position_); }

  void serialize(Archive& archive);

 private:
  [[nodiscard]] double position_of(double value) const;
  [[nodiscard]] double value_at(double position) const;
  [[nodiscard]] double perturbation() const;
  void measure(double held);
  void judge_slopes();
  void correct(double held);

  const Control* control_;
  double lowest_;
  double highest_;
  double position_;
  ControlResponse response_;
  i64 periods_;  ///< of the measurement, or of the present block
  double sum_ = 0;
  std::array<double, 4> slopes_{};
  i64 opposite_ = 0;  ///< the samples of the measurement that lack the sign of the target
  double gain_ = 1;
  double last_error_ = 0;
  double last_change_ = 0;
  i64 blocks_at_limit_ = 0;
};

}  // namespace tonks
