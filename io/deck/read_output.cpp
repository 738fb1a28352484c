#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/names.hpp"
#include "core/physics/position.hpp"
#include "io/deck/parts.hpp"
#include "io/deck/places.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

/// By default every step, but at most 10,000 of them.
Schedule read_rows(const Section& section, const Problem& problem) {
  constexpr i64 kMostRows = 10000;
  return read_schedule(section, problem, divide_up(problem.steps, kMostRows - 1));
}

Index3 read_mode(const Entry& entry, const Section& top, const Grid& grid) {
  Index3 mode{};
  const std::vector<Entry> numbers = entry.per_axis();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const i64 periods = numbers[axis].integer();
    const int most = grid.cells[axis] / 2;
    if (periods >= -most && periods <= most) {
      mode[axis] = static_cast<int>(periods);
    } else if (top.is_sound("grid")) {
      entry.fail(fmt::format("{0} periods along {1} do not fit {2} cells. Use -{3} to {3}.", periods,
                             kAxisNames[axis], grid.cells[axis], most));
    }
  }
  return mode;
}

Probe read_probe(const std::string& name, const Entry& entry, const Section& top, const Grid& grid) {
  Probe probe{name};
  const std::vector<Entry> coordinates = entry.per_axis();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    probe.position[axis] = coordinates[axis].real();
    if (!grid.holds(axis, probe.position[axis]) && entry.is_sound() && top.is_sound("grid")) {
      entry.fail(outside_text(grid, axis, probe.position[axis]));
    }
  }
  return probe;
}

HistoryOutput read_history(const Section& section, const Section& top, const Problem& problem) {
  HistoryOutput history{.schedule = read_rows(section, problem)};
  for (const Entry& entry : section["modes"].items())
    history.modes.push_back(read_mode(entry, top, problem.grid));
  for (const std::string& name : section.names_in("probes")) {
    history.probes.push_back(read_probe(name, section.table("probes")[name], top, problem.grid));
  }
  return history;
}

/// Steps of the golden ratio fall evenly, and into no rhythm with the cells of a quiet start.
std::set<i64> spread_evenly(i64 wanted, i64 count) {
  std::set<i64> chosen;
  for (u64 fraction = 0; std::ssize(chosen) < std::min(wanted, count); fraction += 0x9e3779b97f4a7c15U) {
    chosen.insert(static_cast<i64>(take(static_cast<u64>(count), fraction)));
  }
  return chosen;
}

/// About how many particles get a number: those of the start, and then those from sources.
i64 numbered(const Problem& problem, int species) {
  double born = 0;
  for (const Source& source : problem.sources) {
    for (const Source::Product& product : source.products)
      born += product.species == species ? source.mean_rate * problem.time_at(problem.steps) : 0;
  }
  return problem.species[species].mobile
             ? problem.species[species].count + std::llround(std::ceil(std::min(born, 1e18)))
             : 0;
}

std::set<i64> read_tracked(const Section& section, const Species& species, i64 count) {
  if (!section.has("particles")) return spread_evenly(section["count"].integer(), count);
  const Entry numbers = section["particles"];
  std::set<i64> chosen;
  for (const Entry& item : numbers.items()) {
    const i64 number = item.integer();
    if (!numbers.is_sound()) continue;
    if (number >= count) {
      numbers.fail(fmt::format("'{}' has no particle {}. Use 0 to {}.", species.name, number, count - 1));
    } else if (!chosen.insert(number).second) {
      numbers.fail(fmt::format("{} is named twice. Name it once.", number));
    }
  }
  if (chosen.empty() && numbers.is_sound()) numbers.fail("the list is empty. Name a particle, such as 0.");
  return chosen;
}

void read_tracks(const Section& section, const Section& top, Problem& problem) {
  problem.output.tracks = read_rows(section, problem);
  if (section.has("particles")) std::ignore = section.either("count", "particles");
  std::vector<std::string> moving;
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    if (numbered(problem, i) > 0) moving.push_back("'" + problem.species[i].name + "'");
  }
  if (!section.has("species") && moving.empty()) {
    if (top.is_sound("species") && top.is_sound("grid"))
      section.fail("", "there is no particle that moves. Remove the table.");
    return;
  }
  const Entry names = section.value_or("species", fmt::format("[{}]", fmt::join(moving, ", ")));
  for (const int index : read_species_list(names, top, problem)) {
    Species& species = problem.species[index];
    if (numbered(problem, index) > 0) {
      const std::set<i64> chosen = read_tracked(section, species, numbered(problem, index));
      species.tracked.assign(chosen.begin(), chosen.end());
    } else if (top.is_sound("species." + species.name) && top.is_sound("grid")) {
      names.fail(fmt::format("'{}' has no particle that moves. Take it off the list.", species.name));
    }
  }
}

