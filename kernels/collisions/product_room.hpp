// The memory for the particles that collisions create. It is reserved before the collisions take place.
#pragma once

#include <cmath>
#include <vector>

#include "core/problem/problem.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// Upper bounds of the number of particles that the collisions of one species create in one push.
class ProductBounds {
 public:
  ProductBounds(const Problem& problem, int species);

  /// Call this if ν_max·dt changes during the run.
  void set_peak(double peak) { probability_ = -std::expm1(-peak); }

  /// The species of each product buffer; see Problem::products_of.
  [[nodiscard]] const std::vector<int>& products() const { return products_; }
  /// The most particles that one collision adds to a product buffer.
  [[nodiscard]] int per_collision(std::size_t buffer) const { return per_collision_[buffer]; }

  /// A safe upper bound of the number of candidates among `count` particles: 16 standard deviations above the
  /// mean.
  [[nodiscard]] i64 most_candidates(i64 count) const;

  /// Whether the bound for `count` projectiles would waste much memory. The bound assumes that every
  /// candidate creates particles, and a product of small weight multiplies the bound by up to 1000. If the
  /// result is true, count the products with MccKernel::count_products, and reserve only that number.
  [[nodiscard]] bool is_wasteful(i64 count) const;

 private:
  double probability_;  ///< that a particle is a candidate
  std::vector<int> products_;
  std::vector<int> per_collision_;
};

/// The device memory that is reserved for the products of the first push, in bytes.
i64 product_room_bytes(const RunContext& run);

}  // namespace tonks
