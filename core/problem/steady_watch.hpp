#pragma once

#include <deque>

#include "core/problem/controller.hpp"
#include "core/problem/cycles.hpp"

namespace tonks {

/// Looks for the steady state of `time.until` in the rows of cycles.csv.
class SteadyWatch {
 public:
  explicit SteadyWatch(const Problem& problem);

  void add(const std::vector<double>& row, const std::vector<Controller>& controllers);
  /// The period after which the state was steady, or 0.
  [[nodiscard]] i64 settled() const { return settled_; }

  void serialize(Archive& archive);

 private:
  static constexpr i64 kLongestWindow = 4;  ///< in units of SteadyStop::over

  [[nodiscard]] std::vector<double> recent(const std::string& name, i64 windows = 1) const;
  [[nodiscard]] bool has_settled(const CycleColumn& column) const;
  [[nodiscard]] bool is_on_target(const Control& control, const StudyStatus::OfControl& status) const;

  const Problem& problem_;
  std::vector<CycleColumn> columns_;
  std::vector<std::deque<double>> window_;  ///< the last values of each column
  i64 settled_ = 0;
};

}  // namespace tonks
