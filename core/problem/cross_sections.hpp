// The cross sections of a Collisions on one table, whose rows are those of all its processes. So nothing
// is resampled, and one search serves them all.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <vector>

#include "core/problem/collisions.hpp"

namespace tonks {

struct CrossSectionView {
  /// The sum of the first so many cross sections at the start of an interval, and its rise per eV.
  struct Line {
    double value;
    double slope;
  };

  /// The guide has 32 entries to each factor of 2 in energy, from 2⁻¹⁴ to 2¹⁴ eV.
  static constexpr int kGuideShift = 47;
  static constexpr i64 kGuideStart = (1023 - 14) * 32;
  static constexpr int kGuideSize = 28 * 32;

  const double* edges;     ///< where each interval starts. The last has no end
  const Line* lines;       ///< for each interval, one for each process
  const int* guide;        ///< the interval at the start of each entry, and then the last
  const double* ceilings;  ///< for each factor of 2 of the guide, the `peak` up to its end
  int processes;

  TONKS_HOST_DEVICE static i64 entry_of(double energy) {
    return std::min<i64>(std::max<i64>((std::bit_cast<i64>(energy) >> kGuideShift) - kGuideStart, 0),
                         kGuideSize - 1);
  }

  /// No total cross section times the root of its energy is larger, up to this energy.
  [[nodiscard]] TONKS_HOST_DEVICE double ceiling(double energy) const {
    return ceilings[entry_of(energy) / 32];
  }

  [[nodiscard]] TONKS_HOST_DEVICE int interval(double energy) const {
    const i64 entry = entry_of(energy);
    int low = guide[entry];
    for (int high = guide[entry + 1]; low < high;) {
      const int middle = (low + high + 1) / 2;
      edges[middle] <= energy ? low = middle : high = middle - 1;
    }
    return low;
  }

  /// The cross section of the processes up to `process` together.
  [[nodiscard]] TONKS_HOST_DEVICE double up_to(int process, int interval, double energy) const {
    const Line line = lines[interval * processes + process];
    return line.value + line.slope * (energy - edges[interval]);
  }
};

struct CrossSectionTable {
  explicit CrossSectionTable(const std::vector<Process>& all);

  /// The energies of the rows of all the processes, and 0.
  static std::vector<double> edges_of(const std::vector<Process>& all);

  [[nodiscard]] CrossSectionView view() const {
    return {edges.data(), lines.data(), guide.data(), ceilings.data(), processes};
  }

  /// The largest total cross section times the root of the energy, up to the last row or to an energy.
  [[nodiscard]] double peak() const { return peak(edges.back()); }
  [[nodiscard]] double peak(double highest) const;

  int processes;
  std::vector<double> edges;
  std::vector<CrossSectionView::Line> lines;
  std::vector<int> guide;
  std::vector<double> ceilings;
};

/// Tabulates σ(E) from a threshold, or else from 10⁻⁴ eV, up to `highest`. There are 32 rows to each factor
/// of 2 in energy, and the rows of all such curves have the same energies.
Curve tabulate(const std::function<double(double)>& cross_section, double threshold, double highest);

/// An inelastic process is 0 below its threshold and its table. The others go on down to no energy.
Curve completed(const Curve& curve, CollisionKind kind, double threshold);

/// What is left of an effective cross section, which is among `all`, without the others. Where that would
/// be below 0, it is 0 and the energy is added to `negative`.
Curve elastic_part(const Curve& effective, const std::vector<Process>& all, std::vector<double>& negative);

}  // namespace tonks
