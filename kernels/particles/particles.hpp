#pragma once

#include <vector>

#include "kernels/backend/buffer.hpp"
#include "kernels/particles/particle_view.hpp"

namespace tonks {

/// Columns are padded to a multiple of this many particles, and work items begin at such multiples. So a GPU
/// can use 16-byte accesses.
inline constexpr int kParticleAlignment = 4;

/// Owns the columns of a ParticleView.
class Particles {
 public:
  /// Each allocation adds `spare` slots. `reserve` keeps at least half of them free.
  Particles(Device& device, const ParticleLayout& layout, i64 count, i64 spare = 0);

  [[nodiscard]] const ParticleLayout& layout() const { return layout_; }
  /// Includes the dead slots.
  [[nodiscard]] i64 count() const { return count_; }
  [[nodiscard]] i64 capacity() const { return capacity_; }
  [[nodiscard]] i64 spare() const { return spare_; }
  [[nodiscard]] std::vector<RealBuffer>& columns() { return columns_; }
  /// A column of zeros that can replace any column.
  [[nodiscard]] RealBuffer make_column() const;

  /// The capacity that the columns get when they must grow to `count`.
  static i64 grown_capacity(i64 count);

  /// Makes the capacity at least `count`, and keeps the particles. Throws if there is not enough memory.
  void reserve(i64 count);
  /// Adds `count`, which may be negative, to the number of particles. The result must not exceed the
  /// capacity.
  void extend(i64 count) { count_ += count; }
  /// Keeps the first `count` particles. The columns shrink when they are mostly empty.
  void truncate(i64 count);

  /// Valid until the next sort, or the next change of the capacity.
  [[nodiscard]] ParticleView view() const;

 private:
  void reallocate(i64 capacity);

  Device* device_;
  ParticleLayout layout_;
  i64 count_;
  i64 spare_;
  i64 capacity_;
  std::vector<RealBuffer> columns_;
};

}  // namespace tonks
