#pragma once

#include <array>
#include <vector>

#include "core/base/enum_names.hpp"
#include "kernels/backend/device.hpp"

namespace tonks {

/// The parts of a run whose time is reported, with their names in run.json.
enum class Timer { solve, push, surfaces, collide, exchange, persistent, sort, output };
inline constexpr auto kTimerNames = std::to_array<Named<Timer>>({{Timer::solve, "solve"},
                                                                 {Timer::push, "move"},
                                                                 {Timer::surfaces, "surfaces"},
                                                                 {Timer::collide, "collide"},
                                                                 {Timer::exchange, "exchange"},
                                                                 {Timer::persistent, "sprint"},
                                                                 {Timer::sort, "sort"},
                                                                 {Timer::output, "output"}});

/// Accumulates the device time of each part, without making the host wait.
class StageClock {
 public:
  explicit StageClock(Device& device) : device_(device) {}

  void enter(Timer timer) {
    if (!entered_.empty() && entered_.back() == timer) return;
    device_.mark();
    entered_.push_back(timer);
  }

  /// Ends the present part, and waits for the device.
  void settle() {
    device_.mark();
    const std::vector<double> intervals = device_.take_intervals();
    for (std::size_t i = 0; i < entered_.size(); ++i) seconds_[static_cast<int>(entered_[i])] += intervals[i];
    entered_.clear();
  }

  [[nodiscard]] double seconds(Timer timer) const { return seconds_[static_cast<int>(timer)]; }

 private:
  Device& device_;
  std::vector<Timer> entered_;
  std::array<double, kTimerNames.size()> seconds_{};
};

}  // namespace tonks
