#pragma once

#include <optional>

#include "core/problem/source_map.hpp"
#include "kernels/particles/device_sampler.hpp"
#include "kernels/sources/charge_balance.hpp"
#include "kernels/sources/listed_births.hpp"

namespace tonks {

/// The bit of a source in Dynamics::emitters, or 0 if its particles need no surface layer.
int emitter_bit(const Problem& problem, const Source& source);

/// The particles of one injection, on all ranks.
struct Injection {
  i64 total;
  i64 before;  ///< the number of particles that the source has created before
  double owed;
  double expected;
  const ChargeBalance::State* decided;  ///< if it is not null, it replaces the other members
  int rank;
  int ranks;

  [[nodiscard]] TONKS_HOST_DEVICE Injection resolved() const {
    if (decided == nullptr) return *this;
    return {decided->count, decided->before, 0.5, static_cast<double>(decided->count), nullptr, rank, ranks};
  }
  [[nodiscard]] TONKS_HOST_DEVICE Partition partition() const {
    return ranks == 1 ? Partition{0, 1, total} : Partition::of_rank(rank, ranks, total, before);
  }
};

/// Injects the particles of one source. The host computes their number, so it does not wait for the device.
/// With a ChargeBalance, this number is only the limit.
///
/// Let R(t) be the rate of the source, in macro-particles per second. Particle k = 0, 1, … is created at the
/// time t at which
///   ∫₀ᵗ R(t′) dt′ = k + ½.
/// The integral uses the midpoint rule in each step. So no fraction of a particle is lost, and a constant
/// rate gives evenly spaced particles. A particle from a surface moves for the rest of the push. A particle
/// from a volume source gets its starting position as x(n + 1). A listed particle is created at its own time,
/// and moves for the rest of the push.
class Injector {
 public:
  Injector(const RunContext& run, const Source& source, const LevelSetView& shapes,
           const ParticleBoundaries& boundaries, RealView potential);

  static i64 bytes(const Problem& problem, const Source& source);

  /// Counts the particles of a step. Call this before the step changes any tally.
  void begin_step(i64 step);
  /// For each species, `numbered` counts the particles that were loaded or injected so far.
  void inject(std::vector<Population>& populations, const ParticleBoundaries& boundaries, i64 step,
              std::vector<i64>& numbered);

  /// The particles that the limit of a ChargeBalance has held back. Waits for the device.
  [[nodiscard]] i64 backlog() const { return balance_ ? balance_->state().download()[0].backlog : 0; }

  void serialize(Archive& archive);

 private:
  struct Product {
    std::array<FormulaView, 3> temperature;
    std::array<FormulaView, 3> drift;
    Buffer<i64> tracked;
    DeviceSampler sampler;
    std::array<Buffer<Newborn>, 2> drawn;  ///< up to kBatch particles of this injection, and of the next
  };

  /// The particles of one step, on all ranks.
  struct Births {
    i64 count = 0;
    i64 before = 0;  ///< the particles of all earlier steps
    double owed = 0;
    double expected = 0;
    double start = 0;
  };

  static constexpr i64 kBatch = 1 << 16;

  /// A GPU is not asked for the decision of a ChargeBalance whose limit is this number or less.
  static constexpr i64 kLargestUnreadLimit = 1 << 14;

  /// Counts the particles of the injection in a step, after those of `born_`.
  Births count_births(i64 step);
  [[nodiscard]] Injection injection_of(const Births& births) const;
  /// Draws this rank's particles of a product, from the number `first` on.
  void draw(const Births& births, int product, i64 numbered, i64 first, Buffer<Newborn>& drawn);

  void set_time(double time);

  RunContext run_;
  const Source& source_;
  int steps_;  ///< the steps between two injections; for a surface source or a list, the sub-cycle of its
               ///< species
  SourceMap map_;
  std::array<Buffer<double>, 3> tables_;
  Buffer<Facet> facets_;
  Buffer<Newborn> listed_;  ///< this rank's part
  DeviceFormulas formulas_;
  std::vector<Product> products_;
  LevelSetView shapes_;
  RealView potential_;
  std::optional<ChargeBalance> balance_;
  Births births_;  ///< of the present step
  /// Drawing takes a GPU as long as a small push. So a steady source draws its next particles beside the
  /// push.
  bool draws_ahead_;
  bool has_drawn_ = false;
  i64 born_ = 0;
  double owed_ = 0.5;  ///< the fraction of the next particle that has accumulated
};

}  // namespace tonks
