#pragma once

#include <array>
#include <complex>
#include <vector>

#include "core/collisions.hpp"
#include "core/portable.hpp"

namespace tonks {

/// What is measured at one step, in SI units.
struct HistoryRow {
  /// Since the start.
  struct Taken {
    double particles = 0;
    double charge = 0;
    double energy = 0;
    double emitted = 0;  ///< the particles that it gave
  };
  struct OfElectrode {
    double potential = 0;
    double current = 0;
    double charge = 0;  ///< that has come through its wire
  };
  struct OfSpecies {
    i64 count = 0;
    double kinetic_energy = 0;
    std::array<double, 3> momentum{};
    double created = 0;
    std::vector<Taken> taken{};  ///< by each surface
  };
  struct AtProbe {
    double potential = 0;
    std::array<double, 3> field{};
  };

  i64 step = 0;
  double time = 0;
  double field_energy = 0;
  std::vector<OfSpecies> species;
  std::vector<std::complex<double>> modes;
  std::vector<AtProbe> probes;
  std::vector<OfElectrode> electrodes;  ///< for each conductor
  std::vector<CollisionCounts> collisions;
};

/// What shows whether a species is still fit to go on, in macro-particles.
struct Vitals {
  u64 broken;      ///< with a velocity that is no number
  u64 runaway;     ///< faster than positions and sums are made for
  u64 near_light;  ///< in a Newtonian run
  u64 all;         ///< 0 if none is unresolved
  u64 unresolved;  ///< where the species' own ωp·dt is 1 or more
  u64 unstable;    ///< where it is 2 or more
};

}  // namespace tonks
