#include "kernels/collisions/monte_carlo_collisions.hpp"

#include <limits>
#include <utility>

#include "core/problem/scales.hpp"
#include "kernels/backend/for_each_chosen.hpp"
#include "kernels/collisions/ionization_layout.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {
namespace {

template <class Word>
struct IsCandidate {
  const Word* ids;
  NullCollisionTest null_collision_test;

  TONKS_HOST_DEVICE bool operator()(i64 i) const { return null_collision_test(static_cast<u32>(ids[i])); }
};

struct Collide {
  MccKernel mcc;
  ParticleView particles;
  i64 step;
  std::array<BirthSlots, kMaxProducts> product_buffers;
  std::array<ChargeTarget, kMaxProducts> charges;
  Depositor depositor;
  u64* lost;
  u64* ionizations;

  void prefetch(i64 i) const {
    for (int axis = 0; axis < 3; ++axis) __builtin_prefetch(particles.velocity(axis).from(i).data);
    __builtin_prefetch(
        particles.real(particles.has(Attribute::id_high) ? Attribute::id_high : Attribute::id).from(i).data);
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const CollisionOutcome outcome = mcc(particles, i, step, product_buffers.data(), ionizations);
    if (outcome.removed) atomic_add(*lost, 1);
    // All products are at the position of the projectile.
    TONKS_NO_UNROLL
    for (const bool ions : {false, true}) {
      const int count = ions ? outcome.ions : int{outcome.ejected} - int{outcome.removed};
      if (count != 0) depositor(particles, i, charges[ions ? outcome.product_buffer : 0], count);
    }
  }
};

struct CountProducts : Collide {
  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (mcc.null_collision_test(step)(static_cast<u32>(particles.id(i))))
      mcc.count_products(particles, i, step, product_buffers.data());
  }
};

void for_each_candidate(Device& device, const u64* count, const Collide& body) {
  const ParticleView& particles = body.particles;
  const NullCollisionTest test = body.mcc.null_collision_test(body.step);
  const void* ids = particles.column(Attribute::id);
  if (particles.precision == Precision::float32)
    return for_each_chosen(device, count, particles.count,
                           IsCandidate<u32>{static_cast<const u32*>(ids), test}, body);
  for_each_chosen(device, count, particles.count, IsCandidate<u64>{static_cast<const u64*>(ids), test}, body);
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

MonteCarloCollisions::MonteCarloCollisions(const RunContext& run, std::vector<Population>& populations)
    : run_(run),
      populations_(populations),
      formulas_(run.device),
      counts_(run.device, std::ssize(run.problem.collisions)),
      history_(run.device, counts_.size()),
      event_weights_(run.device, event_words(run.problem)),
      weight_history_(run.device, event_weights_.size()),
      counted_(run.device, kMaxProducts),
      ionizations_(run.device, IonizationLayout(run.problem).size()),
      tables_(run.problem.collisions.size()) {
  ionizations_.clear();
  event_weights_.clear();
  counts_.clear();
  for (int species = 0; species < std::ssize(populations); ++species) add_species(species);
}

i64 MonteCarloCollisions::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  i64 total = RowBuffer<CollisionCounts>::bytes(std::ssize(problem.collisions)) +
              RowBuffer<u64>::bytes(event_words(problem)) + 8 * IonizationLayout(problem).size() +
              product_room_bytes(run);
  for (const Collisions& one : problem.collisions)
    total += std::ssize(CrossSectionTable::edges_of(one.processes)) * (8 + 16 * std::ssize(one.processes));
  return total;
}

void MonteCarloCollisions::add_species(int species) {
  const double peak = run_.problem.peak_collisions_per_push(species);
  const double probability = -std::expm1(-peak);
  const auto hash_threshold = static_cast<u32>(std::min(std::ldexp(probability, 32), 0x1p32 - 1));
  const double velocity = scales_of(run_.problem).velocity;
  OfSpecies own{
      .species = species,
      .mcc = {.grid = run_.problem.grid,
              .rule = run_.problem.numerics.collision_rule,
              .hash_threshold = hash_threshold,
              .peak = peak,
              .inverse_c_squared = run_.problem.numerics.inverse_c_squared() * velocity * velocity,
              .random = {run_.problem.numerics.seed, run_.problem.species[species].name, Purpose::collision},
              .null_factor = (hash_threshold + 1.0) * 0x1p-32 * (peak > 0 ? peak / probability : 1),
              .counts = counts_.data(),
              .event_weights = as_weight_sums(event_weights_.data())},
      .bounds = {run_.problem, species}};
  std::vector<GasView> gases;
  for (int i = 0; i < std::ssize(run_.problem.collisions); ++i) {
    if (run_.problem.collisions[i].species == species) gases.push_back(gas_view(i, own.bounds.products()));
  }
  if (gases.empty()) return;
  own.gases = Buffer<GasView>(run_.device, gases);
  own.mcc.gases = own.gases.data();
  own.mcc.gas_count = static_cast<int>(gases.size());
  species_.push_back(std::move(own));
}

