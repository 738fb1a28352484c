#pragma once

#include <span>

#include "core/physics/boltzmann.hpp"
#include "core/physics/poisson.hpp"
#include "core/problem/history.hpp"
#include "kernels/backend/row_buffer.hpp"
#include "kernels/backend/serialize.hpp"
#include "kernels/backend/summation.hpp"

namespace tonks {

/// The constants of one Fluid, in the units of Scales.
struct FluidView {
  double index;
  double x_per_potential;  ///< −q/T₀
  double charge_density;   ///< at φ = 0
  double flux;             ///< the particles per m² that reach a surface at φ = 0 in one step
  double charge;           ///< of one particle
  /// For each node of a dielectric or of a conductor with a circuit: the area that absorbs the fluid, in m².
  const double* areas;

  [[nodiscard]] TONKS_HOST_DEVICE BoltzmannState at(double potential) const {
    return {x_per_potential * potential, index};
  }
};

/// The charge that the fluids put on each node, as a function of its potential.
struct FluidCharge {
  const FluidView* fluids;
  int count;
  const double* volumes;  ///< Metric::volume_fraction of the part outside the objects
  double steps;           ///< 0 at step 0, when no charge has flowed yet, and 1 afterwards

  struct OfNode {
    double charge;
    double stiffness;  ///< −d(charge)/dφ
    double pressure;   ///< |charge|·T₀/|q|, the scale of its rounding error
  };

  TONKS_HOST_DEVICE OfNode operator()(i64 node, double potential) const {
    OfNode sum{0, 0, 0};
    for (int k = 0; k < count; ++k) {
      const FluidView& fluid = fluids[k];
      const BoltzmannState state = fluid.at(potential);
      const double in_volume = volumes[node] * fluid.charge_density;
      const double on_surface = steps * fluid.areas[node] * fluid.flux * fluid.charge;
      const double charge = in_volume * state.density + on_surface * state.flux;
      sum.charge += charge;
      sum.stiffness -=
          fluid.x_per_potential * (in_volume * state.density_slope + on_surface * state.flux_slope);
      sum.pressure -= charge / fluid.x_per_potential;
    }
    return sum;
  }
};

/// The state of the Boltzmann fluids: their densities, and what the surfaces have taken from them.
///
/// The flux to a surface is implicit in time (backward Euler). It is a part of the charge that
/// BoltzmannPoisson balances. So a floating body reaches its potential without overshoot, at any time step.
class Fluids {
 public:
  Fluids(Device& device, const Problem& problem, const PotentialView& view);

  static i64 bytes(const Problem& problem);

  [[nodiscard]] FluidCharge charge(i64 step) const;
  /// Before the solve: adds the charge that the dielectrics have taken from the fluids to
  /// PotentialView::source.
  void add_surface_charge() const;
  /// After the solve: adds the fluids to the source, and counts the flux of this step.
  void settle(i64 step);

  /// In m⁻³, on the distinct nodes.
  [[nodiscard]] const double* density(int fluid) const {
    return densities_.data() + fluid * view_.nodes.count();
  }
  /// The contribution of the fluids to the charge density, in the units of Scales.
  [[nodiscard]] const double* charge_density() const { return charge_density_.data(); }
  /// For each node of a dielectric, in the unit of `coulombs_per_unit`.
  [[nodiscard]] const double* surface_charge() const { return surface_charge_.data(); }
  /// For each surface, in C since t = 0.
  [[nodiscard]] const double* absorbed_charge() const { return absorbed_charge_.data(); }

  void serialize(Archive& archive);
  void record_history(i64 row);
  void read_history(std::span<HistoryRow> rows) const;

  /// A piece of a surface. The flux follows the potential of `node`. `inner` is the next node in the plasma.
  struct SurfacePatch {
    int node;
    int inner;
    double area;
  };

 private:
  Device& device_;
  const Problem& problem_;
  PotentialView view_;
  Buffer<double> volumes_;
  Buffer<double> areas_;
  Buffer<FluidView> fluids_;
  Buffer<int> limiters_;  ///< for each node; see `limited_state`
  Buffer<SurfacePatch> patches_;
  Buffer<int> starts_;  ///< where the patches of each fluid and surface begin
  Summation<Vec<double, 2>> sum_patches_;
  Summation<double> sum_nodes_;
  /// The particles and their energy in T₀ in this step, for each fluid and surface.
  Buffer<Vec<double, 2>> taken_;
  Buffer<Vec<double, 2>> totals_;  ///< the same since t = 0
  Buffer<double> absorbed_charge_;
  Buffer<double> surface_charge_;  ///< empty without dielectrics
  Buffer<double> densities_;
  Buffer<double> charge_density_;
  RowBuffer<Vec<double, 2>> total_rows_;
  RowBuffer<double> number_rows_;
};

}  // namespace tonks
