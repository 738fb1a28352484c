// The kernels that set the potentials of the conductors on the grid, and that measure their charges.
#pragma once

#include "kernels/fields/electrodes.hpp"

namespace tonks {

struct SetPotential {
  ConductorPotential potential;
  const ConductorNode* nodes;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    potential.view.values.set(nodes[k].node, potential(nodes[k]));
  }
};

struct AddWallsToSource {
  ConductorPotential potential;
  const Electrodes::WallEdge* edges;
  i64 count;

  /// The first edge of an inner node adds all edges of this node.
  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const int inner = edges[k].inner;
    if (k > 0 && edges[k - 1].inner == inner) return;
    double sum = potential.view.source[inner];
    for (; k < count && edges[k].inner == inner; ++k) sum += potential(edges[k].wall) * edges[k].coefficient;
    potential.view.source.set(inner, sum);
  }
};

struct TabulateEnds {
  Grid grid;
  std::array<FormulaView, 2> drives;  ///< an empty formula gives 0
  i64 first;
  double time_step;
  double volts;
  double* potentials;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const auto side = static_cast<int>(k % 2);
    const i64 step = first + k / 2;
    potentials[k] = drives[side](spacetime_point(grid, point_of({side * grid.cells[0], 0, 0}),
                                                 static_cast<double>(step) * time_step)) /
                    volts;
  }
};

struct ChargeAndPotential {
  PotentialView view;
  const ConductorNode* nodes;
  const int* starts;
  int conductors;
  const SensedPlane* planes;

  TONKS_HOST_DEVICE Vec<double, 2> operator()(int conductor, i64 k) const {
    if (conductor >= conductors) return {{0, planes[conductor - conductors].term(view, k)}};
    if (k >= starts[conductor + 1] - starts[conductor]) return {};
    const int node = nodes[starts[conductor] + k].node;
    return {{view.gauss_residual(view.nodes.point(node)), view.values[node]}};
  }
};

/// In 1D, each conductor has one node.
struct MeasureFrames {
  PotentialView frames;
  const ConductorNode* nodes;
  i64 conductors;
  Vec<double, 2>* sums;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const PotentialView view = frames.frame(k / conductors);
    const int node = nodes[k % conductors].node;
    sums[k] = {{view.gauss_residual({node, 0, 0}), view.values[node]}};
  }
};

struct FormLoad : CircuitTask {
  CircuitLoad* loads;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const ElectrodeState electrode = electrodes[in_circuit[k]];
    const double brought = -without_plasma(0, electrode);
    if (sets_charge(electrode.circuit, step)) {
      loads[k] = {(brought + delivered_charge(electrode)) / coulombs, 0};
      return;
    }
    const double capacitance = 1 / impedance(electrode.circuit, step, drives.dt);
    const double voltage = drives(electrode, {}) + history_voltage(electrode.circuit, electrode.charge,
                                                                   electrode.current, step, drives.dt);
    loads[k] = {(brought + capacitance * voltage) / coulombs, capacitance * volts / coulombs};
  }
};

/// Takes ΔV from the potential that the solver has given to an electrode.
struct ReadChange : CircuitTask {
  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const ElectrodeState& electrode = electrodes[in_circuit[k]];
    changes[k] = volts * sums[in_circuit[k]][1] / std::max(electrode.nodes, 1.0) - electrode.potential;
  }
};

struct AddUnitFields {
  RealView unit_fields;
  i64 nodes;
  int circuits;
  const double* changes;
  RealView potential;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    double value = potential[i];
    for (int k = 0; k < circuits; ++k) value += changes[k] * unit_fields[k * nodes + i];
    potential.set(i, value);
  }
};

}  // namespace tonks
