// The commands of `tonks`. Each throws a UsageError if nothing was run, and another exception if a run fails.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/run/sweep_folder.hpp"

namespace tonks {

/// Returns whether the run has finished. If not, it has stopped with a checkpoint.
bool run_command(const RunOptions& options, bool quiet, Communicator& ranks = Communicator::serial());

/// Returns the exit status.
int sweep_command(const SweepOptions& options);

void check_command(const DeckOptions& options, int rank_count);
void devices_command();
/// Lists the example decks, or copies the deck `name` into the current folder.
void examples_command(const std::optional<std::string>& name);

}  // namespace tonks
