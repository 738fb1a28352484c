#include "kernels/synchronize.hpp"

#include "kernels/for_each.hpp"
#include "kernels/variant.hpp"

namespace tonks {
namespace {

template <class V>
struct HalfStep {
  TypedDynamics<V> dynamics;
  Columns<V> from;
  i64 first;
  Columns<V> to;
  typename V::Real direction;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const auto position = from.position(first + i);
    const auto field = dynamics.gather(locate<V>(position, dynamics.cells));
    to.store(i, position, dynamics.half_step(from.velocity(first + i), field, direction));
  }
};

void half_step(const Population& population, i64 first, const ParticleView& to, int direction) {
  with_variant(population.dynamics.method, [&]<class V>(V) {
    for_each(population.device, to.count,
             HalfStep<V>{TypedDynamics<V>(population.dynamics), Columns<V>(population.particles.view()),
                         first, Columns<V>(to), static_cast<typename V::Real>(direction)});
  });
}

}  // namespace

i64 Synchronizer::count(const Problem& problem) {
  i64 most = 0;
  for (const Species& species : problem.species) most = std::max(most, species.count);
  return std::min(most, std::clamp(most / 32, i64{1} << 16, i64{1} << 22));
}

void start_leapfrog(Population& population) { half_step(population, 0, population.particles.view(), -1); }

Synchronizer::Synchronizer(Device& device, const Problem& problem)
    : copies_(device, method_of(problem), count(problem)) {}

i64 Synchronizer::bytes(const Problem& problem) {
  return count(problem) * (problem.grid.dimensions + 3) * bytes_of(problem.numerics.precision);
}

void Synchronizer::visit(const Population& population,
                         const std::function<void(const ParticleView&)>& use) const {
  ParticleView view = copies_.view();
  for (i64 first = 0; first < population.particles.count(); first += copies_.count()) {
    view.count = std::min(copies_.count(), population.particles.count() - first);
    half_step(population, first, view, 1);
    use(view);
  }
}

}  // namespace tonks
