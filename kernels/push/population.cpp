#include "kernels/push/population.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "core/grid/metric.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/serialize.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/particles/serialize.hpp"
#include "kernels/push/deposit.hpp"

namespace tonks {
namespace {

/// The fixed-point charge of one particle. In single precision, a 32-bit word of a window holds the charge of
/// about 1000 particles. In double precision, the unit is the largest power of two, up to 2⁵¹, with which one
/// node can hold all particles. For a species that gains particles or starts empty, one node must hold at
/// least 2³² particles.
u64 unit_of(const Problem& problem, const Species& species) {
  if (species.weighted) return u64{1} << species.weight_bits;
  if (problem.numerics.precision == Precision::float32) return u64{1} << 22;
  return u64{1} << std::min<int>(
             51, 63 - std::bit_width(static_cast<u64>(
                          std::max(species.gains || species.count == 0 ? kMaxParticles : 0, species.count))));
}

bool can_fail_as_unstable(const Problem& problem, const Species& species) {
  return problem.fields.self_consistent && !problem.numerics.allow_unstable && species.mobile &&
         species.charge != 0;
}

bool is_open(const Problem& problem, const Species& species) {
  return species.gains || species.loses || species.is_resampled() ||
         (species.mobile && !problem.surfaces.empty());
}

bool logs_impacts(const Problem& problem, const Species& species) {
  return std::ranges::any_of(problem.output.impacts, [&](const ImpactOutput& one) {
    return problem.species[one.species].name == species.name;
  });
}

TileShape tile_shape_of(const Device& device, const Mover& mover, i64 particles) {
  return device.tuning().tiles.value_or(mover.tile_shape(particles));
}

/// The task of a pass that changes nothing.
PushTask task_of(const Population& population) {
  const TileOrder& order = population.order;
  DeviceCounts* counts = population.slot_counter.counts();
  PushTask task{.dynamics = population.dynamics,
                .particles = population.bounded_view(),
                .tiling = order.tiling(),
                .work = order.work(population.most_slots()),
                .boundary_candidates = order.scratch(),
                .boundary_candidate_count = &counts->boundary_candidates,
                .out_of_tile = order.out_of_tile(),
                .sum_range = population.sum_range};
  if (!population.slot_counter.is_synchronized()) task.work.end = &counts->slots;
  return task;
}

void run_mover(const Population& population, const PushTask& task) {
  if (task.particles.count > 0) population.mover->run(task);
}

/// The slots for the births of the steps between two waits. A surface might absorb all particles in one step,
/// so secondaries need many slots.
i64 spare_slots(const RunContext& run, const Species& species) {
  if (!species.gains || !defers_counts(run)) return 0;
  const auto emits = [&](const Emission& one) {
    return one.emits >= 0 && run.problem.species[one.emits].name == species.name;
  };
  return std::ranges::any_of(run.problem.emissions, emits) ? 1 << 20 : 1 << 16;
}

Push push_of(const Problem& problem, const Species& species) {
  if (!species.mobile) return Push::plain;
  if (problem.numerics.relativistic) return Push::relativistic;
  return problem.fields.electric.is_zero() && problem.fields.magnetic.is_zero() ? Push::plain : Push::boris;
}

Dynamics dynamics_of(const Problem& problem, const Species& species, const GatherFields& fields, u64* charge,
                     const std::uint8_t* cell_flags) {
  const Scales scales = scales_of(problem);
  const double acceleration = species.mobile ? species.charge / species.mass * scales.field : 0;
  Dynamics dynamics{
      .variant = variant_of(problem, species),
      .cells = problem.grid.cells,
      .period = problem.mesh().points,
      .surfaces = !problem.surfaces.empty() || species.loses || species.is_resampled(),
      .cell_flags = cell_flags,
      .field = fields.field(),
      .staggered = problem.numerics.scheme == Scheme::energy_conserving,
      .charge = charge,
      .unit = unit_of(problem, species),
      .push = push_of(problem, species),
      .electric = fields.electric(),
      .magnetic = fields.magnetic(),
      .impulse_per_field = 0.5 * acceleration * problem.push_interval(species) / scales.velocity,
      .inverse_c_squared = scaled_inverse_c_squared(problem),
      .geometry = problem.grid.geometry,
      .inner_radius =
          problem.grid.is_round() ? problem.grid.lower[0] / (species.subcycle * scales.length) : 0};
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const double boxes = species.subcycle * scales.length / problem.grid.size[axis];
    dynamics.counts_per_velocity[axis] = std::ldexp(boxes, 8 * bytes_of(problem.numerics.precision));
  }
  return dynamics;
}

/// The range of the velocity sums covers 1000 times the largest initial speed, and at least 1000 cells per
/// step. In a relativistic run, it covers 1000 times the Lorentz factor of the drift, and at least
/// γ = 16,000.
VelocitySumRange sum_range_of(const Problem& problem, const Species& species) {
  const InitialEstimates& estimates = species.estimates;
  double speed = std::max(
      {estimates.top_speed(6), estimates.fastest_drift, problem.grid.largest_spacing() / problem.time_step});
  if (problem.numerics.relativistic) {
    const double factor = 1 / std::sqrt(1 - std::pow(estimates.fastest_drift / kSpeedOfLight, 2));
    speed = std::max(speed, kSpeedOfLight * std::max(factor, 16.0));
  }
  return VelocitySumRange(std::ilogb(speed / scales_of(problem).velocity) + 11,
                          species.weighted ? kWeightBits : 0);
}

}  // namespace

