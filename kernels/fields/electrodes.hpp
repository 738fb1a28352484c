#pragma once

#include <functional>
#include <vector>

#include "kernels/backend/formulas.hpp"
#include "kernels/backend/summation.hpp"
#include "kernels/boundaries/particle_boundaries.hpp"
#include "kernels/fields/boltzmann/circuit_load.hpp"
#include "kernels/fields/line_step.hpp"
#include "kernels/fields/sensed_plane.hpp"

namespace tonks {

/// The potentials, charges and external circuits of all conductors, both walls and objects.
///
/// The method is superposition, with BDF2 for the circuits. For a series RLC circuit with the source voltage
/// U, the equation is
///   U − V = Q/C − V_C(0) + R·dQ/dt + L·d²Q/dt².
/// V is the potential of the electrode, and Q is the charge that has flowed to it through the circuit.
/// The backward differentiation formula of second order (BDF2) sets
///   dQ/dt(n) = (3·Q(n) − 4·Q(n − 1) + Q(n − 2))/(2·dt),
/// and differentiates the current in the same way. Step 1 uses the backward Euler formula. The result is
///   U(n) − V(n) = Z·Q(n) − V_history.
/// core/physics/circuit.hpp gives Z and V_history. A current source prescribes Q(n) instead.
///
/// Poisson's equation is linear in the potentials of the electrodes. So each step has three parts:
/// 1. Solve for φ with the potentials V(n − 1) on the electrodes that have circuits. Gauss's law gives Q*.
/// 2. Insert Q(n) = Q* + K·ΔV into the circuit equations, and solve for ΔV = V(n) − V(n − 1). K is the
///    capacitance matrix.
/// 3. Add Σ ΔV_k·φ_k to φ. The unit potential φ_k is the solution for 1 V on electrode k, without space
///    charge.
/// A wall with remote sensing has the equation ⟨φ⟩ + Σ ΔV_k·⟨φ_k⟩ = U, where ⟨…⟩ is the mean on its plane.
/// With a Fluid, the equation is not linear, and BoltzmannPoisson finds the potentials of the electrodes
/// itself. The circuits use SI units.
class Electrodes {
 public:
  /// The current in a row of the history needs the charges of this many earlier steps.
  static constexpr int kLookBack = 2;

  Electrodes(Device& device, const Problem& problem, const PotentialView& view);

  /// Selects the potentials of the conductors. If `alone` is −1, they are the potentials at `time`. Otherwise
  /// the conductor `alone` has 1 V, and all other conductors have 0 V.
  struct Voltages {
    double time = 0;
    int alone = -1;
  };

  /// Writes the potentials of the conductors into their nodes.
  void impose(const Voltages& voltages) const { apply(voltages, false); }
  /// For a solver that holds the walls at φ = 0. Moves the Dirichlet values to the right-hand side: adds
  /// φ_wall/dx² to the source on the nodes next to each wall.
  void add_to_source(const Voltages& voltages) const { apply(voltages, true); }

  /// Whether a wall has remote sensing.
  [[nodiscard]] bool senses() const { return planes_.size() > 0; }
  /// Whether any potential may differ from that of the step before.
  [[nodiscard]] bool has_changed(i64 step) const;

  /// Writes the potentials of the two walls of a 1D grid, for `steps` steps from `first` on. The conductors
  /// must have no circuits.
  void tabulate(i64 first, i64 steps, double* potentials) const;

  /// Computes the unit potentials and the capacitance matrix. `solve` must solve without space charge.
  void compute_capacitances(const std::function<void(const Voltages&)>& solve);
  /// Connects the surface tallies, which count the charge that each electrode absorbs and emits.
  void connect(const ParticleBoundaries& boundaries);

  /// Call this after each solve of the potential. It solves the circuits, and corrects φ(n).
  void solve_circuits(i64 step);
  /// With a Fluid, these three replace `compute_capacitances` and `solve_circuits`. Call `loads` before each
  /// solve, and `accept_potentials` after it.
  void prepare_loads(const double* fluid_charges);
  [[nodiscard]] const CircuitLoad* loads(i64 step) const;
  void accept_potentials(i64 step);

