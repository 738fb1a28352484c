// Runs a deck into an output folder. Nothing here prints: a RunListener hears what happens.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/deck/deck.hpp"
#include "io/output/run_record.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

struct DeckOptions {
  std::filesystem::path file;
  std::vector<std::string> overrides;
};

struct RunOptions {
  DeckOptions deck;
  std::filesystem::path output;
  std::string device = "auto";
  std::optional<int> threads;
  bool overwrite = false;
  bool resume = false;
  std::optional<double> max_wall_seconds{};
};

/// This base class ignores every event, and never asks for a stop.
class RunListener {
 public:
  virtual ~RunListener() = default;

  /// On the first rank, after the folder was claimed. `resumed` is the step of the checkpoint, if there is
  /// one.
  virtual void starts(const RunContext& /*run*/, const std::string& /*device*/,
                      std::optional<i64> /*resumed*/) {}
  virtual void warns(const std::string& /*warning*/) {}
  /// About ten times a second.
  virtual void proceeds(const RunRecord& /*record*/) {}
  /// Asked as often, on every rank. With a cause, the run stops with a checkpoint.
  [[nodiscard]] virtual std::optional<std::string> cause_to_stop() const { return std::nullopt; }
  /// On the first rank, after run.json was written. `cause` says why the run stopped early, if it did.
  virtual void ends(const Problem& /*problem*/, const RunRecord& /*record*/,
                    const std::optional<std::string>& /*cause*/) {}
  /// On the first rank, in place of all other events.
  virtual void has_finished_before() {}
  /// A run has failed, and run.json could not say so. The first error is thrown afterwards.
  virtual void cannot_record_failure(const std::exception& /*error*/) {}
};

/// Returns whether the run has finished. If not, it has stopped with a checkpoint.
bool run_deck(const RunOptions& options, RunListener& listener, Communicator& ranks = Communicator::serial());

}  // namespace tonks
