#include "kernels/deposit.hpp"

#include "kernels/for_each.hpp"
#include "kernels/variant.hpp"

namespace tonks {
namespace {

template <class V>
struct Deposit {
  TypedDynamics<V> dynamics;
  Columns<V> particles;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    dynamics.deposit(locate<V>(particles.position(i), dynamics.cells));
  }
};

}  // namespace

void deposit(Population& population) {
  population.charge.fill(0);
  const ParticleView particles = population.particles.view();
  with_variant(population.dynamics.method, [&]<class V>(V) {
    for_each(population.device, particles.count,
             Deposit<V>{TypedDynamics<V>(population.dynamics), Columns<V>(particles)});
  });
}

}  // namespace tonks
