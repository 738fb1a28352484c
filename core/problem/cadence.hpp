// The default number of steps between two rows of the history, or between two points of a track.
#pragma once

#include "core/problem/problem.hpp"

namespace tonks {

/// 1, or the smallest interval that gives at most 10,000 rows.
i64 shortest_cadence(i64 steps);

/// The smallest interval from `shortest_cadence` on whose rows meet each periodic signal at all of its
/// phases. The signals are the periodic functions of time in the formulas, the sub-cycles, the gyration and
/// the plasma oscillation. The problem need not be prepared.
i64 default_cadence(const Problem& problem);

}  // namespace tonks
