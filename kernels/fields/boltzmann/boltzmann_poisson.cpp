#include "kernels/fields/boltzmann/boltzmann_poisson.hpp"

#include <cstring>
#include <string>

#include "core/base/error.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "core/problem/boundary_nodes.hpp"
#include "kernels/backend/reduce.hpp"
#include "kernels/fields/poisson/line_solve.hpp"

namespace tonks {
namespace {

using Arrays = BoltzmannPoisson::Arrays;

constexpr int kFreeNode = -1;
constexpr int kFixedNode = -2;
constexpr i64 kScalarCount = sizeof(BoltzmannPoisson::Scalars) / sizeof(double);

/// A node of the electrode of circuit k has the role 2·k, or 2·k + 1 if it carries the terms of the circuit.
std::vector<int> roles_of(const Problem& problem) {
  std::vector<int> roles(problem.grid.nodes().count(), kFreeNode);
  for (int index = 0, circuit = 0; index < std::ssize(problem.surfaces); ++index) {
    const Surface& surface = problem.surfaces[index];
    if (!surface.is_conductor()) continue;
    const std::vector<int> own =
        nodes_of(problem.grid, problem.surfaces, problem.embedded_boundary.get(), index);
    for (const int node : own)
      roles[node] = !surface.has_circuit() ? kFixedNode : 2 * circuit + (node == own.front() ? 1 : 0);
    circuit += surface.has_circuit() ? 1 : 0;
  }
  return roles;
}

i64 circuit_count(const Problem& problem) {
  return std::ranges::count_if(problem.surfaces, &Surface::has_circuit);
}
i64 array_count(const Problem& problem) {
  return 7 + (circuit_count(problem) > 0 ? 2 + circuit_count(problem) : 0);
}

struct TakeLinearPart {
  PotentialView view;
  Arrays arrays;
  const double* robin;  ///< may be null
  const double* diagonal;

  TONKS_HOST_DEVICE Vec<double, 2> operator()(const Index3& node, i64 i) const {
    const double potential = view.values[i];
    const double beyond = robin != nullptr ? robin[i] * potential : 0;
    arrays.linear[i] = -view.gauss_residual(node) - beyond;
    arrays.direction[i] = arrays.image[i] = arrays.previous[i] = 0;
    return {{view.field_square(node) + beyond * potential, diagonal[i] * potential * potential}};
  }
};

/// Moves φ by a fraction of Newton's step, and computes r and D there.
struct Move {
  Arrays arrays;
  FluidCharge charge;
  const CircuitLoad* loads;
  double fraction;
  double* potential;

  TONKS_HOST_DEVICE Vec<double, 3> operator()(int /*row*/, i64 i) const {
    const int role = arrays.roles[i];
    if (role == kFixedNode) return {};
    const double length = fraction == 0 ? 0 : fraction * arrays.scalars->step[0] / arrays.scalars->step[1];
    const double value = potential[i] += length * arrays.direction[i];
    const FluidCharge::OfNode fluid = charge(i, value);
    double residual = (arrays.linear[i] -= length * arrays.image[i]) + fluid.charge;
    double stiffness = fluid.stiffness;
    if (role >= 0 && role % 2 == 1) {
      residual += loads[role / 2].charge - loads[role / 2].capacitance * value;
      stiffness += loads[role / 2].capacitance;
    }
    (role == kFreeNode ? arrays.residual : arrays.electrode_residual)[i] = residual;
    (role == kFreeNode ? arrays.stiffness : arrays.electrode_stiffness)[i] = stiffness;
    return {{residual * arrays.direction[i], residual * arrays.previous[i], fluid.pressure}};
  }
};

/// Sets `unit` to 1 on the electrode of a circuit. On the other nodes it keeps its value, or is cleared.
struct MarkElectrode {
  const int* roles;
  int circuit;
  bool clears;
  double* unit;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    unit[i] = roles[i] >= 0 && roles[i] / 2 == circuit ? 1 : clears ? 0 : unit[i];
  }
};

struct SourceOfElectrode {
  Stencil full;
  const int* roles;
  const double* unit;
  double* source;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    source[i] = roles[i] == kFreeNode ? -full.times(unit, node, i) : 0;
  }
};

struct EnergyOfUnit {
  Stencil full;
  const double* unit;

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 i) const {
    return unit[i] * full.times(unit, node, i);
  }
};

