#pragma once

#include "core/physics/relativity.hpp"
#include "core/problem/scales.hpp"
#include "core/problem/snapshot.hpp"
#include "kernels/particles/particle_view.hpp"

namespace tonks {

/// Reads the positions, velocities and energies of particles in SI units.
class Kinematics {
 public:
  explicit Kinematics(const Problem& problem)
      : grid_(problem.grid),
        velocity_unit_(scales_of(problem).velocity),
        inverse_light_square_(problem.numerics.inverse_c_squared()) {
    for (const Species& species : problem.species) {
      if (species.weighted) weight_unit_ = std::ldexp(1, -species.weight_bits);
    }
  }

  /// Returns 0 for an axis that the grid does not have.
  [[nodiscard]] TONKS_HOST_DEVICE double position(const ParticleView& particles, int axis, i64 i) const {
    return axis < grid_.dimensions ? grid_.coordinate(axis, particles.fraction(axis, i)) : 0;
  }

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> velocity(const ParticleView& particles, i64 i) const {
    const Vec3<double> u = momentum_per_mass(particles, i);
    return inverse_light_square_ == 0 ? u : (1 / lorentz_factor(u, inverse_light_square_)) * u;
  }

  [[nodiscard]] TONKS_HOST_DEVICE double energy_per_mass(const ParticleView& particles, i64 i) const {
    return 0.5 * energy_square(momentum_per_mass(particles, i), inverse_light_square_);
  }

  [[nodiscard]] TONKS_HOST_DEVICE ParticleRecord record(const ParticleView& particles, i64 i) const {
    const Vec3<double> v = velocity(particles, i);
    return {make_vec<3>([&](int k) { return position(particles, grid_.file_component(k), i); }).component,
            make_vec<3>([&](int k) { return v[grid_.file_component(k)]; }).component, particles.hash(i),
            particles.has_weights() ? weight_unit_ * static_cast<double>(particles.weight(i)) : 1};
  }

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> momentum_per_mass(const ParticleView& particles, i64 i) const {
    return make_vec<3>([&](int axis) { return velocity_unit_ * particles.velocity(axis)[i]; });
  }

 private:
  Grid grid_;
  double velocity_unit_;
  double inverse_light_square_;
  double weight_unit_ = 1;
};

}  // namespace tonks
