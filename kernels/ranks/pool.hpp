// Sums over the ranks of what their particles leave on a device. All are integers, so no result depends on
// how the particles are shared out.
#pragma once

#include "kernels/population.hpp"

namespace tonks {

/// In place, and word by word. Among several ranks this waits for the device.
void sum_over_ranks(Device& device, const Buffer<u64>& words);
void sum_over_ranks(Device& device, u64* words, i64 count);
void sum_over_ranks(Ranks& ranks, std::vector<Tally>& tallies);

/// Between steps every rank has each species' whole charge, accounts and counts of births and losses, as if
/// it held all the particles. Within a step it has a part of them.
class Pool {
 public:
  explicit Pool(Device& device) : device_(device) {}

  [[nodiscard]] bool is_shared() const { return device_.ranks().size() > 1; }

  /// Before the moves of a step: what it may change is left to the first rank, so that it counts once.
  void split(std::vector<Population>& populations, i64 step);
  /// After all that came and went in that step.
  void sum(std::vector<Population>& populations);

 private:
  struct Changing {
    int species;
    i64 created;  ///< before the step
    i64 lost;
  };

  Device& device_;
  std::vector<Changing> changing_;
};

}  // namespace tonks
