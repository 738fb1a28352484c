#include "kernels/boundaries/particle_boundaries.hpp"

#include <stdexcept>
#include <tuple>
#include <utility>

#include "core/problem/scales.hpp"
#include "core/problem/table_faults.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct FinishPush {
  BoundaryPush boundary_push;
  Depositor depositor;
  const u32* boundary_candidates;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 i = boundary_candidates[k];
    const Dynamics& dynamics = boundary_push.dynamics;
    if (boundary_push.finish_push(i)) depositor(boundary_push.particles, i, {dynamics.charge, dynamics.unit});
  }
};

i64 surface_charge_size(const Problem& problem) {
  return problem.has(Material::dielectric) ? problem.grid.nodes().count() : 0;
}

i64 weight_words(const Problem& problem, int species) {
  return problem.species[species].weighted ? std::ssize(problem.surfaces) * i64{sizeof(WeightTally) / 8} : 0;
}

i64 impact_bins(const Problem& problem, const HistogramOutput& histogram, int species) {
  const bool counts =
      histogram.surface >= 0 && std::count(histogram.species.begin(), histogram.species.end(), species) > 0;
  return counts ? Bins::words(histogram, problem.species[species]) : 0;
}

void require_tabulated(const Emission& emission, double electronvolts) {
  for (const double angle : {0.0, kPi / 2}) {
    const std::string fault = table_fault(emission.yield, {angle, 0, 0, electronvolts});
    if (!fault.empty()) throw std::runtime_error("in " + emission.key() + ".yield, " + fault);
  }
}

}  // namespace

ParticleBoundaries::ParticleBoundaries(const RunContext& run, std::vector<Population>& populations,
                                       RealView potential)
    : run_(run),
      populations_(populations),
      potential_(potential),
      formulas_(run.device),
      history_(run.device, std::ssize(run.problem.species) * std::ssize(run.problem.surfaces)) {
  for (int species = 0; species < std::ssize(populations); ++species)
    species_.push_back(make_species(species));
  for (int i = 0; i < std::ssize(run.problem.emissions); ++i) secondaries_.emplace_back(run, i);
}

ParticleBoundaries::OfSpecies ParticleBoundaries::make_species(int species) {
  const Problem& problem = run_.problem;
  Device& device = run_.device;
  std::vector<SurfaceModel> models(problem.surfaces.size());
  for (int surface = 0; surface < std::ssize(models); ++surface) models[surface] = model_of(species, surface);
  int most_yields = 0;
  for (const SurfaceModel& model : models) most_yields = std::max(most_yields, model.yield_count);
  OfSpecies own{.models = {device, models},
                .tallies = {device, std::ssize(models)},
                .weights = {device, weight_words(problem, species)},
                .weight_history = {device, weight_words(problem, species)},
                .surface_charge = {device, surface_charge_size(problem)},
                .impact_counts = {},
                .histograms = {},
                .impacts = {},
                .births = {device, most_yields > 0 ? 1 + 2 * std::ssize(problem.emissions) : 0},
                .most_yields = most_yields};
  own.tallies.clear();
  own.weights.clear();
  own.surface_charge.clear();
  std::vector<Bins> histograms;
  for (const HistogramOutput& histogram : problem.output.histograms) {
    Buffer<u64>& counts = own.impact_counts.emplace_back(device, impact_bins(problem, histogram, species));
    counts.clear();
    if (counts.size() > 0) histograms.emplace_back(histogram, counts.data());
  }
  own.histograms = Buffer<Bins>(device, histograms);
  return own;
}

