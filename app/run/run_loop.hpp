#pragma once

#include "app/run/resume.hpp"
#include "app/run/run.hpp"
#include "app/run/stopwatch.hpp"

namespace tonks {

/// What all parts of one run share.
struct RunSetting {
  RunContext run;
  Deck& deck;
  const RunOptions& options;
  RunListener& listener;
  const Stopwatch& since_start;
};

/// Takes all steps of a run, whose folder is claimed. It keeps the record up to date, in case of a failure.
/// Returns why it stopped early, if it did.
std::optional<std::string> run_loop(const RunSetting& setting, Resumption resumption, RunRecord& record);

}  // namespace tonks
