#include "app/stop_request.hpp"

#include <atomic>
#include <charconv>

#include "core/error.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

/// The last is ignored, so that a limit on the size of files is an error like a full disk.
constexpr std::array kSignals{SIGTERM, SIGINT, SIGUSR1, SIGXFSZ};

// A handler can reach nothing but globals.
std::atomic<int> received;
std::atomic<int> interrupts;

void note_signal(int number) {
  received = number;
  if (number != SIGINT || interrupts++ == 0) return;
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

}  // namespace

StopRequest::StopRequest() {
  received = interrupts = 0;
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    action.sa_handler = kSignals[i] == SIGXFSZ ? SIG_IGN : note_signal;
    sigaction(kSignals[i], &action, &before_[i]);
  }
}

StopRequest::~StopRequest() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before_[i], nullptr);
}

std::optional<std::string> StopRequest::signal() {
  const int number = received;
  if (number == 0) return std::nullopt;
  return number == SIGTERM ? "SIGTERM" : number == SIGINT ? "SIGINT" : "SIGUSR1";
}

double parse_wall_time(const std::string& text) {
  const std::vector<std::string> clock = split(text, ':');
  const std::string spelt =
      clock.size() == 3 ? clock[0] + "h" + clock[1] + "m" + clock[2] + "s" : lower_case(text);
  constexpr std::string_view kUnits = "dhms";
  constexpr std::array kSeconds{86400, 3600, 60, 1};
  double seconds = 0;
  std::size_t unit = 0;
  const char* end = spelt.data() + spelt.size();
  for (const char* at = spelt.data(); at < end; ++unit) {
    double number = -1;
    at = std::from_chars(at, end, number, std::chars_format::fixed).ptr;
    unit = at < end ? kUnits.find(*at++, unit) : std::string_view::npos;
    if (!(number >= 0) || unit == std::string_view::npos) {
      seconds = 0;
      break;
    }
    seconds += number * kSeconds.at(unit);
  }
  if (seconds > 0) return seconds;
  throw UsageError(printable("--max-wall-time is '" + text +
                             "'. Write a time above 0 with its units, such as 23h30m, 90s or 23:30:00."));
}

}  // namespace tonks
