#include "kernels/diagnostics/event_rate.hpp"

#include "core/grid/metric.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/collisions/event_grid.hpp"
#include "kernels/diagnostics/output_points.hpp"

namespace tonks {
namespace {

struct AddEventRate {
  Grid grid;
  OutputPoints output_points;
  EventCounts events;
  i64 words_per_step;
  i64 from;
  i64 every;
  double per_count;
  bool are_doubles;
  RealView sums;

  TONKS_HOST_DEVICE void operator()(const Index3& point, i64 index) const {
    const Index3 node = output_points.node(point);
    const u64* counts = events.counts + output_points.distinct.index(node);
    for (i64 step = from; step < events.end; step += every) {
      const u64 count = counts[(step - events.first) * words_per_step];
      if (count == 0) continue;
      const i64 at = index + output_points.phase(step) * output_points.points.count();
      const double value = are_doubles ? std::bit_cast<double>(count) : static_cast<double>(count);
      sums.set(at, per_count * value * Metric(grid).inverse_volume_fraction(node) + sums[at]);
    }
  }
};

/// A sub-cycled species, or a reaction, keeps the counts of a push until its next push. If the events are
/// added once, at the end of the push, the sum equals the count of the history. But a window shorter than the
/// sub-cycle could then be empty, and the phases of a map could get unequal numbers of pushes. In these
/// cases, the events are spread over all steps until the next push.
bool adds_each_push_once(const FieldOutput& output, i64 subcycle) {
  return output.map ? output.map->period / output.map->phases % subcycle == 0 : output.average >= subcycle;
}

}  // namespace

void add_event_rate(const RunContext& run, const FieldOutput& output, int index, const EventCounts& events,
                    i64 from, RealView sums) {
  const Problem& problem = run.problem;
  const RateChannel& channel = problem.output.rate_channels[index];
  const i64 every = adds_each_push_once(output, channel.interval) ? channel.interval : 1;
  if (round_up(from, every) >= events.end) return;
  const i64 nodes = problem.grid.nodes().count();
  const OutputPoints output_points(problem.grid, output);
  const double duration = problem.time_at(channel.interval / every);
  // The events are counted with the linear shape, whatever the shape of the run is.
  Grid linear = problem.grid;
  linear.shape = 1;
  const double unit = channel.species < 0 ? 1 : events_per_count(problem.species[channel.species]);
  for_each_point(run.device, output_points.points,
                 AddEventRate{.grid = linear,
                              .output_points = output_points,
                              .events = {events.counts + index * nodes, events.first, events.end},
                              .words_per_step = std::ssize(problem.output.rate_channels) * nodes,
                              .from = round_up(from, every),
                              .every = every,
                              .per_count = unit / (Metric(problem.grid).cell_volume() * duration),
                              .are_doubles = channel.species < 0,
                              .sums = sums});
}

}  // namespace tonks
