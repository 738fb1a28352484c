#include "kernels/population.hpp"

#include <cmath>

#include "core/scales.hpp"
#include "core/survey.hpp"

namespace tonks {
namespace {

/// A node's 64 bits hold 2⁴² particles of this size, and a window's 32 bits about a thousand.
constexpr u64 kUnit = u64{1} << 22;

Dynamics dynamics_of(const Problem& problem, const Species& species, const void* field, u64* charge) {
  const Scales scales = scales_of(problem);
  const double acceleration = species.charge / species.mass * scales.field;
  Dynamics dynamics{.method = method_of(problem),
                    .cells = problem.grid.cells,
                    .field = field,
                    .charge = charge,
                    .unit = kUnit,
                    .impulse_per_field = 0.5 * acceleration * problem.time_step / scales.velocity};
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const double boxes = scales.length / problem.grid.size[axis];
    dynamics.counts_per_velocity[axis] = std::ldexp(boxes, 8 * bytes_of(problem.numerics.precision));
  }
  return dynamics;
}

/// Room for a thousand times the fastest speed at the start, or a thousand cells a step.
TallyRange tally_range_of(const Problem& problem, const Species& species) {
  const double speed =
      std::max(species.survey.top_speed(6), problem.grid.largest_spacing() / problem.time_step);
  return TallyRange(std::ilogb(speed / scales_of(problem).velocity) + 11);
}

}  // namespace

Method method_of(const Problem& problem) { return {problem.numerics.precision, problem.grid.dimensions}; }

Population::Population(Device& owner, const Problem& problem, const Species& description, const void* field)
    : device(owner),
      species(description),
      particles(device, method_of(problem), species.count),
      charge(device, problem.grid.nodes().count()),
      dynamics(dynamics_of(problem, species, field, charge.data())),
      order(device, problem.grid, dynamics.method, particles, cells_per_step(problem, species)),
      tally_range(tally_range_of(problem, species)),
      density_per_share(species.weight / problem.grid.cell_volume() / static_cast<double>(dynamics.unit)) {}

i64 Population::bytes(const Device& device, const Problem& problem, const Species& species) {
  const Method method = method_of(problem);
  return species.count * (method.dimensions + 3) * bytes_of(method.precision) +
         TileOrder::bytes(device, problem.grid, method, species.count) + 8 * problem.grid.nodes().count();
}

}  // namespace tonks
