#include "kernels/diagnostics/ionization_rate.hpp"

#include "core/grid/metric.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/collisions/gas_view.hpp"
#include "kernels/collisions/ionization_layout.hpp"
#include "kernels/diagnostics/output_points.hpp"

namespace tonks {
namespace {

struct AddIonizationRate {
  Grid grid;
  OutputPoints output_points;
  IonizationCounts ionizations;
  i64 words_per_step;
  i64 from;
  int every;
  double per_count;
  RealView sums;

  TONKS_HOST_DEVICE void operator()(const Index3& point, i64 index) const {
    const Index3 node = output_points.node(point);
    const u64* counts = ionizations.counts + output_points.distinct.index(node);
    for (i64 step = from; step < ionizations.end; step += every) {
      const u64 count = counts[(step - ionizations.first) * words_per_step];
      if (count == 0) continue;
      const i64 at = index + output_points.phase(step) * output_points.points.count();
      sums.set(
          at, per_count * static_cast<double>(count) * Metric(grid).inverse_volume_fraction(node) + sums[at]);
    }
  }
};

/// A sub-cycled species keeps the counts of a push until its next push. If the events are added once, at the
/// end of the push, the sum equals the count of the history. But a window shorter than the sub-cycle could
/// then be empty, and the phases of a map could get unequal numbers of pushes. In these cases, the events are
/// spread over all steps until the next push.
bool adds_each_push_once(const FieldOutput& output, int subcycle) {
  return output.map ? output.map->period / output.map->phases % subcycle == 0 : output.average >= subcycle;
}

}  // namespace

void add_ionization_rate(const RunContext& run, const FieldOutput& output, int index,
                         const IonizationCounts& ionizations, i64 from, RealView sums) {
  const Problem& problem = run.problem;
  const Species& species = problem.species[problem.collisions[index].species];
  const int every = adds_each_push_once(output, species.subcycle) ? species.subcycle : 1;
  if (round_up(from, every) >= ionizations.end) return;
  const IonizationLayout layout(problem);
  const OutputPoints output_points(problem.grid, output);
  const double duration = problem.time_at(species.subcycle / every);
  // The events are counted with the linear shape, whatever the shape of the run is.
  Grid linear = problem.grid;
  linear.shape = 1;
  const double event = species.weighted ? std::ldexp(1, species.weight_bits) : kEventUnit;
  for_each_point(
      run.device, output_points.points,
      AddIonizationRate{
          .grid = linear,
          .output_points = output_points,
          .ionizations = {ionizations.counts + layout.offset(index), ionizations.first, ionizations.end},
          .words_per_step = layout.size(),
          .from = round_up(from, every),
          .every = every,
          .per_count = species.weight / (Metric(problem.grid).cell_volume() * duration * event),
          .sums = sums});
}

}  // namespace tonks
