#include "kernels/push/add_particles.hpp"

#include "core/base/random.hpp"
#include "core/physics/relativity.hpp"
#include "core/problem/check_additions.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/push/deposit.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {
namespace {

struct AddParticle {
  ParticleView particles;
  Grid grid;
  const PhasePoint* phases;
  const double* weights;  ///< may be null
  double reference;       ///< Species::weight
  double unit;            ///< its stored value
  double velocity_unit;
  double inverse_c_squared;
  RandomStream ids;
  i64 first_number;
  WeightSum* created;
  EnergyMeter birth_meter;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const PhasePoint& phase = phases[i];
    particles.initialize(i, ids.words(first_number + i)[0]);
    const Vec3<double> u =
        (1 / velocity_unit) * lorentz_boost({}, {{phase[3], phase[4], phase[5]}}, inverse_c_squared);
    for (int axis = 0; axis < 3; ++axis) {
      particles.velocity(axis).set(i, u[axis]);
      if (axis >= grid.dimensions) continue;
      const double fraction = grid.fraction(axis, phase[axis]);
      particles.set_fraction(axis, i, std::min(std::max(fraction, 0.0), 1.0), grid.bounded[axis]);
    }
    u64 weight = 0;
    if (particles.has_weights()) {
      weight = stored_weight(weights != nullptr ? unit * weights[i] / reference : unit);
      particles.set_weight(i, weight);
      created->add(weight);
    }
    birth_meter.add(energy_square(u, inverse_c_squared * velocity_unit * velocity_unit), weight);
  }
};

}  // namespace

void add_particles(Population& population, std::span<const PhasePoint> phases,
                   std::span<const double> weights) {
  const Problem& problem = population.run.problem;
  const Species& species = population.species;
  Device& device = population.run.device;
  Particles& particles = population.particles;
  const double velocity_unit = scales_of(problem).velocity;
  const i64 count = std::ssize(phases);
  check_additions(problem, species, phases, weights,
                  {particles.count(), population.dynamics.unit,
                   velocity_unit * std::sqrt(population.sum_range.largest_square)});
  if (count == 0) return;
  population.reserve(count);
  particles.extend(count);
  const ParticleView added = particles.view().part(particles.count() - count, count);
  const Buffer<PhasePoint> own_phases(device, std::vector(phases.begin(), phases.end()));
  const Buffer<double> own_weights(device, std::vector(weights.begin(), weights.end()));
  for_each(device, count,
           AddParticle{added,
                       problem.grid,
                       own_phases.data(),
                       own_weights.data(),
                       species.weight,
                       static_cast<double>(population.dynamics.unit),
                       velocity_unit,
                       problem.numerics.inverse_c_squared(),
                       {problem.numerics.seed, species.name, Purpose::addition},
                       population.created,
                       as_weight_sums(population.created_weight.data()),
                       population.meter(kBirthFlow)});
  step_back(population, added);
  population.created += count;
  population.note_alteration();
  population.sort();
  deposit(population);
}

}  // namespace tonks
