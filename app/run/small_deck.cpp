#include "app/run/small_deck.hpp"

#include <fmt/format.h>

#include "kernels/engine/stages.hpp"

namespace tonks {

std::optional<std::string> reason_for_cpu(const Problem& problem) {
  // One core takes about these times, in ns, and a GPU needs at least `gpu_step` for a step of any size.
  constexpr double kPushPerAxis = 3;
  constexpr double kNode = 15;
  const double gpu_step = Stages::persistent_obstacle(problem) ? 12000 : 4000;
  const i64 nodes = problem.grid.nodes().count();
  // Test particles often need only one solve.
  double nanoseconds = (problem.fields.self_consistent ? 1 : 0.002) * kNode * static_cast<double>(nodes);
  i64 particles = 0;
  for (const Species& species : problem.species) {
    if (species.gains) return std::nullopt;  // its final size is unknown
    particles += species.count;
    if (species.mobile)
      nanoseconds += kPushPerAxis * problem.grid.dimensions * problem.numerics.shape *
                     static_cast<double>(species.count) / species.subcycle;
  }
  if (nanoseconds >= gpu_step) return std::nullopt;
  return fmt::format("a CPU is faster than a GPU for {} particle{} on {} nodes", particles,
                     particles == 1 ? "" : "s", nodes);
}

}  // namespace tonks
