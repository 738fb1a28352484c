#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "io/data/tables/gridded.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

/// The distinct values of an argument. Values that differ by less than `tolerance` of their range count as
/// one.
LabelledArray distinct_values(const LabelledArray& argument, double tolerance) {
  std::unordered_set<double> seen;
  for (std::size_t row = 0; row < argument.numbers.size(); ++row) {
    const double value = argument.numbers[row];
    if (std::isnan(value))
      throw ValueError(fmt::format("the argument {} is NaN in row {} of the numbers. Remove that row.",
                                   argument.label.name, row + 1));
    if (row == 0 || value != argument.numbers[row - 1]) seen.insert(value + 0);
  }
  std::vector<double> points(seen.begin(), seen.end());
  std::sort(points.begin(), points.end());
  const double least = tolerance * (points.back() - points.front());
  points.erase(std::unique(points.begin(), points.end(), [=](double a, double b) { return b - a <= least; }),
               points.end());
  if (points.size() < 2)
    throw ValueError(fmt::format("the argument {} is {} in every row. Take it out of 'of'.",
                                 argument.label.name, points[0]));
  return {argument.label, std::move(points)};
}

std::string point_text(const std::vector<LabelledArray>& axes, const std::vector<std::size_t>& indices) {
  std::string text;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const std::string unit = axes[k].label.unit.value_or("");
    text += fmt::format("{}{} = {}{}{}", k > 0 ? ", " : "", axes[k].label.name, axes[k].numbers[indices[k]],
                        unit.empty() ? "" : " ", unit);
  }
  return text;
}

[[noreturn]] void refuse_repeated(const std::vector<LabelledArray>& arguments, std::size_t row) {
  throw ValueError(
      fmt::format("the point {} is there twice. Remove one of its rows, or name a further argument in 'of'.",
                  point_text(arguments, std::vector(arguments.size(), row))));
}

/// The index of a point in the grid, for each row.
std::vector<u64> grid_indices(const std::vector<LabelledArray>& arguments,
                              const std::vector<LabelledArray>& axes) {
  std::vector<u64> indices(arguments[0].numbers.size());
  for (std::size_t k = axes.size(); k-- > 0;) {
    const std::vector<double>& points = axes[k].numbers;
    for (std::size_t row = 0; row < indices.size(); ++row)
      indices[row] = indices[row] * points.size() +
                     (std::ranges::upper_bound(points, arguments[k].numbers[row]) - points.begin() - 1);
  }
  return indices;
}

void require_distinct(const std::vector<LabelledArray>& arguments) {
  const auto point = [&](std::size_t row) {
    std::array<double, 4> coordinates{};
    for (std::size_t k = 0; k < arguments.size(); ++k) coordinates[k] = arguments[k].numbers[row];
    return coordinates;
  };
  std::vector<std::size_t> rows(arguments[0].numbers.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, point);
  if (const auto twice = std::ranges::adjacent_find(rows, {}, point); twice != rows.end())
    refuse_repeated(arguments, *twice);
}

void require_complete(const std::vector<LabelledArray>& arguments, const std::vector<LabelledArray>& axes,
                      const std::vector<u64>& indices, std::size_t points) {
  std::vector<bool> given(points);
  for (std::size_t row = 0; row < indices.size(); ++row) {
    if (given[indices[row]]) refuse_repeated(arguments, row);
    given[indices[row]] = true;
  }
  if (indices.size() == points) return;
  std::size_t hole = std::find(given.begin(), given.end(), false) - given.begin();
  std::vector<std::size_t> place;
  place.reserve(axes.size());
  for (const LabelledArray& axis : axes)
    place.push_back(std::exchange(hole, hole / axis.numbers.size()) % axis.numbers.size());
  throw ValueError(
      fmt::format("the grid has a hole at {}, and lacks {} of its {} points. Add the rows, with NaN where "
                  "there is no value. If the points are meant to be scattered, set 'resample'.",
                  point_text(axes, place), points - indices.size(), points));
}

}  // namespace

GriddedTable arrange_rows(const std::vector<LabelledArray>& arguments, std::vector<LabelledArray> values,
                          const std::vector<int>& lattice) {
  std::vector<LabelledArray> axes;
  double points = 1;
  for (const LabelledArray& argument : arguments) {
    axes.push_back(distinct_values(argument, arguments.size() > 1 ? 1e-10 : 0));
    points *= static_cast<double>(axes.back().numbers.size());
  }
  if (!lattice.empty() || points > 2 * static_cast<double>(arguments[0].numbers.size())) {
    require_distinct(arguments);
    return resample_rows(arguments, std::move(values), lattice);
  }
  const std::vector<u64> indices = grid_indices(arguments, axes);
  require_complete(arguments, axes, indices, static_cast<std::size_t>(points));
  GriddedTable table;
  std::vector<double> arranged(indices.size());
  for (LabelledArray& column : values) {
    for (std::size_t row = 0; row < indices.size(); ++row) arranged[indices[row]] = column.numbers[row];
    std::swap(column.numbers, arranged);
    table.columns.push_back({axes, std::move(column)});
  }
  return table;
}

void spread_into_nan(GriddedColumn& column, int layers) {
  std::vector<double>& values = column.values.numbers;
  if (std::ranges::none_of(values, [](double value) { return std::isnan(value); })) return;
  std::vector<i64> front;
  for (i64 i = 0; i < std::ssize(values); ++i) {
    if (!std::isnan(values[i])) front.push_back(i);
  }
  for (; layers > 0 && !front.empty(); --layers) {
    for (const i64 from : std::exchange(front, {})) {
      i64 stride = 1;
      for (const LabelledArray& axis : column.axes) {
        const i64 along = from / stride % std::ssize(axis.numbers);
        for (const i64 to : {along > 0 ? from - stride : from,
                             along + 1 < std::ssize(axis.numbers) ? from + stride : from}) {
          if (!std::isnan(values[to])) continue;
          values[to] = values[from];
          front.push_back(to);
        }
        stride *= std::ssize(axis.numbers);
      }
    }
  }
}

}  // namespace tonks
