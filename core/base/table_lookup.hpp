// Multilinear interpolation in a table of the user, on the host and on a GPU.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "core/base/portable.hpp"

namespace tonks {

/// The value beyond the ends of a table. With `error` it is NaN.
enum class Outside { error, hold, zero };

inline constexpr int kTableArguments = 4;
/// Exported coordinates are rounded. So a table reaches beyond its ends by this fraction of its width.
inline constexpr double kTableSlack = 1e-6;

/// One column of a table on a rectilinear grid. The first argument varies fastest.
struct TableView {
  int arguments = 0;
  std::array<int, kTableArguments> points{};  ///< 2 or more for each argument
  std::array<const double*, kTableArguments> axes{};
  const double* values = nullptr;
  Outside outside = Outside::error;
  double period = 0;  ///< of the only argument, or 0

  /// Moves an argument into the first period.
  [[nodiscard]] TONKS_HOST_DEVICE double wrapped(double x) const {
    return period > 0 ? x - period * std::floor((x - axes[0][0]) / period) : x;
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool covers(int argument, double x) const {
    const double low = axes[argument][0];
    const double high = axes[argument][points[argument] - 1];
    return x >= low - kTableSlack * (high - low) && x <= high + kTableSlack * (high - low);
  }
};

/// The interval of an axis that holds x, which is at `fraction` of the whole axis. An even axis needs no
/// search.
TONKS_HOST_DEVICE int interval_of(const double* axis, int points, double x, double fraction) {
  int low = 0;
  int high = points - 1;
  const int guess = static_cast<int>(fraction * high);
  if (guess < high && axis[guess] <= x && x <= axis[guess + 1]) return guess;
  while (high - low > 1) {
    const int middle = low + (high - low) / 2;
    (axis[middle] <= x ? low : high) = middle;
  }
  return low;
}

/// Overwrites the arguments.
TONKS_OUT_OF_LINE double interpolate_table(const TableView& table, double* arguments) {
  int first = 0;
  TONKS_NO_UNROLL
  for (int k = table.arguments - 1; k >= 0; --k) {
    double x = table.wrapped(arguments[k]);
    if (std::isnan(x)) return x;
    if (table.outside != Outside::hold && !table.covers(k, x))
      return table.outside == Outside::zero ? 0 : std::numeric_limits<double>::quiet_NaN();
    const double* axis = table.axes[k];
    const double last = axis[table.points[k] - 1];
    x = x < axis[0] ? axis[0] : x > last ? last : x;
    const int interval = interval_of(axis, table.points[k], x, (x - axis[0]) / (last - axis[0]));
    arguments[k] = (x - axis[interval]) / (axis[interval + 1] - axis[interval]);
    first = first * table.points[k] + interval;
  }
  double sum = 0;
  TONKS_NO_UNROLL
  for (int corner = 0; corner < 1 << table.arguments; ++corner) {
    double weight = 1;
    int offset = 0;
    TONKS_NO_UNROLL
    for (int k = table.arguments - 1; k >= 0; --k) {
      weight *= (corner >> k & 1) != 0 ? arguments[k] : 1 - arguments[k];
      offset = offset * table.points[k] + (corner >> k & 1);
    }
    // A point on the edge of the valid values does not need the NaN behind this edge.
    const double value = table.values[first + offset];
    if (!std::isnan(value) || weight > kTableSlack) sum += weight * value;
  }
  return sum;
}

}  // namespace tonks
