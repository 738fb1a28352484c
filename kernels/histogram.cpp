#include "kernels/histogram.hpp"

#include "core/kinematics.hpp"
#include "kernels/bins.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

struct CountInBins {
  ParticleView particles;
  Kinematics kinematics;
  double mass;
  Bins bins;

  [[nodiscard]] TONKS_HOST_DEVICE double value(Coordinate coordinate, i64 i) const {
    const int index = static_cast<int>(coordinate);
    if (coordinate < Coordinate::vx) return kinematics.position(particles, index, i);
    if (coordinate < Coordinate::energy) return kinematics.velocity(particles, i)[index - 3];
    return mass * kinematics.energy_per_mass(particles, i);
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (particles.alive(i)) bins.count([&](Coordinate coordinate) { return value(coordinate, i); });
  }
};

}  // namespace

std::vector<double> take_histogram(const Problem& problem, const HistogramOutput& histogram,
                                   const std::vector<Population>& populations,
                                   const Synchronizer& synchronizer) {
  std::vector<double> totals(histogram.bins().count());
  Buffer<u64> own(populations.front().device, histogram.surface < 0 ? std::ssize(totals) : 0);
  for (const int index : histogram.species) {
    const Population& population = populations[index];
    const Buffer<u64>& counts =
        histogram.surface < 0 ? own : population.impacts[&histogram - problem.output.histograms.data()];
    if (histogram.surface < 0) {
      own.fill(0);
      synchronizer.visit(population, [&](const ParticleView& particles) {
        for_each(population.device, particles.count,
                 CountInBins{particles, Kinematics(problem), population.species.mass,
                             Bins(histogram, own.data())});
      });
    }
    const std::vector<u64> found = counts.download();
    population.device.fill(counts.data(), counts.size(), u64{0});
    for (std::size_t bin = 0; bin < totals.size(); ++bin) {
      totals[bin] += population.species.weight * static_cast<double>(found[bin]);
    }
  }
  return totals;
}

}  // namespace tonks
