// The columns of cycles.csv, which has one row for each period.
#pragma once

#include <span>

#include "core/physics/circuit.hpp"
#include "core/problem/history.hpp"

namespace tonks {

/// The ways in which a species gains or loses energy, other than the field and the surfaces. The processes of
/// all Collisions follow `kFirstProcessFlow`, and then the reactions.
enum EnergyFlow {
  kBirthFlow,   ///< the kinetic energy of the new particles, unless a loss of their species includes it
  kChargeFlow,  ///< q·φ of the particles that sources create away from conductors and dielectrics
  kCoulombFlow,
  kMergingFlow,
  kFirstProcessFlow
};
int process_flow(const Problem& problem, int set, int process);
int reaction_flow(const Problem& problem, int reaction);
/// It is 0 without cycles.csv.
int energy_flow_count(const Problem& problem);
bool exchanges_coulomb_energy(const Problem& problem, int species);

/// The state at the end of a period.
struct CycleTotals {
  const HistoryRow& row;
  std::vector<ElectrodeIntegrals> electrodes;
  std::vector<std::vector<double>> flows;  ///< for each species and EnergyFlow, in J
};

struct CycleColumn {
  /// How the column follows from `total`: it is its last value, its change per time, or the root of this
  /// rate.
  enum class Kind { last, rate, root };

  std::string name;
  std::string owner;  ///< the deck key that the column is named after, if any
  Kind kind = Kind::last;
  std::function<double(const CycleTotals&)> total{};
  /// A column that must stop drifting in a steady state has this. Its drift is relative to the named column.
  std::string scale{};
  const char* undefined = nullptr;  ///< the reason why the column is NaN, if it is
};

/// Users' scripts depend on the names.
std::vector<CycleColumn> cycle_columns(const Problem& problem);

/// The index of a column, or the number of columns if there is no such column.
std::size_t find_column(std::span<const CycleColumn> columns, std::string_view name);

/// The row of a period, from the totals of the columns at its two ends.
std::vector<double> cycle_row(const Problem& problem, std::span<const CycleColumn> columns,
                              std::span<const double> before, std::span<const double> after);

}  // namespace tonks
