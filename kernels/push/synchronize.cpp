#include "kernels/push/synchronize.hpp"

#include "kernels/backend/for_each.hpp"
#include "kernels/particles/variant.hpp"

namespace tonks {
namespace {

template <class V>
struct HalfStep {
  TypedDynamics<V> dynamics;
  Columns<V> from;
  Columns<V> to;
  bool staggered;
  Push push;
  bool back;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const auto position = from.position(i);
    const auto velocity = from.velocity(i);
    if (is_dead(velocity[0])) return to.store(i, position, velocity);
    const Forces<V> forces =
        dynamics.forces(push, position, dynamics.gather(staggered, dynamics.place(position)));
    to.store(
        i, position,
        back ? dynamics.half_step_back(push, velocity, forces) : dynamics.half_step(push, velocity, forces));
  }
};

void half_step(const Population& population, const ParticleView& from, const ParticleView& to, bool back) {
  const Dynamics& dynamics = population.dynamics;
  with_variant(dynamics.variant, [&]<class V>(V) {
    for_each(population.run.device, to.count,
             HalfStep<V>{TypedDynamics<V>(dynamics), Columns<V>(from), Columns<V>(to), dynamics.staggered,
                         dynamics.push, back});
  });
}

}  // namespace

i64 Synchronizer::count(const RunContext& run) {
  i64 most = 0;
  for (const Species& species : run.problem.species)
    most = std::max({most, run.ranks.largest_partition(species.count),
                     species.gains || species.is_resampled() ? i64{1} << 18 : 0});
  return std::min(most, std::clamp(most / 32, kSmallestBatch, i64{1} << 22));
}

void start_leapfrog(Population& population) {
  population.fields.start();
  step_back(population, population.particles.view());
}

void step_back(const Population& population, const ParticleView& particles) {
  half_step(population, particles, particles, true);
}

void synchronize(const Population& population, const ParticleView& copies) {
  half_step(population, copies, copies, false);
}

Synchronizer::Synchronizer(const RunContext& run)
    : copies_(run.device, phase_space_layout(run.problem), count(run)) {}

i64 Synchronizer::bytes(const RunContext& run) {
  return count(run) * phase_space_layout(run.problem).bytes();
}

void Synchronizer::visit(const Population& population,
                         const std::function<void(const ParticleView&)>& use) const {
  // A program may have added particles.
  if (const i64 least = std::min(population.particles.count(), kSmallestBatch); copies_.count() < least)
    copies_ = Particles(population.run.device, copies_.layout(), least);
  ParticleView view = copies_.view();
  for (i64 first = 0; first < population.particles.count(); first += copies_.count()) {
    view.count = std::min(copies_.count(), population.particles.count() - first);
    const ParticleView originals = population.particles.view().part(first, view.count);
    half_step(population, originals, view, false);
    ParticleView whole = view;
    for (const Attribute shared : {Attribute::weight, Attribute::weight_rest})
      whole.columns[static_cast<int>(shared)] = originals.column(shared);
    use(whole);
  }
}

}  // namespace tonks