SurfaceModel ParticleBoundaries::model_of(int species, int surface) {
  const Surface& own = run_.problem.surfaces[surface];
  SurfaceModel model{own.particle_boundaries[species],
                     thermal_speed_of(run_.problem, species, own.temperatures[species]),
                     own.material == Material::dielectric};
  for (const ImpactOutput& impacts : run_.problem.output.impacts)
    model.logs_impacts = model.logs_impacts || (impacts.species == species && impacts.surface == surface);
  if (own.material == Material::ambient && absorbs(model.particle_boundary)) {
    const Species& one = run_.problem.species[species];
    model.potential = static_cast<const double*>(potential_.data);
    model.is_of_ambient_plasma = std::ranges::any_of(run_.problem.sources, [&](const Source& source) {
      return source.is_ambient() && source.products.front().species == species;
    });
    model.square_per_potential = square_per_potential(run_.problem, one);
  }
  std::vector<YieldModel> yields;
  for (int i = 0; i < std::ssize(run_.problem.emissions); ++i) {
    const Emission& emission = run_.problem.emissions[i];
    if (!emission.acts_on(species, surface)) continue;
    model.needs_angle = model.needs_angle || emission.vaughan || emission.yield.uses(kImpactAngle) ||
                        emission.elastic.uses(kImpactAngle) || emission.inelastic.uses(kImpactAngle);
    if (emission.reflects()) {
      model.reflects_by_energy = !emission.elastic.is_constant() || !emission.inelastic.is_zero();
      model.elastic = formulas_.add(emission.elastic);
      model.inelastic = formulas_.add(emission.inelastic);
      model.retained_energy = emission.retained_energy.value_or(0);
    }
    if (emission.emits < 0) continue;
    yields.push_back({i, formulas_.add(emission.yield), emission.vaughan.value_or(Vaughan{}),
                      run_.problem.species[species].weight / run_.problem.species[emission.emits].weight});
  }
  model.yields = yields_.emplace_back(run_.device, yields).data();
  model.yield_count = static_cast<int>(yields.size());
  return model;
}

BoundaryPush ParticleBoundaries::boundary_push(int species, i64 step) const {
  const Population& population = populations_[species];
  const Scales scales = scales_of(run_.problem);
  std::array<int, 6> walls{};
  for (int i = 0; i < std::ssize(run_.problem.surfaces); ++i) {
    if (!run_.problem.surfaces[i].is_object()) walls[run_.problem.surfaces[i].side] = i;
  }
  const OfSpecies& own = species_[species];
  return {.particles = population.particles.view(),
          .dynamics = population.dynamics,
          .shapes = population.shapes,
          .walls = walls,
          .models = own.models.data(),
          .surface_tallies = own.tallies.data(),
          .surface_charge = own.surface_charge.data(),
          .extremes = population.extremes.data(),
          .square_range = population.sum_range.of(3),
          .histograms = own.histograms.data(),
          .histogram_count = static_cast<int>(own.histograms.size()),
          .cells_per_velocity = population.cells_per_velocity(),
          .velocity_unit = scales.velocity,
          .mass = population.species.mass,
          .random = {run_.problem.numerics.seed, population.species.name, Purpose::impact},
          .step = step,
          .pushes = population.pushes,
          .impacts = nullptr,
          .births = own.births.data(),
          .undefined = own.births.data() + (own.births.size() > 0 ? 1 + secondaries_.size() : 0),
          .impact_log = population.impact_log.list(),
          .weight_tallies = weight_tallies(species),
          .created = as_weight_sums(population.created_weight.data()),
          .birth_meter = population.meter(kBirthFlow)};
}

bool ParticleBoundaries::can_use_bound(int species) const {
  const i64 impacts = populations_[species].most_alive();
  return defers_counts(run_) && impacts <= Secondaries::kMostUncounted &&
         std::ranges::all_of(secondaries_, [&](const Secondaries& one) {
           return one.emission().species != species || one.emission().emits < 0 || one.has_bound(impacts);
         });
}

void ParticleBoundaries::begin_step(i64 step) {
  for (std::size_t i = 0; i < species_.size(); ++i) {
    if (populations_[i].species.ends_subcycle(step)) species_[i].births.fill(0);
  }
}

