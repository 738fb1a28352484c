#pragma once

#include <functional>

#include "kernels/backend/buffer.hpp"
#include "kernels/particles/particles.hpp"
#include "kernels/particles/sort_schedule.hpp"
#include "kernels/particles/tiling.hpp"

namespace tonks {

/// Keeps a species' particles grouped by tile, and the list of work that follows from that. It is a
/// counting sort that moves one column at a time, so it needs a destination and one spare column.
class TileOrder {
 public:
  /// The shape of the tiles for a number of particles.
  using ShapeFor = std::function<TileShape(i64 particles)>;

  /// A species is `open` if particles may come, go or meet a surface.
  TileOrder(Device& device, const Grid& grid, const KernelVariant& variant, ShapeFor shape_for,
            const Particles& particles, double cells_per_push, bool open);

  /// The bytes that an order of `count` particles takes.
  static i64 bytes(const Grid& grid, const KernelVariant& variant, const TileShape& shape, i64 count,
                   bool open);

  /// For an open species this also drops the holes, and waits for the device.
  void sort(Particles& particles);
  /// Must follow a change of the particles' room.
  void follow(const Particles& particles);
  /// For particles that have been put in another order, without holes. They all become the tail.
  void forget(const Particles& particles);
  void count_push(const Particles& particles) {
    schedule_.moved();
    tail_pushes_ += particles.count() - known_;
  }
  [[nodiscard]] bool sort_due(const Particles& particles) const;
  /// Corrects the time between sorts. Waits for the device.
  void review(const Particles& particles, i64 alive);

  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] WorkList work(const Particles& particles) const;
  [[nodiscard]] u64* out_of_tile() const { return out_of_tile_.data(); }
  /// Room for an index of each particle of an open species, which is free between sorts.
  [[nodiscard]] u32* scratch() const { return destination_.data(); }

 private:
  [[nodiscard]] bool permutes() const { return open_ || tiling_.tiles.count() > 1; }
  void permute(Particles& particles);
  void list_work();

  Device* device_;
  ShapeFor shape_for_;
  bool open_;
  TileShape shape_;
  Tiling tiling_;
  SortSchedule schedule_;
  i64 sorted_ = 0;       ///< the particles that the work items cover
  i64 known_ = 0;        ///< those that there were at the last sort, or its stand-in
  i64 tail_pushes_ = 0;  ///< of those added since
  i64 items_ = 0;
  bool many_dead_ = false;
  Buffer<u32> starts_;      ///< each tile's first particle, and then the first hole
  Buffer<u32> first_item_;  ///< each tile's first work item, and then their number
  Buffer<WorkItem> work_;
  Buffer<u64> out_of_tile_;  ///< since the last sort, and between the two last sorts
  Buffer<u32> destination_;
  RealBuffer spare_;
};

}  // namespace tonks
