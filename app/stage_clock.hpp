#pragma once

#include <array>
#include <vector>

#include "kernels/device.hpp"

namespace tonks {

enum class Stage { solve, move, surfaces, collide, exchange, sprint, sort, output };
inline constexpr std::array<const char*, 8> kStageNames{"solve",    "move",   "surfaces", "collide",
                                                        "exchange", "sprint", "sort",     "output"};

/// Adds up the time of each stage as the device sees it, without making the host wait.
class StageClock {
 public:
  explicit StageClock(Device& device) : device_(device) {}

  void enter(Stage stage) {
    if (!entered_.empty() && entered_.back() == stage) return;
    device_.mark();
    entered_.push_back(stage);
  }

  /// Ends the present stage, and waits for the device.
  void settle() {
    device_.mark();
    const std::vector<double> intervals = device_.take_intervals();
    for (std::size_t i = 0; i < entered_.size(); ++i) seconds_[static_cast<int>(entered_[i])] += intervals[i];
    entered_.clear();
  }

  [[nodiscard]] const std::array<double, kStageNames.size()>& seconds() const { return seconds_; }

 private:
  Device& device_;
  std::vector<Stage> entered_;
  std::array<double, kStageNames.size()> seconds_{};
};

}  // namespace tonks
