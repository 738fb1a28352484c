#pragma once

#include <vector>

#include "kernels/collisions/gases.hpp"
#include "kernels/solve.hpp"

namespace tonks {

/// What files are made from, with x(n), v(n − ½), ρ(n), φ(n) and E(n) in place.
struct Plasma {
  const FieldSolver& solver;
  const std::vector<Population>& populations;
  const Gases& gases;
};

}  // namespace tonks
