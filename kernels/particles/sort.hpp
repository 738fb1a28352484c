#pragma once

#include <functional>

#include "kernels/backend/buffer.hpp"
#include "kernels/particles/particles.hpp"
#include "kernels/particles/sort_schedule.hpp"
#include "kernels/particles/tiling.hpp"

namespace tonks {

/// Groups the particles of a species by tile, and lists the work items of the mover.
///
/// The method is a counting sort, with the tile as the key:
///   count(t) = the number of particles in tile t,
///   start(t) = Σ count(t′) over t′ < t,
///   destination = start(t) + the rank of the particle within its tile t.
/// Dead slots get a key after the last tile. The sort permutes one column at a time. So it needs only the
/// array of destinations and one spare column.
class TileOrder {
 public:
  /// The shape of the tiles for a number of particles.
  using ShapeFor = std::function<TileShape(i64 particles)>;

  /// A species is `open` if its particles can be created, be removed or hit a surface.
  TileOrder(Device& device, const Grid& grid, const KernelVariant& variant, ShapeFor shape_for,
            const Particles& particles, double cells_per_push, bool open);

  /// The device memory that a TileOrder needs for `count` particles.
  static i64 bytes(const Grid& grid, const KernelVariant& variant, const TileShape& shape, i64 count,
                   bool open);

  /// For an open species, the sort also removes the dead slots, and waits for the device.
  void sort(Particles& particles);
  /// Call this after each change of the capacity of the particles.
  void match_capacity(const Particles& particles);
  /// Call this after other code has reordered the particles and removed the dead slots. All particles then
  /// belong to the unsorted tail.
  void mark_unsorted(const Particles& particles);
  void count_push(const Particles& particles) {
    schedule_.count_push();
    tail_pushes_ += particles.count() - known_;
  }
  [[nodiscard]] bool sort_due(const Particles& particles) const;
  /// Adjusts the interval between sorts. Waits for the device.
  void adjust_interval(const Particles& particles, i64 alive);

  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  /// The work for the slots up to `end`.
  [[nodiscard]] WorkList work(i64 end) const;
  /// The number of times that the particles have changed their slots.
  [[nodiscard]] i64 reorderings() const { return reorderings_; }
  [[nodiscard]] u64* out_of_tile() const { return out_of_tile_.data(); }
  /// Space for one index per particle of an open species. Other stages may use it between sorts.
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
  i64 sorted_ = 0;  ///< the number of particles that the work items cover
  i64 known_ = 0;   ///< the number of particles at the last `sort` or `mark_unsorted`
  /// The pushes of the particles that were added after the last `sort` or `mark_unsorted`.
  i64 tail_pushes_ = 0;
  i64 items_ = 0;
  i64 reorderings_ = 0;
  bool many_dead_ = false;
  Buffer<u32> starts_;      ///< the first particle of each tile, and then the first dead slot
  Buffer<u32> first_item_;  ///< the first work item of each tile, and then the number of items
  Buffer<WorkItem> work_;
  Buffer<u64> out_of_tile_;  ///< the out-of-tile pushes since the last sort, and between the last two sorts
  Buffer<u32> destination_;
  RealBuffer spare_;
};

}  // namespace tonks
