// The solvers of Poisson's equation. They work on the distinct nodes, in the units of Scales.
#pragma once

#include <memory>

#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// Fills the `values` of the PotentialView that it was made for, from its `source`.
class Poisson {
 public:
  virtual ~Poisson() = default;
  virtual void solve() = 0;
};

/// In place, with the deck's smoothing. The mean of the potential is 0.
std::unique_ptr<Poisson> periodic_poisson(Device& device, const Problem& problem, const PotentialView& view);

/// For any mix of periodic axes, symmetry planes and at least one conducting wall, whose potential is 0.
std::unique_ptr<Poisson> box_poisson(Device& device, const PotentialView& view);

/// For empty space on all sides.
std::unique_ptr<Poisson> open_poisson(Device& device, const PotentialView& view);

/// For a box with objects. Conductors keep the values that they have, and the other nodes' are the first
/// guess.
std::unique_ptr<Poisson> iterative_poisson(Device& device, const Problem& problem, const PotentialView& view);

/// The limit of `line_poisson`.
inline constexpr int kMostLineCells = 1150;

namespace cuda {
/// For a short 1D grid with a conducting wall, in one block of a GPU. It gives the bits of the persistent
/// kernel's solve. Conductors are at 0.
std::unique_ptr<Poisson> line_poisson(Device& device, const PotentialView& view);
}  // namespace cuda

}  // namespace tonks
