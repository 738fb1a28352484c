#pragma once

#include "kernels/buffer.hpp"
#include "kernels/particles.hpp"
#include "kernels/sort_schedule.hpp"
#include "kernels/tiling.hpp"

namespace tonks {

/// Keeps a species' particles grouped by tile, and the list of work that follows from that. It is a
/// counting sort that moves one column at a time, so it needs a destination and one spare column.
class TileOrder {
 public:
  TileOrder(Device& device, const Grid& grid, const Method& method, const Particles& particles,
            double cells_per_move);

  /// The bytes that an order of `count` particles takes.
  static i64 bytes(const Device& device, const Grid& grid, const Method& method, i64 count);

  void sort(Particles& particles);
  void count_move() { schedule_.moved(); }
  [[nodiscard]] bool sort_due() const { return destination_.size() > 0 && schedule_.due(); }
  /// Corrects the time between sorts. Waits for the device.
  void review();

  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] const Buffer<WorkItem>& work() const { return work_; }
  [[nodiscard]] u64* strays() const { return strays_.data(); }

 private:
  void permute(Particles& particles);
  void list_work(i64 count);

  Device* device_;
  TileShape shape_;
  Tiling tiling_;
  SortSchedule schedule_;
  Buffer<u32> starts_;      ///< each tile's first particle, and then the count
  Buffer<u32> first_item_;  ///< each tile's first work item, and then their number
  Buffer<WorkItem> work_;
  Buffer<u64> strays_;  ///< since the last sort, and between the two last sorts
  Buffer<u32> destination_;
  RealBuffer spare_;
};

}  // namespace tonks
