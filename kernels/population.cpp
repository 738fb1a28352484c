#include "kernels/population.hpp"

#include <bit>
#include <cmath>
#include <stdexcept>

#include "core/scales.hpp"
#include "core/survey.hpp"

namespace tonks {
namespace {

/// In single precision a window's 32 bits hold about a thousand particles. In double precision the unit
/// is as large as lets all of them sit on one node, or at least 2³² of a species that gains.
u64 unit_of(const Problem& problem, const Species& species) {
  if (problem.numerics.precision == Precision::float32) return u64{1} << 22;
  return u64{1} << std::min<int>(51, 63 - std::bit_width(static_cast<u64>(
                                              std::max(species.gains ? kMostParticles : 0, species.count))));
}

bool is_open(const Problem& problem, const Species& species) {
  return species.gains || species.loses || (species.mobile && !problem.surfaces.empty());
}

Extras extras_of(const Species& species) { return {species.has_ids, !species.tracked.empty()}; }

Push push_of(const Problem& problem, const Species& species) {
  if (!species.mobile) return Push::plain;
  if (problem.numerics.relativistic) return Push::relativistic;
  return problem.fields.electric.is_zero() && problem.fields.magnetic.is_zero() ? Push::plain : Push::boris;
}

Dynamics dynamics_of(const Problem& problem, const Species& species, const FeltFields& fields, u64* charge,
                     const std::uint8_t* near) {
  const Scales scales = scales_of(problem);
  const double acceleration = species.mobile ? species.charge / species.mass * scales.field : 0;
  Dynamics dynamics{
      .method = method_of(problem),
      .cells = problem.grid.cells,
      .period = problem.mesh().points,
      .surfaces = !problem.surfaces.empty() || species.loses,
      .near = near,
      .field = fields.field(),
      .staggered = problem.numerics.scheme == Scheme::energy_conserving,
      .charge = charge,
      .unit = unit_of(problem, species),
      .push = push_of(problem, species),
      .electric = fields.electric(),
      .magnetic = fields.magnetic(),
      .impulse_per_field = 0.5 * acceleration * problem.time_of_move(species) / scales.velocity,
      .inverse_light_square = problem.numerics.inverse_light_square() * scales.velocity * scales.velocity};
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const double boxes = species.subcycle * scales.length / problem.grid.size[axis];
    dynamics.counts_per_velocity[axis] = std::ldexp(boxes, 8 * bytes_of(problem.numerics.precision));
  }
  return dynamics;
}

/// Room for a thousand times the fastest speed at the start, or a thousand cells a step. In a
/// relativistic run, for a thousand times the drift's Lorentz factor, or one of 16,000.
TallyRange tally_range_of(const Problem& problem, const Species& species) {
  const Survey& survey = species.survey;
  double speed = std::max(
      {survey.top_speed(6), survey.fastest_drift, problem.grid.largest_spacing() / problem.time_step});
  if (problem.numerics.relativistic) {
    const double factor = 1 / std::sqrt(1 - std::pow(survey.fastest_drift / kSpeedOfLight, 2));
    speed = std::max(speed, kSpeedOfLight * std::max(factor, 16.0));
  }
  return TallyRange(std::ilogb(speed / scales_of(problem).velocity) + 11);
}

}  // namespace

Method method_of(const Problem& problem) {
  return {problem.numerics.precision, problem.grid.dimensions, problem.numerics.shape};
}

Population::Population(Device& owner, const Problem& problem, const Species& description, const void* field,
                       const MaterialView& materials)
    : device(owner),
      species(description),
      particles(device, method_of(problem), device.ranks().share(species.count).count, extras_of(species)),
      charge(device, problem.mesh().count()),
      fields(device, problem, species, field),
      shapes{problem.grid, materials.shapes.level, materials.shapes.owner},
      dynamics(dynamics_of(problem, species, fields, charge.data(), materials.near)),
      order(device, problem.grid, dynamics.method, particles, cells_per_move(problem, species),
            is_open(problem, species)),
      tally_range(tally_range_of(problem, species)),
      density_per_share(species.weight / problem.grid.cell_volume() / static_cast<double>(dynamics.unit)),
      accounts(device, std::ssize(problem.surfaces)),
      stuck(device, problem.has(Material::dielectric) ? problem.grid.nodes().count() : 0),
      leavers(device, problem.surfaces.empty() ? 0 : 1),
      resting_tally(device, 1) {
  accounts.clear();
  stuck.clear();
  for (const HistogramOutput& histogram : problem.output.histograms) {
    const auto is_own = [&](int index) { return &problem.species[index] == &species; };
    const bool counts =
        histogram.surface >= 0 && std::any_of(histogram.species.begin(), histogram.species.end(), is_own);
    impacts.emplace_back(device, counts ? histogram.bins().count() : 0).clear();
  }
}

i64 Population::bytes(const Device& device, const Problem& problem, const Species& species) {
  const Method method = method_of(problem);
  const i64 share = device.ranks().largest_share(species.count);
  const i64 room = std::max(share, species.gains ? Particles::ahead_of(share) : 0);
  return room * Particles::columns(method, extras_of(species)) * bytes_of(method.precision) +
         FeltFields::bytes(problem, species) +
         TileOrder::bytes(device, problem.grid, method, room, is_open(problem, species)) +
         (problem.has(Material::dielectric) ? 16 : 8) * problem.mesh().count();
}

i64 Population::add(i64 count) {
  reserve(count);
  particles.extend(count);
  created += count;
  resting_tally_holds = false;
  return particles.count() - count;
}

void Population::reserve(i64 count) try {
  particles.reserve(particles.count() + count);
  order.follow(particles);
} catch (const std::runtime_error& fault) {
  throw std::runtime_error("'" + species.name +
                           "' cannot grow any further, so raise its weight: " + fault.what());
}

Population::Census Population::census() const {
  Census census{species.count + created - lost, entered_moves};
  for (const Account& account : accounts.download()) {
    census.alive -= static_cast<i64>(account.absorbed);
    census.moved -= static_cast<i64>(account.absorbed * moves - account.absorbed_when);
  }
  return census;
}

}  // namespace tonks
