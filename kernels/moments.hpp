#pragma once

#include "kernels/synchronize.hpp"

namespace tonks {

/// Sums over the particles at a node, each by its share of the node: 1, v and the squares of v's components.
struct NodeMoments {
  double particles;
  Vec3<double> velocity;
  Vec3<double> square;
};

/// Sums a species' velocities onto the distinct nodes with the weights of its charge, in SI units.
class MomentMeter {
 public:
  MomentMeter(Device& device, const Problem& problem);

  static i64 bytes(const Problem& problem);

  /// Takes the sums of the present step.
  void take(const Population& population, const Synchronizer& synchronizer);
  /// Adds those to an array in device memory.
  void add_to(NodeMoments* totals) const;

  static constexpr int kSums = 7;

 private:
  Device& device_;
  const Problem& problem_;
  int wanted_;            ///< the first so many sums
  Buffer<u64> sums_;      ///< in fixed point, so that their order does not matter
  Buffer<double> units_;  ///< the counts of one unit of each sum
};

}  // namespace tonks
