#pragma once

#include "core/base/archive.hpp"
#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/parallel/run_context.hpp"
#include "kernels/particles/sort.hpp"
#include "kernels/push/gather_fields.hpp"
#include "kernels/push/mover.hpp"
#include "kernels/push/speed_extremes.hpp"

namespace tonks {

KernelVariant variant_of(const Problem& problem);
ParticleLayout layout_of(const Problem& problem, const Species& species);

/// The number of steps for which Population::unstable has room.
inline constexpr int kUnstableSteps = 500;

/// A species on a device: the particles of this rank, and all data that their push needs. Between two steps,
/// the charge and the counters are totals over all ranks; see RankReduction.
struct Population {
  /// The particles have no values until they are loaded. `field` is the solver's E.
  Population(const RunContext& context, const Species& description, const void* field,
             const MaterialView& materials = {});

  /// The device memory that a species takes.
  static i64 bytes(const RunContext& run, const Species& species);

  /// Reserves memory for `count` more particles. Throws if there is not enough memory.
  void reserve(i64 count);
  /// Adds particles, and returns the index of the first new particle. Values that were already written into
  /// the reserved memory are kept.
  i64 add(i64 count);

  /// Saves or restores the state before `step`.
  void serialize(Archive& archive, i64 step);

  /// The macro-particles that were loaded or created, and that no collision has removed.
  [[nodiscard]] i64 entered() const { return species.count + created - lost; }
  /// The cells that a unit of velocity crosses in one push. It is 0 along an unused axis.
  [[nodiscard]] Vec3<double> cells_per_velocity() const;
  /// ωp·dt of the species if it has one macro-particle per cell.
  [[nodiscard]] double phase_per_particle() const;
  /// The smallest fixed-point charge of a node at which ωp·dt reaches `phase`.
  [[nodiscard]] i64 charge_at_phase(double phase) const;
  /// Whether a step may push, create or remove particles.
  [[nodiscard]] bool changes_in(i64 step) const {
    return species.gains || (species.ends_subcycle(step) && (species.mobile || species.loses));
  }

  RunContext run;
  const Species& species;
  Particles particles;
  Buffer<u64> charge;  ///< in fixed point, on Grid::mesh. One particle adds Dynamics::unit
  GatherFields fields;
  LevelSetView shapes;
  Dynamics dynamics;
  std::unique_ptr<Mover> mover;
  TileOrder order;
  VelocitySumRange sum_range;
  double density_per_count;  ///< the density, in m⁻³, of one count of `charge` in a whole cell

  i64 created = 0;  ///< the macro-particles created since t = 0
  i64 lost = 0;     ///< the macro-particles that collisions have removed
  i64 pushes = 0;
  i64 entered_pushes = 0;                ///< the sum of `entered` over all pushes
  Buffer<u64> boundary_candidate_count;  ///< in the last push; TileOrder::scratch lists them
  /// The macro-particles on nodes where ωp·dt ≥ 2, for step n at the index n mod kUnstableSteps. The field
  /// solve counts them, and the run monitor reads and clears the counts. Empty if the run cannot fail by this
  /// test.
  Buffer<u64> unstable;
  Buffer<SpeedExtremes> extremes;  ///< of this rank's particles that surfaces have absorbed or re-emitted

  /// The last sums that were taken without a push. They are valid until the particles change.
  Buffer<VelocitySums> cached_sums;
  mutable bool cached_sums_valid = false;
};

/// Gathers E(n), pushes x(n) and v(n − ½) to x(n + 1) and v(n + ½), and deposits ρ(n + 1). If `sums` is not
/// null, the sums over v(n) are added to it, in device memory.
void push_particles(Population& population, VelocitySums* sums);

/// Sets `sums`, in device memory, to the sums that `push_particles` would take. No particle changes.
void take_velocity_sums(const Population& population, VelocitySums* sums);

}  // namespace tonks
