// The moments that a CPU thread sums in its window.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "kernels/push/cpu/window_charge.hpp"
#include "kernels/push/moment_sums.hpp"

namespace tonks::cpu {

/// This class is the same for all variants. One sum takes one word for each node, and more sums take four or
/// eight.
class WindowMoments {
 public:
  WindowMoments(const MomentSums& moments, i64 size)
      : moments_(moments),
        lanes_(moments.count <= 1 ? moments.count : static_cast<int>(round_up(moments.count, 4))),
        sums_(size * lanes_) {}

  struct Step {
    const std::array<Batch<double>, 3>* velocities;  ///< null: add the values to one node of each particle
    int count;
    int offset;  ///< from the first node of a particle
  };

  /// With `velocities`, computes the values of a batch. It reads `counts`, which is 1 for a particle to be
  /// summed and otherwise 0. It sets −1 where a value is too large for the window. Without `velocities`, it
  /// adds the values times `weights` at `nodes`.
  void operator()(const Step& step) {
    if (step.velocities != nullptr) return take_values(*step.velocities, step.count);
    u64* sums = sums_.data() + i64{step.offset} * lanes_;
    lanes_ == 1   ? add_single(sums, step.count)
    : lanes_ == 4 ? add<1>(sums, step.count)
                  : add<2>(sums, step.count);
  }

  /// Adds a node of the window to a point of the mesh, and clears it.
  [[gnu::noinline]] void flush(int node, int point) {
    for (int k = 0; k < moments_.count; ++k) {
      if (u64& sum = sums_[i64{node} * lanes_ + k]; sum != 0)
        moments_.at(k, point).add(static_cast<i64>(std::exchange(sum, 0)));
    }
  }

  [[nodiscard]] bool has_large() const { return has_large_; }

  alignas(64) Batch<i64> counts;
  alignas(64) Batch<u32> nodes;
  alignas(64) Batch<double> weights;  ///< of the shape function
  alignas(64) Batch<double> particle_weights;

 private:
  using Doubles [[gnu::vector_size(32)]] = double;
  using Words [[gnu::vector_size(32)]] = u64;

  void take_values(const std::array<Batch<double>, 3>& velocities, int count) {
    i64 large = 0;
    for (int k = 0; k < moments_.count; ++k) {
      const int kind = moments_.kinds[k];
      const double factor = moments_.factors[k];
      const Batch<double>& v = velocities[(kind + 2) % 3];
      for (int i = 0; i < count; ++i) {
        planes_[k][i] = factor * particle_weights[i] * (kind > 0 ? v[i] : 1) * (kind > 3 ? v[i] : 1);
        const i64 too_large = std::abs(planes_[k][i]) < MomentSums::kSmallTerm ? 0 : -(counts[i] & 1);
        counts[i] |= too_large;
        large |= too_large;
      }
    }
    has_large_ = large != 0;
    for (int k = 0; k < lanes_; ++k) {
      for (int i = 0; i < count; ++i) planes_[k][i] = counts[i] > 0 && k < moments_.count ? planes_[k][i] : 0;
    }
    for (int group = 0; group < lanes_ / 4; ++group) {
      for (int i = 0; i < count; ++i) {
        TONKS_UNROLL
        for (int k = 0; k < 4; ++k) values_[group][4 * i + k] = planes_[4 * group + k][i];
      }
    }
  }

  void add_single(u64* sums, int count) const {
    alignas(64) Batch<u64> terms;
    for (int i = 0; i < count; ++i) terms[i] = MomentSums::rounded(weights[i] * planes_[0][i]);
    for_noted<8>(nodes, count, [&](i64 i, i64 node) { sums[node] += terms[i]; });
  }

  template <int Groups>
  void add(u64* sums, int count) const {
    for_noted<4>(nodes, count, [&](i64 i, i64 node) {
      TONKS_UNROLL
      for (int group = 0; group < Groups; ++group) {
        Doubles terms;
        Words words;
        Words sum;
        std::memcpy(&terms, &values_[group][4 * i], sizeof terms);
        terms = weights[i] * terms + MomentSums::kRounder;
        std::memcpy(&words, &terms, sizeof words);
        u64* own = sums + 4 * (node * Groups + group);
        std::memcpy(&sum, own, sizeof sum);
        sum += words - std::bit_cast<u64>(double{MomentSums::kRounder});
        std::memcpy(own, &sum, sizeof sum);
      }
    });
  }

  const MomentSums& moments_;
  int lanes_;
  bool has_large_ = false;
  std::vector<u64> sums_;
  alignas(64) std::array<Batch<double>, 8> planes_;
  alignas(64) std::array<std::array<double, 4 * kBatch>, 2> values_;
};

}  // namespace tonks::cpu
