#pragma once

#include "core/problem/history.hpp"
#include "kernels/backend/row_buffer.hpp"
#include "kernels/particles/energy_sum.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The events of one process since t = 0, and the energy that one species has lost in them.
struct ProcessTally {
  WeightSum events;  ///< the stored weights; 1 for each event if the weights are equal
  TotalSum square;   ///< as Σv² in the range of VelocitySums

  /// A `weight` of 0 stands for equal weights.
  TONKS_HOST_DEVICE void add_event(u64 weight) { events.add(weight != 0 ? weight : 1); }
};

/// This rank's part of several tallies, with their rows of the history.
class ProcessTallies {
 public:
  ProcessTallies(const RunContext& run, i64 count)
      : run_(run), tallies_(run.device, count), history_(run.device, count) {
    tallies_.clear();
  }

  static i64 bytes(i64 count) { return RowBuffer<ProcessTally>::bytes(count); }

  /// In device memory. Null if there are no tallies.
  [[nodiscard]] ProcessTally* at(i64 index) const {
    return tallies_.size() > 0 ? tallies_.data() + index : nullptr;
  }

  void record(i64 row) { history_.store(row, tallies_); }
  /// The sums over all ranks, for one row after another.
  [[nodiscard]] std::vector<ProcessTally> read(i64 rows) const { return summed(history_.download(rows)); }
  /// A tally that the checkpoint lacks stays 0.
  void serialize(Archive& archive, const std::vector<std::string>& names);

  static HistoryRow::OfProcess in_si(const ProcessTally& tally, const Population& population);

 private:
  [[nodiscard]] std::vector<ProcessTally> summed(std::vector<ProcessTally> tallies) const;

  RunContext run_;
  Buffer<ProcessTally> tallies_;
  RowBuffer<ProcessTally> history_;
};

}  // namespace tonks