/// Some file systems and readers do not tell letter cases apart, so neither does this.
template <class Name>
void refuse_clashes(const Section& top, const std::vector<Name>& names, const char* kind) {
  std::map<std::string, const OutputName*> taken;
  for (const OutputName& name : names) {
    const auto [entry, fresh] = taken.try_emplace(lower_case(name.name), &name);
    if (fresh || !top.is_sound(name.owner)) continue;
    const OutputName& other = *entry->second;
    const std::string whose = other.owner.empty() ? "the program's own" : "that of " + other.owner;
    top.fail(name.owner, name.owner == other.owner
                             ? fmt::format("the {} '{}' is asked for twice. Remove one.", kind, name.name)
                             : fmt::format("its {} '{}' would clash with {}, '{}'. Use another name.", kind,
                                           name.name, whose, other.name));
  }
}

/// A mean whose steps all fall on a few phases of an electrode's drive is no mean over its period.
void review_stride(const Section& section, const Problem& problem, const Averaged& averaged) {
  for (const Surface& surface : problem.surfaces) {
    if (!surface.drive.uses(kTime)) continue;
    const auto variance = [&](i64 stride) {
      constexpr int kSamples = 4096;
      double sum = 0;
      double squares = 0;
      const i64 last = problem.steps - problem.steps % stride;
      const i64 count = std::clamp<i64>(std::min(averaged.average, last) / stride, 1, kSamples);
      for (i64 k = 0; k < count; ++k) {
        const double value = surface.drive({0, 0, 0, problem.time_at(last - k * stride)});
        sum += value / static_cast<double>(count);
        squares += value * value / static_cast<double>(count);
      }
      return squares - sum * sum;
    };
    if (std::min(averaged.average, problem.steps) >= 4 * averaged.stride &&
        variance(averaged.stride) < 1e-6 * variance(1))
      return section.warn("stride", fmt::format("its steps all meet the drive of '{}' at one phase. Use one "
                                                "that shares no factor with the period.",
                                                surface.name));
  }
}

}  // namespace

Schedule read_schedule(const Section& section, const Problem& problem, i64 fallback) {
  return {section.value_or("every", std::to_string(std::max(fallback, i64{1}))).integer(), problem.steps};
}

Averaged read_averaged(const Section& section, const Problem& problem) {
  Averaged averaged{read_schedule(section, problem, problem.steps), section["average"].integer()};
  if (section.has("stride")) averaged.stride = section["stride"].integer();
  if (averaged.stride > averaged.average && section.is_sound())
    section.fail("stride", "it is more than 'average', so a file could have no step. Lower it.");
  if (averaged.stride > 1 && section.is_sound()) review_stride(section, problem, averaged);
  return averaged;
}

void read_output(const Section& top, Problem& problem) {
  const Section section = top.table("output");
  Output& output = problem.output;
  const std::vector<Entry> formats = section["formats"].items();
  output.vtk = false;
  for (const Entry& format : formats) (format.choice() == 0 ? output.vtk : output.openpmd) = true;
  if (formats.empty()) section.fail("formats", "the list is empty. Use [\"vtk\"].");
  output.history = read_history(section.table("history"), top, problem);

  output.fields = read_field_outputs(section, top, problem);
  if (section.has("particles")) {
    const Section particles = section.table("particles");
    output.particles = {read_schedule(particles, problem, problem.steps), std::nullopt};
    if (particles.has("sample")) output.particles->sample = particles["sample"].integer();
    if (problem.species.empty() && top.is_sound("species"))
      section.forbid({"particles"}, "there is no species");
  }
  if (output.openpmd && !output.particles && (output.fields.empty() || output.fields.front().cycle))
    section.fail("formats", "'openpmd' has no effect, because neither fields nor particles are written.");
  if (section.has("checkpoint")) {
    const Section checkpoint = section.table("checkpoint");
    output.checkpoint = {read_schedule(checkpoint, problem, problem.steps), checkpoint["interval"].real()};
    output.checkpoint.schedule->skips_start = true;
  }
  if (section.has("tracks")) read_tracks(section.table("tracks"), top, problem);
  std::vector<OutputName> histogram_files;
  for (const Section& histogram : section.tables_in("histograms")) {
    output.histograms.push_back(read_histogram(histogram, top, problem));
    histogram_files.push_back({histogram.name() + ".pvd", histogram.path()});
  }

  refuse_clashes(top, history_columns(problem), "column");
  std::vector<OutputName> map_files;
  for (const FieldOutput& fields : output.fields) {
    refuse_clashes(top, field_entries(problem, fields), "array");
    if (fields.cycle) map_files.push_back({fields.name + ".pvd", "output.maps." + fields.name});
  }
  if (output.fields.empty()) refuse_clashes(top, field_entries(problem, {}), "array");
  refuse_clashes(top, map_files, "file");
  refuse_clashes(top, histogram_files, "file");
}

}  // namespace tonks
