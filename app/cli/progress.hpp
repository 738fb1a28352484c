#pragma once

#include <array>
#include <functional>
#include <ostream>
#include <utility>

#include "core/base/portable.hpp"

namespace tonks {

/// Shows the progress of a run: as a progress bar on a terminal, and as a few plain lines in a log.
class Progress {
 public:
  /// `columns` is the width of the terminal, or 0 for a log. `work_before` estimates the work of the steps
  /// before a step, in any unit.
  Progress(std::ostream& stream, int columns, i64 steps, std::function<double(i64)> work_before)
      : stream_(stream), columns_(columns), steps_(steps), work_before_(std::move(work_before)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Erases the bar, so that the following output starts on an empty line.
  ~Progress();

  void update(i64 step, i64 particle_steps, double seconds);

 private:
  struct Mark {
    double work = 0;
    double seconds = 0;
  };

  double seconds_left(i64 step, double seconds);

  std::ostream& stream_;
  int columns_;
  i64 steps_;
  std::function<double(i64)> work_before_;
  std::array<Mark, 2> marks_;  ///< the rate of work is measured from the first mark on
  i64 shown_step_ = 0;
  double shown_seconds_ = 0;
};

/// The width of the terminal on standard error. 0 if standard error is not a terminal that can redraw a line.
int terminal_columns();

}  // namespace tonks
