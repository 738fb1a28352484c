// The rows and the columns of the history.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <string>
#include <vector>

#include "core/problem/beam_moments.hpp"

namespace tonks {

/// The values of one step, in SI units. Each stage fills in its own members.
struct HistoryRow {
  /// The totals for one species at one surface since t = 0.
  struct AtSurface {
    double particles = 0;  ///< absorbed particles
    double charge = 0;
    double energy = 0;
    double emitted = 0;  ///< emitted particles
  };
  struct OfElectrode {
    double potential = 0;
    double current = 0;
    double charge = 0;  ///< the charge that has arrived through the external circuit
  };
  struct OfSpecies {
    i64 count = 0;
    double number = 0;  ///< real particles
    i64 merged = 0;     ///< the macro-particles that merging has removed since t = 0
    i64 split = 0;      ///< those that splitting has added
    double kinetic_energy = 0;
    std::array<double, 3> momentum{};
    double created = 0;
    bool runaway = false;  ///< a speed was out of range or NaN, so the sums have no meaning
    std::vector<AtSurface> at_surfaces{};
  };
  struct OfFluid {
    double number = 0;
    std::vector<AtSurface> at_surfaces{};
  };
  /// The totals of a process or a reaction since t = 0.
  struct OfProcess {
    double events = 0;
    double energy_loss = 0;
  };
  struct AtProbe {
    double potential = 0;
    std::array<double, 3> field{};
  };

  i64 step = 0;
  double time = 0;
  bool measured = true;  ///< false for a step in which the run failed. Only `step` and `time` are then set
  double field_energy = 0;
  std::vector<OfSpecies> species;
  std::vector<std::complex<double>> modes;
  std::vector<AtProbe> probes;
  std::vector<OfElectrode> electrodes;  ///< one for each conductor
  std::vector<CollisionCounts> collisions;
  /// For each Collisions, the real events of each kind since t = 0.
  std::vector<std::array<double, kCollisionKindNames.size()>> events{};
  /// With HistoryOutput::processes, the processes of all Collisions, one after another.
  std::vector<OfProcess> processes{};
  std::vector<OfProcess> reactions{};
  std::vector<double> gas_numbers{};  ///< the atoms of each gas that evolves, and 0 for each other gas
  std::vector<OfFluid> fluids{};
  std::vector<BeamSums> beams{};

  [[nodiscard]] double kinetic_energy() const;
};

struct HistoryColumn {
  std::string name;
  std::string owner;  ///< the deck key that the column is named after, if any
  std::function<double(const HistoryRow&)> value;
};

/// The columns of history.csv, in their order. Users' scripts depend on the names.
std::vector<HistoryColumn> history_columns(const Problem& problem);

}  // namespace tonks
