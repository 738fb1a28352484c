#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>
#include <set>

#include "core/problem/cadence.hpp"
#include "io/deck/parts.hpp"

namespace tonks {
namespace {

Schedule read_rows(const Section& section, const Problem& problem) {
  return read_schedule(section, default_cadence(problem));
}

Index3 read_mode(const Entry& entry) {
  constexpr i64 kMost = std::numeric_limits<int>::max();
  Index3 mode{};
  std::ranges::transform(entry.per_axis(), mode.begin(), [](const Entry& periods) {
    return static_cast<int>(std::clamp(periods.integer(), -i64{kMost}, i64{kMost}));
  });
  return mode;
}

std::vector<BeamOutput> read_beams(const Section& section, const Section& top, const Problem& problem) {
  std::vector<BeamOutput> beams;
  std::vector<std::string> names;
  for (int i = 0; section.has("beams") && i < std::ssize(problem.species); ++i) {
    const Section table = section.table("beams");
    if (!table.has(names.emplace_back(problem.species[i].name))) continue;
    const auto axis = static_cast<int>(read_coordinate(table[names.back()], problem.grid));
    if (axis < problem.grid.dimensions) {
      beams.push_back({i, axis});
    } else {
      table.fail(names.back(),
                 fmt::format("the grid is {}D, and has no such axis.", problem.grid.dimensions));
    }
  }
  if (top.is_valid("species")) check_species_table(section, "beams", names);
  return beams;
}

HistoryOutput read_history(const Section& section, const Section& top, const Problem& problem) {
  HistoryOutput history{.schedule = read_rows(section, problem)};
  history.beams = read_beams(section, top, problem);
  history.processes = section.has("processes") && section["processes"].boolean();
  for (const Entry& entry : section["modes"].items()) history.modes.push_back(read_mode(entry));
  for (const std::string& name : section.names_in("probes")) {
    Probe& probe = history.probes.emplace_back(Probe{name});
    std::ranges::transform(section.table("probes")[name].per_axis(), probe.position.begin(), &Entry::real);
  }
  return history;
}

std::vector<i64> read_particle_numbers(const Entry& entry) {
  std::vector<i64> numbers;
  std::set<i64> seen;
  for (const Entry& item : entry.items()) {
    const i64 number = numbers.emplace_back(item.integer());
    if (entry.is_valid() && !seen.insert(number).second)
      entry.fail(fmt::format("{} is named twice. Name it once.", number));
  }
  if (numbers.empty() && entry.is_valid()) entry.fail("the list is empty. Name a particle, such as 0.");
  return numbers;
}

TrackOutput read_tracks(const Section& section, const Section& top, const Problem& problem) {
  TrackOutput tracks{read_rows(section, problem)};
  if (section.has("particles")) std::ignore = section.either("count", "particles");
  if (section.has("species")) tracks.species = read_species_list(section["species"], top, problem);
  if (section.has("particles")) {
    tracks.particles = read_particle_numbers(section["particles"]);
  } else {
    tracks.count = section["count"].integer();
  }
  return tracks;
}

}  // namespace

Schedule read_schedule(const Section& section, i64 fallback) {
  return {section.value_or("every", std::to_string(std::max(fallback, i64{1}))).integer()};
}

std::optional<i64> read_period(const Section& section, const Section& top, const Problem& problem,
                               bool is_exact) {
  const double steps = section["period"].real() / problem.time_step;
  if (!section.is_valid("period") || !top.is_valid("time")) return std::nullopt;
  if (steps >= 1.5 && steps <= 1e12 && (!is_exact || std::abs(steps - std::round(steps)) <= 1e-6 * steps))
    return std::llround(steps);
  section.fail(
      "period",
      fmt::format("it is {:.7g} steps. Make time.step a whole fraction of it, such as \"1 / (400 * f)\".",
                  steps));
  return std::nullopt;
}

i64 default_window(const Section& section, const Problem& problem) {
  return problem.until && !section.has("every") ? std::max<i64>(problem.until->then * problem.output.cycle, 1)
                                                : 1;
}

TimeAverage read_time_average(const Section& section, const Problem& problem) {
  const i64 window = default_window(section, problem);
  TimeAverage series{read_schedule(section, problem.steps),
                     section.value_or("average", std::to_string(window)).integer()};
  if (section.has("stride")) series.stride = section["stride"].integer();
  return series;
}

void read_output(const Section& top, Problem& problem) {
  const Section section = top.table("output");
  Output& output = problem.output;
  const std::vector<Entry> formats = section["formats"].items();
  output.vtk = false;
  for (const Entry& format : formats) (format.choice() == "vtk" ? output.vtk : output.openpmd) = true;
  if (formats.empty()) section.fail("formats", "the list is empty. Use [\"vtk\"].");
  if (section.has("cycles"))
    output.cycle =
        read_period(section.table("cycles"), top, problem, top.reading().scope.has_used_time()).value_or(0);
  output.history = read_history(section.table("history"), top, problem);
  output.fields = read_field_outputs(section, top, problem);
  if (section.has("particles")) {
    const Section particles = section.table("particles");
    output.particles = {read_schedule(particles, problem.steps), std::nullopt};
    if (particles.has("sample")) output.particles->sample = particles["sample"].integer();
    if (problem.species.empty() && top.is_valid("species"))
      section.forbid({"particles"}, "there is no species");
  }
  if (output.openpmd && !output.particles && (output.fields.empty() || output.fields.front().map))
    section.fail("formats", "'openpmd' has no effect, because neither fields nor particles are written.");
  // The end of such a run is the natural start of another.
  if (section.has("checkpoint") || top.has("time.until")) {
    const Section checkpoint = section.table("checkpoint");
    output.checkpoint = {read_schedule(checkpoint, problem.steps), checkpoint["interval"].real()};
    output.checkpoint.schedule->skips_start = true;
  }
  if (section.has("tracks")) output.tracks = read_tracks(section.table("tracks"), top, problem);
  for (const Section& histogram : section.tables_in("histograms"))
    output.histograms.push_back(read_histogram(histogram, top, problem));
  for (const Section& list : section.tables_in("impacts")) {
    const ImpactOutput impacts{list.name(), read_one_species(list["species"], top, problem),
                               read_surface_name(list["surface"], top, problem)};
    if (impacts.species >= 0 && impacts.surface >= 0) output.impacts.push_back(impacts);
  }
}

void record_prepared_defaults(const Section& top, const Problem& problem) {
  const Section output = top.table("output");
  for (const HistogramOutput& histogram : problem.output.histograms)
    record_default_ranges(output.table("histograms").table(histogram.name), histogram);
  if (!problem.output.tracks) return;
  std::vector<std::string> names;
  for (const int index : problem.output.tracks->species)
    names.push_back("'" + problem.species[index].name + "'");
  std::ignore = output.table("tracks").value_or("species", fmt::format("[{}]", fmt::join(names, ", ")));
}

}  // namespace tonks
