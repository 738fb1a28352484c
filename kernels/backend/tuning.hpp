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
};

enum class InstructionSet { baseline, avx2, avx512 };

/// Overrides the choices that a device makes for speed. The tests use it to show that no result depends on
/// these choices.
struct Tuning {
  std::optional<TileShape> tiles;
  std::optional<i64> sort_interval;
  std::optional<InstructionSet> instruction_set;
  bool persistent = true;        ///< whether the persistent kernel may be used
  bool sorts = true;             ///< without sorts, nearly all particles are outside their tile
  bool reference_mover = false;  ///< whether the reference mover replaces the tuned mover
};

}  // namespace tonks
