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

}  // namespace tonks
