#pragma once

#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/tiling.hpp"

namespace tonks {

/// Owns the columns of a ParticleView: the positions along the grid's axes, three velocities, perhaps marks.
class Particles {
 public:
  Particles(Device& device, const Method& method, i64 count, bool marked = false)
      : method_(method), count_(count) {
    for (int i = 0; i < method.dimensions + (marked ? 4 : 3); ++i) columns_.push_back(make_column(device));
  }

  [[nodiscard]] i64 count() const { return count_; }
  [[nodiscard]] std::vector<RealBuffer>& columns() { return columns_; }

  /// A column that can take the place of any other.
  [[nodiscard]] RealBuffer make_column(Device& device) const {
    RealBuffer column(device, round_up(count_, kParticleAlignment), method_.precision);
    column.clear(count_);
    return column;
  }

  /// Good until the next sort.
  [[nodiscard]] ParticleView view() const {
    ParticleView view{.count = count_, .dimensions = method_.dimensions, .precision = method_.precision};
    for (int axis = 0; axis < method_.dimensions; ++axis) view.positions[axis] = columns_[axis].data();
    for (int axis = 0; axis < 3; ++axis) view.velocities[axis] = columns_[method_.dimensions + axis].data();
    if (std::ssize(columns_) > method_.dimensions + 3) view.marks = columns_.back().data();
    return view;
  }

 private:
  Method method_;
  i64 count_;
  std::vector<RealBuffer> columns_;
};

}  // namespace tonks
