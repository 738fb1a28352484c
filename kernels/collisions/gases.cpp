#include "kernels/collisions/gases.hpp"

#include <limits>
#include <stdexcept>
#include <utility>

#include "core/scales.hpp"
#include "kernels/deposit.hpp"
#include "kernels/for_each_chosen.hpp"
#include "kernels/ranks/pool.hpp"

namespace tonks {
namespace {

template <class Word>
struct IsCandidate {
  const Word* ids;
  Candidacy candidacy;

  TONKS_HOST_DEVICE bool operator()(i64 i) const { return candidacy(static_cast<u32>(ids[i])); }
};

struct Collide {
  Collider collider;
  ParticleView particles;
  i64 step;
  std::array<Nursery, kMostProducts> nurseries;
  u32* gone;
  u64* gone_count;

  void prefetch(i64 i) const {
    for (int axis = 0; axis < 3; ++axis) __builtin_prefetch(particles.velocity(axis).from(i).data);
    __builtin_prefetch(
        RealView{particles.ids[1] != nullptr ? particles.ids[1] : particles.ids[0], particles.precision}
            .from(i)
            .data);
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (collider(particles, i, step, nurseries.data(), true))
      gone[atomic_add(*gone_count, 1)] = static_cast<u32>(i);
  }
};

i64 ionization_nodes(const Problem& problem, const Collisions& collisions) {
  return problem.output.has(Moment::ionization_rate) && collisions.has(Reaction::ionization)
             ? problem.grid.nodes().count()
             : 0;
}

}  // namespace

void refuse_excess_births(i64 step) {
  throw std::runtime_error("by step " + std::to_string(step) +
                           " collisions made more particles than chance allows. Try another numerics.seed.");
}

Gases::Gases(Device& device, const Problem& problem)
    : device_(device),
      problem_(problem),
      formulas_(device),
      counts_(device, std::ssize(problem.collisions)),
      changes_(device, problem.collisions.empty() ? 0 : 2 * std::ssize(problem.species)),
      tables_(problem.collisions.size()) {
  counts_.clear();
  changes_.clear();
  for (int species = 0; species < std::ssize(problem.species); ++species) add_species(species);
}

i64 Gases::bytes(const Problem& problem) {
  i64 total = 0;
  for (const Collisions& one : problem.collisions) {
    total += 8 * ionization_nodes(problem, one) +
             std::ssize(CrossSectionTable::edges_of(one.processes)) * (8 + 16 * std::ssize(one.processes));
  }
  return total;
}

void Gases::add_species(int species) {
  const double peak = problem_.peak_collisions_per_move(species);
  const double probability = -std::expm1(-peak);
  const auto highest = static_cast<u32>(std::min(std::ldexp(probability, 32), 0x1p32 - 1));
  const double velocity = scales_of(problem_).velocity;
  OfSpecies own{
      .species = species,
      .collider = {.grid = problem_.grid,
                   .rule = problem_.numerics.collision_rule,
                   .highest = highest,
                   .peak = peak,
                   .inverse_light_square = problem_.numerics.inverse_light_square() * velocity * velocity,
                   .random = {problem_.numerics.seed, problem_.species[species].name, Purpose::collision},
                   .null_factor = (highest + 1.0) * 0x1p-32 * (peak > 0 ? peak / probability : 1)},
      .products = problem_.products_of(species)};
  own.most_births.resize(own.products.size());
  std::vector<Target> targets;
  for (int i = 0; i < std::ssize(problem_.collisions); ++i) {
    if (problem_.collisions[i].species == species) targets.push_back(target_of(i, own));
  }
  if (targets.empty()) return;
  own.targets = Buffer<Target>(device_, targets);
  own.collider.targets = own.targets.data();
  own.collider.target_count = static_cast<int>(targets.size());
  species_.push_back(std::move(own));
}

Target Gases::target_of(int index, OfSpecies& own) {
  const Collisions& collisions = problem_.collisions[index];
  const Species& species = problem_.species[collisions.species];
  std::vector<Channel> channels;
  for (const Process& process : collisions.processes) {
    Channel& channel = channels.emplace_back(Channel{process.reaction, process.loss, process.sharing, -1, 0});
    if (process.reaction == Reaction::ionization) own.most_births[0] = 1;
    if (process.product < 0) continue;
    channel.nursery = static_cast<int>(std::find(own.products.begin(), own.products.end(), process.product) -
                                       own.products.begin());
    channel.weight_ratio = species.weight / problem_.species[process.product].weight;
    int& most = own.most_births[channel.nursery];
    most = std::max(most, static_cast<int>(std::ceil(channel.weight_ratio)));
  }
  const CrossSectionTable table(collisions.processes);
  Tables& kept = tables_[index] = {{device_, table.edges}, {device_, table.lines},
                                   {device_, table.guide}, {device_, table.ceilings},
                                   {device_, channels},    {device_, ionization_nodes(problem_, collisions)}};
  kept.ionizations.clear();

  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const Gas& gas = problem_.gases[collisions.gas];
  const double velocity = scales_of(problem_).velocity;
  const bool uniform = gas.density.is_constant();
  // Above 100 kT the atoms' motion gives an electron back under 2 % of what their recoil takes.
  const double resting_square = gas.temperature == 0      ? 0
                                : collisions.of_electrons ? 200 * gas.temperature / species.mass
                                                          : kEndless;
  return {.table = {kept.edges.data(), kept.lines.data(), kept.guide.data(), kept.ceilings.data(),
                    table.processes},
          .channels = kept.channels.data(),
          .density = uniform ? FormulaView{} : formulas_.add(gas.density),
          .reach = velocity * problem_.time_of_move(species) * (uniform ? gas.density({}) : 1),
          .thermal_speed = std::sqrt(gas.temperature / gas.mass) / velocity,
          .resting_square = resting_square / (velocity * velocity),
          .electronvolts_per_square = 0.5 * collisions.energy_mass * velocity * velocity / kElementaryCharge,
          .speed_per_root = std::sqrt(2 * kElementaryCharge / collisions.energy_mass) / velocity,
          .recoil = species.mass / (species.mass + gas.mass),
          .table_end = collisions.shortest() != nullptr ? collisions.shortest()->cross_section.energies.back()
                                                        : kEndless,
          .counts = counts_.data() + index,
          .ionizations = kept.ionizations.data()};
}

std::vector<i64> Gases::make_room(std::vector<Population>& populations,
                                  const std::vector<const OfSpecies*>& due) const {
  std::vector<i64> room(populations.size());
  for (const OfSpecies* own : due) {
    const i64 candidates = own->collider.most_candidates(populations[own->species].particles.count());
    for (std::size_t k = 0; k < own->products.size(); ++k)
      room[own->products[k]] += candidates * own->most_births[k];
  }
  for (std::size_t i = 0; i < room.size(); ++i) populations[i].reserve(room[i]);
  return room;
}

void Gases::forget_ionizations(int collisions) const {
  const Buffer<u64>& shares = ionizations(collisions);
  if (shares.size() > 0) device_.fill(shares.data(), shares.size(), u64{0});
}

void Gases::sum_ionizations() {
  for (Tables& tables : tables_) {
    if (!std::exchange(tables.summed, true)) sum_over_ranks(device_, tables.ionizations);
  }
}

void Gases::launch(const OfSpecies& own, const std::vector<Population>& populations,
                   const std::vector<i64>& room, i64 step) {
  for (int i = 0; i < std::ssize(tables_); ++i) {
    if (problem_.collisions[i].species != own.species) continue;
    forget_ionizations(i);
    tables_[i].summed = false;
  }
  const Population& population = populations[own.species];
  const ParticleView particles = population.particles.view();
  Collide body{
      own.collider, particles, step, {}, population.order.scratch(), changes_.data() + 2 * own.species + 1};
  for (std::size_t k = 0; k < own.products.size(); ++k) {
    const int product = own.products[k];
    const Particles& others = populations[product].particles;
    body.nurseries[k] = {others.view().part(others.count(), room[product]), changes_.data() + 2 * product};
  }
  const Candidacy candidacy = own.collider.candidacy(step);
  if (particles.precision == Precision::float32)
    return for_each_chosen(device_, particles.count,
                           IsCandidate<u32>{static_cast<u32*>(particles.ids[0]), candidacy}, body);
  for_each_chosen(device_, particles.count, IsCandidate<u64>{static_cast<u64*>(particles.ids[0]), candidacy},
                  body);
}

void Gases::collide(std::vector<Population>& populations, i64 step) {
  std::vector<const OfSpecies*> due;
  bool changes = false;
  for (const OfSpecies& own : species_) {
    const Species& species = problem_.species[own.species];
    if ((step + 1) % species.subcycle != 0) continue;
    due.push_back(&own);
    changes = changes || species.loses || own.most_births[0] > 0;
  }
  const std::vector<i64> room = make_room(populations, due);
  for (const OfSpecies* own : due) launch(*own, populations, room, step);
  if (!changes) return;

  const std::vector<u64> counted = changes_.download();
  if (std::any_of(counted.begin(), counted.end(), [](u64 count) { return count > 0; })) changes_.fill(0);
  for (std::size_t i = 0; i < populations.size(); ++i) {
    Population& population = populations[i];
    const auto born = static_cast<i64>(counted[2 * i]);
    if (born > room[i]) refuse_excess_births(step);
    withdraw(population, static_cast<i64>(counted[2 * i + 1]));
    if (born > 0) deposit_from(population, population.add(born));
  }
}

}  // namespace tonks
