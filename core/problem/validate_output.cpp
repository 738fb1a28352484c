#include <fmt/format.h>

#include <cctype>
#include <map>

#include "core/problem/cycles.hpp"
#include "core/problem/field_names.hpp"
#include "core/problem/place_text.hpp"
#include "core/problem/sample_search.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

void validate_beam_axis(const Grid& grid, int axis, const std::string& key, Findings& findings) {
  findings.require(!grid.is_round() || grid.dimensions == 1 || axis == 1, key,
                   "in r-z, a beam moves along z.");
}

void validate_history(const Problem& problem, Findings& findings) {
  const Grid& grid = problem.grid;
  for (const BeamOutput& beam : problem.output.history.beams)
    validate_beam_axis(grid, beam.axis, "output.history.beams." + problem.species[beam.species].name,
                       findings);
  for (int axis = 0; axis < grid.dimensions && findings.is_valid("grid"); ++axis) {
    const int most = grid.cells[axis] / 2;
    for (const Index3& mode : problem.output.history.modes) {
      if (mode[axis] >= -most && mode[axis] <= most) continue;
      findings.error("output.history.modes",
                     fmt::format("{0} periods along {1} do not fit {2} cells. Use -{3} to {3}.", mode[axis],
                                 axis_name(grid, axis), grid.cells[axis], most));
    }
    for (const Probe& probe : problem.output.history.probes)
      findings.require(grid.holds(axis, probe.position[axis]), probe.key(),
                       outside_text(grid, axis, probe.position[axis]));
  }
}

/// The variance of a drive, sampled every `stride` steps in the last averaging window of the run.
double sampled_variance(const Problem& problem, const Formula& drive, i64 average, i64 stride) {
  constexpr int kSamples = 4096;
  double sum = 0;
  double squares = 0;
  const i64 last = problem.steps - problem.steps % stride;
  const i64 count = std::clamp<i64>(std::min(average, last) / stride, 1, kSamples);
  for (i64 k = 0; k < count; ++k) {
    const double value = drive({0, 0, 0, problem.time_at(last - k * stride)});
    sum += value / static_cast<double>(count);
    squares += value * value / static_cast<double>(count);
  }
  return squares - sum * sum;
}

/// Warns of aliasing: a stride that samples an electrode's drive always at the same phase.
void validate_stride(const Problem& problem, const TimeAverage& series, const std::string& table,
                     Findings& findings) {
  if (!findings.is_valid(table)) return;
  if (series.stride > series.average)
    return findings.error(table + ".stride",
                          "it is more than 'average', so a file could have no step. Lower it.");
  if (series.stride == 1 || std::min(series.average, problem.steps) < 4 * series.stride) return;
  for (const Surface& surface : problem.surfaces) {
    const auto variance = [&](i64 stride) {
      return sampled_variance(problem, surface.drive, series.average, stride);
    };
    if (surface.drive.uses(kTime) && variance(series.stride) < 1e-6 * variance(1)) {
      return findings.warn(table + ".stride",
                           fmt::format("its steps all meet the drive of '{}' at one phase. Use one "
                                       "that shares no factor with the period.",
                                       surface.name));
    }
  }
}

void validate_moments(const Problem& problem, const FieldOutput& output, Findings& findings) {
  if (output.moments.empty() || !findings.is_valid("species")) return;
  const std::string key = output.key() + ".moments";
  findings.require(!problem.species.empty(), key,
                   "this has no effect, because there is no species. Remove it.");
  if (output.has(Moment::ionization_rate) && findings.are_valid({"collisions", "gas", "grid"})) {
    findings.require(problem.has(CollisionKind::ionization), key,
                     "'ionization_rate' has no effect, because nothing ionises. Take it off the list.");
  }
}

void validate_rates(const Problem& problem, const FieldOutput& output, Findings& findings) {
  for (const Reaction& reaction : problem.reactions) {
    if (!output.map || std::ranges::count(output.rates, reaction.name) == 0) continue;
    if (const i64 steps = output.map->period / output.map->phases; reaction.every > steps)
      findings.warn(
          output.key() + ".rates",
          fmt::format("'{}' takes place every {} steps, which blurs its phases. {}", reaction.name,
                      reaction.every,
                      reaction.is_of_gases() ? "Use its rate from output.fields."
                                             : fmt::format("Set {}.every = {}.", reaction.key(), steps)));
  }
}

void validate_histogram_axis(const Grid& grid, const HistogramOutput& histogram, const HistogramAxis& axis,
                             Findings& findings) {
  const std::string axes = histogram.key() + ".axes";
  const std::string range = histogram.key() + ".range";
  const int index = static_cast<int>(axis.coordinate);
  const std::string name = coordinate_name(grid, axis.coordinate);
  const bool position = axis.coordinate < Coordinate::vx;
  const bool angle = axis.coordinate == Coordinate::angle;
  findings.require(!position || index < grid.dimensions, axes,
                   fmt::format("the grid is {}D and has no {}. Use another axis.", grid.dimensions, name));
  findings.require(!angle || histogram.surface >= 0 || !findings.is_valid(histogram.key() + ".surface"), axes,
                   "only an impact has an angle. Add 'surface', or use another axis.");
  if (!findings.are_valid({axes, range, "grid"})) return;
  if (angle && axis.high > kPi) {
    findings.error(range, "a number is in radians, and an angle of impact is 90° at most. Write \"90 deg\".");
  } else if (axis.low >= axis.high) {
    findings.error(range, fmt::format("the range of {} is empty. Put the low end first.", name));
  } else if (position && (axis.low > grid.coordinate(index, 1) || axis.high < grid.coordinate(index, 0))) {
    findings.error(range, outside_text(grid, index, axis.low));
  }
}

