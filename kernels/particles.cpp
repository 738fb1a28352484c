#include "kernels/particles.hpp"

#include <stdexcept>
#include <utility>

namespace tonks {
namespace {

constexpr i64 kSmallestRoom = 4096;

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

i64 Particles::ahead_of(i64 count) {
  const i64 more = std::max(count / 8, std::min<i64>(count / 2, 1 << 18));
  return round_up(std::clamp(count + more, kSmallestRoom, kMostParticles), kParticleAlignment);
}

void Particles::reserve(i64 count) {
  if (count <= capacity_) return;
  if (count > kMostParticles)
    throw std::runtime_error("there would be " + std::to_string(count) +
                             " macro-particles, and a rank holds 2³² of a species at most");
  // A host promises more memory than it has, and kills the process that takes it up on that.
  const i64 more = (ahead_of(count) - capacity_) * (std::ssize(columns_) + 3) * bytes_of(method_.precision);
  if (more > static_cast<i64>(device_->free_bytes())) {
    throw std::runtime_error("out of memory on " + device_->name() + ": " + std::to_string(count) +
                             " macro-particles need " + std::to_string(more / 1000000) + " MB more");
  }
  reallocate(ahead_of(count));
}

void Particles::truncate(i64 count) {
  count_ = count;
  if (4 * std::max(count, kSmallestRoom) < capacity_) reallocate(ahead_of(count));
}

void Particles::reallocate(i64 capacity) {
  capacity_ = capacity;
  for (RealBuffer& column : columns_) {
    RealBuffer other = make_column();
    if (count_ > 0) device_->copy(other.data(), column.data(), count_ * bytes_of(method_.precision));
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
