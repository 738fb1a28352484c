#pragma once

#include "app/run/run.hpp"
#include "app/run/sweep_plan.hpp"

namespace tonks {

struct SweepOptions {
  RunOptions run;  ///< `output` is the folder of the whole sweep
  std::vector<ValueList> lists;
  bool warm = false;
  std::optional<int> jobs;
  bool quiet = false;
};

/// The runs of a sweep in their folder: their decks, their order, and the results that they must not harm.
class SweepFolder {
 public:
  /// Throws a UsageError if no run has a valid deck. A single bad value fails only its run.
  explicit SweepFolder(const SweepOptions& options);

  /// Throws a UsageError if the sweep would lose results or mix two studies. With --overwrite, it removes the
  /// results of its runs.
  void claim();

  [[nodiscard]] const std::vector<SweepRun>& runs() const { return runs_; }
  /// The number of runs that do not wait for each other.
  [[nodiscard]] std::size_t chains() const { return runs_.size() / chain_length(); }
  /// Whether the first valid deck is faster on a CPU.
  [[nodiscard]] bool is_small() const { return is_small_; }
  [[nodiscard]] bool has_deck_changed() const;

  [[nodiscard]] std::optional<std::size_t> next_run() const;
  [[nodiscard]] std::filesystem::path folder_of(std::size_t index) const {
    return options_.run.output / runs_[index].folder;
  }
  /// All overrides of a run, with its start.
  [[nodiscard]] std::vector<std::string> overrides(std::size_t index) const;
  void set_status(std::size_t index, const std::string& status);

 private:
  /// With --warm, the runs of the last list follow each other.
  [[nodiscard]] std::size_t chain_length() const {
    return options_.warm ? options_.lists.back().values.size() : 1;
  }
  [[nodiscard]] std::vector<std::string> given_overrides(std::size_t index) const;
  [[nodiscard]] std::optional<std::filesystem::path> start_of(std::size_t index) const;
  [[nodiscard]] bool has_gone_out(std::size_t index) const;
  void note_deck(const Deck& deck);
  void take_over_runs();
  void remove_results() const;

  const SweepOptions& options_;
  std::vector<SweepRun> runs_;
  SweepTable table_;
  std::string deck_text_;
  bool is_small_ = false;
  bool has_checkpoint_ = false;  ///< whether the deck itself leaves one at its end
  bool has_start_ = false;
  std::vector<std::string> ionizing_;  ///< the species that keep a discharge burning
};

}  // namespace tonks
