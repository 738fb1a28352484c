#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/physics/relativity.hpp"
#include "io/deck/parts.hpp"
#include "io/deck/places.hpp"

namespace tonks {
namespace {

/// [low, high] as TOML, or "" if the species give no hint.
std::string default_range(Coordinate coordinate, const HistogramOutput& histogram, const Problem& problem) {
  const int index = static_cast<int>(coordinate);
  if (coordinate < Coordinate::vx) {
    return fmt::format("[{:.16e}, {:.16e}]", problem.grid.coordinate(index, 0),
                       problem.grid.coordinate(index, 1));
  }
  if (coordinate == Coordinate::angle) return "[0, '90 deg']";
  if (histogram.surface >= 0) return "";
  double high = 0;
  for (const int which : histogram.species) {
    const Species& species = problem.species[which];
    const auto speed = [&](int axis) { return species.survey.drift[axis] + species.survey.speed(axis, 5); };
    const double newtonian =
        coordinate == Coordinate::energy ? std::max({speed(0), speed(1), speed(2)}) : speed(index - 3);
    // In a relativistic run the same reckoning goes for γv.
    const double inverse = problem.numerics.inverse_light_square();
    const double square = std::pow(species.survey.fastest_drift, 2) * inverse;
    const Vec3<double> u{{newtonian / (square < 1 ? std::sqrt(1 - square) : 1), 0, 0}};
    high = std::max(high, coordinate == Coordinate::energy ? 0.5 * species.mass * energy_square(u, inverse)
                          : inverse > 0                    ? std::min(u[0], 3e8)
                                                           : u[0]);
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
                        fmt::format("missing key. {}, so give [low, high] for each axis.",
                                    histogram.surface >= 0 ? "The speeds of impacts are not known in advance"
                                                           : "The particles start at rest"));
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
    const char* unit = axis.coordinate < Coordinate::vx        ? "m"
                       : axis.coordinate < Coordinate::energy  ? "m/s"
                       : axis.coordinate == Coordinate::energy ? "eV"
                                                               : "rad";
    const std::vector<Entry> ends = pairs[i].in_unit(unit).items(2, "low and high");
    axis.low = ends[0].real();
    axis.high = ends[1].real();
    const int index = static_cast<int>(axis.coordinate);
    const Grid& grid = problem.grid;
    if (!entry.is_sound() || !top.is_sound("grid")) continue;
    if (axis.coordinate == Coordinate::angle && axis.high > kPi) {
      entry.fail("a number is in radians, and an angle of impact is 90° at most. Write \"90 deg\".");
    } else if (index < 3 && axis.low < axis.high &&
               (axis.low > grid.coordinate(index, 1) || axis.high < grid.coordinate(index, 0))) {
      entry.fail(outside_text(grid, index, axis.low));
    } else if (axis.low >= axis.high) {
      entry.fail(fmt::format("the range of {} is empty. Put the low end first.", kCoordinateNames[index]));
    }
  }
}

}  // namespace

HistogramOutput read_histogram(const Section& section, const Section& top, const Problem& problem) {
  HistogramOutput histogram{{read_schedule(section, problem, problem.steps)},
                            section.name(),
                            read_species_list(section["species"], top, problem)};
  if (section.has("surface")) {
    section.forbid({"average", "stride", "region"},
                   "a histogram of impacts counts all those since its last file");
  } else if (section.has("average") || section.has("stride")) {
    static_cast<Averaged&>(histogram) = read_averaged(section, problem);
  }
  if (section.has("region")) {
    histogram.region = section["region"].formula();
    if (section.is_sound("region") && top.is_sound("grid") && top.is_sound("time") &&
        survey_field(problem, {{histogram.region}}).peak == 0)
      section.warn("region",
                   "it holds at none of the places that were tried, so the histogram may stay empty. Its "
                   "coordinates are in metres.");
  }
  if (section.has("surface")) {
    histogram.surface = read_surface_name(section["surface"], top, problem);
    if (histogram.surface < 0) return histogram;
    const Surface& surface = problem.surfaces[histogram.surface];
    for (const int index : histogram.species) {
      if (surface.contacts[index] != Contact::reflect || !top.is_sound(surface.key())) continue;
      section.fail("surface",
                   fmt::format("it reflects '{}', and only impacts that end on it count. Name another.",
                               problem.species[index].name));
    }
  }
  const Entry axes = section["axes"];
  for (const Entry& item : axes.items()) {
    const int index = item.choice();
    const auto same = [&](const HistogramAxis& axis) { return static_cast<int>(axis.coordinate) == index; };
    if (!axes.is_sound()) continue;
    if (index < 3 && index >= problem.grid.dimensions) {
      axes.fail(fmt::format("the grid is {}D and has no {}. Use another axis.", problem.grid.dimensions,
                            kAxisNames[index]));
    } else if (static_cast<Coordinate>(index) == Coordinate::angle && histogram.surface < 0) {
      axes.fail("only an impact has an angle. Add 'surface', or use another axis.");
    } else if (std::any_of(histogram.axes.begin(), histogram.axes.end(), same)) {
      axes.fail(fmt::format("'{}' is named twice. Name it once.", kCoordinateNames[index]));
    }
    histogram.axes.push_back({static_cast<Coordinate>(index)});
  }
  const auto count = static_cast<int>(histogram.axes.size());
  if (axes.is_sound() && (count == 0 || count > 3))
    axes.fail(fmt::format("give one, two or three axes, not {}.", count));
  if (!axes.is_sound()) return {{}, histogram.name};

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

}  // namespace tonks
