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

  /// The room that arrays get when they have to grow to `count`.
  static i64 ahead_of(i64 count);

  /// Makes room for `count` particles, and keeps those that there are. Throws if there is none.
  void reserve(i64 count);
  /// Takes in so many particles from that room, or gives some back to it.
  void extend(i64 count) { count_ += count; }
  /// Keeps the first `count` particles. The arrays shrink when they are mostly empty.
  void truncate(i64 count);

  /// Good until the next sort, or change of the room.
  [[nodiscard]] ParticleView view() const;

 private:
  void reallocate(i64 capacity);

  Device* device_;
  Method method_;
  Extras extras_;
  i64 count_;
  i64 capacity_;
  std::vector<RealBuffer> columns_;
};

}  // namespace tonks
