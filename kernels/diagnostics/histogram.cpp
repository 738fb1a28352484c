#include "kernels/diagnostics/histogram.hpp"

#include <utility>

#include "kernels/backend/for_each.hpp"
#include "kernels/boundaries/bins.hpp"
#include "kernels/diagnostics/kinematics.hpp"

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
    const SpacetimePoint where{value(Coordinate::x, i), value(Coordinate::y, i), value(Coordinate::z, i), 0};
    // A NaN is not true.
    if (std::abs(region(where)) > 0)
      bins.count([&](Coordinate coordinate) { return value(coordinate, i); }, particles.weight_or_zero(i));
  }
};

}  // namespace

HistogramDiagnostic::HistogramDiagnostic(const RunContext& run, int histogram)
    : run_(run),
      index_(histogram),
      formulas_(run.device),
      region_(formulas_.add(run.problem.output.histograms[histogram].region)) {
  const HistogramOutput& output = run.problem.output.histograms[histogram];
  for (std::size_t k = 0; output.surface < 0 && k < output.species.size(); ++k)
    counts_.emplace_back(run.device, Bins::words(output, run.problem.species[output.species[k]])).clear();
  beam_sums_.resize(output.is_beam ? output.axes[0].bins : 0);
}

i64 HistogramDiagnostic::bytes(const Problem& problem, const HistogramOutput& histogram) {
  i64 words = 0;
  for (const int species : histogram.species) words += Bins::words(histogram, problem.species[species]);
  return histogram.surface >= 0 ? 0 : 8 * words;
}

void HistogramDiagnostic::add(const std::vector<Population>& populations, const Synchronizer& synchronizer) {
  const HistogramOutput& histogram = run_.problem.output.histograms[index_];
  ++steps_;
  for (std::size_t k = 0; k < counts_.size(); ++k) {
    const Population& population = populations[histogram.species[k]];
    synchronizer.visit(population, [&](const ParticleView& particles) {
      for_each(run_.device, particles.count,
               CountInBins{particles, Kinematics(run_.problem), population.species.mass, region_,
                           Bins(histogram, counts_[k].data())});
    });
    if (histogram.is_beam) beam_.add(population, synchronizer, histogram.axes[0], region_, beam_sums_);
  }
}

std::vector<BeamSums> HistogramDiagnostic::take_beam() {
  std::vector<BeamSums> means;
  for (BeamSums& sums : beam_sums_)
    means.push_back((1 / static_cast<double>(std::max<i64>(steps_, 1))) * std::exchange(sums, {}));
  return means;
}

std::vector<double> HistogramDiagnostic::take(const StateView& state) {
  const HistogramOutput& histogram = run_.problem.output.histograms[index_];
  const auto steps = static_cast<double>(std::max<i64>(std::exchange(steps_, 0), 1));
  std::vector<double> totals(histogram.bins().count());
  for (std::size_t k = 0; k < histogram.species.size(); ++k) {
    const Population& population = state.populations[histogram.species[k]];
    const Buffer<u64>& counts =
        histogram.surface < 0 ? counts_[k] : state.boundaries.impact_counts(histogram.species[k], index_);
    std::vector<u64> found = counts.download();
    run_.ranks.sum(found);
    counts.clear();
    for (std::size_t bin = 0; bin < totals.size(); ++bin)
      totals[bin] +=
          (population.species.weighted ? population.real_particles({found[2 * bin], found[2 * bin + 1]})
                                       : population.species.weight * static_cast<double>(found[bin])) /
          steps;
  }
  return totals;
}

bool HistogramDiagnostic::serialize(Archive& archive, i64 step) {
  const HistogramOutput& histogram = run_.problem.output.histograms[index_];
  // ParticleBoundaries saves the impacts.
  if (histogram.surface >= 0)
    return archive.serialize(histogram.key() + "/counting", steps_, false) || step == 0;
  const i64 file = histogram.schedule.next(step);
  if (file - histogram.average + 1 >= step) return true;
  const std::string group = histogram.key() + "/" + histogram.sums_name(file) + "/";
  if (!archive.serialize(group + "steps", steps_, false)) return step == 0;
  for (std::size_t k = 0; k < counts_.size(); ++k)
    serialize_sum(archive, group + "counts/" + run_.problem.species[histogram.species[k]].name, run_,
                  counts_[k], true);
  archive.serialize(group + "beam", beam_sums_.data(), std::ssize(beam_sums_));
  return true;
}

}  // namespace tonks
