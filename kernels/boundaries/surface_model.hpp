#pragma once

#include "core/problem/surfaces.hpp"

namespace tonks {

/// The yield of one Emission.
struct YieldModel {
  int emission;
  FormulaView formula;
  Vaughan vaughan;
  double weight_ratio;  ///< the weight of the species divided by the weight of its secondaries

  TONKS_HOST_DEVICE double operator()(double electronvolts, double angle) const {
    return vaughan.peak_yield > 0 ? vaughan(electronvolts, angle) : formula({angle, 0, 0, electronvolts});
  }
};

/// The interaction of one surface with one species. Speeds are in the units of Scales.
struct SurfaceModel {
  ParticleBoundary particle_boundary = ParticleBoundary::absorb;
  double thermal_speed = 0;
  bool keeps_charge = false;
  bool logs_impacts = false;
  bool needs_angle = false;
  /// Whether the decision for a reflection needs the energy of the impact. Otherwise `elastic` is a constant,
  /// and `inelastic` is 0.
  bool reflects_by_energy = false;
  FormulaView elastic{};
  FormulaView inelastic{};
  double retained_energy = 0;  ///< 0 for a random fraction
  const YieldModel* yields = nullptr;
  int yield_count = 0;
  const double* potential = nullptr;  ///< on the nodes; null unless the field of this side is ambient
  double square_per_potential = 0;    ///< 2·q/m
  bool is_of_ambient_plasma = false;
};

}  // namespace tonks