void validate_histogram(const Problem& problem, const HistogramOutput& histogram, Findings& findings) {
  const std::string table = histogram.key();
  validate_stride(problem, histogram, table, findings);
  // No particle is inside an object, so the formula does not matter there.
  if (!histogram.region.is_constant() && findings.is_valid("object"))
    require_decidable(problem, histogram.region.masked_by(problem.object_conditions()), table + ".region",
                      findings);
  if (findings.are_valid({table + ".region", "grid", "time"}) &&
      estimate_field(problem, {{histogram.region}}).peak == 0) {
    findings.warn(table + ".region",
                  "it holds at none of the places that were tried, so the histogram may stay empty. Its "
                  "coordinates are in metres.");
  }
  for (const int index : histogram.surface >= 0 ? histogram.species : std::vector<int>()) {
    const Surface& surface = problem.surfaces[histogram.surface];
    if (surface.particle_boundaries[index] != ParticleBoundary::reflect || !findings.is_valid(surface.key()))
      continue;
    findings.error(table + ".surface",
                   fmt::format("it reflects '{}', and only impacts that end on it count. Name another.",
                               problem.species[index].name));
  }
  if (histogram.is_beam && findings.is_valid(table)) {
    findings.require(histogram.species.size() == 1 && histogram.surface < 0 && histogram.axes.size() == 1 &&
                         histogram.axes[0].coordinate < Coordinate::vx,
                     table + ".beam",
                     "a beam has one species, and one axis, which is the position along the beam.");
    validate_beam_axis(problem.grid, static_cast<int>(histogram.axes[0].coordinate), table + ".beam",
                       findings);
  }
  double bins = 1;
  for (const HistogramAxis& axis : histogram.axes) {
    validate_histogram_axis(problem.grid, histogram, axis, findings);
    bins *= axis.bins;
  }
  findings.require(bins <= 0x1p27, table + ".bins",
                   fmt::format("a histogram has 2²⁷ bins at most, not {:.3g}. Use fewer.", bins));
}

/// Names must differ in more than their case, because some file systems and readers ignore the case.
template <class Name>
void refuse_clashes(const std::vector<Name>& names, const char* kind, Findings& findings) {
  std::map<std::string, const Name*> taken;
  for (const Name& name : names) {
    std::string folded = name.name;
    std::ranges::transform(folded, folded.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const auto [entry, fresh] = taken.try_emplace(folded, &name);
    if (fresh) continue;
    const Name& other = *entry->second;
    findings.require(
        false, name.owner,
        name.owner == other.owner
            ? fmt::format("the {} '{}' is asked for twice. Remove one{}.", kind, name.name,
                          name.owner.starts_with("collisions.") || name.name.ends_with("_rate")
                              ? ", or rename the process"
                              : "")
            : fmt::format("its {} '{}' would clash with {}, '{}'. Use another name.", kind, name.name,
                          other.owner.empty() ? "the program's own" : "that of " + other.owner, other.name));
  }
}

void validate_names(const Problem& problem, Findings& findings) {
  struct FileName {
    std::string name;
    std::string owner;
  };
  const Output& output = problem.output;
  refuse_clashes(history_columns(problem), "column", findings);
  if (output.cycle > 0) refuse_clashes(cycle_columns(problem), "column of cycles.csv", findings);
  std::vector<FileName> maps;
  for (const FieldOutput& fields : output.fields) {
    refuse_clashes(field_entries(problem, fields), "array", findings);
    if (fields.map) maps.push_back({fields.name + ".pvd", fields.key()});
  }
  if (output.fields.empty()) refuse_clashes(field_entries(problem, {}), "array", findings);
  refuse_clashes(maps, "file", findings);
  std::vector<FileName> histograms;
  histograms.reserve(output.histograms.size());
  for (const HistogramOutput& histogram : output.histograms)
    histograms.push_back({histogram.name + ".pvd", histogram.key()});
  refuse_clashes(histograms, "file", findings);
  std::vector<FileName> lists;
  lists.reserve(output.impacts.size());
  for (const ImpactOutput& impacts : output.impacts) lists.push_back({impacts.name + ".csv", impacts.key()});
  refuse_clashes(lists, "file", findings);
}

}  // namespace

void validate_output(const Problem& problem, Findings& findings) {
  validate_history(problem, findings);
  findings.require(
      !problem.output.history.processes || !problem.collisions.empty() || !problem.reactions.empty() ||
          !findings.are_valid({"collisions", "reaction", "gas", "species", "grid"}),
      "output.history.processes", "this has no effect, because nothing collides or reacts. Remove it.");
  for (const FieldOutput& fields : problem.output.fields) {
    if (!fields.map) validate_stride(problem, fields, fields.key(), findings);
    validate_moments(problem, fields, findings);
    validate_rates(problem, fields, findings);
  }
  for (const HistogramOutput& histogram : problem.output.histograms)
    validate_histogram(problem, histogram, findings);
  for (const ImpactOutput& impacts : problem.output.impacts) {
    const Surface& surface = problem.surfaces[impacts.surface];
    const Species& species = problem.species[impacts.species];
    findings.require(
        (absorbs(surface.particle_boundaries[impacts.species]) && species.mobile) ||
            !findings.are_valid({surface.key(), species.key()}),
        impacts.key() + ".surface",
        fmt::format("it does not absorb '{}', so the list would stay empty. Name another.", species.name));
  }
  validate_names(problem, findings);
}

}  // namespace tonks