void ParticleBoundaries::push_candidates(int species, i64 step) {
  Population& population = populations_[species];
  OfSpecies& own = species_[species];
  u64* count = &population.slot_counter.counts()->boundary_candidates;
  FinishPush body{boundary_push(species, step), population.depositor(), population.order.scratch()};
  if (own.births.size() > 0) {
    own.most_impacts = can_use_bound(species) ? population.most_alive() : -1;
    i64 most = own.most_impacts;
    if (most < 0) run_.device.transfer(&most, count, sizeof most);
    if (most == 0) return;
    most *= own.most_yields;
    if (most > own.impacts.size()) own.impacts = Buffer<Impact>(run_.device, most + most / 2);
    own.pending = true;
    body.boundary_push.impacts = own.impacts.data();
  }
  for_each_counted(run_.device, count, population.most_slots(), body);
}

void ParticleBoundaries::emit_secondaries(int species, i64 step) {
  OfSpecies& own = species_[species];
  const bool pending = std::exchange(own.pending, false);
  const bool bounded = pending && own.most_impacts >= 0;
  const std::vector<u64> births =
      pending && !bounded ? own.births.download() : std::vector<u64>(1 + 2 * secondaries_.size());
  for (int i = 0; i < std::ssize(secondaries_); ++i) {
    const Emission& emission = run_.problem.emissions[i];
    if (emission.species != species || emission.emits < 0) continue;
    if (const u64 word = births[1 + secondaries_.size() + i]; word != 0)
      require_tabulated(emission, std::bit_cast<double>(word - 1));
    const BoundaryPush push = boundary_push(emission.emits, step);
    Population& target = populations_[emission.emits];
    if (bounded) {
      secondaries_[i].emit_uncounted(own.impacts, own.births.data(), own.most_impacts, push, target);
    } else {
      secondaries_[i].emit(own.impacts, static_cast<i64>(births[0]), static_cast<i64>(births[1 + i]), step,
                           push, target);
    }
  }
}

std::vector<ImpactRecord> ParticleBoundaries::take_impacts(int species) {
  ImpactLog& log = populations_[species].impact_log;
  if (log.list() == nullptr) return {};
  std::vector<ImpactRecord> records = run_.ranks.gather<ImpactRecord>(log.take());
  std::sort(records.begin(), records.end(), [](const ImpactRecord& a, const ImpactRecord& b) {
    return std::tie(a.step, b.left, a.phase, a.weight) < std::tie(b.step, a.left, b.phase, b.weight);
  });
  return records;
}

ParticleCounts ParticleBoundaries::counts(int species) const {
  const Population& population = populations_[species];
  ParticleCounts counts{population.entered(), population.entered_pushes};
  for (const SurfaceTally& tally : species_[species].tallies.download()) {
    counts.alive -= static_cast<i64>(tally.absorbed);
    counts.pushed -= static_cast<i64>(tally.absorbed * population.pushes - tally.absorbed_when);
  }
  return counts;
}

i64 ParticleBoundaries::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  i64 total = RowBuffer<SurfaceTally>::bytes(std::ssize(problem.species) * std::ssize(problem.surfaces));
  for (int species = 0; species < std::ssize(problem.species); ++species) {
    total += 8 * surface_charge_size(problem) + RowBuffer<u64>::bytes(weight_words(problem, species));
    for (const HistogramOutput& histogram : problem.output.histograms)
      total += 8 * impact_bins(problem, histogram, species);
  }
  return total;
}

std::optional<std::string> ParticleBoundaries::persistent_obstacle(const Problem& problem) {
  if (!problem.emissions.empty()) return "the deck has emission";
  if (!problem.output.impacts.empty()) return "the deck lists impacts";
  return std::nullopt;
}

void ParticleBoundaries::serialize(Archive& archive, i64 /*step*/) {
  const Problem& problem = run_.problem;
  for (int i = 0; i < std::ssize(species_); ++i) {
    const Species& species = problem.species[i];
    const OfSpecies& own = species_[i];
    serialize_tallies(archive, i);
    tonks::serialize(archive, species.key() + "/surface_weights", run_.device, own.weights);
    tonks::serialize(archive, species.key() + "/surface_charge", run_.device, own.surface_charge);
    for (std::size_t k = 0; k < own.impact_counts.size(); ++k)
      serialize_sum(archive, problem.output.histograms[k].key() + "/impacts/" + species.name, run_,
                    own.impact_counts[k], false);
  }
  for (Secondaries& secondaries : secondaries_) secondaries.serialize(archive);
}

