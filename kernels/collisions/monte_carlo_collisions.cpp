#include "kernels/collisions/monte_carlo_collisions.hpp"

#include <limits>
#include <utility>

#include "core/problem/scales.hpp"
#include "kernels/collisions/for_each_candidate.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {
namespace {

struct Collide : MccPass {
  TONKS_HOST_DEVICE void operator()(i64 i) const {
    settle(i, mcc(particles, i, step, product_buffers.data(), ionizations));
  }
};

struct CountProducts : MccPass {
  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (is_candidate(i)) mcc.count_products(particles, i, step, product_buffers.data());
  }
};

/// The name in a checkpoint of the tally of each process that has one.
std::vector<std::string> process_tally_names(const Problem& problem) {
  std::vector<std::string> names;
  if (!problem.output.history.processes) return names;
  for (const Collisions& one : problem.collisions) {
    for (const Process& process : one.processes) names.push_back(one.key() + "/processes/" + process.name);
  }
  return names;
}

i64 event_words(const Problem& problem) {
  return problem.has_weights() ? std::ssize(problem.collisions) * MccKernel::kKinds * 2 : 0;
}

void serialize_counts(Archive& archive, const std::string& group, CollisionCounts& counts) {
  std::vector<std::pair<std::string, u64*>> counters;
  counters.reserve(kCollisionKindNames.size() + 2);
  for (const auto& [kind, name] : kCollisionKindNames)
    counters.emplace_back(name, &counts.events[static_cast<int>(kind)]);
  counters.insert(counters.end(), {{"past_table", &counts.past_table}, {"capped", &counts.capped}});
  if (archive.version() > 1) {
    // If the checkpoint lacks a kind of collision, the count of that kind stays 0.
    for (const auto& [name, counter] : counters)
      archive.serialize((group + "counts/").append(name), *counter, false);
    return;
  }
  constexpr std::array kFormat1{"elastic",  "excitation",      "ionization", "attachment", "isotropic",
                                "backward", "charge_exchange", "past_table", "capped"};
  std::array<u64, kFormat1.size()> words{};
  archive.serialize(group + "counts", words.data(), words.size());
  for (const auto& [name, counter] : counters) {
    const auto* place = std::find(kFormat1.begin(), kFormat1.end(), name);
    if (place != kFormat1.end()) *counter = words[place - kFormat1.begin()];
  }
}

}  // namespace

MonteCarloCollisions::MonteCarloCollisions(const RunContext& run, std::vector<Population>& populations,
                                           const GasDensities& gases, const EventGrid& events)
    : run_(run),
      populations_(populations),
      gases_(gases),
      events_(events),
      formulas_(run.device),
      counts_(run.device, std::ssize(run.problem.collisions)),
      history_(run.device, counts_.size()),
      event_weights_(run.device, event_words(run.problem)),
      weight_history_(run.device, event_weights_.size()),
      counted_(run.device, kMaxProducts),
      process_tallies_(run, std::ssize(process_tally_names(run.problem))),
      tables_(run.problem.collisions.size()) {
  event_weights_.clear();
  counts_.clear();
  for (int species = 0; species < std::ssize(populations); ++species) add_species(species);
}

i64 MonteCarloCollisions::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  i64 total = RowBuffer<CollisionCounts>::bytes(std::ssize(problem.collisions)) +
              RowBuffer<u64>::bytes(event_words(problem)) +
              ProcessTallies::bytes(std::ssize(process_tally_names(problem))) + product_room_bytes(run);
  for (const Collisions& one : problem.collisions)
    total += std::ssize(CrossSectionTable::edges_of(one.processes)) * (8 + 16 * std::ssize(one.processes));
  return total;
}

void MonteCarloCollisions::add_species(int species) {
  const Problem& problem = run_.problem;
  OfSpecies own{.species = species,
                .gases = {},
                .mcc = {.grid = problem.grid,
                        .gases = {},
                        .gas_count = {},
                        .rule = problem.numerics.collision_rule,
                        .hash_threshold = {},
                        .peak = {},
                        .inverse_c_squared = scaled_inverse_c_squared(problem),
                        .random = {problem.numerics.seed, problem.species[species].name, Purpose::collision},
                        .null_factor = {},
                        .counts = counts_.data(),
                        .event_weights = as_weight_sums(event_weights_.data()),
                        .has_meters = problem.output.cycle > 0},
                .bounds = {problem, species}};
  for (int i = 0; i < std::ssize(problem.collisions); ++i) {
    const Collisions& collisions = problem.collisions[i];
    if (collisions.species != species) continue;
    GasView& view = own.views.emplace_back(gas_view(i, own.bounds.products()));
    if (const u64* block = events_.block(collisions.key())) {
      own.ionizations = events_.counts().data();
      view.ionization_offset = block - own.ionizations;
    }
    if (!own.extended && extended_feature_of(problem, collisions) != nullptr)
      own.extended.emplace(populations_, species, gases_, events_, process_tallies_);
  }
  if (own.views.empty()) return;
  own.gases = Buffer<GasView>(run_.device, std::ssize(own.views));
  own.mcc.gases = own.gases.data();
  own.mcc.gas_count = static_cast<int>(own.views.size());
  set_peaks(species_.emplace_back(std::move(own)));
}

