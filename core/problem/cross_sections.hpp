// The table of cumulative cross sections of one Collisions, with energies in eV and cross sections in m². The
// energies Eᵢ of the table are the union of the energies of all processes. In the interval Eᵢ ≤ E < Eᵢ₊₁,
//   σ₀(E) + … + σₚ(E) = value(i, p) + slope(i, p)·(E − Eᵢ).
// So the table reproduces each piecewise linear σ exactly, and one search serves all processes.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <vector>

#include "core/problem/collisions.hpp"

namespace tonks {

struct CrossSectionView {
  /// A cumulative cross section at the start of an interval, in m², and its slope, in m²/eV.
  struct Line {
    double value;
    double slope;
  };

  /// A guide table shortens the binary search. It has 32 entries for each factor of 2 in energy, from 2⁻¹⁴ to
  /// 2¹⁴ eV. The exponent and the first 5 mantissa bits of the energy give the index of the entry.
  static constexpr int kGuideShift = 47;
  static constexpr i64 kGuideStart = (1023 - 14) * 32;
  static constexpr int kGuideSize = 28 * 32;

  const double* edges;  ///< the start Eᵢ of each interval. The last interval has no end
  const Line* lines;    ///< indexed by interval·processes + process
  const int* guide;     ///< the interval in which each entry starts, followed by the last interval
  const double*
      upper_bounds;  ///< for each factor of 2 of the guide, the maximum of σ(E)·√E from 0 to its end
  int processes;

  TONKS_HOST_DEVICE static i64 entry_of(double energy) {
    return std::min<i64>(std::max<i64>((std::bit_cast<i64>(energy) >> kGuideShift) - kGuideStart, 0),
                         kGuideSize - 1);
  }

  /// An upper bound of σ(E)·√E on [0, energy], where σ is the total cross section.
  [[nodiscard]] TONKS_HOST_DEVICE double upper_bound(double energy) const {
    return upper_bounds[entry_of(energy) / 32];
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

  /// The sum of the cross sections of the processes 0 to `process`.
  [[nodiscard]] TONKS_HOST_DEVICE double up_to(int process, int interval, double energy) const {
    const Line line = lines[interval * processes + process];
    return line.value + line.slope * (energy - edges[interval]);
  }
};

struct CrossSectionTable {
  explicit CrossSectionTable(const std::vector<Process>& all);

  /// The sorted union of 0 and the energies of all processes.
  static std::vector<double> edges_of(const std::vector<Process>& all);

  [[nodiscard]] CrossSectionView view() const {
    return {edges.data(), lines.data(), guide.data(), upper_bounds.data(), processes};
  }

  /// The maximum of σ(E)·√E, where σ is the total cross section, from 0 to the last row or to `highest`.
  [[nodiscard]] double peak() const { return peak(edges.back()); }
  [[nodiscard]] double peak(double highest) const;

  int processes;
  std::vector<double> edges;
  std::vector<CrossSectionView::Line> lines;
  std::vector<int> guide;
  std::vector<double> upper_bounds;
};

inline constexpr double kLowestTabulated = 1e-4;  ///< in eV

/// Tabulates σ(E) up to `highest`. The table starts at the threshold, or else at kLowestTabulated.
/// There are 32 rows for each factor of 2 in energy. All such curves use the same energies between their
/// ends.
Curve tabulate(const std::function<double(double)>& cross_section, double threshold, double highest);

/// Defines a curve at low energies. An inelastic process has σ = 0 below its threshold and below
/// its first row. For any other process, the first value extends down to E = 0.
Curve completed(const Curve& curve, CollisionKind kind, double threshold);

/// The elastic cross section: the effective cross section minus all other cross sections. `all` must include
/// the effective cross section. A negative result is replaced by 0. If it is below −0.1 % of the effective
/// cross section, the energy is added to `negative`.
Curve elastic_part(const Curve& effective, const std::vector<Process>& all, std::vector<double>& negative);

}  // namespace tonks
