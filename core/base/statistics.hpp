// The mean and the drift of a noisy series.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

namespace tonks {

inline double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The mean of the kth of `parts` equal parts.
inline double mean_of_part(std::span<const double> values, std::size_t k, std::size_t parts) {
  const std::size_t first = k * values.size() / parts;
  return mean_of(values.subspan(first, (k + 1) * values.size() / parts - first));
}

/// The standard error of the mean, from the means of up to eight batches. It allows for a correlation that is
/// shorter than a batch. It is NaN for a single value.
inline double standard_error(std::span<const double> values) {
  const std::size_t batches = std::min<std::size_t>(values.size(), 8);
  const double mean = mean_of(values);
  double sum = 0;
  for (std::size_t k = 0; k < batches; ++k) sum += std::pow(mean_of_part(values, k, batches) - mean, 2);
  return std::sqrt(sum / static_cast<double>(batches * (batches - 1)));
}

/// The change of a series of four values or more. It is the range of the means of its four quarters, scaled
/// so that it is exact for a straight line. Unlike a fitted slope, it does not vanish at the top of an
/// overshoot.
struct Drift {
  double change;
  double noise;  ///< white noise alone stays below this change in nine of ten series

  explicit Drift(std::span<const double> values) {
    std::array<double, 4> means{};
    for (std::size_t k = 0; k < means.size(); ++k) means[k] = mean_of_part(values, k, means.size());
    change = (std::ranges::max(means) - std::ranges::min(means)) * 4 / 3;
    // A smooth trend does not enter the second differences.
    double variance = 0;
    for (std::size_t k = 2; k < values.size(); ++k)
      variance += std::pow(values[k] - 2 * values[k - 1] + values[k - 2], 2) /
                  static_cast<double>(6 * (values.size() - 2));
    noise = 3.24 * std::sqrt(4 * variance / static_cast<double>(values.size())) * 4 / 3;
  }

  /// A series with a missing value is not known to be steady.
  [[nodiscard]] bool exceeds(double allowed) const { return !(change <= std::max(allowed, noise)); }
};

}  // namespace tonks
