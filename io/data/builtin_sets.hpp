// The sets of cross sections that come with Tonks.
#pragma once

#include <functional>

#include "io/data/lxcat.hpp"

namespace tonks {

/// The cross sections of electrons and of Ar⁺ in argon, up to the energy `highest` in eV. The energies of Ar⁺
/// are in the centre-of-mass frame.
LxcatFile builtin_argon(double highest);

}  // namespace tonks
