#pragma once

#include <ostream>

#include "core/base/portable.hpp"

namespace tonks {

/// Shows the progress of a run: as a progress bar on a terminal, and as a few plain lines in a log.
class Progress {
 public:
  /// `columns` is the width of the terminal, or 0 for a log.
  Progress(std::ostream& stream, int columns, i64 steps)
      : stream_(stream), columns_(columns), steps_(steps) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Erases the bar, so that the following output starts on an empty line.
  ~Progress();

  void update(i64 step, i64 particle_steps, double seconds);

 private:
  std::ostream& stream_;
  int columns_;
  i64 steps_;
  i64 shown_step_ = 0;
  double shown_seconds_ = 0;
};

/// The width of the terminal on standard error. 0 if standard error is not a terminal that can redraw a line.
int terminal_columns();

}  // namespace tonks
