#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/constants.hpp"
#include "core/names.hpp"
#include "io/deck/parts.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

Schedule read_schedule(const Section& section, const Problem& problem, i64 fallback) {
  return {section.value_or("every", std::to_string(std::max(fallback, i64{1}))).integer(), problem.steps};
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
    const double fraction = (probe.position[axis] - grid.lower[axis]) / grid.size[axis];
    if (std::abs(fraction - 0.5) > 0.5 + 1e-9 && entry.is_sound() && top.is_sound("grid")) {
      entry.fail(fmt::format("{} = {:.6g} m is outside the box. Use {:.6g} to {:.6g} m.", kAxisNames[axis],
                             probe.position[axis], grid.coordinate(axis, 0), grid.coordinate(axis, 1)));
    }
  }
  return probe;
}

HistoryOutput read_history(const Section& section, const Section& top, const Problem& problem) {
  constexpr i64 kMostRows = 10000;
  HistoryOutput history{.schedule = read_schedule(section, problem, divide_up(problem.steps, kMostRows - 1))};
  for (const Entry& entry : section["modes"].items())
    history.modes.push_back(read_mode(entry, top, problem.grid));
  for (const std::string& name : section.names_in("probes")) {
    history.probes.push_back(read_probe(name, section.table("probes")[name], top, problem.grid));
  }
  return history;
}

std::vector<int> read_species_list(const Entry& entry, const Section& top, const Problem& problem) {
  std::vector<std::string> names;
  names.reserve(problem.species.size());
  for (const Species& species : problem.species) names.push_back(species.name);
  std::vector<int> indices;
  for (const Entry& item : entry.items()) {
    const std::string name = item.text();
    const auto index = static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
    if (index == std::ssize(names)) {
      if (!entry.is_sound() || !top.is_sound("species." + name)) continue;
      entry.fail(fmt::format("there is no species '{}'. {}", name,
                             names.empty() ? "Add it as [species.NAME]."
                                           : fmt::format("Did you mean '{}'?", nearest(name, names))));
    } else if (std::count(indices.begin(), indices.end(), index) > 0) {
      entry.fail(fmt::format("'{}' is named twice. Name it once.", name));
    } else {
      indices.push_back(index);
    }
  }
  if (entry.is_list() && entry.items().empty()) entry.fail("the list is empty. Name a species.");
  return indices;
}

/// [low, high] as TOML, or "" if the species give no hint.
std::string default_range(Coordinate coordinate, const HistogramOutput& histogram, const Problem& problem) {
  const int index = static_cast<int>(coordinate);
  if (coordinate < Coordinate::vx) {
    return fmt::format("[{:.16e}, {:.16e}]", problem.grid.coordinate(index, 0),
                       problem.grid.coordinate(index, 1));
  }
  double high = 0;
  for (const int which : histogram.species) {
    const Species& species = problem.species[which];
    const auto speed = [&](int axis) { return species.survey.drift[axis] + species.survey.speed(axis, 5); };
    const double fastest = std::max({speed(0), speed(1), speed(2)});
    high = std::max(
        high, coordinate == Coordinate::energy ? 0.5 * species.mass * fastest * fastest : speed(index - 3));
  }
  if (high == 0) return "";
  return coordinate == Coordinate::energy ? fmt::format("[0, '{:.3g} eV']", high / kElementaryCharge)
                                          : fmt::format("[{:.2e}, {:.2e}]", -high, high);
}

