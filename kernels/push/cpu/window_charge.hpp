// The fixed-point charge that a CPU thread deposits in its window. `note` computes the contributions of a
// batch, in a loop that vectorises. `add` then adds them to the window, one particle at a time.
#pragma once

#include <algorithm>

#include "core/physics/shape.hpp"
#include "kernels/push/cpu/lanes.hpp"

namespace tonks::cpu {

/// The largest number of particles in one work item.
inline constexpr i64 kMaxInWindow = i64{1} << 20;

template <class V>
class WindowCharge {
  using Word = typename V::Word;

 public:
  /// The number of sums per node. A particle with 2 or 4 nodes adds all its contributions in one vector
  /// operation, to sums that are stored at its first node. operator[] collects the contributions to a node.
  static constexpr int kSums = V::kNodes == 2 || V::kNodes == 4 ? V::kNodes : 1;

  WindowCharge(u64* sums, const Extent& window, Word unit) : sums_(sums), window_(window), unit_(unit) {
    std::fill_n(sums, window.count() * kSums, 0);
  }

  /// `counts` is a mask. All bits are set, or no bits for a particle that is not deposited in the window.
  void note(int i, int node, const Weights<V>& weights, Word counts) {
    nodes_[i] = static_cast<std::uint16_t>(node & counts);
    const auto in_order = [](int axis, int j) {
      return j * (axis > 0 ? V::kWidth : 1) * (axis > 1 ? V::kWidth : 1);
    };
    const auto store = [&](int k, Word charge_part) {
      charges_[kSums > 1 ? i * kSums + k : k * kBatch + i] = charge_part;
    };
    scatter_charge<V>(unit_ & counts, weights, in_order, store, 0);
  }

  void add(int count) {
    for_noted<(kSums > 1 ? 8 : 1)>(nodes_, count, [this, sums = sums_, window = window_](i64 i, i64 node) {
      add_charge(sums + node * kSums, i, window);
    });
  }

  u64 operator[](int node) const {
    u64 sum = 0;
    for (int k = 0; k < kSums; ++k)
      sum += node >= offset_of(k, window_) ? sums_[(node - offset_of(k, window_)) * kSums + k] : 0;
    return sum;
  }

 private:
  /// The index offset from the first node of a particle to its kth node.
  static i64 offset_of(int k, const Extent& window) {
    const int row = k / V::kWidth;
    return k % V::kWidth + i64{row % V::kWidth} * window.stride(1) + i64{row / V::kWidth} * window.stride(2);
  }

  void add_charge(u64* __restrict first, i64 i, [[maybe_unused]] const Extent& window) const {
    if constexpr (kSums > 1) {
      using Sums = typename Lanes<u64, kSums>::Register;
      Sums charges{};
      TONKS_UNROLL
      for (int k = 0; k < kSums; ++k) charges[k] = charges_[i * kSums + k];
      *reinterpret_cast<Sums*>(first) += charges;
    } else {
      TONKS_UNROLL
      for (int k = 0; k < V::kNodes; ++k)
        (first + offset_of(k - k % V::kWidth, window))[k % V::kWidth] += charges_[k * kBatch + i];
    }
  }

  u64* const sums_;
  const Extent window_;
  const Word unit_;
  /// Windows are small, so 16 bits are enough. With 16 bits the compiler also interleaves two vectors, which
  /// hides their latency.
  alignas(64) Batch<std::uint16_t> nodes_;
  alignas(64) std::array<Word, kBatch * V::kNodes> charges_;
};

/// The special case of 1D, single precision and the linear shape. One 64-bit word holds the charge of a cell.
/// The high bits hold the number N of particles in the cell. The low 43 bits hold the sum S of their
/// contributions to the left node. The right node receives N·unit − S.
template <>
class WindowCharge<Variant<float, 1, 1>> {
  static constexpr u64 kOne = u64{1} << 43;
  static_assert(kMaxInWindow / std::numeric_limits<float>::epsilon() <= kOne && kMaxInWindow < -kOne / kOne);

 public:
  static constexpr int kSums = 1;

  WindowCharge(u64* sums, const Extent& window, u32 unit)
      : sums_(sums), last_(window.points[0] - 1), unit_(unit) {
    std::fill_n(sums, window.count(), 0);
  }

  /// No cell begins at the last node. So the word of the last node receives the particles that are masked
  /// out.
  void note(int i, int node, const Weights<Variant<float, 1, 1>>& weights, u32 counts) {
    nodes_[i] = (node & counts) | (last_ & ~counts);
    charges_[i] = split(unit_, weights.along[0])[0];
  }

  void add(int count) {
    for_noted<8>(nodes_, count, [this, sums = sums_](i64 i, i64 node) { sums[node] += kOne + charges_[i]; });
  }

  u64 operator[](int node) const {
    const u64 before = node > 0 ? sums_[node - 1] : 0;
    return (node < last_ ? sums_[node] % kOne : 0) + before / kOne * unit_ - before % kOne;
  }

 private:
  u64* const sums_;
  const int last_;
  const u32 unit_;
  alignas(64) Batch<u32> nodes_;
  alignas(64) Batch<u32> charges_;
};

}  // namespace tonks::cpu
