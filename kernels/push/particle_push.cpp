#include "kernels/push/particle_push.hpp"

#include <algorithm>
#include <utility>

#include "core/problem/scales.hpp"
#include "kernels/particles/load.hpp"
#include "kernels/push/deposit.hpp"
#include "kernels/push/edge_slope.hpp"

namespace tonks {

ParticlePush::ParticlePush(const RunContext& run, const std::vector<const void*>& fields,
                           const MaterialView& materials)
    : run_(run),
      sums_(run.device, std::ssize(run.problem.species)),
      pending_sums_(run.problem.species.size()),
      slots_(run.device, std::ssize(run.problem.species)) {
  populations_.reserve(run.problem.species.size());
  for (const Species& species : run.problem.species)
    populations_.emplace_back(run, species, fields[populations_.size()], materials);
  sums_.clear();
}

void ParticlePush::load() {
  for (Population& population : populations_) {
    tonks::load(run_, population.species, population.particles);
    population.order.sort(population.particles);
    deposit(population);
  }
}

void ParticlePush::begin_step(int species, i64 step) {
  Population& population = populations_[species];
  // A sub-cycled species has its time-averaged field only at the end of the sub-cycle. So its velocity sums
  // need a separate pass. That pass reads the slot counter and the average, which this function changes.
  if (!population.species.mobile || population.species.subcycle > 1 || has_edge_slope(population.dynamics))
    measure(species);
  Branches branches(run_.device);
  population.fields.accumulate(step);
  branches.next();
  population.begin_step(is_due(species, step));
}

void ParticlePush::push(int species, i64 step) {
  Population& population = populations_[species];
  if (has_edge_slope(population.dynamics)) kick_by_edge_slope(population);
  push_particles(population, std::exchange(pending_sums_[species], nullptr));
  population.fields.update_external(step + 1);
}

void ParticlePush::measure(int species) {
  if (VelocitySums* sums = std::exchange(pending_sums_[species], nullptr))
    take_velocity_sums(populations_[species], sums);
}

i64 ParticlePush::bytes(const RunContext& run) {
  i64 total = load_bytes(run) + RowBuffer<VelocitySums>::bytes(std::ssize(run.problem.species));
  for (const Species& species : run.problem.species) total += Population::bytes(run, species);
  return total;
}

std::optional<std::string> ParticlePush::persistent_obstacle(const Problem& problem) {
  const Numerics& numerics = problem.numerics;
  if (numerics.precision != Precision::float32) return "numerics.precision is not \"single\"";
  if (numerics.shape != 1) return "numerics.shape is not 1";
  if (numerics.scheme != Scheme::momentum_conserving) return "numerics.scheme is not \"momentum_conserving\"";
  if (problem.fields.electric.uses(kTime) || problem.fields.magnetic.uses(kTime))
    return "an external field varies in time";
  return std::nullopt;
}

void ParticlePush::serialize(Archive& archive, i64 step) {
  for (Population& population : populations_) population.serialize(archive, step);
}

void ParticlePush::add_rank_sums(RankReduction& reduction, i64 step) {
  for (Population& population : populations_) {
    if (!population.changes_in(step)) continue;
    const Species& species = population.species;
    if (species.mobile && species.ends_subcycle(step)) {
      reduction.add_recomputed(population.charge);
    } else {
      reduction.add(population.charge);
    }
    if (species.gains) reduction.add(population.created);
    if (species.loses) reduction.add(population.lost);
  }
}

void ParticlePush::record_history(i64 row) {
  Branches branches(run_.device);
  for (std::size_t i = 0; i < populations_.size(); ++i, branches.next()) {
    const Population& population = populations_[i];
    pending_sums_[i] = sums_.row(row) + i;
    const bool has_slots = !population.slot_counter.is_synchronized();
    created_.push_back({population.created - (has_slots ? population.particles.count() : 0), has_slots});
    if (has_slots)
      run_.device.copy(slots_.row(row) + i, &population.slot_counter.counts()->slots, sizeof(u64));
  }
}

void ParticlePush::record_rows(i64 row, const std::vector<VelocitySums>& sums,
                               const std::vector<i64>& created) {
  sums_.upload(row, sums);
  for (const i64 count : created) created_.push_back({count, false});
}

void ParticlePush::read_history(std::span<HistoryRow> rows) {
  std::vector<VelocitySums> all = sums_.download(std::ssize(rows));
  const std::vector<u64> slots =
      slots_.download(std::ranges::any_of(created_, &Created::has_slots) ? std::ssize(rows) : 0);
  sums_.clear();
  sum_over_ranks(run_.ranks, all);
  const double velocity_unit = scales_of(run_.problem).velocity;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const Population& population = populations_[k % populations_.size()];
    const Species& species = population.species;
    const auto total = [&](int sum) { return all[k].sums[sum].value(population.sum_range.of(sum)); };
    const double momentum_unit =
        std::ldexp(species.mass * species.weight * velocity_unit, -species.weight_bits);
    HistoryRow::OfSpecies& own = rows[k / populations_.size()].species[k % populations_.size()];
    own.runaway = all[k].faults != 0;
    own.count = static_cast<i64>(all[k].count);
    own.number = species.weight * static_cast<double>(own.count);
    own.kinetic_energy = 0.5 * momentum_unit * velocity_unit * total(3);
    own.momentum = {momentum_unit * total(0), momentum_unit * total(1), momentum_unit * total(2)};
    if (own.runaway) own.momentum.fill(own.kinetic_energy = std::nan(""));
    own.created =
        species.weight *
        static_cast<double>(created_[k].offset + (created_[k].has_slots ? static_cast<i64>(slots[k]) : 0));
  }
  created_.clear();
}

}  // namespace tonks