struct ErrorOfNode {
  Arrays arrays;

  TONKS_HOST_DEVICE double operator()(int /*row*/, i64 i) const {
    return arrays.residual[i] * arrays.correction[i];
  }
};

struct ProjectOnUnit {
  Arrays arrays;

  TONKS_HOST_DEVICE Vec<double, 2> operator()(int circuit, i64 i) const {
    const double unit = arrays.units[circuit * arrays.nodes + i];
    return {{unit * (arrays.residual[i] + arrays.electrode_residual[i]),
             unit * unit * (arrays.stiffness[i] + arrays.electrode_stiffness[i])}};
  }
};

struct Turn {
  Arrays arrays;
  double beta;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    double z = arrays.correction[i];
    for (int k = 0; k < arrays.circuits; ++k)
      z += arrays.units[k * arrays.nodes + i] * arrays.unit_sums[k][0] /
           (arrays.unit_energies[k] + arrays.unit_sums[k][1]);
    arrays.direction[i] = (arrays.previous[i] = z) + beta * arrays.direction[i];
  }
};

struct SlopeAndCurvature {
  Stencil full;
  Arrays arrays;

  TONKS_HOST_DEVICE Vec<double, 2> operator()(const Index3& node, i64 i) const {
    const double p = arrays.direction[i];
    const bool is_free = arrays.roles[i] < 0;
    const double stiffness = (is_free ? arrays.stiffness : arrays.electrode_stiffness)[i];
    arrays.image[i] = full.times(arrays.direction, node, i);
    return {{p * (is_free ? arrays.residual : arrays.electrode_residual)[i],
             p * (arrays.image[i] + stiffness * p)}};
  }
};

[[noreturn]] void give_up(bool is_finite, int iterations) {
  if (!is_finite)
    throw SharedFailure(
        "the field of the Boltzmann fluid is not a finite number. Check the formulas of the potentials and "
        "currents. In a box without a conductor, the particles must have the opposite charge of the fluid.");
  throw SharedFailure("the field of the Boltzmann fluid has not converged in " + std::to_string(iterations) +
                      " iterations. Raise the voltages gradually, over some steps. In a box without a "
                      "conductor, the particles must have the opposite charge of the fluid.");
}

}  // namespace

BoltzmannPoisson::BoltzmannPoisson(Device& device, const Problem& problem, const PotentialView& view)
    : device_(device),
      view_(view),
      tolerance_(problem.numerics.precision == Precision::float32 ? 1e-12 : 1e-20),
      multigrid_(device, problem),
      full_(device, problem),
      robin_(device, robin_diagonal(problem)),
      roles_(device, roles_of(problem)),
      storage_(device, array_count(problem) * view.nodes.count()),
      sums_(device, kScalarCount + 3 * circuit_count(problem)),
      sum_(device, view.nodes.count()),
      sum_two_(device, view.nodes.count()),
      sum_three_(device, view.nodes.count()),
      sum_units_(device, view.nodes.count(), static_cast<int>(circuit_count(problem))) {
  storage_.clear();
  sums_.clear();
  const i64 circuits = circuit_count(problem);
  const auto array = [&](i64 k) {
    return k < array_count(problem) ? storage_.data() + k * view.nodes.count() : nullptr;
  };
  arrays_ = {.nodes = view.nodes.count(),
             .circuits = static_cast<int>(circuits),
             .roles = roles_.data(),
             .linear = array(0),
             .residual = array(1),
             .stiffness = array(2),
             .electrode_residual = array(7),
             .electrode_stiffness = array(8),
             .correction = array(3),
             .previous = array(4),
             .direction = array(5),
             .image = array(6),
             .units = array(9),
             .unit_sums = reinterpret_cast<Vec<double, 2>*>(sums_.data() + kScalarCount),
             .unit_energies = sums_.data() + kScalarCount + 2 * circuits,
             .scalars = reinterpret_cast<Scalars*>(sums_.data())};
}

i64 BoltzmannPoisson::bytes(const Problem& problem) {
  // The multigrid and the full stencil take about five more arrays, and two sets of edges.
  return problem.grid.nodes().count() *
         (8 * (array_count(problem) + (problem.grid.dimensions == 1 ? 3 + kLineScratchArrays : 5) +
               (problem.robin_terms.empty() ? 0 : 1)) +
          4 + 9 * i64{problem.grid.dimensions});
}

