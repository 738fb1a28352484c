// The potentials of the conductors and the equations of their circuits, on a device. Electrodes describes the
// method.
#pragma once

#include "core/physics/circuit.hpp"
#include "core/physics/poisson.hpp"
#include "core/problem/history.hpp"
#include "kernels/boundaries/surface_tally.hpp"

namespace tonks {

/// The largest number of drives that the host evaluates.
inline constexpr int kHostDrives = 8;

struct ElectrodeState {
  int surface;
  int host_slot;  ///< the index of the drive among those that the host evaluates, or −1
  int plane_row;  ///< the row of CircuitTask::sums that has the potential of its SensedPlane, or −1
  Circuit circuit;
  FormulaView drive;
  double nodes;
  double potential;         ///< in V; used only if a circuit determines the potential
  double delivered_charge;  ///< the charge that a current source has delivered since t = 0
  Bdf2History charge;
  Bdf2History current;
};

struct ConductorNode {
  int node;
  int conductor;
};

struct SpeciesTallies {
  NetAbsorption absorbed;
  double charge;
};

/// The drives of the conductors in one step.
struct Drives {
  std::array<double, kHostDrives> from_host;
  double time;
  double dt;

  /// A current source is evaluated in the middle of the last step.
  [[nodiscard]] TONKS_HOST_DEVICE double time_of(const Circuit& circuit) const {
    return circuit.drive_type == DriveType::current ? time - dt / 2 : time;
  }
  TONKS_HOST_DEVICE double operator()(const ElectrodeState& electrode, SpacetimePoint where) const {
    if (electrode.host_slot >= 0) return from_host[electrode.host_slot];
    where[kTime] = time_of(electrode.circuit);
    return electrode.drive(where);
  }
};

struct ConductorPotential {
  PotentialView view;
  const ElectrodeState* electrodes;
  Drives drives;
  int alone;
  double volts;  ///< the unit of potential, in V

  TONKS_HOST_DEVICE double operator()(const ConductorNode& own) const {
    if (alone >= 0) return (own.conductor == alone ? 1 : 0) / volts;
    const ElectrodeState& electrode = electrodes[own.conductor];
    if (electrode.circuit.drive_type != DriveType::voltage) return electrode.potential / volts;
    const bool varies = electrode.host_slot < 0 && electrode.drive.length > 0;
    return drives(electrode, varies ? spacetime_point(view.grid, point_of(view.nodes.point(own.node)), 0)
                                    : SpacetimePoint{0, 0, 0, 0}) /
           volts;
  }
};

/// The data of the circuit equations; see Electrodes.
struct CircuitTask {
  int conductors;
  int circuits;
  int species;
  i64 step;
  Drives drives;
  double coulombs;
  double volts;
  Vec<double, 2>* sums;
  const SpeciesTallies* species_tallies;
  const int* in_circuit;
  const double* capacitances;
  const double* inverse;
  ElectrodeState* electrodes;
  double* changes;
  HistoryRow::OfElectrode* readings;
  ElectrodeIntegrals* integrals;  ///< null without cycles.csv
  const double* fluid_charges;    ///< see Fluids::absorbed_charge; may be null

  /// Q*: the charge on a conductor, minus its charge at t = 0 and the charge that the plasma has brought.
  [[nodiscard]] TONKS_HOST_DEVICE double charge_of(int conductor, const ElectrodeState& electrode) const {
    return without_plasma(coulombs * sums[conductor][0], electrode);
  }
  [[nodiscard]] TONKS_HOST_DEVICE double without_plasma(double charge,
                                                        const ElectrodeState& electrode) const {
    charge -= electrode.circuit.charge;
    for (int s = 0; s < species; ++s)
      charge -= species_tallies[s].charge * species_tallies[s].absorbed(electrode.surface);
    return fluid_charges != nullptr ? charge - fluid_charges[electrode.surface] : charge;
  }

  [[nodiscard]] TONKS_HOST_DEVICE double delivered_charge(const ElectrodeState& electrode) const {
    const bool delivers = electrode.circuit.drive_type == DriveType::current && step > 0;
    return electrode.delivered_charge + (delivers ? drives.dt * drives(electrode, {}) : 0);
  }
};

/// Solves the circuit equations for ΔV of one circuit.
struct SolveCircuit : CircuitTask {
  [[nodiscard]] TONKS_HOST_DEVICE double residual(int conductor) const {
    const ElectrodeState electrode = electrodes[conductor];
    if (electrode.plane_row >= 0) return drives(electrode, {}) - volts * sums[electrode.plane_row][1];
    const double charge = charge_of(conductor, electrode);
    if (sets_charge(electrode.circuit, step)) return delivered_charge(electrode) - charge;
    return drives(electrode, {}) - electrode.potential -
           impedance(electrode.circuit, step, drives.dt) * charge +
           history_voltage(electrode.circuit, electrode.charge, electrode.current, step, drives.dt);
  }

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    double change = 0;
    TONKS_NO_UNROLL
    for (int j = 0; j < circuits; ++j) change += inverse[k * circuits + j] * residual(in_circuit[j]);
    changes[k] = change;
  }
};

/// Advances the state of one conductor to this step, and takes its reading.
struct AdvanceElectrode : CircuitTask {
  TONKS_HOST_DEVICE void operator()(i64 e) const {
    ElectrodeState electrode = electrodes[e];
    HistoryRow::OfElectrode reading{volts * sums[e][1] / std::max(electrode.nodes, 1.0), 0,
                                    charge_of(static_cast<int>(e), electrode)};
    for (int k = 0; k < circuits; ++k) {
      reading.charge += capacitances[i64{k} * conductors + e] * changes[k];
      if (in_circuit[k] != e) continue;
      reading.potential = electrode.potential += changes[k];
      electrode.delivered_charge = delivered_charge(electrode);
    }
    reading.current =
        Bdf2History::gain(step, drives.dt) * reading.charge - electrode.charge.offset(step, drives.dt);
    if (step == 0 && electrode.circuit.current != 0) reading.current = electrode.circuit.current;
    if (integrals != nullptr) {
      const double source = electrode.circuit.drive_type == DriveType::series ? drives(electrode, {}) : 0;
      integrals[e].add(reading.potential, source, reading.charge - electrode.charge.last, drives.dt);
    }
    electrode.charge.push(reading.charge);
    electrode.current.push(reading.current);
    electrodes[e] = electrode;
    readings[e] = reading;
  }
};

}  // namespace tonks
