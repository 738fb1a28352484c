#include "app/cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "io/text/strings.hpp"

namespace tonks {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

int terminal_columns() {
  const char* kind = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) return 0;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

Progress::~Progress() {
  if (columns_ > 0) stream_ << kClearLine << std::flush;
}

/// Uses the rate of the last 10 to 20 % of the time, because a plasma can grow.
double Progress::seconds_left(i64 step, double seconds) {
  const Mark now{work_before_(step), seconds};
  if (seconds >= 1.1 * marks_[1].seconds && now.work > marks_[1].work) marks_ = {marks_[1], now};
  return (work_before_(steps_) - now.work) * (seconds - marks_[0].seconds) / (now.work - marks_[0].work);
}

void Progress::update(i64 step, i64 particle_steps, double seconds) {
  if (step == 0) return;
  const double left = seconds_left(step, seconds);
  const double waited = seconds - shown_seconds_;
  const bool another_tenth = 10 * step / steps_ > 10 * shown_step_ / steps_;
  if (columns_ > 0 ? waited < 0.1 && shown_step_ > 0 : waited < (another_tenth ? 1 : 600)) return;
  shown_step_ = step;
  shown_seconds_ = seconds;

  const double done = static_cast<double>(step) / static_cast<double>(steps_);
  std::string text =
      fmt::format("{:3} %  step {}/{}  {:.2e} particle-steps/s  {} left", 100 * step / steps_, step, steps_,
                  static_cast<double>(particle_steps) / seconds, duration_text(left));
  if (columns_ == 0) {
    stream_ << text << '\n';
    return;
  }
  // The width of the bar must not depend on the length of the text, which changes between updates.
  const int width = std::min(40, columns_ - 60 - 2 * static_cast<int>(std::to_string(steps_).size()));
  if (width >= 5)
    text = fmt::format("[{:{}}]{}", std::string(static_cast<std::size_t>(done * width), '#'), width, text);
  stream_ << kClearLine << text.substr(0, columns_ - 1) << std::flush;
}

}  // namespace tonks