/// Computes the residual afresh, and forgets the earlier directions.
void BoltzmannPoisson::restart(const FluidCharge& charge, const CircuitLoad* loads) {
  sum_two_(TermAtPoint<TakeLinearPart>{view_.nodes, {view_, arrays_, robin_.data(), full_.diagonal.data()}},
           &arrays_.scalars->start);
  move(charge, loads, 0);
  for (int k = 0; k < arrays_.circuits; ++k) {
    double* unit = arrays_.units + k * arrays_.nodes;
    for_each(device_, arrays_.nodes, MarkElectrode{arrays_.roles, k, true, unit});
    for_each_point(device_, view_.nodes,
                   SourceOfElectrode{full_.stencil, arrays_.roles, unit, arrays_.correction});
    multigrid_.apply(arrays_.correction, unit);
    for_each(device_, arrays_.nodes, MarkElectrode{arrays_.roles, k, false, unit});
    sum_(TermAtPoint<EnergyOfUnit>{view_.nodes, {full_.stencil, unit}}, arrays_.unit_energies + k);
  }
}

void BoltzmannPoisson::move(const FluidCharge& charge, const CircuitLoad* loads, double fraction) {
  sum_three_(Move{arrays_, charge, loads, fraction, static_cast<double*>(view_.values.data)},
             &arrays_.scalars->after_step);
  multigrid_.set_shunts(arrays_.stiffness);
}

/// Waits for the device.
BoltzmannPoisson::Sums BoltzmannPoisson::precondition() {
  multigrid_.apply(arrays_.residual, arrays_.correction);
  sum_(ErrorOfNode{arrays_}, &arrays_.scalars->error);
  if (arrays_.circuits > 0) sum_units_(ProjectOnUnit{arrays_}, arrays_.unit_sums);
  const std::vector<double> all = sums_.download();
  Scalars scalars{};
  std::memcpy(&scalars, all.data(), sizeof scalars);
  Sums sums{scalars, scalars.error};
  const double* units = all.data() + kScalarCount;
  for (i64 k = 0; k < arrays_.circuits; ++k)
    sums.total_error +=
        units[2 * k] * units[2 * k] / (units[2 * i64{arrays_.circuits} + k] + units[2 * k + 1]);
  return sums;
}

void BoltzmannPoisson::turn(double beta) {
  for_each(device_, arrays_.nodes, Turn{arrays_, beta});
  sum_two_(TermAtPoint<SlopeAndCurvature>{view_.nodes, {full_.stencil, arrays_}}, &arrays_.scalars->step);
}

void BoltzmannPoisson::solve(const FluidCharge& charge, const CircuitLoad* loads) {
  constexpr int kMaxIterations = 5000;
  // After this many iterations, or after such a fall of the error, the updated residual is replaced by the
  // true one.
  constexpr int kRestartAfter = 16;
  constexpr double kLargestFall = 1e-12;
  for (int iterations = 0;;) {
    restart(charge, loads);
    Sums sums = precondition();
    const double first_error = sums.total_error;
    double last_error = 0;
    for (int own = 0; own < kRestartAfter; ++own) {
      // The last three terms end the solve of a field that is 0. They are the rounding errors of A·φ and of
      // the charge of the fluid, and a margin against underflow.
      const double goal =
          tolerance_ * sums.start[0] + 1e-28 * sums.start[1] + 1e-24 * sums.after_step[2] + 1e-250;
      if (own > 0 && sums.total_error < kLargestFall * first_error) break;
      if (sums.total_error <= goal) {
        // After a large change, the goal itself is out of date.
        if (own == 0 || first_error < 0.01 * sums.start[0]) return;
        break;
      }
      turn(own == 0 ? 0 : std::max((sums.total_error - sums.after_step[1]) / last_error, 0.0));
      last_error = sums.total_error;
      double fraction = 1;
      do {
        if (++iterations > kMaxIterations || !std::isfinite(sums.total_error))
          give_up(std::isfinite(sums.total_error), kMaxIterations);
        move(charge, loads, fraction == 1 ? 1 : -fraction);
        sums = precondition();
        fraction /= 2;
      } while (sums.after_step[0] / sums.step[0] < -0.5);
    }
  }
}

}  // namespace tonks
