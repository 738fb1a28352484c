#pragma once

#include "kernels/dynamics.hpp"
#include "kernels/tally.hpp"
#include "kernels/tiling.hpp"

namespace tonks {

/// One pass of a back end's mover over one species.
struct MoveTask {
  Dynamics dynamics;
  ParticleView particles;
  Tiling tiling;
  WorkList work;
  u32* leavers;  ///< gains the particles that may meet a surface: they keep their old place, and are not
                 ///< deposited
  u64* leaver_count;
  u64* strays;   ///< counts the deposits that missed their window, but for those of the tail
  bool advance;  ///< false: take the tally, and change nothing else
  Tally* tally;  ///< null if none is due
  TallyRange tally_range;
};

}  // namespace tonks
