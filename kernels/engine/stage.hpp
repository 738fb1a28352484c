// A stage is one part of the time step, together with its state. Simulation::take_step calls the stages in
// their order. All other lists of the stages are derived from the one in stages.hpp.
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include "core/base/archive.hpp"
#include "core/problem/history.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {

/// The members that every stage must have. A stage that does not need a member defines it as an empty
/// function.
template <class S>
concept Stage = requires(S stage, const RunContext& run, Archive& archive, RankReduction& reduction, i64 step,
                         i64 row, std::span<HistoryRow> rows) {
  // The name of the stage in messages, and whether a problem uses the stage.
  { S::kName } -> std::convertible_to<const char*>;
  { S::is_active(run.problem) } -> std::same_as<bool>;
  // The device memory that it needs on one rank.
  { S::bytes(run) } -> std::same_as<i64>;
  // Saves or restores its state before a step.
  stage.serialize(archive, step);
  // Before the push: registers the values that the ranks must sum at the end of this step.
  stage.add_rank_sums(reduction, step);
  // Measures its part of a row of the history, without waiting for the device.
  stage.record_history(row);
  // Fills in its members of all rows that were recorded since the last call.
  stage.read_history(rows);
};

/// The reason why the persistent kernel cannot do the work of a stage, or nothing if it can. A stage that the
/// kernel implements has a static function `persistent_obstacle`. Any other active stage is an obstacle.
template <Stage S>
std::optional<std::string> persistent_obstacle_of(const Problem& problem) {
  if (!S::is_active(problem)) return std::nullopt;
  if constexpr (requires { S::persistent_obstacle(problem); }) {
    return S::persistent_obstacle(problem);
  } else {
    return std::string("the deck has ") + S::kName;
  }
}

/// Owns one stage of each type. Only a type in the list can be created.
template <Stage... All>
class StageSet {
 public:
  static i64 bytes(const RunContext& run) { return (All::bytes(run) + ...); }

  /// The first obstacle, in the order of the list.
  static std::optional<std::string> persistent_obstacle(const Problem& problem) {
    std::optional<std::string> obstacle;
    (void)((obstacle = persistent_obstacle_of<All>(problem)) || ...);
    return obstacle;
  }

  template <class S, class... Arguments>
  S& create(Arguments&&... arguments) {
    return std::get<std::optional<S>>(stages_).emplace(std::forward<Arguments>(arguments)...);
  }

  /// Throws if a stage of the list was not created.
  template <class Visit>
  void for_each(const Visit& visit) {
    (visit(std::get<std::optional<All>>(stages_).value()), ...);
  }

 private:
  std::tuple<std::optional<All>...> stages_;
};

}  // namespace tonks
