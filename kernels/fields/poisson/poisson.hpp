// The solvers of Poisson's equation, ∇²φ = −ρ. They work on the distinct nodes, in the units of Scales.
#pragma once

#include <functional>
#include <memory>

#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

inline constexpr const char* kFieldNotFinite =
    "the field is not a finite number. Check the formulas of the potentials and currents.";

/// A solver reads ρ from the `source` of its PotentialView, and writes φ to the `values`.
class Poisson {
 public:
  virtual ~Poisson() = default;
  virtual void solve() = 0;
};

/// The FFT solver for a periodic box. It works in place, and includes the smoothing. The mean of φ is 0.
std::unique_ptr<Poisson> periodic_poisson(Device& device, const Problem& problem, const PotentialView& view);

/// The direct solver for any combination of periodic axes, symmetry planes and conducting walls. At least one
/// wall must be a conductor. The solver sets φ = 0 on the conductors.
std::unique_ptr<Poisson> box_poisson(Device& device, const PotentialView& view);

/// The direct solver for a box with objects or Robin terms. The nodes of conductors keep their values.
/// Returns null if the surfaces of the objects have too many nodes.
std::unique_ptr<Poisson> capacitance_poisson(Device& device, const Problem& problem,
                                             const PotentialView& view);

/// Hockney's method, for open boundaries on all sides.
std::unique_ptr<Poisson> open_poisson(Device& device, const PotentialView& view);

/// For objects in open space. The nodes of conductors keep their values, and the other values are the first
/// guess. `inner_solver` makes the solver of the box with its objects and its Robin terms, for another
/// source.
std::unique_ptr<Poisson> open_poisson_with_objects(
    Device& device, const Problem& problem, const PotentialView& view,
    const std::function<std::unique_ptr<Poisson>(const PotentialView&)>& inner_solver);

/// The conjugate gradient solver, for a box with objects or Robin terms. The nodes of conductors keep their
/// values. The values on the other nodes are the first guess.
std::unique_ptr<Poisson> iterative_poisson(Device& device, const Problem& problem, const PotentialView& view);

/// The largest number of cells for `poisson_1d`.
inline constexpr int kMaxCells1d = 1150;

namespace cuda {
/// The solver for a short 1D grid with a conducting wall, in one GPU block. Its result is bitwise identical
/// to the result of the persistent kernel. The solver sets φ = 0 on the conductors.
std::unique_ptr<Poisson> poisson_1d(Device& device, const PotentialView& view);
}  // namespace cuda

}  // namespace tonks
