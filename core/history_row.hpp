#pragma once

#include <array>
#include <complex>
#include <vector>

#include "core/portable.hpp"

namespace tonks {

/// What is measured at one step, in SI units.
struct HistoryRow {
  struct OfSpecies {
    i64 count = 0;
    double kinetic_energy = 0;
    std::array<double, 3> momentum{};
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
};

}  // namespace tonks
