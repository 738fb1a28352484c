#include "kernels/particles/particles.hpp"

#include <stdexcept>
#include <utility>

#include "core/problem/species.hpp"

namespace tonks {
namespace {

constexpr i64 kSmallestRoom = 4096;

}  // namespace

Particles::Particles(Device& device, const ParticleLayout& layout, i64 count, i64 spare)
    : device_(&device),
      layout_(layout),
      count_(count),
      spare_(spare),
      capacity_(round_up(count + spare, kParticleAlignment)) {
  for (int i = 0; i < layout.columns(); ++i) columns_.push_back(make_column());
}

RealBuffer Particles::make_column() const {
  RealBuffer column(*device_, capacity_, layout_.precision);
  column.clear();
  return column;
}

i64 Particles::grown_capacity(i64 count) {
  const i64 more = std::max(count / 8, std::min<i64>(count / 2, 1 << 18));
  return round_up(std::clamp(count + more, kSmallestRoom, kMaxParticles), kParticleAlignment);
}

void Particles::reserve(i64 count) {
  if (count + spare_ / 2 <= capacity_) return;
  if (count > kMaxParticles)
    throw std::runtime_error("there would be " + std::to_string(count) +
                             " macro-particles, and a rank holds 2³² of a species at most");
  // Linux overcommits memory, and kills a process that uses more than is free. So check before allocating.
  const i64 more =
      (grown_capacity(count) + spare_ - capacity_) * (std::ssize(columns_) + 3) * bytes_of(layout_.precision);
  if (more > static_cast<i64>(device_->free_bytes())) {
    throw std::runtime_error("out of memory on " + device_->name() + ": " + std::to_string(count) +
                             " macro-particles need " + std::to_string(more / 1000000) + " MB more");
  }
  reallocate(grown_capacity(count));
}

void Particles::truncate(i64 count) {
  count_ = count;
  if (4 * std::max(count, kSmallestRoom) + spare_ < capacity_) reallocate(grown_capacity(count));
}

void Particles::reallocate(i64 capacity) {
  capacity_ = std::min(capacity + spare_, round_up(kMaxParticles, kParticleAlignment));
  for (RealBuffer& column : columns_) {
    RealBuffer other = make_column();
    if (count_ > 0) device_->copy(other.data(), column.data(), count_ * bytes_of(layout_.precision));
    column = std::move(other);
  }
}

ParticleView Particles::view() const {
  return ParticleView::of(layout_, count_, [this](int k) { return columns_[k].data(); });
}

}  // namespace tonks
