#include "kernels/particles/sort.hpp"

#include <utility>

#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

i64 most_work_items(const Tiling& tiling, const TileShape& shape, i64 count) {
  return std::min(tiling.tiles.count(), count) * (1 + shape.window_items) + count / shape.chunk;
}

struct FindTile {
  ParticleView particles;
  Tiling tiling;
  u32* tile;
  bool dead_slots;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    Index3 at{};
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= particles.dimensions) continue;
      const auto position = static_cast<u32>(particles.position(axis, i) >> 32);
      at[axis] = static_cast<int>(multiply_high(static_cast<u32>(tiling.cells[axis]), position) >>
                                  tiling.shift[axis]);
    }
    tile[i] =
        dead_slots && !particles.alive(i) ? static_cast<u32>(tiling.tiles.count()) : tiling.tiles.index(at);
  }
};

struct RankToDestination {
  const u32* tile;
  const u32* starts;
  u32* rank;

  TONKS_HOST_DEVICE void operator()(i64 i) const { rank[i] += starts[tile[i]]; }
};

template <class Word>
struct Scatter {
  const void* from;
  const u32* destination;
  void* to;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    static_cast<Word*>(to)[destination[i]] = static_cast<const Word*>(from)[i];
  }
};

/// The index range of the particles of each tile. Both ends are rounded down to a multiple of
/// kParticleAlignment, for 16-byte accesses.
struct TileRanges {
  const u32* starts;
  i64 tiles;
  i64 count;
  i64 chunk;
  i64 window_items;

  [[nodiscard]] TONKS_HOST_DEVICE i64 align(i64 at) const {
    return at == count ? at : at - at % kParticleAlignment;
  }
  [[nodiscard]] TONKS_HOST_DEVICE i64 begin(i64 tile) const { return tile == 0 ? 0 : align(starts[tile]); }
  [[nodiscard]] TONKS_HOST_DEVICE i64 size(i64 tile) const {
    return (tile + 1 == tiles ? count : begin(tile + 1)) - begin(tile);
  }

  /// A tile with many particles is split into several work items, to balance the load of the threads or
  /// blocks.
  [[nodiscard]] TONKS_HOST_DEVICE i64 items(i64 tile) const {
    if (tile == tiles || size(tile) == 0) return 0;
    return std::max(i64{1}, (size(tile) + chunk / 2) / chunk) + window_items;
  }
};

struct CountItems {
  TileRanges ranges;
  u32* items;

  TONKS_HOST_DEVICE void operator()(i64 tile) const { items[tile] = static_cast<u32>(ranges.items(tile)); }
};

struct ListItems {
  TileRanges ranges;
  const u32* first_item;
  WorkItem* work;

  TONKS_HOST_DEVICE void operator()(i64 item) const {
    work[item] = {};
    if (item >= first_item[ranges.tiles]) return;
    i64 tile = 0;
    for (i64 past = ranges.tiles; past - tile > 1;) {
      const i64 middle = (tile + past) / 2;
      (first_item[middle] <= item ? tile : past) = middle;
    }
    const auto edge = [&](i64 part) {
      return static_cast<u32>(
          ranges.align(ranges.begin(tile) + ranges.size(tile) * part / ranges.items(tile)));
    };
    const i64 part = item - first_item[tile];
    work[item] = {static_cast<u32>(tile), edge(part), edge(part + 1)};
  }
};

struct CloseCycle {
  u64* out_of_tile;

  TONKS_HOST_DEVICE void operator()(i64 /*once*/) const {
    out_of_tile[1] = out_of_tile[0];
    out_of_tile[0] = 0;
  }
};

}  // namespace

TileOrder::TileOrder(Device& device, const Grid& grid, const KernelVariant& variant, ShapeFor shape_for,
                     const Particles& particles, double cells_per_push, bool open)
    : device_(&device),
      shape_for_(std::move(shape_for)),
      open_(open),
      shape_(shape_for_(particles.count())),
      tiling_(grid, variant, shape_),
      schedule_(static_cast<double>(device.tuning().sort_interval.value_or(
                    std::llround(shape_.halo / std::max(2 * cells_per_push, 1e-3)))),
                shape_.out_of_tile_allowance * static_cast<double>(particles.count())),
      starts_(device, tiling_.tiles.count() + 1),
      first_item_(device, starts_.size()),
      out_of_tile_(device, 2) {
  out_of_tile_.clear();
  match_capacity(particles);
}