bool defers_counts(const RunContext& run) {
  return run.ranks.size() == 1 && run.device.tuning().defers_counts.value_or(run.device.is_gpu());
}

void throw_product_overflow() {
  throw std::runtime_error("collisions made more particles than chance allows. Try another numerics.seed.");
}

KernelVariant variant_of(const Problem& problem, const Species& species) {
  return {problem.numerics.precision, problem.grid.dimensions, problem.numerics.shape,
          problem.grid.is_round() || species.weighted};
}

ParticleLayout layout_of(const Problem& problem, const Species& species) {
  return {.precision = problem.numerics.precision,
          .dimensions = problem.grid.dimensions,
          .ids = species.has_ids,
          .tracks = !species.tracked.empty(),
          .weights = species.weighted};
}

Population::Population(const RunContext& context, const Species& description, const void* field,
                       const MaterialView& materials)
    : run(context),
      species(description),
      particles(run.device, layout_of(run.problem, species), run.ranks.partition(species.count).count,
                spare_slots(run, species)),
      charge(run.device, run.problem.mesh().count()),
      fields(run.device, run.problem, species, field),
      shapes{run.problem.grid, materials.shapes.level_set, materials.shapes.owner, materials.shapes.skin},
      dynamics(dynamics_of(run.problem, species, fields, charge.data(), materials.cell_flags)),
      mover(make_mover(run.device, dynamics.variant)),
      order(
          run.device, run.problem.grid, dynamics.variant,
          [device = &run.device, own = mover.get()](i64 count) {
            return tile_shape_of(*device, *own, count);
          },
          particles, cells_per_push(run.problem, species), is_open(run.problem, species)),
      sum_range(sum_range_of(run.problem, species)),
      density_per_count(species.weight / Metric(run.problem.grid).cell_volume() /
                        static_cast<double>(dynamics.unit)),
      slot_counter(run.device),
      unstable(run.device, can_fail_as_unstable(run.problem, species) ? kUnstableSteps : 0),
      extremes(run.device, 1),
      impact_log(run.device, logs_impacts(run.problem, species)),
      energy_flows(run.device, 2 * i64{energy_flow_count(run.problem)}),
      created_weight(run.device, species.weighted ? 2 : 0),
      mean_weight(species.estimates.mean_weight),
      cached_sums(run.device, 1) {
  energy_flows.clear();
  created_weight.clear();
  unstable.clear();
  extremes.clear();
  impact_log.match_capacity(particles.capacity());
}

