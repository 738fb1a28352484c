// Prepares and checks a source that injects a list of particles.
#include <fmt/format.h>

#include "core/problem/free_flight.hpp"
#include "core/problem/place_text.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// Each particle enters through the wall at the time at which it would cross the mean plane of all particles.
void move_to_wall(const Problem& problem, Source& source, Findings& findings) {
  const Surface& wall = problem.surfaces[source.surface];
  if (wall.is_object())
    return findings.error(source.key() + ".wall",
                          "the particles of a file can enter only through a side of the box.");
  const int axis = wall.side / 2;
  const auto count = static_cast<double>(source.listed.size());
  const double first = source.listed.front().phase[axis];
  double offset = 0;
  for (const TimedParticle& particle : source.listed) offset += (particle.phase[axis] - first) / count;
  for (TimedParticle& particle : source.listed) {
    const double velocity = particle.phase[3 + axis];
    const double distance = particle.phase[axis] - first - offset;
    if (velocity * (1 - 2 * (wall.side % 2)) < 0 || (velocity == 0 && distance != 0)) {
      return findings.error(source.key() + ".wall",
                            fmt::format("a particle of the file has v{} = {:.4g} m/s, so it cannot enter at "
                                        "{}. Name the opposite side, or remove such particles.",
                                        axis_name(problem.grid, axis), velocity, wall.name));
    }
    if (std::abs(distance) > 1e-9 * problem.grid.size[axis]) {
      particle.time -= distance / velocity;
      fly_freely(problem.grid, -distance / velocity, particle.phase);
    }
    particle.phase[axis] = problem.grid.coordinate(axis, wall.side % 2);
  }
}

void check_birthplaces(const Problem& problem, const Source& source, Findings& findings) {
  const std::string key = source.rate_key();
  const Formula open = Formula(1).masked_by(problem.object_conditions());
  for (const TimedParticle& particle : source.listed) {
    if (!require_open_place(problem.grid, open, particle.phase, key, findings)) return;
  }
}

void check_birth_times(const Problem& problem, const Source& source, Findings& findings) {
  const double first = source.listed.front().time;
  const double end = problem.time_at(problem.steps);
  if (first < 0) {
    findings.error(source.rate_key(),
                   fmt::format("a particle has the time {:.4g} s, before the run. Add {:.4g} s to 'delay'.",
                               first, -1.001 * first));
  } else if (first >= end && problem.steps > 0) {
    findings.warn(
        source.rate_key(),
        fmt::format("the first particle has the time {:.4g} s, after the end of the run, so none is "
                    "injected. A negative 'delay' makes the times earlier.",
                    first));
  }
}

/// Includes the speeds and the weights in the estimates of the species.
void estimate_timed(Source& source, Species& species, Findings& findings) {
  InitialEstimates& estimates = species.estimates;
  const auto count = static_cast<double>(source.listed.size());
  std::array<double, 3> squares{};
  double mean = 0;
  for (const TimedParticle& particle : source.listed) {
    const double weight = particle.weight > 0 ? particle.weight / species.weight : 1;
    mean += weight / count;
    source.has_own_weights = source.has_own_weights || std::abs(weight - 1) > 1e-9;
    estimates.smallest_weight = std::min(estimates.smallest_weight, weight);
    estimates.largest_weight = std::max(estimates.largest_weight, weight);
    const PhasePoint& phase = particle.phase;
    estimates.fastest_drift = std::max(estimates.fastest_drift, std::hypot(phase[3], phase[4], phase[5]));
    for (int axis = 0; axis < 3; ++axis) squares[axis] += phase[3 + axis] * phase[3 + axis] / count;
  }
  for (int axis = 0; axis < 3; ++axis)
    estimates.drift[axis] = std::max(estimates.drift[axis], std::sqrt(squares[axis]));
  findings.require(
      mean > 1e-3 && mean < 1e3, source.rate_key(),
      fmt::format("its mean weight is {:.4g}, and that of '{}' is {:.4g}. Give the species a weight "
                  "like that of the file.",
                  mean * species.weight, species.name, species.weight));
}

}  // namespace

bool require_open_place(const Grid& grid, const Formula& open, const PhasePoint& particle,
                        const std::string& key, Findings& findings) {
  const SpacetimePoint where{particle[0], particle[1], particle[2], 0};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.holds(axis, where[axis])) continue;
    findings.error(key, outside_text(grid, axis, where[axis]));
    return false;
  }
  if (open(where) != 0) return true;
  findings.error(key,
                 fmt::format("the particle at {} is inside an object. Remove it.", place_text(grid, where)));
  return false;
}

void prepare_listed_source(Problem& problem, Source& source, Findings& findings) {
  if (source.products.size() > 1)
    return findings.error(source.key() + ".species", "a file holds one species. Name only one.");
  if (source.surface >= 0) move_to_wall(problem, source, findings);
  if (!findings.is_valid(source.key())) return;
  std::ranges::stable_sort(source.listed, {}, &TimedParticle::time);
  check_birthplaces(problem, source, findings);
  check_birth_times(problem, source, findings);
  estimate_timed(source, problem.species[source.products.front().species], findings);
  const double end = problem.time_at(problem.steps);
  const auto born =
      std::ranges::lower_bound(source.listed, end, {}, &TimedParticle::time) - source.listed.begin();
  source.mean_rate = end > 0 ? static_cast<double>(born) / end : 0;
}

}  // namespace tonks