void MonteCarloCollisions::set_peaks(OfSpecies& own) const {
  const Problem& problem = run_.problem;
  const double interval = problem.push_interval(problem.species[own.species]);
  double total = 0;
  for (GasView& view : own.views) {
    const Collisions& collisions = problem.collisions[view.set];
    const double frequency = problem.gases[collisions.gas].changes_density()
                                 ? gases_.peak_density(collisions.gas) * collisions.peak_rate
                                 : collisions.peak_frequency;
    view.peak = frequency * interval;
    total += frequency;
  }
  run_.device.transfer(own.gases.data(), own.views.data(), own.views.size() * sizeof(GasView));
  const double peak = own.mcc.peak = total * interval;
  const double probability = -std::expm1(-peak);
  own.mcc.hash_threshold = static_cast<u32>(std::min(std::ldexp(probability, 32), 0x1p32 - 1));
  own.mcc.null_factor = (own.mcc.hash_threshold + 1.0) * 0x1p-32 * (peak > 0 ? peak / probability : 1);
  own.bounds.set_peak(peak);
}

GasView MonteCarloCollisions::gas_view(int index, const std::vector<int>& products) {
  const Collisions& collisions = run_.problem.collisions[index];
  const Species& species = run_.problem.species[collisions.species];
  std::vector<ProcessView> processes;
  for (const Process& process : collisions.processes) {
    ProcessView& process_view =
        processes.emplace_back(ProcessView{process.kind, process.loss, process.sharing, -1, 0});
    process_view.loss_meter = populations_[collisions.species].meter(
        process_flow(run_.problem, index, static_cast<int>(processes.size()) - 1));
    if (process.product < 0 || frees_electron(process.kind, collisions.of_electrons)) continue;
    process_view.product_meter = populations_[process.product].meter(kBirthFlow);
    process_view.product_buffer =
        static_cast<int>(std::find(products.begin(), products.end(), process.product) - products.begin());
    process_view.weight_ratio = species.weight / run_.problem.species[process.product].weight;
  }
  const Tables& kept =
      tables_[index] = {{run_.device, CrossSectionTable(collisions.processes)}, {run_.device, processes}};

  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const Gas& gas = run_.problem.gases[collisions.gas];
  const double velocity = scales_of(run_.problem).velocity;
  // ExtendedMccKernel supplies a density that changes, and a temperature that varies.
  const bool has_profile = !gas.density.is_constant() && !gas.changes_density();
  const double temperature = gas.peak_temperature;
  const double resting_square = temperature == 0          ? 0
                                : collisions.of_electrons ? 2 * kRestingEnergy * temperature / species.mass
                                                          : kEndless;
  return {.table = kept.cross_sections.view(),
          .processes = kept.processes.data(),
          .density = has_profile ? formulas_.add(gas.density) : FormulaView{},
          .frequency_factor =
              velocity * run_.problem.push_interval(species) * (gas.is_uniform() ? gas.density({}) : 1),
          .thermal_speed = std::sqrt(temperature / gas.mass) / velocity,
          .resting_square = resting_square / (velocity * velocity),
          .electronvolts_per_square = 0.5 * collisions.energy_mass * velocity * velocity / kElementaryCharge,
          .speed_per_root = std::sqrt(2 * kElementaryCharge / collisions.energy_mass) / velocity,
          .mass_fraction = species.mass / (species.mass + gas.mass),
          .table_end = collisions.shortest() != nullptr ? collisions.shortest()->cross_section.energies.back()
                                                        : kEndless,
          .peak = {},
          .set = index};
}

void MonteCarloCollisions::begin_step() {
  if (std::exchange(gas_updates_, gases_.updates()) == gases_.updates()) return;
  for (OfSpecies& own : species_) {
    if (own.extended) set_peaks(own);
  }
}

std::vector<i64> MonteCarloCollisions::most_products(const OfSpecies& own, i64 step) {
  const Population& population = populations_[own.species];
  const ProductBounds& bounds = own.bounds;
  std::vector<i64> most(bounds.products().size());
  if (!bounds.is_wasteful(population.most_alive())) {
    for (std::size_t k = 0; k < most.size(); ++k)
      most[k] = bounds.most_candidates(population.most_alive()) * bounds.per_collision(k);
    return most;
  }
  CountProducts body{{.mcc = own.mcc,
                      .particles = population.bounded_view(),
                      .step = step,
                      .product_buffers = {},
                      .charges = {},
                      .depositor = population.depositor()}};
  for (std::size_t k = 0; k < most.size(); ++k) body.product_buffers[k].next = counted_.data() + k;
  counted_.clear();
  own.extended ? own.extended->count_products(body)
               : for_each_counted(run_.device, &population.slot_counter.counts()->at_start,
                                  population.most_slots(), body);
  std::ranges::copy(counted_.download(std::ssize(most)), most.begin());
  return most;
}

