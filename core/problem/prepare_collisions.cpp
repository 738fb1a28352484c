// Prepares the gases, and the collisions with them.
#include <fmt/format.h>

#include "core/base/formula_algebra.hpp"
#include "core/physics/scattering.hpp"
#include "core/problem/cross_sections.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/place_text.hpp"
#include "core/problem/sample_search.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// Reports an error if the formula is negative or not finite.
double checked_peak(const Problem& problem, const Formula& formula, const std::string& key,
                    Findings& findings) {
  const SpeciesEstimate estimate = estimate_species(problem.grid, {.mass = 1, .density = formula});
  for (const BadValue& fault : estimate.faults) findings.error(key, fault_text(problem.grid, fault));
  const auto is_bad = [&](const SpacetimePoint& where) {
    return !std::isfinite(formula(where)) || formula(where) < 0;
  };
  if (const auto where = formula.uses(kTime) ? find_sample(problem, is_bad) : std::nullopt)
    findings.require(false, key,
                     fmt::format("at t = {:.4g} s, {}", (*where)[kTime],
                                 fault_text(problem.grid, {"", *where, formula(*where)})));
  return std::max(estimate.estimates.peak_density, estimate_field(problem, {{formula}}).peak);
}

void prepare_gas(const Problem& problem, Gas& gas, Findings& findings) {
  if (gas.evolution) {
    std::vector<double>& losses = gas.evolution->wall_loss;
    losses.resize(problem.surfaces.size(), 1);
    for (std::size_t k = 0; k < losses.size(); ++k) {
      if (problem.surfaces[k].material == Material::symmetry) losses[k] = 0;
    }
  }
  if (!findings.are_valid({gas.key(), "grid"})) return;
  gas.peak_temperature = gas.temperature.is_constant()
                             ? gas.temperature({})
                             : checked_peak(problem, gas.temperature, gas.key() + ".temperature", findings);
  if (findings.is_valid(gas.key()))
    gas.peak_density = checked_peak(problem, gas.density, gas.key() + ".density", findings);
}

/// ξ = 4·ε/(1 + 4·ε) of the screened Coulomb potential, where ε is the energy divided by 27.21 eV.
Formula screened_coulomb_anisotropy() {
  const Formula energy = variable_formula(kImpactEnergy);
  return energy / (energy + Formula(27.21 / 4));
}

/// Converts the elastic cross section for momentum transfer σ_m into σ = σ_m/⟨1 − cos χ⟩.
void prepare_anisotropy(Collisions& collisions, Findings& findings) {
  if (!collisions.anisotropy) collisions.anisotropy = screened_coulomb_anisotropy();
  const auto xi = [&](double energy) { return (*collisions.anisotropy)({0, 0, 0, energy}); };
  for (Process& process : collisions.processes) {
    if (!process.anisotropic) continue;
    const Curve& given = process.cross_section;
    const std::vector<double> energies =
        CrossSectionTable::edges_of({process, {.cross_section = tabulate(xi, 0, given.energies.back())}});
    const auto bad =
        std::ranges::find_if(energies, [&](double energy) { return !(std::abs(xi(energy)) < 1); });
    if (bad != energies.end())
      return findings.require(
          false, collisions.key() + ".anisotropy",
          fmt::format("it is {:.4g} at {:.4g} eV. It must lie between -1 and 1.", xi(*bad), *bad));
    if (process.kind != CollisionKind::elastic) continue;
    Curve integral;
    for (const double energy : energies) {
      const double factor = 1 / okhrimovskyy_transfer(xi(energy));
      if (energy > 0 && std::ranges::count(given.energies, energy) > 1)
        integral.add(energy, factor * given.before(energy));
      integral.add(energy, factor * given.at(energy));
    }
    process.cross_section = std::move(integral);
  }
}

/// A process without a name gets its kind and its number among the processes of this kind.
void name_processes(Collisions& collisions) {
  std::array<int, kCollisionKindNames.size()> numbers{};
  for (Process& process : collisions.processes) {
    const int number = ++numbers[static_cast<int>(process.kind)];
    if (process.name.empty())
      process.name = name_in(kCollisionKindNames, process.kind) + std::to_string(number);
  }
}

void prepare_products(Problem& problem, const Collisions& collisions, Process& process) {
  Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  // Resonant charge exchange: the ion stays in its species.
  if (process.kind == CollisionKind::charge_exchange && process.product == collisions.species)
    process.product = -1;
  species.gains = species.gains || (collisions.of_electrons && process.kind == CollisionKind::ionization);
  species.loses = species.loses || process.removes_projectile();
  for (const int index : process.created()) {
    Species& product = problem.species[index];
    product.gains = true;
    product.estimates.include_speed(std::sqrt(gas.peak_temperature / gas.mass));
    if (index == process.electrons)
      product.estimates.include_speed(std::sqrt(kElementaryCharge * process.electron_energy / kElectronMass));
    if (index != process.product && !collisions.of_electrons)
      product.estimates.include_speed(species.estimates.top_speed(1));
  }
  for (const Substance& fed : process.feeds) count_by(problem, fed, collisions.species);
  if (consumes_atom(process.kind)) count_by(problem, {true, collisions.gas}, collisions.species);
}

void prepare_set(Problem& problem, Collisions& collisions, Findings& findings) {
  Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  species.has_ids = true;
  collisions.of_electrons = has_electron_mass(species);
  collisions.energy_mass = energy_mass_of(species.mass, gas.mass, collisions);
  if (std::ranges::any_of(collisions.processes, &Process::anisotropic))
    prepare_anisotropy(collisions, findings);
  // ν_max = n·max(σ·g), with g = √(2E/m).
  const double peak = CrossSectionTable(collisions.processes).peak();
  const double speed_per_root = std::sqrt(2 * kElementaryCharge / collisions.energy_mass);
  collisions.peak_rate = peak * speed_per_root;
  collisions.peak_frequency = gas.peak_density * peak * speed_per_root;
  name_processes(collisions);
  for (Process& process : collisions.processes) prepare_products(problem, collisions, process);
}

}  // namespace

void count_by(Problem& problem, const Substance& substance, int species) {
  if (!problem.evolves(substance)) return;
  std::vector<int>& all = problem.gases[substance.index].evolution->counted_by;
  if (std::ranges::count(all, species) == 0) all.push_back(species);
}

void prepare_collisions(Problem& problem, Findings& findings) {
  for (Gas& gas : problem.gases) prepare_gas(problem, gas, findings);
  for (Collisions& collisions : problem.collisions) prepare_set(problem, collisions, findings);
}

}  // namespace tonks
