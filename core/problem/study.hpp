// What a run does from one period to the next: it waits for a steady state, and it controls constants.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// The run waits for a steady state, averages over some periods, and stops. Problem::steps is its limit.
struct SteadyStop {
  double tolerance = 0.01;  ///< the largest relative change within `over` periods
  i64 over = 100;
  i64 then = 100;
};

/// How a held column responds to a change of the constant; see Controller.
struct ControlResponse {
  double slope = 0;     ///< 0 while it is unknown
  i64 is_relative = 0;  ///< whether `slope` is that of the logarithm of the column
  i64 block = 2;        ///< the periods between two changes
};

/// Adjusts a constant of the deck, until a column of cycles.csv has a value.
struct Control {
  std::string name;
  std::string constant;
  std::string hold;
  double target = 0;
  double first = 0;  ///< the value of the constant at t = 0
  double low = 0;
  double high = 0;
  /// The formulas read this parameter, and a Simulation changes it. So the copies of a Problem with a control
  /// serve only one Simulation at a time.
  std::shared_ptr<double> value{};
  ControlResponse response{};  ///< it is known at t = 0 if the run starts from a run with this control

  [[nodiscard]] std::string key() const { return "control." + name; }
  /// Whether the constant changes by factors. Otherwise it changes by parts of its range.
  [[nodiscard]] bool is_logarithmic() const { return low * high > 0; }
};

/// What a run knows about its steady state and its controls.
struct StudyStatus {
  struct OfControl {
    bool is_measuring;
    bool has_given_up;
    bool is_at_limit;
  };

  i64 settled = 0;  ///< the period after which the state was steady, or 0
  std::vector<OfControl> controls{};
};

}  // namespace tonks