i64 TileOrder::bytes(const Grid& grid, const KernelVariant& variant, const TileShape& shape, i64 count,
                     bool open) {
  const Tiling tiling(grid, variant, shape);
  const i64 lists = 8 * tiling.tiles.count() + i64{sizeof(WorkItem)} * most_work_items(tiling, shape, count);
  return lists + (open || tiling.tiles.count() > 1 ? count * (4 + bytes_of(variant.precision)) : 0);
}

void TileOrder::match_capacity(const Particles& particles) {
  if (!permutes() || destination_.size() == particles.capacity()) return;
  destination_ = {};
  spare_ = {};
  destination_ = Buffer<u32>(*device_, particles.capacity());
  spare_ = particles.make_column();
}

void TileOrder::sort(Particles& particles) {
  if (!device_->tuning().sorts) return mark_unsorted(particles);
  if (permutes() && particles.count() > 0) permute(particles);
  sorted_ = particles.count();
  if (open_ && particles.count() > 0) {
    u32 alive = 0;
    device_->transfer(&alive, starts_.data() + tiling_.tiles.count(), sizeof alive);
    particles.truncate(alive);
    match_capacity(particles);
    sorted_ = alive - alive % kParticleAlignment;  // the tail must begin at an aligned index
  }
  ++reorderings_;
  known_ = sorted_;
  const TileShape now = shape_for_(sorted_);
  shape_.chunk = now.chunk;
  shape_.window_items = now.window_items;
  list_work();
  for_each(*device_, 1, CloseCycle{out_of_tile_.data()});
  schedule_.sorted();
  many_dead_ = false;
  tail_pushes_ = 0;
}

void TileOrder::mark_unsorted(const Particles& particles) {
  ++reorderings_;
  sorted_ = items_ = 0;
  known_ = particles.count();
  schedule_.sorted();
  many_dead_ = false;
  tail_pushes_ = 0;
}

bool TileOrder::sort_due(const Particles& particles) const {
  // The particles of the unsorted tail take the slow out-of-tile path, unless one window holds the whole
  // grid. One such push costs about as much as sorting three particles. The fixed cost of a sort equals the
  // cost of sorting about 100,000 particles.
  const bool costly = tiling_.tiles.count() > 1 ? 3 * tail_pushes_ > 100000 + known_
                                                : particles.count() - known_ > 1024 + known_ / 4;
  return permutes() && (schedule_.due() || many_dead_ || costly);
}

void TileOrder::adjust_interval(const Particles& particles, i64 alive) {
  many_dead_ = 8 * alive < 7 * particles.count();
  if (!permutes() || device_->tuning().sort_interval) return;
  // No particle can leave the only tile.
  const std::vector<u64> out_of_tile =
      tiling_.tiles.count() > 1 ? out_of_tile_.download() : std::vector<u64>(2);
  schedule_.allow(shape_.out_of_tile_allowance * static_cast<double>(alive + 1));
  schedule_.observe(static_cast<double>(out_of_tile[0]), static_cast<double>(out_of_tile[1]));
}

WorkList TileOrder::work(i64 end) const {
  return {work_.data(),
          items_,
          sorted_,
          end,
          std::min<i64>(round_up(shape_.chunk, kParticleAlignment), 4096),
          first_item_.data() + tiling_.tiles.count()};
}

void TileOrder::permute(Particles& particles) {
  const ParticleView view = particles.view();
  auto* tile = static_cast<u32*>(spare_.data());
  for_each(*device_, view.count, FindTile{view, tiling_, tile, open_});
  starts_.clear();
  device_->rank_by_key(tile, view.count, destination_.data(), starts_.data(), starts_.size());
  device_->exclusive_scan(starts_.data(), starts_.size());
  for_each(*device_, view.count, RankToDestination{tile, starts_.data(), destination_.data()});
  for (RealBuffer& column : particles.columns()) {
    if (view.precision == Precision::float32) {
      for_each(*device_, view.count, Scatter<u32>{column.data(), destination_.data(), spare_.data()});
    } else {
      for_each(*device_, view.count, Scatter<u64>{column.data(), destination_.data(), spare_.data()});
    }
    std::swap(column, spare_);
  }
}

void TileOrder::list_work() {
  items_ = most_work_items(tiling_, shape_, sorted_);
  if (sorted_ == 0) return;
  if (items_ > work_.size()) work_ = Buffer<WorkItem>(*device_, open_ ? 2 * items_ : items_);
  const TileRanges ranges{starts_.data(), tiling_.tiles.count(), sorted_, shape_.chunk, shape_.window_items};
  for_each(*device_, first_item_.size(), CountItems{ranges, first_item_.data()});
  device_->exclusive_scan(first_item_.data(), first_item_.size());
  for_each(*device_, items_, ListItems{ranges, first_item_.data(), work_.data()});
}

}  // namespace tonks