void MonteCarloCollisions::collide(int species, i64 step) {
  const auto own = std::ranges::find(species_, species, &OfSpecies::species);
  Population& population = populations_[species];
  if (own == species_.end() || !population.species.ends_subcycle(step)) return;
  const std::vector<i64> most = most_products(*own, step);
  DeviceCounts* counts = population.slot_counter.counts();
  Collide body{{.mcc = own->mcc,
                .particles = {},
                .step = step,
                .product_buffers = {},
                .charges = {},
                .depositor = population.depositor(),
                .lost = &counts->lost,
                .ionizations = own->ionizations}};
  for (std::size_t k = 0; k < most.size(); ++k) {
    Population& product = populations_[own->bounds.products()[k]];
    body.product_buffers[k] = product.make_room(most[k]);
    body.charges[k] = product.charge_target();
  }
  body.particles = population.bounded_view();
  own->extended ? own->extended->collide(body) : for_each_candidate(run_.device, &counts->at_start, body);
}

std::optional<std::string> MonteCarloCollisions::persistent_obstacle(const Problem& problem) {
  for (const Collisions& one : problem.collisions) {
    const Species& species = problem.species[one.species];
    if (const char* feature = extended_feature_of(problem, one))
      return std::string("the deck has ") + feature;
    if (one.has(CollisionKind::ionization) && species.subcycle > 1)
      return "'" + species.name + "' ionize and are sub-cycled";
  }
  return std::nullopt;
}

void MonteCarloCollisions::serialize(Archive& archive, i64 /*step*/) {
  process_tallies_.serialize(archive, process_tally_names(run_.problem));
  std::vector<CollisionCounts> counts = this->counts();
  std::vector<WeightSum> weights(event_weights_.size() / 2);
  if (!weights.empty())
    run_.device.transfer(weights.data(), event_weights_.data(), 8 * event_weights_.size());
  run_.ranks.sum(weights);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::string group = run_.problem.collisions[i].key() + "/";
    serialize_counts(archive, group, counts[i]);
    for (const auto& [kind, name] : kCollisionKindNames) {
      if (!weights.empty())
        archive.serialize(group + "weights/" + name, weights[i * MccKernel::kKinds + static_cast<int>(kind)],
                          false);
    }
  }
  // The first rank keeps the totals, and the other ranks continue from 0.
  counts_.clear();
  event_weights_.clear();
  if (run_.ranks.is_first() && !weights.empty())
    run_.device.transfer(event_weights_.data(), weights.data(), 8 * event_weights_.size());
  if (run_.ranks.is_first() && !counts.empty())
    run_.device.transfer(counts_.data(), counts.data(), counts.size() * sizeof(CollisionCounts));
}

std::vector<CollisionCounts> MonteCarloCollisions::counts() const {
  std::vector<CollisionCounts> all = counts_.download();
  run_.ranks.sum(all);
  return all;
}

void MonteCarloCollisions::read_history(std::span<HistoryRow> rows) {
  std::vector<CollisionCounts> counts = history_.download(std::ssize(rows));
  run_.ranks.sum(counts);
  const i64 sets = counts_.size();
  std::vector<u64> words = weight_history_.download(std::ssize(rows));
  run_.ranks.sum(words);
  for (i64 k = 0; k < std::ssize(counts); ++k) {
    const Population& population = populations_[run_.problem.collisions[k % sets].species];
    rows[k / sets].collisions.push_back(counts[k]);
    auto& events = rows[k / sets].events.emplace_back();
    for (int kind = 0; kind < MccKernel::kKinds; ++kind) {
      const i64 word = 2 * (k * MccKernel::kKinds + kind);
      events[kind] = population.species.weighted
                         ? population.real_particles({words[word], words[word + 1]})
                         : population.species.weight * static_cast<double>(counts[k].events[kind]);
    }
  }
  const std::vector<ProcessTally> tallies = process_tallies_.read(std::ssize(rows));
  auto tally = tallies.begin();
  for (std::size_t row = 0; tally != tallies.end(); ++row) {
    for (const Collisions& one : run_.problem.collisions) {
      for (std::size_t k = 0; k < one.processes.size(); ++k)
        rows[row].processes.push_back(ProcessTallies::in_si(*tally++, populations_[one.species]));
    }
  }
}

}  // namespace tonks
