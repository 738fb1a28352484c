#include "kernels/histogram.hpp"

#include "core/kinematics.hpp"
#include "kernels/atomic.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

struct CountInBins {
  ParticleView particles;
  Kinematics kinematics;
  double mass;
  std::array<HistogramAxis, 3> axes;
  int axis_count;
  u64* counts;

  [[nodiscard]] TONKS_HOST_DEVICE double value(Coordinate coordinate, i64 i) const {
    const int index = static_cast<int>(coordinate);
    if (coordinate < Coordinate::vx) return kinematics.position(particles, index, i);
    if (coordinate < Coordinate::energy) return kinematics.velocity(particles, i)[index - 3];
    return mass * kinematics.energy_per_mass(particles, i);
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    i64 bin = 0;
    for (int k = axis_count - 1; k >= 0; --k) {
      const HistogramAxis& axis = axes[k];
      const double fraction = (value(axis.coordinate, i) - axis.low) / (axis.high - axis.low);
      const bool inside = fraction >= 0 && fraction <= 1;
      if (!inside) return;
      bin = bin * axis.bins + std::min(static_cast<int>(fraction * axis.bins), axis.bins - 1);
    }
    atomic_add(counts[bin], 1);
  }
};

}  // namespace

std::vector<double> take_histogram(const Problem& problem, const HistogramOutput& histogram,
                                   const std::vector<Population>& populations,
                                   const Synchronizer& synchronizer) {
  std::array<HistogramAxis, 3> axes{};
  std::copy(histogram.axes.begin(), histogram.axes.end(), axes.begin());
  std::vector<double> totals(histogram.bins().count());
  Buffer<u64> counts(populations.front().device, std::ssize(totals));
  for (const int index : histogram.species) {
    const Population& population = populations[index];
    counts.fill(0);
    synchronizer.visit(population, [&](const ParticleView& particles) {
      for_each(population.device, particles.count,
               CountInBins{particles, Kinematics(problem), population.species.mass, axes,
                           static_cast<int>(histogram.axes.size()), counts.data()});
    });
    const std::vector<u64> found = counts.download();
    for (std::size_t bin = 0; bin < totals.size(); ++bin) {
      totals[bin] += population.species.weight * static_cast<double>(found[bin]);
    }
  }
  return totals;
}

}  // namespace tonks
