#include "core/problem/beam_moments.hpp"

namespace tonks {
namespace {

double root_of(double square) { return std::sqrt(std::max(square, 0.0)); }

/// The central second moments of a plane.
BeamSums::Plane central_moments(const BeamSums& sums, std::size_t plane) {
  const BeamSums::Plane& own = sums.planes[plane];
  const double x = own.x / sums.number;
  const double u = own.u / sums.number;
  return {x, u, own.xx / sums.number - x * x, own.uu / sums.number - u * u, own.xu / sums.number - x * u};
}

}  // namespace

std::vector<int> transverse_axes(const Grid& grid, int axis) {
  std::vector<int> axes;
  for (int other = 0; other < grid.dimensions; ++other) {
    if (other != axis) axes.push_back(other);
  }
  return axes;
}

std::vector<BeamQuantity> beam_quantities(const Grid& grid, int axis) {
  using Sums = const BeamSums&;
  std::vector<BeamQuantity> all;
  const auto add = [&](const std::string& name, const auto& value) {
    all.push_back({name, [=](Sums sums) {
                     const double found = value(sums);
                     return std::isfinite(found) ? found : 0;
                   }});
  };
  add("mean_energy", [](Sums sums) { return sums.energy / sums.number / kElementaryCharge; });
  add("energy_spread", [](Sums sums) {
    return root_of(sums.energy_square / sums.number - std::pow(sums.energy / sums.number, 2)) /
           kElementaryCharge;
  });
  const std::vector<int> axes = transverse_axes(grid, axis);
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const std::string name = grid.is_round() ? "x" : axis_name(grid, axes[k]);
    const auto area = [k](Sums sums) {
      const BeamSums::Plane own = central_moments(sums, k);
      return root_of(own.xx * own.uu - own.xu * own.xu);
    };
    const auto along = [](Sums sums) { return std::abs(sums.momentum / sums.number); };
    if (!grid.is_round()) add("center_" + name, [=](Sums sums) { return central_moments(sums, k).x; });
    add("size_" + name, [=](Sums sums) { return root_of(central_moments(sums, k).xx); });
    add("divergence_" + name, [=](Sums sums) { return root_of(central_moments(sums, k).uu) / along(sums); });
    add("emittance_" + name, [=](Sums sums) { return area(sums) / along(sums); });
    add("normalized_emittance_" + name, [=](Sums sums) { return area(sums) / kSpeedOfLight; });
  }
  return all;
}

}  // namespace tonks