/// An event may have 2⁵⁸ quanta. That is 17 GeV, or a million times the energy of a faster particle or a dust
/// grain.
double Population::energy_quantum() const {
  const double energy = 0.5 * species.mass * std::pow(species.estimates.top_speed(1), 2) / kElementaryCharge;
  return std::ldexp(kElementaryCharge, std::ilogb(std::max(energy, 0x1p14)) - 38);
}

EnergyMeter Population::meter(int flow) const {
  if (energy_flows.size() == 0) return {};
  const double velocity = scales_of(run.problem).velocity;
  return {energy_flows.data() + 2 * i64{flow},
          std::ldexp(0.5 * species.mass * velocity * velocity / energy_quantum(), -species.weight_bits)};
}

double Population::phase_per_particle() const {
  return plasma_frequency(species, species.weight / Metric(run.problem.grid).cell_volume()) *
         run.problem.push_interval(species);
}

i64 Population::charge_at_phase(double phase) const {
  if (screened_frequency_limit(run.problem) * run.problem.push_interval(species) < phase)
    return std::numeric_limits<i64>::max();
  const double count = std::pow(phase / phase_per_particle(), 2) * static_cast<double>(dynamics.unit);
  return count < 0x1p62 ? static_cast<i64>(std::ceil(count)) : std::numeric_limits<i64>::max();
}

Vec3<double> Population::cells_per_velocity() const {
  const Grid& grid = run.problem.grid;
  const double length = scales_of(run.problem).length;
  return make_vec<3>(
      [&](int axis) { return axis < grid.dimensions ? species.subcycle * length / grid.spacing(axis) : 0; });
}

i64 Population::bytes(const RunContext& run, const Species& species) {
  const Problem& problem = run.problem;
  const KernelVariant variant = variant_of(problem, species);
  const i64 own = run.ranks.largest_partition(species.count);
  const i64 room =
      std::max(own, species.gains ? Particles::grown_capacity(own) : 0) + spare_slots(run, species);
  const TileShape shape = tile_shape_of(run.device, *make_mover(run.device, variant), room);
  const i64 logged = logs_impacts(problem, species) ? sizeof(ImpactRecord) : 0;
  return room * (layout_of(problem, species).bytes() + logged) + GatherFields::bytes(problem, species) +
         TileOrder::bytes(problem.grid, variant, shape, room, is_open(problem, species)) +
         8 * (problem.mesh().count() + kUnstableSteps);
}

void Population::sort() {
  impact_log.drain();
  order.sort(particles);
}

void Population::begin_step(bool is_pushed) {
  const bool changes = species.gains || species.loses;
  Branches branches(run.device);
  if (is_pushed || species.has_ids || changes)
    slot_counter.begin_step(particles.count(), particles.capacity(), is_pushed, changes);
  cached_sums_valid = cached_sums_valid && !is_pushed && !changes;
  if (!is_pushed) return;
  branches.next();
  charge.fill(0);
  ++pushes;
  entered_pushes += entered();
  order.count_push(particles);
}

BirthSlots Population::make_room(i64 most, bool replaces) {
  if (most_slots() + most > particles.capacity()) {
    read_counts(false);
    reserve(most);
  }
  unseen_slots += most;
  unseen_gain += replaces ? 0 : most;
  return {particles.view().part(0, particles.capacity()), &slot_counter.counts()->slots,
          as_weight_sums(created_weight.data()), dynamics.unit};
}

void Population::read_counts(bool synchronizes) {
  const SlotCounter::Changes changes = slot_counter.read(particles.count(), synchronizes);
  if (particles.count() + changes.slots > std::min(most_slots(), particles.capacity()))
    throw_product_overflow();
  particles.extend(changes.slots);
  created += changes.slots;
  lost += changes.lost;
  entered_pushes += changes.extra_pushes;
  unseen_slots = unseen_gain = 0;
}

