#pragma once

#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/tiling.hpp"

namespace tonks {

/// The columns that only some species have.
struct Extras {
  bool ids = false;
  bool marks = false;
};

/// Owns the columns of a ParticleView: the positions along the grid's axes, three velocities, and the extras.
class Particles {
 public:
  Particles(Device& device, const Method& method, i64 count, Extras extras = {});

  /// Of one particle.
  static int columns(const Method& method, Extras extras);

  /// Holes included.
  [[nodiscard]] i64 count() const { return count_; }
  [[nodiscard]] i64 capacity() const { return capacity_; }
  [[nodiscard]] std::vector<RealBuffer>& columns() { return columns_; }

  /// A column that can take the place of any other.
  [[nodiscard]] RealBuffer make_column() const;

  /// Keeps the first `count` particles, or adds ones without values. The arrays grow ahead of need, and
  /// shrink when they are mostly empty. Throws if there is no room.
  void resize(i64 count);

  /// Good until the next sort or resize.
  [[nodiscard]] ParticleView view() const;

 private:
  Device* device_;
  Method method_;
  Extras extras_;
  i64 count_;
  i64 capacity_;
  std::vector<RealBuffer> columns_;
};

}  // namespace tonks
