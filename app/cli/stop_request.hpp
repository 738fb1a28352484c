#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tonks {

/// During the lifetime of this object, SIGTERM, SIGINT and similar signals ask the run to stop. A second
/// SIGINT ends the process immediately.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  /// The name of the signal, if a signal has been received.
  [[nodiscard]] static std::optional<std::string> signal();

 private:
  std::vector<std::pair<int, void (*)(int)>> before_;
};

/// Converts "23h30m", "1.5d", "90s" or a time in a format of Slurm, such as "1-00:00:00", to seconds. Throws
/// a UsageError.
double parse_wall_time(const std::string& text);

}  // namespace tonks
