#pragma once

#include "core/base/random.hpp"
#include "core/physics/scattering.hpp"

namespace tonks {

/// The random numbers of one collision candidate. They depend only on the id of the particle and on the step.
/// So the persistent kernel can draw them before the field is known.
struct CollisionRandoms {
  /// The random numbers for one outgoing particle: the projectile (0), or the electron that it ejects (1).
  struct Outgoing {
    std::array<double, 3> uniform;
    Azimuth azimuth;
  };
  struct Predrawn {
    std::array<Outgoing, 2> outgoing;
    std::array<Vec3<float>, 2> atoms;
  };
  static constexpr int kParts = 4;

  const RandomStream& random;
  u64 id;
  i64 step;
  const Predrawn* predrawn;  ///< if null, each number is computed on demand

  /// For the projectile (who = 0), numbers 0 and 1 decide whether it collides, and select the process. For
  /// the products (who = 1), they select the energy sharing and the number of ions. Numbers 2 and 3 give the
  /// polar angle and the azimuth.
  [[nodiscard]] TONKS_HOST_DEVICE std::array<double, 4> uniforms(int who) const {
    if (predrawn == nullptr) return random.uniforms(id, step, who);
    const std::array<double, 3>& kept = predrawn->outgoing[who].uniform;
    return {kept[0], kept[1], kept[2], 0};
  }

  [[nodiscard]] TONKS_HOST_DEVICE Azimuth azimuth(int who, const std::array<double, 4>& uniforms) const {
    return predrawn == nullptr ? sine_and_cosine(uniforms[3]) : predrawn->outgoing[who].azimuth;
  }

  /// The velocity of a gas atom, in units of the thermal speed. Atom 0 is the collision partner. The other
  /// atoms become ions.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> atom(int which) const {
    const Vec3<float> velocity = predrawn != nullptr && which < 2 ? predrawn->atoms[which] : new_atom(which);
    return {{velocity[0], velocity[1], velocity[2]}};
  }

  TONKS_HOST_DEVICE void predraw(int part, Predrawn& into) const {
    if (part >= 2) {
      into.atoms[part - 2] = new_atom(part - 2);
      return;
    }
    const std::array<double, 4> drawn = uniforms(part);
    into.outgoing[part] = {{drawn[0], drawn[1], drawn[2]}, azimuth(part, drawn)};
  }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<float> new_atom(int which) const {
    return maxwellian_velocity(random.uniforms(id + which, step, 2 + std::min(which, 1)));
  }
};

}  // namespace tonks