GasView MonteCarloCollisions::gas_view(int index, const std::vector<int>& products) {
  const Collisions& collisions = run_.problem.collisions[index];
  const Species& species = run_.problem.species[collisions.species];
  std::vector<ProcessView> processes;
  for (const Process& process : collisions.processes) {
    ProcessView& process_view =
        processes.emplace_back(ProcessView{process.kind, process.loss, process.sharing, -1, 0});
    if (process.product < 0) continue;
    process_view.product_buffer =
        static_cast<int>(std::find(products.begin(), products.end(), process.product) - products.begin());
    process_view.weight_ratio = species.weight / run_.problem.species[process.product].weight;
  }
  const CrossSectionTable table(collisions.processes);
  const IonizationLayout layout(run_.problem);
  const Tables& kept = tables_[index] = {.edges = {run_.device, table.edges},
                                         .lines = {run_.device, table.lines},
                                         .guide = {run_.device, table.guide},
                                         .upper_bounds = {run_.device, table.upper_bounds},
                                         .processes = {run_.device, processes},
                                         .ionization_offset = layout.offset(index),
                                         .ionization_size = layout.size(index)};

  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const Gas& gas = run_.problem.gases[collisions.gas];
  const double velocity = scales_of(run_.problem).velocity;
  const bool uniform = gas.density.is_constant();
  // Above an electron energy of 100 kT, the energy gain from the motion of the atoms is less than 2 % of the
  // recoil loss. So the atoms are treated as at rest.
  const double resting_square = gas.temperature == 0      ? 0
                                : collisions.of_electrons ? 200 * gas.temperature / species.mass
                                                          : kEndless;
  return {
      .table = {kept.edges.data(), kept.lines.data(), kept.guide.data(), kept.upper_bounds.data(),
                table.processes},
      .processes = kept.processes.data(),
      .density = uniform ? FormulaView{} : formulas_.add(gas.density),
      .frequency_factor = velocity * run_.problem.push_interval(species) * (uniform ? gas.density({}) : 1),
      .thermal_speed = std::sqrt(gas.temperature / gas.mass) / velocity,
      .resting_square = resting_square / (velocity * velocity),
      .electronvolts_per_square = 0.5 * collisions.energy_mass * velocity * velocity / kElementaryCharge,
      .speed_per_root = std::sqrt(2 * kElementaryCharge / collisions.energy_mass) / velocity,
      .mass_fraction = species.mass / (species.mass + gas.mass),
      .table_end =
          collisions.shortest() != nullptr ? collisions.shortest()->cross_section.energies.back() : kEndless,
      .peak = collisions.peak_frequency * run_.problem.push_interval(species),
      .set = index,
      .ionization_offset = kept.ionization_offset};
}

void MonteCarloCollisions::sum_ionizations() {
  for (Tables& tables : tables_) {
    if (!std::exchange(tables.summed, true))
      sum_over_ranks(run_, ionizations_.data() + tables.ionization_offset, tables.ionization_size);
  }
}

void MonteCarloCollisions::begin_step(i64 step) {
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    Tables& tables = tables_[i];
    if (!run_.problem.species[run_.problem.collisions[i].species].ends_subcycle(step) ||
        tables.ionization_size == 0)
      continue;
    run_.device.fill(ionizations_.data() + tables.ionization_offset, tables.ionization_size, u64{0});
    tables.summed = false;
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
                      .depositor = population.depositor()}};
  for (std::size_t k = 0; k < most.size(); ++k) body.product_buffers[k].next = counted_.data() + k;
  counted_.clear();
  for_each_counted(run_.device, &population.slot_counter.counts()->at_start, population.most_slots(), body);
  std::ranges::copy(counted_.download(std::ssize(most)), most.begin());
  return most;
}

void MonteCarloCollisions::collide(int species, i64 step) {
  const auto own = std::ranges::find(species_, species, &OfSpecies::species);
  Population& population = populations_[species];
  if (own == species_.end() || !population.species.ends_subcycle(step)) return;
  const std::vector<i64> most = most_products(*own, step);
  DeviceCounts* counts = population.slot_counter.counts();
  Collide body{.mcc = own->mcc,
               .step = step,
               .depositor = population.depositor(),
               .lost = &counts->lost,
               .ionizations = ionizations_.data()};
  for (std::size_t k = 0; k < most.size(); ++k) {
    Population& product = populations_[own->bounds.products()[k]];
    body.product_buffers[k] = product.make_room(most[k]);
    body.charges[k] = product.charge_target();
  }
  body.particles = population.bounded_view();
  for_each_candidate(run_.device, &counts->at_start, body);
}

std::optional<std::string> MonteCarloCollisions::persistent_obstacle(const Problem& problem) {
  for (const Collisions& one : problem.collisions) {
    const Species& species = problem.species[one.species];
    if (one.has(CollisionKind::ionization) && species.subcycle > 1)
      return "'" + species.name + "' ionize and are sub-cycled";
  }
  return std::nullopt;
}

void MonteCarloCollisions::serialize(Archive& archive, i64 /*step*/) {
  sum_ionizations();
  std::vector<CollisionCounts> counts = counts_.download();
  run_.ranks.sum(counts);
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
    tonks::serialize(archive, group + "ionizations", run_.device, Element::bits64,
                     ionizations_.data() + tables_[i].ionization_offset, tables_[i].ionization_size, false);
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
}

}  // namespace tonks
