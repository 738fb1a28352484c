// The whole field solve of a short 1D grid in one kernel. On a GPU, its ten parts would otherwise take as
// long as the rest of a step.
#pragma once

#include "kernels/fields/charge_density.hpp"
#include "kernels/fields/circuit_kernels.hpp"

namespace tonks {

struct LineElectrodes {
  ConductorPotential potential;
  SolveCircuit circuits;
  AdvanceElectrode advance;
  bool advances;
  std::array<int, 2> conductors;  ///< the conductor of each wall, or −1
  const double* unit_potentials;
};

/// An array of E, with the SurfaceLayer on some walls.
struct LineField {
  RealView values;
  int layers;  ///< the bits of Dynamics::emitters
};

/// For the linear shape and the momentum-conserving scheme, without smoothing.
struct LineStep {
  static constexpr int kMaxFields = 5;

  ChargeView charge;
  LineElectrodes electrodes;
  std::array<LineField, kMaxFields> fields;
  int field_count;
};

namespace cuda {
void solve_line(Device& device, const LineStep& task);
}

}  // namespace tonks
