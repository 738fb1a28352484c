// An electrode's wire. Rates of change are backward differences of second order, which are stable for
// any circuit; the first step has only one value to look back on.
#pragma once

#include "core/problem/surfaces.hpp"

namespace tonks {

/// A quantity at the two last steps.
struct Bdf2History {
  double last = 0;
  double before = 0;

  /// The rate of change at a step is `gain`·value − `offset`.
  TONKS_HOST_DEVICE static double gain(i64 step, double dt) {
    return (step == 0 ? 0 : step == 1 ? 1 : 1.5) / dt;
  }
  [[nodiscard]] TONKS_HOST_DEVICE double offset(i64 step, double dt) const {
    return (step == 0 ? 0 : step == 1 ? last : 2 * last - 0.5 * before) / dt;
  }

  TONKS_HOST_DEVICE void push(double value) {
    before = last;
    last = value;
  }
};

/// Whether the charge is prescribed: by a current source, or at the start by a resistor or a coil, which
/// pass none in no time.
TONKS_HOST_DEVICE bool sets_charge(const Circuit& circuit, i64 step) {
  return circuit.drive_type == DriveType::current ||
         (step == 0 && circuit.resistance + circuit.inductance > 0);
}

/// The voltage across a series circuit is `impedance`·charge − `history_voltage`.
TONKS_HOST_DEVICE double impedance(const Circuit& circuit, i64 step, double dt) {
  const double gain = Bdf2History::gain(step, dt);
  return circuit.elastance + gain * (circuit.resistance + gain * circuit.inductance);
}

TONKS_HOST_DEVICE double history_voltage(const Circuit& circuit, const Bdf2History& charge,
                                         const Bdf2History& current, i64 step, double dt) {
  return (circuit.resistance + Bdf2History::gain(step, dt) * circuit.inductance) * charge.offset(step, dt) +
         circuit.inductance * current.offset(step, dt);
}

}  // namespace tonks
