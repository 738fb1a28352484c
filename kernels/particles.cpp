#include "kernels/particles.hpp"

#include <stdexcept>
#include <utility>

namespace tonks {
namespace {

int id_columns(const Method& method, Extras extras) {
  return extras.ids ? 8 / bytes_of(method.precision) : 0;
}

}  // namespace

Particles::Particles(Device& device, const Method& method, i64 count, Extras extras)
    : device_(&device),
      method_(method),
      extras_(extras),
      count_(count),
      capacity_(round_up(count, kParticleAlignment)) {
  for (int i = 0; i < columns(method, extras); ++i) columns_.push_back(make_column());
}

int Particles::columns(const Method& method, Extras extras) {
  return method.dimensions + 3 + id_columns(method, extras) + (extras.marks ? 1 : 0);
}

RealBuffer Particles::make_column() const {
  RealBuffer column(*device_, capacity_, method_.precision);
  column.clear();
  return column;
}

void Particles::resize(i64 count) {
  constexpr i64 kSmallest = 4096;
  const i64 kept = std::min(count, std::exchange(count_, count));
  if (count <= capacity_ && 4 * std::max(count, kSmallest) >= capacity_) return;
  if (count > kMostParticles)
    throw std::runtime_error("there would be " + std::to_string(count) +
                             " macro-particles, and a species holds 2³² at most");
  const i64 wanted = round_up(std::clamp(count + count / 2, kSmallest, kMostParticles), kParticleAlignment);
  // A host promises more memory than it has, and kills the process that takes it up on that.
  const i64 more = (wanted - capacity_) * (std::ssize(columns_) + 3) * bytes_of(method_.precision);
  if (more > static_cast<i64>(device_->free_bytes())) {
    throw std::runtime_error("out of memory on " + device_->name() + ": " + std::to_string(count) +
                             " macro-particles need " + std::to_string(more / 1000000) + " MB more");
  }
  capacity_ = wanted;
  for (RealBuffer& column : columns_) {
    RealBuffer other = make_column();
    if (kept > 0) device_->copy(other.data(), column.data(), kept * bytes_of(method_.precision));
    column = std::move(other);
  }
}

ParticleView Particles::view() const {
  ParticleView view{.count = count_, .dimensions = method_.dimensions, .precision = method_.precision};
  auto column = columns_.begin();
  for (int axis = 0; axis < method_.dimensions; ++axis) view.positions[axis] = (column++)->data();
  for (int axis = 0; axis < 3; ++axis) view.velocities[axis] = (column++)->data();
  for (int half = 0; half < id_columns(method_, extras_); ++half) view.ids[half] = (column++)->data();
  if (extras_.marks) view.marks = column->data();
  return view;
}

}  // namespace tonks
