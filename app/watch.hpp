#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/archive.hpp"
#include "core/history_row.hpp"
#include "core/problem.hpp"

namespace tonks {

/// Warns, once for each cause, of what shows only while a run goes on, and ends one that has become nonsense.
class Watch {
 public:
  Watch(const Problem& problem, std::function<void(const std::string&)> warn)
      : problem_(problem), warn_(std::move(warn)) {}

  /// For each row of the history.
  void look(const HistoryRow& row);
  /// Throws if a species cannot go on.
  void look(i64 step, const std::vector<Vitals>& all);
  /// A restore repeats the warnings so far.
  void keep(Archive& archive);

 private:
  void look_at_collisions(const HistoryRow& row, int index);
  void look_at_energy(const HistoryRow& row);
  void warn_once(const std::string& key, int cause, i64 step, const std::string& finding);

  const Problem& problem_;
  std::function<void(const std::string&)> warn_;
  std::map<std::string, std::string> warnings_;  ///< by key and cause
  HistoryRow last_;
  double first_energy_ = -1;
};

}  // namespace tonks
