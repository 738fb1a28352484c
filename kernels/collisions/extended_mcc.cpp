#include "kernels/collisions/extended_mcc.hpp"

#include <limits>

#include "core/problem/estimates.hpp"
#include "core/problem/scales.hpp"
#include "kernels/collisions/for_each_candidate.hpp"

namespace tonks {
namespace {

struct CountExtendedProducts : ExtendedMccKernel {
  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (is_candidate(i)) count_products(i);
  }
};

ExtendedProcess extended_process_of(const Problem& problem, const Collisions& collisions,
                                    const Process& process, const GasDensities& gases,
                                    const std::vector<Population>& populations) {
  ExtendedProcess own{.feed_fraction = process.feed_fraction,
                      .electron_speed = electron_speed_of(problem, process.electron_energy),
                      .anisotropic = process.anisotropic,
                      .frees_electron = frees_electron(process.kind, collisions.of_electrons)};
  const std::vector<int> buffers = problem.products_of(collisions.species);
  const auto add = [&](ExtraProduct::Role role, int species) {
    if (species < 0) return;
    own.products.at(own.product_count++) = {
        role, static_cast<int>(std::ranges::find(buffers, species) - buffers.begin()),
        problem.species[collisions.species].weight / problem.species[species].weight,
        populations[species].meter(kBirthFlow)};
  };
  if (own.frees_electron) add(ExtraProduct::Role::ion, process.product);
  add(ExtraProduct::Role::electron, process.electrons);
  for (std::size_t k = 0; k < process.feeds.size(); ++k) {
    own.fed_gases.at(k) = gases.tally(process.feeds[k], collisions.species);
    if (!process.feeds[k].is_gas) add(ExtraProduct::Role::fed, process.feeds[k].index);
  }
  if (consumes_atom(process.kind)) own.consumed_gas = gases.tally({true, collisions.gas}, collisions.species);
  return own;
}

}  // namespace

const char* extended_feature_of(const Problem& problem, const Collisions& collisions) {
  const Gas& gas = problem.gases[collisions.gas];
  if (gas.changes_density()) return "a gas that changes";
  if (!gas.temperature.is_constant()) return "a gas whose temperature varies";
  for (const Process& process : collisions.processes) {
    if (process.anisotropic) return "anisotropic scattering";
    if (!process.feeds.empty()) return "a process with 'feeds'";
    if (frees_electron(process.kind, collisions.of_electrons)) return "ions that set electrons free";
  }
  const auto is_own = [&](const RateChannel& one) { return one.owner == collisions.key() && !one.is_total; };
  return problem.output.history.processes || std::ranges::any_of(problem.output.rate_channels, is_own)
             ? "output of single processes"
             : nullptr;
}

ExtendedMcc::ExtendedMcc(const std::vector<Population>& populations, int species, const GasDensities& gases,
                         const EventGrid& events, const ProcessTallies& tallies)
    : population_(&populations[species]), formulas_(population_->run.device) {
  const Population& population = *population_;
  const Problem& problem = population.run.problem;
  const double velocity = scales_of(problem).velocity;
  std::vector<ExtendedGas> views;
  i64 next_tally = 0;
  for (const Collisions& collisions : problem.collisions) {
    const i64 first_tally = std::exchange(next_tally, next_tally + std::ssize(collisions.processes));
    if (collisions.species != species) continue;
    std::vector<ExtendedProcess> processes;
    for (int k = 0; k < std::ssize(collisions.processes); ++k) {
      ExtendedProcess& own = processes.emplace_back(
          extended_process_of(problem, collisions, collisions.processes[k], gases, populations));
      own.grid_counts = events.block(collisions.key(), k);
      own.tally = tallies.at(first_tally + k);
    }
    const Gas& gas = problem.gases[collisions.gas];
    views.push_back({.processes = processes_.emplace_back(population.run.device, processes).data(),
                     .density_on_grid = gases.density(collisions.gas),
                     .density = gas.density.uses(kTime) ? formulas_.add(gas.density) : FormulaView{},
                     .temperature = formulas_.add(gas.temperature),
                     .square_per_temperature = 1 / (gas.mass * velocity * velocity),
                     .resting_ratio = collisions.of_electrons
                                          ? 2 * kRestingEnergy * gas.mass / population.species.mass
                                          : std::numeric_limits<double>::infinity(),
                     .anisotropy = formulas_.add(collisions.anisotropy.value_or(Formula()))});
  }
  gases_ = Buffer<ExtendedGas>(population.run.device, views);
}

ExtendedMccKernel ExtendedMcc::kernel_of(const MccPass& pass) const {
  return {pass, gases_.data(), population_->run.problem.time_at(pass.step + 1), population_->sum_range.of(3),
          has_electron_mass(population_->species)};
}

void ExtendedMcc::collide(const MccPass& pass) const {
  for_each_candidate(population_->run.device, &population_->slot_counter.counts()->at_start, kernel_of(pass));
}

void ExtendedMcc::count_products(const MccPass& pass) const {
  for_each_counted(population_->run.device, &population_->slot_counter.counts()->at_start,
                   pass.particles.count, CountExtendedProducts{kernel_of(pass)});
}

}  // namespace tonks
