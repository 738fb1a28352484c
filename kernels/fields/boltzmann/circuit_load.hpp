#pragma once

namespace tonks {

/// What a circuit demands of its electrode in one step: charge = `charge` − `capacitance`·φ, in the units of
/// Scales. The charge that the fluids bring in this step comes on top.
struct CircuitLoad {
  double charge;
  double capacitance;
};

}  // namespace tonks
