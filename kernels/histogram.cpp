#include "kernels/histogram.hpp"

#include <utility>

#include "core/kinematics.hpp"
#include "kernels/bins.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

struct CountInBins {
  ParticleView particles;
  Kinematics kinematics;
  double mass;
  FormulaView region;
  Bins bins;

  [[nodiscard]] TONKS_HOST_DEVICE double value(Coordinate coordinate, i64 i) const {
    const int index = static_cast<int>(coordinate);
    if (coordinate < Coordinate::vx) return kinematics.position(particles, index, i);
    if (coordinate < Coordinate::energy) return kinematics.velocity(particles, i)[index - 3];
    return mass * kinematics.energy_per_mass(particles, i);
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (!particles.alive(i)) return;
    const Event where{value(Coordinate::x, i), value(Coordinate::y, i), value(Coordinate::z, i), 0};
    if (region(where) != 0) bins.count([&](Coordinate coordinate) { return value(coordinate, i); });
  }
};

}  // namespace

HistogramMeter::HistogramMeter(Device& device, const Problem& problem, int histogram)
    : problem_(problem),
      index_(histogram),
      formulas_(device),
      region_(formulas_.add(problem.output.histograms[histogram].region)) {
  const HistogramOutput& output = problem.output.histograms[histogram];
  for (std::size_t k = 0; output.surface < 0 && k < output.species.size(); ++k)
    counts_.emplace_back(device, output.bins().count()).clear();
}

i64 HistogramMeter::bytes(const HistogramOutput& histogram) {
  return 8 * histogram.bins().count() * std::ssize(histogram.species);
}

void HistogramMeter::add(const std::vector<Population>& populations, const Synchronizer& synchronizer) {
  const HistogramOutput& histogram = problem_.output.histograms[index_];
  ++steps_;
  for (std::size_t k = 0; k < counts_.size(); ++k) {
    const Population& population = populations[histogram.species[k]];
    synchronizer.visit(population, [&](const ParticleView& particles) {
      for_each(population.device, particles.count,
               CountInBins{particles, Kinematics(problem_), population.species.mass, region_,
                           Bins(histogram, counts_[k].data())});
    });
  }
}

std::vector<double> HistogramMeter::take(const std::vector<Population>& populations) {
  const HistogramOutput& histogram = problem_.output.histograms[index_];
  const auto steps = static_cast<double>(std::max<i64>(std::exchange(steps_, 0), 1));
  std::vector<double> totals(histogram.bins().count());
  for (std::size_t k = 0; k < histogram.species.size(); ++k) {
    const Population& population = populations[histogram.species[k]];
    const Buffer<u64>& counts = histogram.surface < 0 ? counts_[k] : population.impacts[index_];
    std::vector<u64> found = counts.download();
    population.device.ranks().sum(found);
    population.device.fill(counts.data(), counts.size(), u64{0});
    for (std::size_t bin = 0; bin < totals.size(); ++bin)
      totals[bin] += population.species.weight * static_cast<double>(found[bin]) / steps;
  }
  return totals;
}

}  // namespace tonks