  /// Replaces `add_to_source`, `impose`, `solve_circuits` and `advance`, for a kernel that does their work.
  [[nodiscard]] LineElectrodes line_task(i64 step, bool measure_currents) const;
  /// Call this last in each step. It takes the readings, if they are needed. `measure_currents` means that
  /// one of the next kLookBack steps may get an unscheduled row of the history.
  void advance(i64 step, bool measure_currents);

  /// Replaces `advance` for `steps` steps of the persistent kernel, and returns the readings of the rows of
  /// the history among them. `tallies` has the totals before each step, for each species and wall.
  std::vector<HistoryRow::OfElectrode> advance_frames(i64 first, i64 steps, const PotentialView& frames,
                                                      const std::vector<SurfaceTally>& tallies);

  void serialize(Archive& archive);

  /// One reading for each conductor, in device memory. The readings are valid at the steps of the history.
  [[nodiscard]] const Buffer<HistoryRow::OfElectrode>& readings() const { return readings_; }

  /// One for each conductor, up to the last solve. Empty without cycles.csv.
  [[nodiscard]] const Buffer<ElectrodeIntegrals>& integrals() const { return integrals_; }

  /// An edge from a node of a wall to a free node.
  struct WallEdge {
    ConductorNode wall;
    int inner;
    double
        coefficient;  ///< the area of the face over the volume of `inner`, as fractions of a cell, over dx²
  };

 private:
  void apply(const Voltages& voltages, bool to_source) const;
  [[nodiscard]] std::vector<WallEdge> wall_edges_of(const std::vector<ConductorNode>& nodes) const;
  [[nodiscard]] std::array<double, kHostDrives> host_drives(double time) const;
  [[nodiscard]] ConductorPotential potential_of(const Voltages& voltages) const;
  [[nodiscard]] CircuitTask circuit_task(i64 step) const;
  [[nodiscard]] bool needs_readings(i64 step, bool measure_currents) const;
  void measure() const;
  /// `unit_sums` has the content of `sums_` for each unit potential.
  void invert_circuits(const std::vector<std::vector<Vec<double, 2>>>& unit_sums);

  Device& device_;
  const Problem& problem_;
  PotentialView view_;
  DeviceFormulas formulas_;
  std::vector<ElectrodeState> electrodes_;  ///< the initial states
  std::vector<int> host_drives_;            ///< the surface of each slot
  Buffer<ConductorNode> nodes_;
  Buffer<int> starts_;           ///< where the nodes of each conductor begin
  Buffer<WallEdge> wall_edges_;  ///< in the order of their inner nodes; empty if there are objects
  Buffer<SensedPlane> planes_;
  Summation<Vec<double, 2>> sum_;
  bool measured_ = false;  ///< whether `sums_` belongs to the last solve
  Buffer<ElectrodeState> state_;
  std::vector<SpeciesTallies> host_tallies_;
  Buffer<SpeciesTallies> species_tallies_;
  /// The sums of charge and potential over the nodes of each conductor, and then the mean potential of each
  /// plane.
  Buffer<Vec<double, 2>> sums_;
  Buffer<Vec<double, 2>> frame_sums_;
  Buffer<HistoryRow::OfElectrode> readings_;
  Buffer<ElectrodeIntegrals> integrals_;
  std::vector<int> circuits_;  ///< the indices of the conductors that have a circuit
  Buffer<int> circuits_on_device_;
  RealBuffer unit_potentials_;   ///< the unit potentials φ_k, one after another
  Buffer<double> capacitances_;  ///< K: the charge on each conductor for 1 V on each electrode with a circuit
  /// The inverse matrices of the circuit equations, for steps 0, 1 and all later steps.
  Buffer<double> inverses_;
  Buffer<double> changes_;  ///< ΔV of each circuit
  Buffer<CircuitLoad> loads_;
  const double* fluid_charges_ = nullptr;
};

}  // namespace tonks
