#pragma once

#include <cmath>

#include "core/base/vec.hpp"

namespace tonks {

/// A triangle in the plane z = 0, or a tetrahedron.
class Simplex {
 public:
  /// A triangle has only three corners.
  Simplex(const std::array<Vec3<double>, 4>& corners, int dimensions)
      : origin_(corners[0]), dimensions_(dimensions) {
    std::array<Vec3<double>, 3> sides{{{}, {}, {{0, 0, 1}}}};
    for (int k = 0; k < dimensions; ++k) sides[k] = multiply_add(-1.0, origin_, corners[k + 1]);
    const double volume = dot(sides[0], cross(sides[1], sides[2]));
    for (int k = 0; k < dimensions; ++k) {
      gradients_[k + 1] = (1 / volume) * cross(sides[(k + 1) % 3], sides[(k + 2) % 3]);
      gradients_[0] = multiply_add(-1.0, gradients_[k + 1], gradients_[0]);
    }
    for (int k = 0; k <= dimensions; ++k) heights_[k] = 1 / std::sqrt(dot(gradients_[k], gradients_[k]));
  }

  /// Whether a corner lies almost in the opposite face.
  [[nodiscard]] bool is_flat(double thinnest) const {
    for (int k = 0; k <= dimensions_; ++k) {
      if (!(heights_[k] > thinnest)) return true;
    }
    return false;
  }

  /// The barycentric coordinate of a point.
  [[nodiscard]] double weight(int corner, const Vec3<double>& point) const {
    return (corner == 0 ? 1 : 0) + dot(gradients_[corner], multiply_add(-1.0, origin_, point));
  }

  /// The distance of a point from the plane of the nearest face. It is negative outside.
  [[nodiscard]] double depth(const Vec3<double>& point) const {
    double least = weight(0, point) * heights_[0];
    for (int k = 1; k <= dimensions_; ++k) least = std::fmin(least, weight(k, point) * heights_[k]);
    return least;
  }

 private:
  Vec3<double> origin_;
  int dimensions_;
  std::array<Vec3<double>, 4> gradients_{};
  std::array<double, 4> heights_{};
};

}  // namespace tonks
