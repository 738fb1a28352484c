#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/base/enum_names.hpp"
#include "kernels/backend/device.hpp"

namespace tonks {

/// The parts of a run whose time is reported, with their names in run.json.
enum class Timer {
  solve,
  push,
  surfaces,
  collide,
  exchange,
  persistent,
  resample,
  sort,
  output,
  pairs,
  gases
};
inline constexpr auto kTimerNames = std::to_array<Named<Timer>>({{Timer::solve, "solve"},
                                                                 {Timer::push, "move"},
                                                                 {Timer::surfaces, "surfaces"},
                                                                 {Timer::collide, "collide"},
                                                                 {Timer::exchange, "exchange"},
                                                                 {Timer::persistent, "sprint"},
                                                                 {Timer::resample, "resample"},
                                                                 {Timer::sort, "sort"},
                                                                 {Timer::output, "output"},
                                                                 {Timer::pairs, "pairs"},
                                                                 {Timer::gases, "gases"}});

/// Accumulates the device time of each part, without making the host wait.
///
/// A mark costs a GPU several microseconds, and ends a graph. So a GPU times the parts of a step only in a
/// sample of the steps. The time of the other steps is divided among the parts in the same proportions.
class StageClock {
 public:
  explicit StageClock(Device& device) : device_(device) {}

  /// Call this before the first `enter_in_step` of a step.
  void begin_step(bool is_long) {
    // The interval is prime, so that the sample sees every phase of a sub-cycle or an output.
    constexpr int kInterval = 61;
    always_ = is_long || !device_.is_gpu();
    timed_ = always_ || steps_++ % kInterval == 1;
    if (!timed_) mark({});
  }
  /// Enters a part that most steps have.
  void enter_in_step(Timer timer) { mark(timed_ ? Part{timer, !always_} : Part{}); }
  /// Enters a part that is always timed.
  void enter(Timer timer) { mark({timer}); }

  /// Ends the present part, and waits for the device.
  void settle() {
    device_.mark();
    const std::vector<double> intervals = device_.take_intervals();
    for (std::size_t i = 0; i < entered_.size(); ++i) {
      const auto [timer, is_sample] = entered_[i];
      (timer ? seconds_[static_cast<int>(*timer)] : untimed_) += intervals[i];
      if (!is_sample || !timer) continue;
      samples_[static_cast<int>(*timer)] += intervals[i];
      sampled_ += intervals[i];
    }
    entered_.clear();
  }

  [[nodiscard]] double seconds(Timer timer) const {
    const double share = sampled_ > 0           ? samples_[static_cast<int>(timer)] / sampled_
                         : timer == Timer::push ? 1
                                                : 0;
    return seconds_[static_cast<int>(timer)] + share * untimed_;
  }

 private:
  struct Part {
    std::optional<Timer> timer;  ///< nothing for a step outside the sample
    bool is_sample = false;

    bool operator==(const Part&) const = default;
  };

  void mark(const Part& part) {
    if (!entered_.empty() && entered_.back() == part) return;
    device_.mark();
    entered_.push_back(part);
  }

  Device& device_;
  std::vector<Part> entered_;
  i64 steps_ = 0;
  bool always_ = true;
  bool timed_ = true;
  std::array<double, kTimerNames.size()> seconds_{};
  std::array<double, kTimerNames.size()> samples_{};
  double sampled_ = 0;
  double untimed_ = 0;
};

}  // namespace tonks
