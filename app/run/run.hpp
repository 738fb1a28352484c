// Runs a deck, and writes the results into an output folder. Nothing here prints. A RunListener receives the
// events.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/problem/history.hpp"
#include "io/deck/deck.hpp"
#include "io/output/run_record.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

struct DeckOptions {
  std::filesystem::path file;
  std::vector<std::string> overrides;
  std::optional<std::string> text{};  ///< replaces the contents of the file

  [[nodiscard]] Deck read(const SizeCheck& check_size, const StartReader& read_folder) const {
    return text ? parse_deck(*text, file, overrides, check_size, read_folder)
                : read_deck(file, overrides, check_size, read_folder);
  }
};

struct RunOptions {
  DeckOptions deck;
  std::filesystem::path output;  ///< if it is empty, no file is written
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

  /// Called on the first rank, after the folder is prepared. `resumed` is the step of the checkpoint, if any.
  virtual void on_start(const RunContext& /*run*/, const std::string& /*device*/,
                        std::optional<i64> /*resumed*/) {}
  virtual void on_warning(const std::string& /*warning*/) {}
  virtual void on_history(const HistoryRow& /*row*/) {}
  /// Called about ten times per second.
  virtual void on_progress(const RunRecord& /*record*/) {}
  /// Called about ten times per second, on every rank. If it returns a cause, the run stops with a
  /// checkpoint.
  [[nodiscard]] virtual std::optional<std::string> cause_to_stop() const { return std::nullopt; }
  /// Called on the first rank, after run.json is written. `cause` says why the run stopped early, if it did.
  virtual void on_end(const Problem& /*problem*/, const RunRecord& /*record*/,
                      const std::optional<std::string>& /*cause*/) {}
  /// Called on the first rank, instead of all other events, if the folder already holds the finished run.
  virtual void has_finished_before() {}
  /// Called if a run has failed and run.json could not be written. The original error is thrown afterwards.
  virtual void cannot_record_failure(const std::exception& /*error*/) {}
};

/// Returns whether the run has finished. If not, it has stopped with a checkpoint.
bool run_deck(const RunOptions& options, RunListener& listener, Communicator& ranks = Communicator::serial());

}  // namespace tonks
