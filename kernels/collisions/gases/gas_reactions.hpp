#pragma once

#include "kernels/backend/summation.hpp"
#include "kernels/collisions/event_grid.hpp"
#include "kernels/collisions/gases/gas_reaction_kernels.hpp"

namespace tonks {

/// What a reaction needs of a gas. The pointers are null unless the gas evolves.
struct GasOnNodes {
  NodeDensity density;
  FormulaView temperature;
  const double* volume;
  double* source;
};

/// A reaction between two gases. Every rank computes the same events.
class GasReaction {
 public:
  GasReaction(const RunContext& run, const Reaction& reaction, std::vector<Population>& populations,
              const EventGrid& grid);

  static i64 bytes(const Grid& grid) { return 8 * grid.nodes().count(); }

  /// Adds the events to the sources of the gases, for one of the `parts` of the update at the end of `step`.
  void react(const std::vector<GasOnNodes>& gases, i64 step, int part, int parts);
  /// Counts the events of the update, and creates their particles. Waits for the device.
  void finish(const std::vector<GasOnNodes>& gases, i64 step);

  [[nodiscard]] const Reaction& reaction() const { return *reaction_; }
  /// The real events since t = 0.
  [[nodiscard]] double events() const { return events_; }
  void serialize(Archive& archive) { archive.serialize(reaction_->key() + "/events", events_); }

 private:
  void create_products(const FormulaView& temperature, i64 step);

  RunContext run_;
  const Reaction* reaction_;
  std::vector<Population>* populations_;
  u64* grid_counts_;
  Buffer<double> node_events_;  ///< the real events of this update
  Summation<double> sum_;
  Buffer<double> total_;
  Buffer<u64> births_;
  double events_ = 0;
};

}  // namespace tonks
