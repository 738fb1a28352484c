#pragma once

#include <optional>

#include "core/base/portable.hpp"

namespace tonks {

/// How a device groups particles into tiles. No result depends on it.
struct TileShape {
  int cells;  ///< along each axis; a power of two
  int halo;   ///< the width, in cells, of the layer around a tile that the window also holds
  i64 chunk;  ///< the approximate number of particles in a work item
  /// The number of out-of-tile pushes per particle that cost as much as a sort.
  double out_of_tile_allowance;
  i64 window_items = 0;  ///< a tile gets this many more work items, which stand for the cost of its window
};

enum class InstructionSet { baseline, avx2, avx512 };

/// Overrides the choices that a device makes for speed. The tests use it to show that no result depends on
/// these choices.
struct Tuning {
  std::optional<TileShape> tiles;
  std::optional<i64> sort_interval;
  std::optional<InstructionSet> instruction_set;
  bool persistent = true;  ///< whether the persistent kernel may be used
  /// Whether a GPU may fuse kernels, and use graphs in which Branches run at the same time.
  bool graphs = true;
  /// A sequence of launches gets a graph when it has occurred this often. Making a graph takes as long as
  /// about ten steps without one.
  int repeats_for_graph = 8;
  /// Whether the host learns the number of new particles only from time to time. By default, only a GPU does
  /// this.
  std::optional<bool> defers_counts;
  /// If false, multigrid solves every problem with objects. This changes the rounding.
  bool direct_solvers = true;
  bool sorts = true;             ///< without sorts, nearly all particles are outside their tile
  bool reference_mover = false;  ///< whether the reference mover replaces the tuned mover
};

}  // namespace tonks
