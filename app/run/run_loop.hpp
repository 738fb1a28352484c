#pragma once

#include "app/run/resume.hpp"
#include "app/run/run.hpp"
#include "app/run/stopwatch.hpp"

namespace tonks {

/// The objects that all parts of one run use.
struct RunSetting {
  RunContext run;
  Deck& deck;
  const RunOptions& options;
  RunListener& listener;
  const Stopwatch& since_start;
};

/// Takes all steps of a run. The output folder must be prepared. Updates `record` continually, so that it is
/// current after a failure. Returns the cause if the run stopped early.
std::optional<std::string> run_loop(const RunSetting& setting, Resumption resumption, RunRecord& record);

}  // namespace tonks
