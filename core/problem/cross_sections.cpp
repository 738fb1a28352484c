#include "core/problem/cross_sections.hpp"

#include <cmath>
#include <limits>

namespace tonks {

std::vector<double> CrossSectionTable::edges_of(const std::vector<Process>& all) {
  std::vector<double> edges{0};
  for (const Process& process : all)
    edges.insert(edges.end(), process.cross_section.energies.begin(), process.cross_section.energies.end());
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

CrossSectionTable::CrossSectionTable(const std::vector<Process>& all)
    : processes(static_cast<int>(all.size())), edges(edges_of(all)) {
  for (std::size_t i = 0; i < edges.size(); ++i) {
    CrossSectionView::Line sum{};
    for (const Process& process : all) {
      const double value = process.cross_section.at(edges[i]);
      sum.value += value;
      if (i + 1 < edges.size())
        sum.slope += (process.cross_section.before(edges[i + 1]) - value) / (edges[i + 1] - edges[i]);
      lines.push_back(sum);
    }
  }
  guide.push_back(0);
  for (i64 entry = 1; entry < CrossSectionView::kGuideSize; ++entry) {
    const auto energy =
        std::bit_cast<double>((CrossSectionView::kGuideStart + entry) << CrossSectionView::kGuideShift);
    guide.push_back(static_cast<int>(std::upper_bound(edges.begin(), edges.end(), energy) - edges.begin()) -
                    1);
  }
  guide.push_back(static_cast<int>(edges.size()) - 1);
  for (int factor = 1; factor < CrossSectionView::kGuideSize / 32; ++factor)
    upper_bounds.push_back(peak(std::ldexp(1, factor - 14)));
  upper_bounds.push_back(std::numeric_limits<double>::infinity());
}

double CrossSectionTable::peak(double highest) const {
  double most = 0;
  for (int i = 0; i < std::ssize(edges) && edges[i] <= highest; ++i) {
    const double end = i + 1 < std::ssize(edges) ? std::min(edges[i + 1], highest) : highest;
    // If σ(E) falls linearly and would reach 0 at E₀, then σ(E)·√E has its maximum at E₀/3.
    const auto [value, slope] = lines[(i + 1) * processes - 1];
    const double top = slope < 0 ? std::clamp((edges[i] - value / slope) / 3, edges[i], end) : end;
    most = std::max(most, view().up_to(processes - 1, i, top) * std::sqrt(top));
  }
  return most;
}

Curve tabulate(const std::function<double(double)>& cross_section, double threshold, double highest) {
  const double first = threshold > 0 ? threshold : std::min(kLowestTabulated, highest / 2);
  Curve curve;
  if (threshold <= 0) curve.add(0, cross_section(first));
  curve.add(first, cross_section(first));
  for (int row = 1; curve.energies.back() < highest; ++row) {
    const double energy = std::min(kLowestTabulated * std::exp2(row / 32.0), highest);
    if (energy > first) curve.add(energy, cross_section(energy));
  }
  return curve;
}

Curve completed(const Curve& curve, CollisionKind kind, double threshold) {
  const bool inelastic = has_threshold(kind) || kind == CollisionKind::attachment;
  Curve whole;
  if (!inelastic && curve.energies.front() > 0) whole.add(0, curve.values.front());
  if (threshold > curve.energies.front()) whole.add(threshold, curve.at(threshold));
  for (std::size_t i = 0; i < curve.energies.size(); ++i) {
    if (curve.energies[i] >= threshold) whole.add(curve.energies[i], curve.values[i]);
  }
  return whole;
}

Curve elastic_part(const Curve& effective, const std::vector<Process>& all, std::vector<double>& negative) {
  Curve elastic;
  for (const double energy : CrossSectionTable::edges_of(all)) {
    if (energy > effective.energies.back()) break;
    for (const auto side : {&Curve::before, &Curve::at}) {
      double value = 2 * (effective.*side)(energy);
      for (const Process& process : all) value -= (process.cross_section.*side)(energy);
      if (value < -1e-3 * effective.at(energy)) negative.push_back(energy);
      elastic.add(energy, std::max(value, 0.0));
    }
  }
  return elastic;
}

}  // namespace tonks