void read_ranges(const Section& section, const Section& top, const Problem& problem,
                 HistogramOutput& histogram) {
  std::vector<std::string> defaults;
  for (const HistogramAxis& axis : histogram.axes)
    defaults.push_back(default_range(axis.coordinate, histogram, problem));
  if (!section.has("range") && std::count(defaults.begin(), defaults.end(), "") > 0) {
    if (!top.is_sound("species") || !top.is_sound("grid") || !section.is_sound("species")) return;
    return section.fail("range",
                        "missing key. The particles start at rest, so give [low, high] for each axis.");
  }
  const Entry entry = section.has("range")
                          ? section["range"]
                          : section.value_or("range", fmt::format("[{}]", fmt::join(defaults, ", ")));
  const bool bare_pair =
      histogram.axes.size() == 1 && !entry.items().empty() && !entry.items().front().is_list();
  const std::vector<Entry> pairs =
      bare_pair ? std::vector{entry}
                : entry.items(static_cast<int>(histogram.axes.size()), "a [low, high] for each axis");
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    HistogramAxis& axis = histogram.axes[i];
    const char* unit = axis.coordinate < Coordinate::vx       ? "m"
                       : axis.coordinate < Coordinate::energy ? "m/s"
                                                              : "eV";
    const std::vector<Entry> ends = pairs[i].in_unit(unit).items(2, "low and high");
    axis.low = ends[0].real();
    axis.high = ends[1].real();
    if (entry.is_sound() && axis.low >= axis.high) {
      entry.fail(fmt::format("the range of {} is empty. Put the low end first.",
                             kCoordinateNames[static_cast<int>(axis.coordinate)]));
    }
  }
}

HistogramOutput read_histogram(const Section& section, const Section& top, const Problem& problem) {
  HistogramOutput histogram{.name = section.name(),
                            .schedule = read_schedule(section, problem, problem.steps),
                            .species = read_species_list(section["species"], top, problem)};
  const Entry axes = section["axes"];
  for (const Entry& item : axes.items()) {
    const int index = item.choice();
    const auto same = [&](const HistogramAxis& axis) { return static_cast<int>(axis.coordinate) == index; };
    if (!axes.is_sound()) continue;
    if (index < 3 && index >= problem.grid.dimensions) {
      axes.fail(fmt::format("the grid is {}D and has no {}. Use another axis.", problem.grid.dimensions,
                            kAxisNames[index]));
    } else if (std::any_of(histogram.axes.begin(), histogram.axes.end(), same)) {
      axes.fail(fmt::format("'{}' is named twice. Name it once.", kCoordinateNames[index]));
    }
    histogram.axes.push_back({static_cast<Coordinate>(index)});
  }
  const auto count = static_cast<int>(histogram.axes.size());
  if (axes.is_sound() && (count == 0 || count > 3))
    axes.fail(fmt::format("give one, two or three axes, not {}.", count));
  if (!axes.is_sound()) return {.name = histogram.name};

  const Entry bins = section["bins"];
  const std::vector<Entry> numbers =
      bins.is_list() ? bins.items(count, "one for each axis") : std::vector(count, bins);
  double total = 1;
  for (int i = 0; i < count; ++i) total *= histogram.axes[i].bins = static_cast<int>(numbers[i].integer());
  if (total > 0x1p27)
    bins.fail(fmt::format("a histogram has 2²⁷ bins at most, not {:.3g}. Use fewer.", total));
  read_ranges(section, top, problem, histogram);
  return histogram;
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

}  // namespace

void read_output(const Section& top, Problem& problem) {
  const Section section = top.table("output");
  Output& output = problem.output;
  const std::vector<Entry> formats = section["formats"].items();
  for (const Entry& format : formats) std::ignore = format.choice();
  if (formats.empty()) section.fail("formats", "the list is empty. Use [\"vtk\"].");
  output.history = read_history(section.table("history"), top, problem);

  if (const Section fields = section.table("fields"); fields["enabled"].boolean() || !fields.is_sound()) {
    output.fields = {read_schedule(fields, problem, problem.steps)};
  } else {
    fields.exclude("enabled", {"every"}, "'enabled' is false");
  }
  if (section.has("particles")) {
    const Section particles = section.table("particles");
    output.particles = {read_schedule(particles, problem, problem.steps), std::nullopt};
    if (particles.has("sample")) output.particles->sample = particles["sample"].integer();
    if (problem.species.empty() && top.is_sound("species"))
      section.forbid({"particles"}, "there is no species");
  }
  std::vector<OutputName> histogram_files;
  for (const Section& histogram : section.tables_in("histograms")) {
    output.histograms.push_back(read_histogram(histogram, top, problem));
    histogram_files.push_back({histogram.name() + ".pvd", histogram.path()});
  }

  refuse_clashes(top, history_columns(problem), "column");
  refuse_clashes(top, field_entries(problem), "array");
  refuse_clashes(top, histogram_files, "file");
}

}  // namespace tonks
