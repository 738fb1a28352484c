#include "kernels/surfaces/surfaces.hpp"

#include <utility>

#include "core/scales.hpp"
#include "kernels/deposit.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

struct FinishMove {
  Flight flight;
  const u32* leavers;

  TONKS_HOST_DEVICE void operator()(i64 k) const { flight.finish_move(leavers[k]); }
};

struct EmitSecondaries {
  Flight flight;
  const Impact* impacts;
  int emission;
  RandomStream random;
  double thermal_speed;
  i64 first;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const Impact& impact = impacts[k];
    for (i64 child = 0; impact.emission == emission && child < impact.count; ++child) {
      const std::array<u64, 6> words = random.words(impact.seed + child);
      const Vec3<double> u = emitted_velocity(
          impact.hit.normal, {{thermal_speed, thermal_speed, thermal_speed}}, {},
          {to_uniform(words[0]), to_uniform(words[1]), to_uniform(words[2]), to_uniform(words[3])});
      flight.launch(first + impact.first + child, words[4], 0, impact.hit, u, impact.left);
    }
  }
};

double thermal_speed_of(const Problem& problem, int species, double temperature) {
  return std::sqrt(temperature / problem.species[species].mass) / scales_of(problem).velocity;
}

}  // namespace

Surfaces::Surfaces(Device& device, const Problem& problem, const std::vector<Population>& populations)
    : device_(device),
      problem_(problem),

      formulas_(device) {
  for (int species = 0; species < std::ssize(populations); ++species) {
    std::vector<Rule> rules(problem.surfaces.size());
    for (int surface = 0; surface < std::ssize(rules); ++surface) rules[surface] = rule_of(species, surface);
    std::vector<Bins> histograms;
    for (std::size_t i = 0; i < problem.output.histograms.size(); ++i) {
      if (u64* counts = populations[species].impacts[i].data())
        histograms.emplace_back(problem.output.histograms[i], counts);
    }
    const bool emits =
        std::any_of(rules.begin(), rules.end(), [](const Rule& rule) { return rule.emission >= 0; });
    species_.push_back(
        {{device, rules}, {device, histograms}, {}, {device, emits ? 1 + std::ssize(problem.emissions) : 0}});
  }
}

Rule Surfaces::rule_of(int species, int surface) {
  const Surface& own = problem_.surfaces[surface];
  Rule rule{own.contacts[species], thermal_speed_of(problem_, species, own.temperatures[species]),
            own.material == Material::dielectric};
  for (int i = 0; i < std::ssize(problem_.emissions); ++i) {
    const Emission& emission = problem_.emissions[i];
    if (emission.species != species ||
        std::count(emission.surfaces.begin(), emission.surfaces.end(), surface) == 0)
      continue;
    rule.elastic = emission.elastic;
    if (emission.emits < 0) continue;
    rule.emission = i;
    rule.yield = formulas_.add(emission.yield);
    rule.vaughan = emission.vaughan.value_or(Vaughan{});
    rule.weight_ratio = problem_.species[species].weight / problem_.species[emission.emits].weight;
  }
  return rule;
}

Flight Surfaces::flight(const Population& population, int species, i64 step) const {
  const Grid& grid = problem_.grid;
  const Scales scales = scales_of(problem_);
  std::array<int, 6> walls{};
  for (int i = 0; i < std::ssize(problem_.surfaces); ++i) {
    if (!problem_.surfaces[i].is_object()) walls[problem_.surfaces[i].side] = i;
  }
  const auto cells_per_velocity = [&](int axis) {
    return axis < grid.dimensions ? population.species.subcycle * scales.length / grid.spacing(axis) : 0;
  };
  const OfSpecies& own = species_[species];
  return {.particles = population.particles.view(),
          .dynamics = population.dynamics,
          .shapes = population.shapes,
          .walls = walls,
          .rules = own.rules.data(),
          .accounts = population.accounts.data(),
          .stuck = population.stuck.data(),
          .square_range = population.tally_range.of(3),
          .histograms = own.histograms.data(),
          .histogram_count = static_cast<int>(own.histograms.size()),
          .cells_per_velocity = make_vec<3>(cells_per_velocity),
          .velocity_unit = scales.velocity,
          .mass = population.species.mass,
          .random = {problem_.numerics.seed, population.species.name, Purpose::impact},
          .step = step,
          .moves = population.moves,
          .impacts = nullptr,
          .births = own.births.data()};
}

void Surfaces::meet(Population& population, int species, i64 step) {
  OfSpecies& own = species_[species];
  FinishMove body{flight(population, species, step), population.order.scratch()};
  if (own.births.size() > 0) {
    const auto leavers = static_cast<i64>(population.leavers.download()[0]);
    if (leavers == 0) return;
    if (leavers > own.impacts.size()) own.impacts = Buffer<Impact>(device_, leavers + leavers / 2);
    own.births.fill(0);
    own.pending = true;
    body.flight.impacts = own.impacts.data();
  }
  for_each_counted(device_, population.leavers.data(), population.particles.count(), body);
  deposit_leavers(population);
}

void Surfaces::emit_secondaries(std::vector<Population>& populations, i64 step) {
  for (OfSpecies& own : species_) {
    if (!std::exchange(own.pending, false)) continue;
    const std::vector<u64> births = own.births.download();
    for (int i = 0; i < std::ssize(problem_.emissions); ++i) {
      if (births[1 + i] == 0) continue;
      const Emission& emission = problem_.emissions[i];
      Population& target = populations[emission.emits];
      const i64 first = target.add(static_cast<i64>(births[1 + i]));
      for_each(device_, static_cast<i64>(births[0]),
               EmitSecondaries{flight(target, emission.emits, step),
                               own.impacts.data(),
                               i,
                               {problem_.numerics.seed, "emission." + emission.name, Purpose::birth},
                               thermal_speed_of(problem_, emission.emits, emission.temperature),
                               first});
      deposit_from(target, first);
    }
  }
}

}  // namespace tonks
