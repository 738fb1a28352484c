// The size, the emittance and the energy of a beam, from sums over its particles. With the position x and the
// momentum per mass u = γv across the beam, and with central moments,
//   normalized emittance = √(⟨x²⟩·⟨u²⟩ − ⟨x·u⟩²)/c,   emittance = normalized emittance·c/|⟨u_z⟩|.
#pragma once

#include <bit>
#include <functional>

#include "core/problem/problem.hpp"

namespace tonks {

/// Sums over real particles, in SI units. On a round grid, both transverse planes hold the mean over θ.
struct BeamSums {
  struct Plane {
    double x, u, xx, uu, xu;
  };

  double number;
  double velocity;  ///< this and `momentum` are along the beam
  double momentum;
  double energy;
  double energy_square;
  std::array<Plane, 2> planes;

  static constexpr int kCount = 15;
};
static_assert(sizeof(BeamSums) == 8 * std::size_t{BeamSums::kCount});

inline BeamSums operator+(const BeamSums& a, const BeamSums& b) {
  using Values = Vec<double, BeamSums::kCount>;
  return std::bit_cast<BeamSums>(std::bit_cast<Values>(a) + std::bit_cast<Values>(b));
}
inline BeamSums operator*(double factor, const BeamSums& sums) {
  return std::bit_cast<BeamSums>(factor * std::bit_cast<Vec<double, BeamSums::kCount>>(sums));
}

struct BeamQuantity {
  std::string name;
  std::function<double(const BeamSums&)> value;  ///< 0 without particles
};

/// The axes of the grid that are across a beam along `axis`.
std::vector<int> transverse_axes(const Grid& grid, int axis);

/// The columns of the history and the arrays of a histogram. Users' scripts depend on the names.
std::vector<BeamQuantity> beam_quantities(const Grid& grid, int axis);

}  // namespace tonks
