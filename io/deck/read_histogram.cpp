#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/constants.hpp"
#include "io/deck/parts.hpp"

namespace tonks {
namespace {

void read_ranges(const Entry& entry, std::vector<HistogramAxis>& axes) {
  const bool bare_pair = axes.size() == 1 && !entry.items().empty() && !entry.items().front().is_list();
  const std::vector<Entry> pairs =
      bare_pair ? std::vector{entry}
                : entry.items(static_cast<int>(axes.size()), "a [low, high] for each axis");
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    HistogramAxis& axis = axes[i];
    const char* unit = axis.coordinate < Coordinate::vx        ? "m"
                       : axis.coordinate < Coordinate::energy  ? "m/s"
                       : axis.coordinate == Coordinate::energy ? "eV"
                                                               : "rad";
    const std::vector<Entry> ends = pairs[i].in_unit(unit).items(2, "low and high");
    axis.low = ends[0].real();
    axis.high = ends[1].real();
  }
}

/// Formats a range that `prepare` has chosen as TOML. Parsing the text gives the same numbers.
std::string default_range_text(const HistogramAxis& axis) {
  if (axis.coordinate < Coordinate::vx) return fmt::format("[{:.16e}, {:.16e}]", axis.low, axis.high);
  if (axis.coordinate == Coordinate::angle) return "[0, '90 deg']";
  if (axis.coordinate == Coordinate::energy)
    return fmt::format("[0, '{:.3g} eV']", axis.high / kElementaryCharge);
  return fmt::format("[{:.2e}, {:.2e}]", axis.low, axis.high);
}

std::vector<HistogramAxis> read_axes(const Section& section, const Grid& grid) {
  std::vector<HistogramAxis> axes;
  const Entry names = section["axes"];
  for (const Entry& item : names.items()) {
    const Coordinate coordinate = read_coordinate(item, grid);
    if (names.is_valid() && std::ranges::count(axes, coordinate, &HistogramAxis::coordinate) > 0)
      names.fail(fmt::format("'{}' is named twice. Name it once.", coordinate_name(grid, coordinate)));
    axes.push_back({coordinate});
  }
  const auto count = static_cast<int>(axes.size());
  if (names.is_valid() && (count == 0 || count > 3))
    names.fail(fmt::format("give one, two or three axes, not {}.", count));
  if (!names.is_valid()) return {};
  const Entry bins = section["bins"];
  const std::vector<Entry> numbers =
      bins.is_list() ? bins.items(count, "one for each axis") : std::vector(count, bins);
  for (int i = 0; i < count; ++i) axes[i].bins = static_cast<int>(numbers[i].integer());
  if (section.has("range")) read_ranges(section["range"], axes);
  return axes;
}

}  // namespace

HistogramOutput read_histogram(const Section& section, const Section& top, const Problem& problem) {
  const bool averages =
      !section.has("surface") && (section.has("average") || section.has("stride") || problem.until);
  HistogramOutput histogram{
      averages ? read_time_average(section, problem) : TimeAverage{read_schedule(section, problem.steps)},
      section.name(), read_species_list(section["species"], top, problem)};
  if (section.has("surface")) {
    section.forbid({"average", "stride", "region"},
                   "a histogram of impacts counts all those since its last file");
    histogram.surface = read_surface_name(section["surface"], top, problem);
    if (histogram.surface < 0) return histogram;
  }
  if (section.has("region")) histogram.region = section["region"].formula();
  histogram.is_beam = section.has("beam") && section["beam"].boolean();
  histogram.axes = read_axes(section, problem.grid);
  return histogram;
}

void record_default_ranges(const Section& section, HistogramOutput histogram) {
  if (section.has("range")) return;
  std::vector<std::string> texts(histogram.axes.size());
  std::ranges::transform(histogram.axes, texts.begin(), default_range_text);
  // Parsing the text also records it in Deck::canonical_values, which a resumed run compares.
  read_ranges(section.value_or("range", fmt::format("[{}]", fmt::join(texts, ", "))), histogram.axes);
}

}  // namespace tonks
