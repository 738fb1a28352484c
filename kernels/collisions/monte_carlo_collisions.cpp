#include "kernels/collisions/monte_carlo_collisions.hpp"

#include <limits>
#include <stdexcept>
#include <utility>

#include "core/problem/scales.hpp"
#include "kernels/backend/for_each_chosen.hpp"
#include "kernels/collisions/ionization_layout.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/push/deposit.hpp"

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
  std::array<ProductBuffer, kMaxProducts> product_buffers;
  u32* removed;
  u64* removed_count;
  u64* ionizations;

  void prefetch(i64 i) const {
    for (int axis = 0; axis < 3; ++axis) __builtin_prefetch(particles.velocity(axis).from(i).data);
    __builtin_prefetch(
        particles.real(particles.has(Attribute::id_high) ? Attribute::id_high : Attribute::id).from(i).data);
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (mcc(particles, i, step, product_buffers.data(), ionizations))
      removed[atomic_add(*removed_count, 1)] = static_cast<u32>(i);
  }
};

struct CountProducts : Collide {
  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (mcc.null_collision_test(step)(static_cast<u32>(particles.id(i))))
      mcc.count_products(particles, i, step, product_buffers.data());
  }
};

void for_each_candidate(Device& device, const Collide& body) {
  const ParticleView& particles = body.particles;
  const NullCollisionTest test = body.mcc.null_collision_test(body.step);
  const void* ids = particles.column(Attribute::id);
  if (particles.precision == Precision::float32)
    return for_each_chosen(device, particles.count, IsCandidate<u32>{static_cast<const u32*>(ids), test},
                           body);
  for_each_chosen(device, particles.count, IsCandidate<u64>{static_cast<const u64*>(ids), test}, body);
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

void throw_product_overflow() {
  throw std::runtime_error("collisions made more particles than chance allows. Try another numerics.seed.");
}

MonteCarloCollisions::MonteCarloCollisions(const RunContext& run, std::vector<Population>& populations)
    : run_(run),
      populations_(populations),
      formulas_(run.device),
      counts_(run.device, std::ssize(run.problem.collisions)),
      history_(run.device, counts_.size()),
      changes_(run.device, is_active(run.problem) ? 2 * std::ssize(populations) : 0),
      ionizations_(run.device, IonizationLayout(run.problem).size()),
      tables_(run.problem.collisions.size()) {
  ionizations_.clear();
  counts_.clear();
  changes_.clear();
  for (int species = 0; species < std::ssize(populations); ++species) add_species(species);
}

i64 MonteCarloCollisions::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  i64 total = RowBuffer<CollisionCounts>::bytes(std::ssize(problem.collisions)) +
              8 * IonizationLayout(problem).size() + product_room_bytes(run);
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
              .null_factor = (hash_threshold + 1.0) * 0x1p-32 * (peak > 0 ? peak / probability : 1)},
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
      .counts = counts_.data() + index,
      .ionization_offset = kept.ionization_offset};
}

std::vector<i64> MonteCarloCollisions::make_room(const std::vector<const OfSpecies*>& due, i64 step) {
  std::vector<i64> room(populations_.size());
  bool counts = false;
  for (const OfSpecies* own : due) {
    const ProductBounds& bounds = own->bounds;
    const std::vector<int>& products = bounds.products();
    const Particles& particles = populations_[own->species].particles;
    if (bounds.is_wasteful(particles.count())) {
      CountProducts body{{.mcc = own->mcc, .particles = particles.view(), .step = step}};
      for (std::size_t k = 0; k < products.size(); ++k)
        body.product_buffers[k].next = changes_.data() + 2 * products[k];
      for_each(run_.device, particles.count(), body);
      counts = true;
      continue;
    }
    for (std::size_t k = 0; k < products.size(); ++k)
      room[products[k]] += bounds.most_candidates(particles.count()) * bounds.per_collision(k);
  }
  const std::vector<u64> counted = counts ? take_changes() : std::vector<u64>();
  for (std::size_t i = 0; i < room.size(); ++i) {
    if (counts) room[i] += static_cast<i64>(counted[2 * i]);
    populations_[i].reserve(room[i]);
  }
  return room;
}

std::vector<u64> MonteCarloCollisions::take_changes() {
  std::vector<u64> counted = changes_.download();
  if (std::any_of(counted.begin(), counted.end(), [](u64 count) { return count > 0; })) changes_.fill(0);
  return counted;
}

void MonteCarloCollisions::sum_ionizations() {
  for (Tables& tables : tables_) {
    if (!std::exchange(tables.summed, true))
      sum_over_ranks(run_, ionizations_.data() + tables.ionization_offset, tables.ionization_size);
  }
}

void MonteCarloCollisions::launch(const OfSpecies& own, const std::vector<i64>& room, i64 step) {
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    Tables& tables = tables_[i];
    if (run_.problem.collisions[i].species != own.species || tables.ionization_size == 0) continue;
    run_.device.fill(ionizations_.data() + tables.ionization_offset, tables.ionization_size, u64{0});
    tables.summed = false;
  }
  const Population& population = populations_[own.species];
  Collide body{.mcc = own.mcc,
               .particles = population.particles.view(),
               .step = step,
               .removed = population.order.scratch(),
               .removed_count = changes_.data() + 2 * own.species + 1,
               .ionizations = ionizations_.data()};
  for (std::size_t k = 0; k < own.bounds.products().size(); ++k) {
    const int product = own.bounds.products()[k];
    const Particles& others = populations_[product].particles;
    body.product_buffers[k] = {others.view().part(others.count(), room[product]),
                               changes_.data() + 2 * product};
  }
  for_each_candidate(run_.device, body);
}

void MonteCarloCollisions::collide(i64 step) {
  std::vector<const OfSpecies*> due;
  bool changes = false;
  for (const OfSpecies& own : species_) {
    const Species& species = run_.problem.species[own.species];
    if (!species.ends_subcycle(step)) continue;
    due.push_back(&own);
    changes = changes || species.loses || own.bounds.per_collision(0) > 0;
  }
  const std::vector<i64> room = make_room(due, step);
  for (const OfSpecies* own : due) launch(*own, room, step);
  if (!changes) return;

  const std::vector<u64> counted = take_changes();
  for (std::size_t i = 0; i < populations_.size(); ++i) {
    Population& population = populations_[i];
    const auto born = static_cast<i64>(counted[2 * i]);
    if (born > room[i]) throw_product_overflow();
    withdraw(population, static_cast<i64>(counted[2 * i + 1]));
    if (born > 0) deposit_from(population, population.add(born));
  }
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
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::string group = run_.problem.collisions[i].key() + "/";
    serialize_counts(archive, group, counts[i]);
    tonks::serialize(archive, group + "ionizations", run_.device, Element::bits64,
                     ionizations_.data() + tables_[i].ionization_offset, tables_[i].ionization_size, false);
  }
  // The first rank keeps the totals, and the other ranks continue from 0.
  counts_.clear();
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
  for (i64 i = 0; i < std::ssize(rows); ++i)
    rows[i].collisions.assign(counts.begin() + i * sets, counts.begin() + (i + 1) * sets);
}

}  // namespace tonks
