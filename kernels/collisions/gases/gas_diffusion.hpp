#pragma once

#include "core/problem/diffusion.hpp"
#include "kernels/backend/buffer.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// The density of one evolving gas on the distinct nodes, and the solver of its diffusion equation dn/dt =
/// F(n).
///
/// The method is the Runge–Kutta–Legendre method of first order (Meyer, Balsara and Aslam, J. Comput. Phys.
/// 257, 594). Its s stages cover a step τ that would take s·(s + 1)/2 explicit Euler steps:
///   Yⱼ = μⱼ·(Yⱼ₋₁ + 2τ/(s·(s + 1))·F(Yⱼ₋₁)) + (1 − μⱼ)·Yⱼ₋₂,   μⱼ = (2j − 1)/j.
/// It needs no linear solver and no sum over the grid, and it keeps a steady state exactly.
class GasDiffusion {
 public:
  GasDiffusion(const RunContext& run, int gas);

  static i64 bytes(const Grid& grid) { return 8 * (6 + grid.dimensions) * grid.nodes().count(); }

  /// In m⁻³. A node is negative if events have consumed more atoms than it had.
  [[nodiscard]] const Buffer<double>& density() const { return density_; }
  /// In m³.
  [[nodiscard]] const double* volume() const { return volume_.data(); }
  /// The atoms that each node gains in one second of the plasma. The caller sets it before `advance`.
  [[nodiscard]] double* source() const { return source_.data(); }

  /// Advances the density by Problem::gas_interval/`parts`.
  void advance(int parts);

 private:
  GasDiffusion(const RunContext& run, int gas, const DiffusionOperator& matrix);

  RunContext run_;
  int gas_;
  double fastest_decay_;
  Buffer<double> volume_;
  Buffer<double> inverse_capacity_;
  Buffer<double> loss_;
  Buffer<double> conductance_;
  Buffer<double> density_;
  Buffer<double> earlier_;
  Buffer<double> source_;
};

}  // namespace tonks
