// Sums over the ranks. All terms are integers, so no result depends on which rank holds which particle.
#pragma once

#include <functional>
#include <vector>

#include "kernels/backend/serialize.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// Combines words of device memory in place. With several ranks, this waits for the device.
void reduce_over_ranks(const RunContext& run, u64* words, i64 count, Reduction kind);
inline void sum_over_ranks(const RunContext& run, u64* words, i64 count) {
  reduce_over_ranks(run, words, count, Reduction::sum);
}
inline void sum_over_ranks(const RunContext& run, const Buffer<u64>& words) {
  sum_over_ranks(run, words.data(), words.size());
}

/// Saves or restores counts of which each rank has a part. The checkpoint stores the sum over the ranks.
/// After the call, the first rank has this sum, and the other ranks have 0.
void serialize_sum(Archive& archive, const std::string& name, const RunContext& run, const Buffer<u64>& words,
                   bool needed);

/// The sums over the ranks at the end of a step.
///
/// Between two steps, every rank has the total of each sum, as if it held all particles. Before the push,
/// each stage registers here the values that the step may change. Only the first rank keeps the old total, so
/// that the old total is counted once. During the step, each rank adds the contribution of its own particles.
/// `sum` then adds the values of all ranks.
class RankReduction {
 public:
  explicit RankReduction(const RunContext& run) : run_(run) {}

  /// Registers an array to which the step adds.
  void add(const Buffer<u64>& words);
  /// Registers an array that every rank sets to 0 in this step, before the rank adds to it.
  void add_recomputed(const Buffer<u64>& words) { arrays_.push_back(&words); }
  /// Registers a counter on the host. Every rank keeps the old value, and only the changes are summed.
  void add(i64& counter) { counters_.emplace_back(&counter, counter); }

  /// Registers a few structs of 64-bit words. T::carry must propagate the carries, so that the sum cannot
  /// overflow.
  template <class T>
  void add_tallies(Buffer<T>& tallies) {
    if (tallies.size() == 0) return;
    if (!run_.ranks.is_first()) tallies.clear();
    const auto pack = [&tallies](std::vector<u64>& words) {
      for (T tally : tallies.download()) {
        tally.carry();
        const auto own = std::bit_cast<std::array<u64, sizeof(T) / 8>>(tally);
        words.insert(words.end(), own.begin(), own.end());
      }
    };
    tallies_.push_back({tallies.data(), tallies.size() * sizeof(T), pack});
  }

  /// Sums all values that were registered since the last call.
  void sum();

 private:
  struct Tallies {
    void* data;
    std::size_t bytes;
    std::function<void(std::vector<u64>&)> pack;
  };

  RunContext run_;
  std::vector<const Buffer<u64>*> arrays_;
  std::vector<std::pair<i64*, i64>> counters_;  ///< each counter, with its value before the step
  std::vector<Tallies> tallies_;
};

}  // namespace tonks
