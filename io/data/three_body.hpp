#pragma once

#include <string_view>

#include "io/data/lxcat.hpp"

namespace tonks {

/// In m². No two-body cross section that matters stays below this value.
inline constexpr double kSmallestTwoBodyPeak = 1e-35;

/// Sets `reference_density` and `may_be_three_body` of a block that has rows. The format has no field for a
/// three-body process, so the comments and the size of the cross section decide.
void recognize_three_body(std::string_view comments, Block& block);

}  // namespace tonks