void ParticleBoundaries::serialize_tallies(Archive& archive, int species) {
  const std::string group = run_.problem.species[species].key() + "/";
  std::vector<SurfaceTally> tallies = species_[species].tallies.download();
  if (tallies.empty()) return;
  // Format 1 has one array, with these counters in this order for each surface.
  const bool by_position = archive.version() == 1;
  std::vector<u64> words(by_position ? 9 * tallies.size() : 0);
  archive.serialize(group + "accounts", words.data(), std::ssize(words));
  auto word = words.cbegin();
  for (std::size_t k = 0; k < tallies.size(); ++k) {
    const auto counter = [&](const char* name, u64* values, i64 count) {
      if (by_position) {
        std::copy_n(std::exchange(word, word + count), count, values);
      } else {
        archive.serialize(group + run_.problem.surfaces[k].key() + "/" + name, values, count);
      }
    };
    counter("absorbed", &tallies[k].absorbed, 1);
    counter("emitted", &tallies[k].emitted, 1);
    counter("absorbed_when", &tallies[k].absorbed_when, 1);
    counter("energy", tallies[k].square.digits.data(), 6);
  }
  run_.device.transfer(species_[species].tallies.data(), tallies.data(),
                       tallies.size() * sizeof(SurfaceTally));
}

void ParticleBoundaries::add_rank_sums(RankReduction& reduction, i64 step) {
  for (std::size_t i = 0; i < species_.size(); ++i) {
    if (!populations_[i].changes_in(step)) continue;
    reduction.add(species_[i].surface_charge);
    reduction.add(species_[i].weights);
    reduction.add_tallies(species_[i].tallies);
  }
}

void ParticleBoundaries::record_history(i64 row) {
  Branches branches(run_.device);
  for (i64 i = 0; i < std::ssize(species_); ++i, branches.next()) {
    history_.store(row, species_[i].tallies, i * species_[i].tallies.size());
    species_[i].weight_history.store(row, species_[i].weights);
  }
}

void ParticleBoundaries::read_history(std::span<HistoryRow> rows) {
  const std::vector<SurfaceTally> tallies = history_.download(std::ssize(rows));
  const double velocity_unit = scales_of(run_.problem).velocity;
  auto tally = tallies.begin();
  for (HistoryRow& row : rows) {
    for (std::size_t i = 0; i < populations_.size(); ++i) {
      const Species& species = populations_[i].species;
      const double energy_unit = std::ldexp(
          0.5 * (species.mass * species.weight * velocity_unit) * velocity_unit, -species.weight_bits);
      for (std::size_t k = 0; k < run_.problem.surfaces.size(); ++k, ++tally) {
        const double particles = species.weight * static_cast<double>(tally->absorbed);
        row.species[i].at_surfaces.push_back(
            {.particles = particles,
             .charge = particles * species.charge,
             .energy = energy_unit * tally->square.value(populations_[i].sum_range.of(3)),
             .emitted = species.weight * static_cast<double>(tally->emitted)});
      }
    }
  }
  for (int i = 0; i < std::ssize(species_); ++i) read_weight_history(i, rows);
}

void ParticleBoundaries::read_weight_history(int species, std::span<HistoryRow> rows) const {
  if (species_[species].weights.size() == 0) return;
  const Population& population = populations_[species];
  const std::vector<u64> words = species_[species].weight_history.download(std::ssize(rows));
  const u64* word = words.data();
  for (HistoryRow& row : rows) {
    for (HistoryRow::AtSurface& own : row.species[species].at_surfaces) {
      own.particles = population.real_particles({word[0], word[1]});
      own.charge = own.particles * population.species.charge;
      own.emitted = population.real_particles({word[2], word[3]});
      word += sizeof(WeightTally) / 8;
    }
  }
}

}  // namespace tonks
