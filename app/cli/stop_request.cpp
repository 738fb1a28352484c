#include "app/cli/stop_request.hpp"

#include <array>
#include <atomic>
#include <csignal>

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

}  // namespace tonks
