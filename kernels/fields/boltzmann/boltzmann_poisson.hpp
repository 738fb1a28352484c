#pragma once

#include "kernels/fields/boltzmann/circuit_load.hpp"
#include "kernels/fields/boltzmann/fluids.hpp"
#include "kernels/fields/poisson/multigrid.hpp"

namespace tonks {

/// Solves the Poisson–Boltzmann equation A·φ = ρ + ρ_fluid(φ), together with the circuits.
///
/// The solution is the minimum of a convex energy. Its unknowns are φ on the free nodes, and one potential
/// for each electrode with a circuit. The method is the nonlinear conjugate gradient method of Polak and
/// Ribière:
/// 1. The residual is r = ρ + ρ_fluid(φ) − A·φ. The Hessian is H = A + D, with D = −dρ_fluid/dφ.
/// 2. z = M⁻¹·r, where M⁻¹ is a multigrid cycle for H, plus u·uᵀ/(uᵀ·H·u) for each electrode with a circuit.
///    u is about the screened potential of 1 V on this electrode.
/// 3. p ← z + β·p, with β = max(0, r·(z − z_previous)/(r·z)_previous).
/// 4. φ ← φ + α·p, with Newton's step α = r·p/(p·H·p). If the step overshoots the minimum, it is halved.
/// Each iteration lowers the energy, so the method converges from any first guess. For a small change of φ it
/// is the linear conjugate gradient method.
class BoltzmannPoisson {
 public:
  BoltzmannPoisson(Device& device, const Problem& problem, const PotentialView& view);

  static i64 bytes(const Problem& problem);

  /// The first guess is the present φ. `loads` has one element for each circuit, in device memory.
  void solve(const FluidCharge& charge, const CircuitLoad* loads);

  /// The sums of an iteration.
  struct Scalars {
    Vec<double, 2> start;       ///< the field energy, and the scale of its rounding error
    Vec<double, 3> after_step;  ///< r·p, r·z_previous, and the sum of FluidCharge::OfNode::pressure
    double error;               ///< r·z on the free nodes
    Vec<double, 2> step;        ///< r·p and p·H·p
  };
  struct Arrays {
    i64 nodes;
    int circuits;
    const int* roles;  ///< for each node; see `roles_of`
    double* linear;    ///< ρ − A·φ
    /// r and D on the free nodes, and 0 on the conductors.
    double* residual;
    double* stiffness;
    /// r and D on the electrodes with circuits, and 0 elsewhere. They are null without circuits.
    double* electrode_residual;
    double* electrode_stiffness;
    double* correction;         ///< the multigrid's part of z
    double* previous;           ///< z
    double* direction;          ///< p
    double* image;              ///< A·p
    double* units;              ///< u for each circuit
    Vec<double, 2>* unit_sums;  ///< u·r and u·D·u
    double* unit_energies;      ///< u·A·u
    Scalars* scalars;
  };

 private:
  /// The host's copy of the sums.
  struct Sums : Scalars {
    double total_error;  ///< r·z
  };

  void restart(const FluidCharge& charge, const CircuitLoad* loads);
  void move(const FluidCharge& charge, const CircuitLoad* loads, double fraction);
  Sums precondition();
  void turn(double beta);

  Device& device_;
  PotentialView view_;
  double tolerance_;  ///< the largest allowed ratio of the energy of the error to the field energy
  Multigrid multigrid_;
  DeviceStencil full_;
  Buffer<double> robin_;
  Buffer<int> roles_;
  Buffer<double> storage_;
  Buffer<double> sums_;
  Arrays arrays_{};
  Summation<double> sum_;
  Summation<Vec<double, 2>> sum_two_;
  Summation<Vec<double, 3>> sum_three_;
  Summation<Vec<double, 2>> sum_units_;
};

}  // namespace tonks
