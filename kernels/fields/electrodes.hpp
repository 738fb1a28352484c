#pragma once

#include <functional>
#include <vector>

#include "core/physics/circuit.hpp"
#include "core/physics/poisson.hpp"
#include "core/problem/history.hpp"
#include "kernels/backend/formulas.hpp"
#include "kernels/boundaries/particle_boundaries.hpp"

namespace tonks {

/// The conductors, walls and objects alike: their potentials, their charges and their circuits.
///
/// The field is linear in the potentials. So it is solved with each circuit's electrode where it was,
/// the charges that this leaves tell how far the circuits move them, and the field that a volt on each
/// makes by itself is added so many times.
class Electrodes {
 public:
  /// A row's current needs the charges of so many steps before its own.
  static constexpr int kLookBack = 2;

  Electrodes(Device& device, const Problem& problem, const PotentialView& view);

  /// What the conductors' potentials are: those at a time, or 1 V on the conductor `alone` and 0 on the
  /// others.
  struct Voltages {
    double time = 0;
    int alone = -1;
  };

  /// Writes the potentials into their nodes.
  void impose(const Voltages& voltages) const;
  /// For a solver that holds the walls at 0: adds the charge to the nodes beside them that has the same
  /// effect.
  void add_to_source(const Voltages& voltages) const;

  /// Writes, for so many steps, the potentials of the two ends of a line whose conductors have no circuits.
  void tabulate(i64 first, i64 steps, double* potentials) const;

  /// Finds the field of each circuit's electrode, by calling `solve` without any charge.
  void calibrate(const std::function<void(const Voltages&)>& solve);
  /// Names the species whose absorbed and emitted charge the electrodes count.
  void connect(const ParticleBoundaries& boundaries);

  /// After the solve of a step: takes the charges if they are needed, and closes the circuits. A step is
  /// `watched` if one of the next few may get a row that the schedule lacks.
  void settle(i64 step, bool watched);

  void serialize(Archive& archive);

  /// In device memory, for each conductor. Good at the steps of the history.
  [[nodiscard]] const Buffer<HistoryRow::OfElectrode>& readings() const { return readings_; }

  struct ElectrodeState {
    int surface;
    Circuit circuit;
    FormulaView drive;
    double nodes;
    double potential;  ///< if a circuit sets it
    double ordered;    ///< the charge that a current source has sent
    Bdf2History charge;
    Bdf2History current;
  };
  struct SpeciesTallies {
    const SurfaceTally* surface_tallies;
    double charge;
  };

 private:
  void apply(const Voltages& voltages, bool to_source) const;
  void measure() const;
  void invert_circuits(const std::vector<double>& capacitances);

  Device& device_;
  const Problem& problem_;
  PotentialView view_;
  DeviceFormulas formulas_;
  std::vector<ElectrodeState> electrodes_;  ///< as at the start
  std::vector<Buffer<int>> nodes_;
  Buffer<ElectrodeState> state_;
  Buffer<SpeciesTallies> species_tallies_;
  Buffer<Vec<double, 2>> sums_;  ///< of charge and potential over each conductor's nodes
  Buffer<HistoryRow::OfElectrode> readings_;
  std::vector<int> circuits_;  ///< the conductors that have one
  Buffer<int> circuits_on_device_;
  RealBuffer unit_fields_;       ///< one after another
  Buffer<double> capacitances_;  ///< the charge on each conductor for a volt on each circuit's
  Buffer<double> inverses_;      ///< of the circuits' equations at steps 0, 1 and after
  Buffer<double> changes_;       ///< of the circuits' potentials, and then room for their residuals
};

}  // namespace tonks
