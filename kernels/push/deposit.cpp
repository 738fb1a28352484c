#include "kernels/push/deposit.hpp"

#include "kernels/backend/for_each.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {
namespace {

struct Deposit {
  Depositor depositor;
  ParticleView particles;
  ChargeTarget target;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (particles.alive(i)) depositor(particles, i, target);
  }
};

}  // namespace

void deposit(Population& population) {
  population.charge.fill(0);
  for_each(population.run.device, population.particles.count(),
           Deposit{population.depositor(), population.particles.view(), population.charge_target()});
  sum_over_ranks(population.run, population.charge);
}

}  // namespace tonks