void Population::reserve(i64 count) try {
  particles.reserve(particles.count() + count);
  order.match_capacity(particles);
  impact_log.match_capacity(particles.capacity());
} catch (const std::runtime_error& fault) {
  throw std::runtime_error("'" + species.name +
                           "' cannot grow any further, so raise its weight: " + fault.what());
}

void Population::serialize(Archive& archive, i64 step) {
  const std::string group = species.key() + "/";
  // The saved values are in these units. Another release may use other units, so a restore compares them.
  const std::array own{static_cast<double>(dynamics.unit), sum_range.largest_square, species.weight};
  std::array units = own;
  archive.serialize(group + "units", units.data(), units.size());
  const auto agrees = [&](int k) { return std::abs(own[k] - units[k]) <= 1e-9 * own[k]; };
  const bool has_charge = species.count > 0 || species.gains;  // otherwise its unit does not matter
  if ((has_charge && !agrees(0)) || !agrees(2) || !std::isnormal(units[1]))
    throw std::runtime_error("the checkpoint has '" + species.name + "' in other units");
  // The range is only an estimate. The saved sums need the range with which they were taken.
  sum_range = VelocitySumRange(std::ilogb(units[1]) / 2, species.weighted ? kWeightBits : 0);
  i64 count = run.ranks.total(particles.count());
  archive.serialize(group + "count", count);
  if (count < 0) throw std::runtime_error("the checkpoint's count of '" + species.name + "' is negative");
  if (archive.restores()) {
    const i64 more = run.ranks.partition(count).count - particles.count();
    reserve(more);
    particles.extend(more);
  }
  tonks::serialize(archive, group, run, particles, count);
  archive.serialize(group + "created", created);
  archive.serialize(group + "injected", injected, false);
  archive.serialize(group + "lost", lost);
  if (species.weighted) {
    serialize_sum(archive, group + "created_weight", run, created_weight, true);
    archive.serialize(group + "mean_weight", mean_weight);
  }
  i64 emitters = dynamics.emitters;
  archive.serialize(group + "emitters", emitters, false);
  dynamics.emitters = static_cast<int>(emitters);
  SpeedExtremes fastest{};
  for (const SpeedExtremes& of_rank : run.ranks.all(extremes.download()[0])) fastest.include(of_rank);
  archive.serialize(group + "fastest_impact", fastest, false);
  run.device.transfer(extremes.data(), &fastest, sizeof(fastest));
  archive.serialize(group + "moves", pushes);
  archive.serialize(group + "entered_moves", entered_pushes);
  tonks::serialize(archive, group + "field_sum", run.device, fields.sum());
  tonks::serialize(archive, group + "field_mean", run.device, fields.mean());
  if (!archive.restores()) return;

  order.sort(particles);
  deposit(*this);
  if (species.mobile) fields.update_external(step - step % species.subcycle);
}

void push_particles(Population& population, VelocitySums* sums) {
  PushTask task = task_of(population);
  task.advance = true;
  task.velocity_sums = sums;
  if (task.work.end != nullptr) task.work.end = &population.slot_counter.counts()->at_start;
  run_mover(population, task);
}

void take_velocity_sums(const Population& population, VelocitySums* sums) {
  Device& device = population.run.device;
  VelocitySums* cached = population.cached_sums.data();
  if (population.cached_sums_valid) return device.copy(sums, cached, sizeof(VelocitySums));
  PushTask task = task_of(population);
  task.velocity_sums = sums;
  run_mover(population, task);
  population.cached_sums_valid = !population.species.gains && !population.species.loses;
  if (population.cached_sums_valid) device.copy(cached, sums, sizeof(VelocitySums));
}

void take_moments(const Population& population, const MomentSums& moments, const u64* from) {
  PushTask task = task_of(population);
  task.moments = moments;
  task.work.begin = from;
  if (from != nullptr) task.work.sorted_items = 0;
  run_mover(population, task);
}

}  // namespace tonks
