#pragma once

#include <vector>

#include "kernels/formulas.hpp"
#include "kernels/surfaces/flight.hpp"

namespace tonks {

/// What walls and objects do with particles: they absorb, reflect and re-emit them, and emit secondaries.
class Surfaces {
 public:
  Surfaces(Device& device, const Problem& problem, const std::vector<Population>& populations);

  /// After a species' move, takes its leavers to x(n + 1), and deposits those that are left. Where they can
  /// make secondaries it waits for the device, to make room for as many impacts.
  void meet(Population& population, int species, i64 step);

  /// After all the moves of a step. Waits for the device if there has been any impact that could make some.
  void emit_secondaries(std::vector<Population>& populations, i64 step);

  /// For particles that are born into a species, which make no secondaries within that move.
  [[nodiscard]] Flight flight(const Population& population, int species, i64 step) const;

 private:
  struct OfSpecies {
    Buffer<Rule> rules;
    Buffer<Bins> histograms;
    Buffer<Impact> impacts;
    Buffer<u64> births;  ///< empty if it makes no secondaries
    bool pending = false;
  };

  Rule rule_of(int species, int surface);

  Device& device_;
  const Problem& problem_;

  DeviceFormulas formulas_;
  std::vector<OfSpecies> species_;
};

}  // namespace tonks
