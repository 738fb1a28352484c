#pragma once

#include <optional>

#include "core/base/portable.hpp"

namespace tonks {

/// How a device groups particles into tiles. No result depends on it.
struct TileShape {
  int cells;                     ///< along each axis; a power of two
  int halo;                      ///< the cells around a tile that its window also holds
  i64 chunk;                     ///< about this many particles are pushed with one window
  double out_of_tile_allowance;  ///< the pushes outside the window, per particle, that cost as much as a sort
};

enum class InstructionSet { baseline, avx2, avx512 };

/// Overrides of a device's own choices. The tests use them to show that no result depends on those choices.
struct Tuning {
  std::optional<TileShape> tiles;
  std::optional<i64> sort_interval;
  std::optional<InstructionSet> instruction_set;
  bool persistent = true;        ///< whether the persistent kernel may be used
  bool sorts = true;             ///< without sorts, nearly all particles are outside their tile
  bool reference_mover = false;  ///< in place of the device's tuned mover
};

}  // namespace tonks
