#include "core/grid/density_map.hpp"

#include <numeric>

#include "core/grid/lattice.hpp"

namespace tonks {

std::array<std::vector<double>, 3> tabulate_density(const Grid& grid, const Formula& density,
                                                    const Extent& lattice, Weighting weighting) {
  std::vector<double> masses(lattice.count());
  RowSampler sample(grid, lattice, density);
  for (int i = 0; i < lattice.count(); ++i) {
    masses[i] = sample(i);
    if (weighting == Weighting::equal && grid.is_round())
      masses[i] *= Metric(grid).part_jacobian(i % lattice.points[0], lattice.points[0]);
  }
  if (weighting == Weighting::density) {
    const double faintest = kFaintestDensity * std::ranges::max(masses);
    for (double& mass : masses) mass = mass > faintest ? 1 : 0;
  }
  return tabulate_cdf(std::move(masses), lattice, grid.bounded);
}

std::array<std::vector<double>, 3> tabulate_cdf(std::vector<double> masses, const Extent& lattice,
                                                const std::array<bool, 3>& bounded) {
  std::array<std::vector<double>, 3> tables;
  for (int axis = 0; axis < 3; ++axis) {
    const int parts = lattice.points[axis];
    std::vector<double> totals(masses.size() / parts);
    std::vector<double> moments(totals.size());
    std::vector<double>& table = tables[axis];
    table.resize(totals.size() * (parts + 1));
    for (std::size_t line = 0; line < totals.size(); ++line) {
      for (int part = 0; part < parts; ++part) {
        const double mass = masses[line * parts + part];
        table[line * (parts + 1) + part] = totals[line] += mass;
        moments[line] += mass * (part + 0.5) / parts;
      }
    }
    const double centre = std::accumulate(moments.begin(), moments.end(), 0.0) /
                          std::accumulate(totals.begin(), totals.end(), 0.0);
    for (std::size_t line = 0; line < totals.size(); ++line) {
      if (totals[line] > 0 && !bounded[axis])
        table[line * (parts + 1) + parts] = centre - moments[line] / totals[line];
    }
    masses = std::move(totals);
  }
  return tables;
}

}  // namespace tonks
