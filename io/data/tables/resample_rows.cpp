// Puts scattered points on an even lattice.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/table_lookup.hpp"
#include "io/data/meshes/mesh_library.hpp"
#include "io/data/tables/gridded.hpp"
#include "io/data/tables/text_table.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

/// Square cells, of which there are 16 for each point in 2D and 27 in 3D, within limits.
std::vector<int> default_lattice(const MeshPoint& size, int dimensions, std::size_t rows) {
  const double points = std::clamp((dimensions == 2 ? 16 : 27) * static_cast<double>(rows), 0x1p18, 0x1p22);
  const double spacing =
      std::pow(size[0] * size[1] * (dimensions == 2 ? 1 : size[2]) / points, 1.0 / dimensions);
  std::vector<int> counts(dimensions);
  for (int axis = 0; axis < dimensions; ++axis)
    counts[axis] = static_cast<int>(std::clamp(std::round(size[axis] / spacing), 8.0, 16384.0)) + 1;
  return counts;
}

/// The largest difference between the lattice and the given points, divided by the range of the values.
double misfit_of(const GriddedColumn& column, const std::vector<LabelledArray>& arguments,
                 const std::vector<double>& given) {
  TableView view{.arguments = static_cast<int>(arguments.size()), .values = column.values.numbers.data()};
  for (int k = 0; k < view.arguments; ++k) {
    view.axes[k] = column.axes[k].numbers.data();
    view.points[k] = static_cast<int>(column.axes[k].numbers.size());
  }
  double error = 0;
  double low = NAN;
  double high = NAN;
  for (std::size_t row = 0; row < given.size(); ++row) {
    MeshPoint point{};
    for (int k = 0; k < view.arguments; ++k) point[k] = arguments[k].numbers[row];
    error = std::fmax(error, std::abs(interpolate_table(view, point.data()) - given[row]));
    low = std::fmin(low, given[row]);
    high = std::fmax(high, given[row]);
  }
  return high > low ? error / (high - low) : 0;
}

/// The points, from the corner of their bounding box. Arguments with one unit keep their proportions.
/// Otherwise the box becomes a cube.
std::vector<MeshPoint> normalized_points(const std::vector<LabelledArray>& arguments, MeshPoint& size) {
  std::vector<MeshPoint> points(arguments[0].numbers.size());
  const bool alike = std::ranges::all_of(
      arguments, [&](const LabelledArray& one) { return one.label.unit == arguments[0].label.unit; });
  const auto [first_low, first_high] = std::ranges::minmax(arguments[0].numbers);
  for (std::size_t axis = 0; axis < arguments.size(); ++axis) {
    const auto [low, high] = std::ranges::minmax(arguments[axis].numbers);
    const double unit = alike ? first_high - first_low : high - low;
    size[axis] = (high - low) / unit;
    for (std::size_t row = 0; row < points.size(); ++row)
      points[row][axis] = (arguments[axis].numbers[row] - low) / unit;
  }
  return points;
}

}  // namespace

GriddedTable resample_rows(const std::vector<LabelledArray>& arguments, std::vector<LabelledArray> values,
                           std::vector<int> lattice) {
  const auto dimensions = static_cast<int>(arguments.size());
  if (dimensions != 2 && dimensions != 3)
    throw ValueError(
        "only points with two or three arguments can be resampled. Give a row for each point of a grid.");
  MeshPoint size{};
  const std::vector<MeshPoint> points = normalized_points(arguments, size);
  if (lattice.empty()) lattice = default_lattice(size, dimensions, points.size());
  std::array<int, 3> counts{1, 1, 1};
  std::ranges::copy(lattice, counts.begin());
  if (1.0 * counts[0] * counts[1] * counts[2] * static_cast<double>(values.size()) > kLargestTable)
    throw ValueError(fmt::format("a table has {} numbers at most. Give 'resample' fewer points.",
                                 count_text(kLargestTable)));

  std::vector<LabelledArray> axes;
  for (int axis = 0; axis < dimensions; ++axis) {
    const auto [low, high] = std::ranges::minmax(arguments[axis].numbers);
    LabelledArray& own = axes.emplace_back(LabelledArray{arguments[axis].label, {}});
    for (int i = 0; i < counts[axis]; ++i)
      own.numbers.push_back(std::lerp(low, high, i / (counts[axis] - 1.0)));
  }
  std::vector<std::vector<double>> given(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) given[k] = std::move(values[k].numbers);
  std::vector<std::vector<double>> found = mesh_library().resample(points, given, counts, size);

  GriddedTable table;
  for (std::size_t k = 0; k < values.size(); ++k) {
    GriddedColumn& column =
        table.columns.emplace_back(GriddedColumn{axes, {values[k].label, std::move(found[k])}});
    spread_into_nan(column, dimensions);  // the cells that the hull cuts need all their corners
    table.misfit = std::max(table.misfit, misfit_of(column, arguments, given[k]));
  }
  table.method = fmt::format(
      "{} scattered points, interpolated linearly in their Delaunay triangulation; the lattice differs from "
      "them by {:.2g} % of a column's range at most",
      count_text(std::ssize(points)), 100 * table.misfit);
  return table;
}

}  // namespace tonks
