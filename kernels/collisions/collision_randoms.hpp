#pragma once

#include "core/base/random.hpp"
#include "core/physics/scattering.hpp"

namespace tonks {

/// The random numbers of one candidate for a collision. They depend on its id and the step alone, so they can
/// be rolled before the field is known.
struct CollisionRandoms {
  /// For the particle that collides, or for the electron that it frees.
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
  const Predrawn* predrawn;  ///< if null, each is worked out when it is asked for

  /// The first two choose the collision, or the share and the number of the products. The third is for an
  /// angle.
  [[nodiscard]] TONKS_HOST_DEVICE std::array<double, 4> uniforms(int who) const {
    if (predrawn == nullptr) return random.uniforms(id, step, who);
    const std::array<double, 3>& kept = predrawn->outgoing[who].uniform;
    return {kept[0], kept[1], kept[2], 0};
  }

  [[nodiscard]] TONKS_HOST_DEVICE Azimuth azimuth(int who, const std::array<double, 4>& uniforms) const {
    return predrawn == nullptr ? sine_and_cosine(uniforms[3]) : predrawn->outgoing[who].azimuth;
  }

  /// In thermal speeds. Atom 0 is the one that is met, and the others become ions.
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
