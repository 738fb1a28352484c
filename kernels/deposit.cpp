#include "kernels/deposit.hpp"

#include "kernels/for_each.hpp"
#include "kernels/variant.hpp"

namespace tonks {
namespace {

template <class V>
struct Deposit {
  TypedDynamics<V> dynamics;
  Columns<V> particles;

  const u32* list;  ///< null for the particles from `first` on
  i64 first;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 i = list != nullptr ? list[k] : first + k;
    if (!is_hole(particles.velocities[0][i])) dynamics.deposit(dynamics.place(particles.position(i)));
  }
};

void deposit_some(Population& population, i64 first, bool leavers) {
  const ParticleView particles = population.particles.view();
  with_variant(population.dynamics.method, [&]<class V>(V) {
    const Deposit<V> body{TypedDynamics<V>(population.dynamics), Columns<V>(particles),
                          leavers ? population.order.scratch() : nullptr, first};
    if (leavers) return for_each_counted(population.device, population.leavers.data(), particles.count, body);
    for_each(population.device, particles.count - first, body);
  });
}

}  // namespace

void deposit(Population& population) {
  population.charge.fill(0);
  deposit_some(population, 0, false);
}

void deposit_from(Population& population, i64 first) { deposit_some(population, first, false); }

void deposit_leavers(Population& population) { deposit_some(population, 0, true); }

}  // namespace tonks
