// The diffusion of a gas that evolves, by finite volumes on the distinct nodes:
//   Cᵢ·dnᵢ/dt = Σⱼ Gᵢⱼ·(nⱼ − nᵢ) − Lᵢ·nᵢ + Vᵢ·(Sᵢ − nᵢ/lifetime).
// V is the control volume, G = D·area/length is the conductance of an edge, and S is the net source.
//
// A surface with the loss probability γ takes the flux u·n, with u = (v̄/2)·γ/(2 − γ) and the mean speed v̄
// (Chantry, J. Appl. Phys. 62, 1141). L is the conductance from a node through the surface.
//
// The capacity C equals V, except where L/V would limit the time step. The density is nearly 0 at such a
// node, so a larger C has little effect on the evolution. It has no effect on the steady state.
#pragma once

#include "core/problem/problem.hpp"

namespace tonks {

struct DiffusionOperator {
  DiffusionOperator(const Problem& problem, const Gas& gas);

  std::vector<double> volume;  ///< in m³; 0 inside an object
  std::vector<double> inverse_capacity;
  std::vector<double> loss;         ///< L + V/lifetime, in m³/s
  std::vector<double> conductance;  ///< of the edge from each node upwards, for one axis after another
  double fastest_decay = 0;         ///< an upper bound of the eigenvalues, in 1/s
};

/// The parts into which an update must be divided, so that the reactions between gases are stable and
/// accurate. `peaks` has the largest density of each gas.
double reaction_parts(const Problem& problem, const std::vector<double>& peaks);
inline constexpr double kMostReactionParts = 10000;

/// How one of the `reaction_parts` of an update is divided for the diffusion of a gas.
struct DiffusionSteps {
  int count;
  i64 stages;       ///< of each Runge–Kutta–Legendre step
  double duration;  ///< of a step, on the accelerated clock of the gas
};
DiffusionSteps diffusion_steps(const Problem& problem, int gas, double fastest_decay, int parts);

/// The steps between two updates with which the gases are accurate.
i64 gas_interval_of(const Problem& problem);

}  // namespace tonks
