// Cross sections from formulas.
#pragma once

#include <functional>

#include "io/tables/lxcat.hpp"

namespace tonks {

/// A function of energy from a threshold, or else from 10⁻⁴ eV, to `highest`, with 32 rows to each factor
/// of 2. The rows of all such curves coincide.
Curve tabulate(const std::function<double(double)>& cross_section, double threshold, double highest);

/// Electrons and Ar⁺ in argon, the latter against the energy in the centre-of-mass frame.
LxcatFile builtin_argon(double highest);

}  // namespace tonks
