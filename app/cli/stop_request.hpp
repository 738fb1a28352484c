#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tonks {

/// While this lives, SIGTERM, SIGINT and their like ask a run to stop, and a second SIGINT ends the process
/// at once.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  /// The name of the signal, if one has come.
  [[nodiscard]] static std::optional<std::string> signal();

 private:
  std::vector<std::pair<int, void (*)(int)>> before_;
};

/// The seconds of "23h30m", "1.5d", "90s" or, as schedulers write it, "23:30:00". Throws a UsageError.
double parse_wall_time(const std::string& text);

}  // namespace tonks
