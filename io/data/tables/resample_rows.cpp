// Puts scattered points on a rectilinear lattice.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/table_lookup.hpp"
#include "core/grid/grid.hpp"
#include "io/data/meshes/mesh_library.hpp"
#include "io/data/tables/gridded.hpp"
#include "io/data/tables/simplex.hpp"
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

/// Half of the points are evenly spaced. The others are quantiles of the given points, so they follow the
/// refinement of a mesh.
std::vector<double> graded_axis(std::vector<double> given, int count) {
  std::sort(given.begin(), given.end());
  const int intervals = count / 2;
  std::vector<double> axis;
  for (int i = 0; i <= intervals; ++i)
    axis.push_back(std::lerp(given.front(), given.back(), 1.0 * i / intervals));
  for (int i = 1; i + 1 < intervals; ++i) axis.push_back(given[given.size() * i / (intervals - 1)]);
  std::sort(axis.begin(), axis.end());
  const double least = 1e-9 * (given.back() - given.front());
  axis.erase(std::unique(axis.begin(), axis.end(), [=](double a, double b) { return b - a <= least; }),
             axis.end());
  return axis;
}

/// Interpolates columns linearly in each simplex, at the points of a lattice.
struct Rasterizer {
  static constexpr double kTolerance = 1e-6;

  const std::vector<MeshPoint>& points;
  const std::vector<LabelledArray>& given;
  std::array<std::vector<double>, 3> axes;  ///< in the coordinates of `points`
  std::vector<std::vector<double>> columns{};
  std::vector<float> depths{};  ///< a point on a face belongs to the simplex in which it lies deepest

  void add(std::span<const i64> corners) {
    const int dimensions = static_cast<int>(corners.size()) - 1;
    std::array<Vec3<double>, 4> own{};
    for (int k = 0; k <= dimensions; ++k) own[k] = {points[corners[k]]};
    const Simplex simplex(own, dimensions);
    if (simplex.is_flat(1e-3 * kTolerance)) return;
    Index3 first{};
    Extent box;
    for (int axis = 0; axis < dimensions; ++axis) {
      const auto along = [&](i64 corner) { return points[corner][axis]; };
      const auto [low, high] = std::ranges::minmax(corners, {}, along);
      const auto begin = std::ranges::lower_bound(axes[axis], along(low) - kTolerance);
      first[axis] = static_cast<int>(begin - axes[axis].begin());
      box.points[axis] =
          static_cast<int>(std::ranges::upper_bound(axes[axis], along(high) + kTolerance) - begin);
    }
    for (int i = 0; i < box.count(); ++i) {
      const Index3 at = box.point(i);
      const auto point = make_vec<3>([&](int axis) { return axes[axis][first[axis] + at[axis]]; });
      const std::size_t index =
          first[0] + at[0] + axes[0].size() * (first[1] + at[1] + axes[1].size() * (first[2] + at[2]));
      const double depth = simplex.depth(point);
      if (depth <= depths[index]) continue;
      depths[index] = static_cast<float>(depth);
      for (std::size_t column = 0; column < given.size(); ++column)
        columns[column][index] = value_in(simplex, corners, given[column].numbers, point);
    }
  }

  static double value_in(const Simplex& simplex, std::span<const i64> corners,
                         const std::vector<double>& values, const Vec3<double>& point) {
    double sum = 0;
    double total = 0;
    for (int k = 0; k < std::ssize(corners); ++k) {
      const double weight = simplex.weight(k, point);
      if (weight < 1e-9) continue;
      sum += weight * values[corners[k]];
      total += weight;
    }
    return sum / total;
  }
};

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
  Rasterizer raster{points, values, {{{}, {}, {0.0}}}};
  std::size_t total = 1;
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::vector<double>& own =
        axes.emplace_back(
                LabelledArray{arguments[axis].label, graded_axis(arguments[axis].numbers, counts[axis])})
            .numbers;
    raster.axes[axis].resize(own.size());
    std::ranges::transform(own, raster.axes[axis].begin(), [&](double x) {
      return size[axis] * (x - own.front()) / (own.back() - own.front());
    });
    total *= own.size();
  }
  raster.columns.assign(values.size(), std::vector<double>(total, NAN));
  raster.depths.assign(total, -Rasterizer::kTolerance);
  const std::vector<i64> corners = mesh_library().triangulate(points, size);
  if (corners.empty())
    throw ValueError("its points lie on one line or in one plane. Take an argument out of 'of'.");
  for (std::size_t first = 0; first < corners.size(); first += dimensions + 1)
    raster.add(std::span(corners).subspan(first, dimensions + 1));

  GriddedTable table;
  for (std::size_t k = 0; k < values.size(); ++k) {
    GriddedColumn& column =
        table.columns.emplace_back(GriddedColumn{axes, {values[k].label, std::move(raster.columns[k])}});
    // The cells that the hull cuts need all their corners, and VTK may leave out thin triangles at the hull.
    spread_into_nan(column, dimensions * static_cast<int>(divide_up(std::ranges::max(counts), 256)));
    table.misfit = std::max(table.misfit, misfit_of(column, arguments, values[k].numbers));
  }
  table.method = fmt::format(
      "{} scattered points, interpolated linearly in their Delaunay triangulation; the lattice differs from "
      "them by {:.2g} % of a column's range at most",
      count_text(std::ssize(points)), 100 * table.misfit);
  return table;
}

}  // namespace tonks
