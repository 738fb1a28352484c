// The simplest mover: one particle at a time, without tiles. The tests require the tuned movers to give
// bitwise identical results. Implement a new force or geometry here first.
#include "kernels/backend/for_each.hpp"
#include "kernels/push/mover.hpp"

namespace tonks {
namespace {

template <class V>
struct ReferencePush {
  PushTask task;
  TypedDynamics<V> dynamics;
  Columns<V> particles;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if ((task.work.begin != nullptr && i < static_cast<i64>(*task.work.begin)) ||
        (task.work.end != nullptr && i >= static_cast<i64>(*task.work.end)))
      return;
    const Push push = task.dynamics.push;
    const auto from = particles.position(i);  // x(n)
    auto velocity = particles.velocity(i);    // v(n − ½)
    if (is_dead(velocity[0])) return;

    // Gather E(n) at x(n).
    const Forces<V> forces =
        dynamics.forces(push, from, dynamics.gather(task.dynamics.staggered, dynamics.place(from)));
    const auto centred = dynamics.half_step(push, velocity, forces);  // v(n)
    if (task.velocity_sums != nullptr)
      add_particle(*task.velocity_sums, centred, dynamics.square(push, centred), particles.weight(i),
                   task.sum_range);
    if (task.moments.count > 0)
      task.moments.add_particle(dynamics.place(from), widened(dynamics.rate(push, centred)),
                                particles.weight(i), 0, task.moments.count);
    if (!task.advance) return;

    // Push to v(n + ½) and x(n + 1).
    auto to = from;
    dynamics.accelerate(push, velocity, forces);
    const bool is_clear = dynamics.try_drift(push, task.dynamics.is_round(), to, velocity);
    particles.store(i, to, velocity);
    if (!is_clear) {
      task.boundary_candidates[atomic_add(*task.boundary_candidate_count, 1)] = static_cast<u32>(i);
      return;
    }

    // Deposit ρ(n + 1).
    if (particles.weights != nullptr)
      return dynamics.deposit_weight(dynamics.place(to), particles.weights[i]);
    dynamics.deposit(dynamics.place(to));
  }
};

class ReferenceMover final : public Mover {
 public:
  explicit ReferenceMover(Device& device) : device_(device) {}

  /// This mover does not use tiles. The sort by tile only improves the use of the caches.
  [[nodiscard]] TileShape tile_shape(i64 /*particles*/) const override { return {32, 16, 4096, 0.05}; }

  void run(const PushTask& task) override {
    with_variant(task.dynamics.variant, [&]<class V>(V) {
      for_each(device_, task.particles.count,
               ReferencePush<V>{task, TypedDynamics<V>(task.dynamics), Columns<V>(task.particles)});
    });
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Mover> make_reference_mover(Device& device) {
  return std::make_unique<ReferenceMover>(device);
}

}  // namespace tonks
