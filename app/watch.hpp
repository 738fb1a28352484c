#pragma once

#include <functional>
#include <set>
#include <string>

#include "core/history_row.hpp"
#include "core/problem.hpp"

namespace tonks {

/// Warns, once for each cause, of what shows only while a run goes on.
class Watch {
 public:
  Watch(const Problem& problem, std::function<void(const std::string&)> warn)
      : problem_(problem), warn_(std::move(warn)) {}

  /// For each row of the history.
  void look(const HistoryRow& row);

 private:
  void look_at_collisions(const HistoryRow& row, int index);
  void warn_once(const std::string& key, int cause, i64 step, const std::string& finding);

  const Problem& problem_;
  std::function<void(const std::string&)> warn_;
  std::set<std::pair<std::string, int>> warned_;
  HistoryRow last_;
};

}  // namespace tonks
