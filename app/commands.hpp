// The commands of `tonks`. Each throws a UsageError if nothing was run, and another exception on failure.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernels/ranks/ranks.hpp"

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
  bool quiet = false;
  bool resume = false;
  std::optional<double> max_wall_seconds{};
};

/// Returns whether the run has finished. If not, it has stopped with a checkpoint.
bool run_command(const RunOptions& options, Ranks& ranks = Ranks::alone());
void check_command(const DeckOptions& options, int rank_count);
void devices_command();
/// Lists the decks that come with the program, or copies one here.
void examples_command(const std::optional<std::string>& name);

}  // namespace tonks
