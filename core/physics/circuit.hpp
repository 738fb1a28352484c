// The external circuit of an electrode. The voltage across a series RLC circuit is
//   V = Q/C − V_C(0) + R·I + L·dI/dt,   I = dQ/dt,
// where Q is the charge that has passed through the circuit, and V_C(0) is Circuit::capacitor_voltage. Time
// derivatives use BDF2, which is stable for any such circuit:
//   dy/dt(n) = (3·y(n) − 4·y(n − 1) + y(n − 2)) / (2·dt).
// Step 1 has only one earlier value, so it uses the backward Euler formula. At step 0 the derivative is 0.
#pragma once

#include "core/problem/surfaces.hpp"

namespace tonks {

/// The values y(n − 1) and y(n − 2) of a quantity.
struct Bdf2History {
  double last = 0;
  double before = 0;

  /// dy/dt(n) = gain·y(n) − offset.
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

/// Whether the circuit prescribes the charge Q(n). A current source always does. A resistor or an inductor
/// does at step 0, because no charge can pass through it in zero time.
TONKS_HOST_DEVICE bool sets_charge(const Circuit& circuit, i64 step) {
  return circuit.drive_type == DriveType::current ||
         (step == 0 && circuit.resistance + circuit.inductance > 0);
}

/// BDF2 for the series circuit: V(n) = Z·Q(n) − V_history. Returns Z = 1/C + gain·R + gain²·L, in V/C.
TONKS_HOST_DEVICE double impedance(const Circuit& circuit, i64 step, double dt) {
  const double gain = Bdf2History::gain(step, dt);
  return circuit.elastance + gain * (circuit.resistance + gain * circuit.inductance);
}

/// V_history: the part of the voltage that depends only on the earlier steps.
TONKS_HOST_DEVICE double history_voltage(const Circuit& circuit, const Bdf2History& charge,
                                         const Bdf2History& current, i64 step, double dt) {
  return (circuit.resistance + Bdf2History::gain(step, dt) * circuit.inductance) * charge.offset(step, dt) +
         circuit.inductance * current.offset(step, dt) + circuit.capacitor_voltage;
}

/// Integrals over the time, for one electrode with the potential V, on a source with the voltage U.
struct ElectrodeIntegrals {
  double potential;         ///< ∫V dt
  double potential_square;  ///< ∫V² dt
  double current_square;    ///< ∫I² dt
  double work;              ///< ∫V dQ, by the trapezoidal rule. It is exact for a capacitor
  double source_work;       ///< ∫U dQ
  double last_potential;
  double last_source;

  /// `passed` is Q(n) − Q(n − 1).
  TONKS_HOST_DEVICE void add(double own, double source, double passed, double dt) {
    potential += own * dt;
    potential_square += own * own * dt;
    current_square += passed * passed / dt;
    work += 0.5 * (own + last_potential) * passed;
    source_work += 0.5 * (source + last_source) * passed;
    last_potential = own;
    last_source = source;
  }
};

}  // namespace tonks
