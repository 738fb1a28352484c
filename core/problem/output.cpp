#include "core/problem/output.hpp"

namespace tonks {

void Output::end_at(i64 last) {
  history.schedule.last = last;
  if (checkpoint.schedule) checkpoint.schedule->last = last;
  if (particles) particles->schedule.last = last;
  if (tracks) tracks->schedule.last = last;
  for (FieldOutput& one : fields) one.schedule.last = last;
  for (HistogramOutput& one : histograms) one.schedule.last = last;
}

bool Output::files_due(i64 step) const {
  const auto due = [step](const auto& output) { return output.schedule.due(step); };
  return std::any_of(fields.begin(), fields.end(), due) || (particles && due(*particles)) ||
         std::any_of(histograms.begin(), histograms.end(), due);
}

bool Output::counts(i64 step) const {
  const auto counted = [step](const TimeAverage& output) { return output.counts(step); };
  return files_due(step) || std::any_of(fields.begin(), fields.end(), counted) ||
         std::any_of(histograms.begin(), histograms.end(), counted);
}

bool Output::counts_events(i64 first, i64 end) const {
  return std::any_of(fields.begin(), fields.end(),
                     [=](const FieldOutput& one) { return one.counts_events(first, end); });
}

}  // namespace tonks
