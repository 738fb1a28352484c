// The sets of cross sections that come with Tonks.
#pragma once

#include <functional>

#include "io/data/lxcat.hpp"

namespace tonks {

/// Electrons and Ar⁺ in argon, the latter against the energy in the centre-of-mass frame.
LxcatFile builtin_argon(double highest);

}  // namespace tonks
