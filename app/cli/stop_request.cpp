#include "app/cli/stop_request.hpp"

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

struct Signal {
  int number;
  const char* name;
};

constexpr std::array<Signal, 6> kSignals{{{SIGTERM, "SIGTERM"},
                                          {SIGINT, "SIGINT"},
                                          {SIGUSR1, "SIGUSR1"},
                                          {SIGUSR2, "SIGUSR2"},
                                          {SIGXCPU, "SIGXCPU"},
                                          {SIGHUP, "SIGHUP"}}};

// A signal handler can access only global variables.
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
  const auto handle = [this](int number, void (*handler)(int)) {
    before_.emplace_back(number, std::signal(number, handler));
  };
  for (const Signal& signal : kSignals) {
    handle(signal.number, note_signal);
    if (signal.number == SIGHUP && before_.back().second == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // nohup
  }
  handle(SIGXFSZ, SIG_IGN);  // so that a file size limit gives a write error, as a full disk does
}

StopRequest::~StopRequest() {
  for (const auto& [number, handler] : before_) std::signal(number, handler);
}

std::optional<std::string> StopRequest::signal() {
  for (const Signal& signal : kSignals) {
    if (signal.number == received) return signal.name;
  }
  return std::nullopt;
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
