#pragma once

#include "app/commands.hpp"
#include "app/resume.hpp"
#include "app/stopwatch.hpp"
#include "kernels/device.hpp"

namespace tonks {

/// Runs a deck into its claimed folder, and keeps the record up to date on the way, in case of a failure.
/// Returns why it stopped early, if it did.
std::optional<std::string> run_loop(Device& device, const Deck& deck, const RunOptions& options,
                                    Resumption resumption, const Stopwatch& since_start, RunRecord& record);

}  // namespace tonks
