#pragma once

#include "kernels/boundaries/particle_boundaries.hpp"

namespace tonks {

/// Decides, on the device, how many particles a source creates to return the charge that surfaces absorb.
///
/// Let Q(n) be the net charge that the surfaces have absorbed before step n, and q the charge of a
/// macro-particle of the source. The source has created B particles so far. In step n it creates
///   N = round(Q(n)/q) − B
/// particles, but at least 0, and at most its limit. So a surplus or a backlog carries over to later steps.
class ChargeBalance {
 public:
  struct State {
    i64 before;   ///< B
    i64 count;    ///< N
    i64 backlog;  ///< the particles that the limit has held back
  };

  ChargeBalance(const RunContext& run, const Source& source, const ParticleBoundaries& boundaries);

  /// Call this while the tallies of the surfaces are totals over all ranks.
  void decide(i64 limit) const;
  /// The last decision, in device memory.
  [[nodiscard]] const Buffer<State>& state() const { return state_; }

  void serialize(Archive& archive, const std::string& key);

  /// The net absorption of one species at one surface, and its charge in units of q.
  struct Term {
    NetAbsorption absorbed;
    int surface;
    double charge;
  };

 private:
  Device* device_;
  bool is_in_tallies_;  ///< whether the source lies on a balanced surface, whose tally then counts B
  Buffer<Term> terms_;
  Buffer<State> state_;
};

}  // namespace tonks
