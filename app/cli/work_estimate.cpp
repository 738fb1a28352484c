#include "app/cli/work_estimate.hpp"

#include <algorithm>

#include "kernels/diagnostics/moments.hpp"

namespace tonks {
namespace {

/// The steps before `step` that a series samples.
double samples_before(const TimeAverage& series, i64 step) {
  if (step == 0) return 0;
  const Schedule& schedule = series.schedule;
  const i64 files = (step - 1) / schedule.every;
  const i64 next = schedule.next(step);
  const i64 window = std::min(series.average, next - files * schedule.every);
  const i64 covered =
      files * std::min(series.average, schedule.every) + std::max<i64>(window - (next - step), 0);
  return static_cast<double>(covered) / static_cast<double>(series.stride);
}

/// The particles of all species, over those that an average step pushes.
double particles_per_push(const Problem& problem) {
  double all = 1;
  double pushed = 1;
  for (const Species& species : problem.species) {
    all += static_cast<double>(species.count);
    if (species.mobile) pushed += static_cast<double>(species.count) / species.subcycle;
  }
  return all / pushed;
}

}  // namespace

// The factors are rough ratios of measured times. The progress bar corrects them as soon as the averages have
// begun.
double work_before(const Problem& problem, bool persistent, i64 step) {
  const double leaving = persistent ? 5 : 0;  // a sampled step runs outside the persistent kernel
  const double corners = std::pow(problem.numerics.shape + 1, problem.grid.dimensions);
  auto work = static_cast<double>(step);
  for (const FieldOutput& fields : problem.output.fields) {
    if (fields.moments.empty() && fields.stride == 1) continue;
    const auto sums =
        static_cast<double>(MomentDiagnostic::is_needed(fields) ? needed_sums(problem, fields).size() : 0);
    // Consecutive samples keep the sums of a sub-cycled species.
    const double pass =
        sums > 0 ? (0.5 + 0.12 * sums * corners) * (fields.stride > 1 ? particles_per_push(problem) : 1) : 0;
    work += (leaving + pass) * samples_before(fields, step);
  }
  for (const HistogramOutput& histogram : problem.output.histograms) {
    if (histogram.surface < 0)
      work += (leaving + 3 * particles_per_push(problem)) * samples_before(histogram, step);
  }
  return work;
}

}  // namespace tonks
