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

}  // namespace tonks
