#pragma once

#include "core/base/archive.hpp"
#include "core/physics/poisson.hpp"
#include "core/problem/cycles.hpp"
#include "kernels/parallel/run_context.hpp"
#include "kernels/particles/energy_meter.hpp"
#include "kernels/particles/slot_counter.hpp"
#include "kernels/particles/sort.hpp"
#include "kernels/particles/weight_sum.hpp"
#include "kernels/push/depositor.hpp"
#include "kernels/push/gather_fields.hpp"
#include "kernels/push/impact_log.hpp"
#include "kernels/push/mover.hpp"
#include "kernels/push/speed_extremes.hpp"

namespace tonks {

KernelVariant variant_of(const Problem& problem, const Species& species);
ParticleLayout layout_of(const Problem& problem, const Species& species);

/// The number of steps for which Population::unstable has room.
inline constexpr int kUnstableSteps = 500;

/// Whether the host lets the slot counter of a species stay unsynchronized for several steps.
bool defers_counts(const RunContext& run);

/// Where a kernel creates the particles of a species.
struct BirthSlots {
  ParticleView particles;        ///< its count is the capacity
  u64* next;                     ///< DeviceCounts::slots
  WeightSum* created = nullptr;  ///< Population::created_weight
  u64 reference_weight = 0;      ///< the stored value of Species::weight

  /// Takes a slot. Returns −1 if there is none, which ends the run when the host next synchronizes.
  [[nodiscard]] TONKS_HOST_DEVICE i64 take() const {
    const auto slot = static_cast<i64>(atomic_add(*next, 1));
    return slot < particles.count ? slot : -1;
  }
};

/// Throws. Call it if collisions have created more particles than the bound of ProductBounds.
[[noreturn]] void throw_product_overflow();

/// A species on a device: the particles of this rank, and all data that their push needs. Between two steps,
/// the charge and the counters are totals over all ranks; see RankReduction.
struct Population {
  /// The particles have no values until they are loaded. `field` is the solver's E.
  Population(const RunContext& context, const Species& description, const void* field,
             const MaterialView& materials = {});

  /// The device memory that a species takes.
  static i64 bytes(const RunContext& run, const Species& species);

  /// Reserves memory for `count` more particles. Throws if there is not enough memory. The slot counter must
  /// be up to date.
  void reserve(i64 count);

  /// Sorts the particles by tile, and frees the slots of those that were removed.
  void sort();

  /// Call this before a step changes the species. If it `is_pushed` in this step, its charge becomes 0.
  void begin_step(bool is_pushed);
  /// Returns the slots for a kernel that creates at most `most` particles. If `replaces` is true, each of
  /// them follows the removal of another particle of this species. May wait for the device, and may move all
  /// columns.
  BirthSlots make_room(i64 most, bool replaces = false);
  /// Brings `particles.count`, `created`, `lost` and `entered_pushes` up to date. Waits for the device,
  /// unless the slot counter is synchronized. For `synchronizes`, see SlotCounter::read.
  void read_counts(bool synchronizes = true);

  /// Upper bounds of the slots in use, and of the particles in them.
  [[nodiscard]] i64 most_slots() const { return particles.count() + unseen_slots; }
  [[nodiscard]] i64 most_alive() const { return particles.count() + unseen_gain; }
  /// The particles, with `most_slots` as their count.
  [[nodiscard]] ParticleView bounded_view() const { return particles.view().part(0, most_slots()); }

  [[nodiscard]] Depositor depositor() const { return {dynamics, shapes}; }
  [[nodiscard]] ChargeTarget charge_target() const {
    return {dynamics.charge, dynamics.unit, species.weighted};
  }
  /// The unit of an EnergyMeter in J, for a particle of Species::weight.
  [[nodiscard]] double energy_quantum() const;
  /// For an EnergyFlow.
  [[nodiscard]] EnergyMeter meter(int flow) const;
  /// The real particles in a sum of stored weights.
  [[nodiscard]] double real_particles(const WeightSum& sum) const {
    return species.weight * (sum.value() / static_cast<double>(dynamics.unit));
  }

  /// Saves or restores the state before `step`.
  void serialize(Archive& archive, i64 step);

  /// The macro-particles that were loaded or created, and that no collision or merger has removed.
  [[nodiscard]] i64 entered() const { return species.count + created - lost; }
  /// The cells that a unit of velocity crosses in one push. It is 0 along an unused axis.
  [[nodiscard]] Vec3<double> cells_per_velocity() const;
  /// ωp·dt of the species if it has one macro-particle per cell.
  [[nodiscard]] double phase_per_particle() const;
  /// The smallest fixed-point charge of a node at which ωp·dt reaches `phase`.
  [[nodiscard]] i64 charge_at_phase(double phase) const;
  /// Whether a step may push, create or remove particles.
  [[nodiscard]] bool changes_in(i64 step) const {
    return species.gains || species.reacts ||
           (species.ends_subcycle(step) && (species.mobile || species.loses));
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

  i64 created = 0;   ///< the macro-particles created since t = 0
  i64 injected = 0;  ///< those that sources of a known rate have created; always up to date
  i64 lost = 0;      ///< the macro-particles that collisions and mergers have removed
  i64 pushes = 0;
  i64 entered_pushes = 0;  ///< the sum of `entered` over all pushes
  SlotCounter slot_counter;
  i64 unseen_slots = 0;  ///< upper bounds of what the device has added since the host read the counts
  i64 unseen_gain = 0;
  /// The macro-particles on nodes where ωp·dt ≥ 2, for step n at the index n mod kUnstableSteps. The field
  /// solve counts them, and the run monitor reads and clears the counts. Empty if the run cannot fail by this
  /// test.
  Buffer<u64> unstable;
  Buffer<SpeedExtremes> extremes;  ///< of this rank's particles that surfaces have absorbed or re-emitted
  ImpactLog impact_log;
  /// This rank's part of the words of each EnergyMeter, since the last period ended.
  Buffer<u64> energy_flows;

  /// These are for a species with its own weights. The stage Resampling updates `mean_weight`.
  Buffer<u64> created_weight;  ///< this rank's part of a WeightSum; splitting does not count
  double mean_weight = 1;      ///< relative to Species::weight

  /// Call this when a stage has changed the particles outside their push.
  void note_alteration() {
    cached_sums_valid = false;
    ++alterations;
  }
  i64 alterations = 0;

  /// The last sums that were taken without a push. They are valid until the particles change.
  Buffer<VelocitySums> cached_sums;
  mutable bool cached_sums_valid = false;
};

/// Call Population::begin_step first. Gathers E(n), pushes x(n) and v(n − ½) to x(n + 1) and v(n + ½), and
/// deposits ρ(n + 1). If `sums` is not null, the sums over v(n) are added to it, in device memory.
void push_particles(Population& population, VelocitySums* sums);

/// Adds the sums that `push_particles` would take to `sums`, which must be 0. No particle changes.
void take_velocity_sums(const Population& population, VelocitySums* sums);

/// Adds the moments of the particles. If `from` is not null, it points to the first slot that counts, which
/// must not be before the unsorted tail.
void take_moments(const Population& population, const MomentSums& moments, const u64* from);

}  // namespace tonks
