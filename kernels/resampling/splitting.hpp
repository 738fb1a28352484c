#pragma once

#include "kernels/resampling/selection.hpp"

namespace tonks {

/// Splits each particle that is heavier than `limit` with the given probability. Corrects this rank's part of
/// the charge, and returns the number of new particles on all ranks.
///
/// A particle becomes 2 to 8 particles of equal weight, as many as give each about the weight `target`. They
/// have the velocity of their parent. They are spread symmetrically within its cell along one axis, so that
/// their orbits separate. With the linear shape, this does not change the charge of any node. In r-z the axis
/// is z, which keeps the angular momentum of each. Near an object, they keep the position of their parent.
i64 split_particles(Population& population, Selection& selection, const WeightProfile& limit,
                    const WeightProfile& target, double probability, PassRandoms randoms);

}  // namespace tonks
