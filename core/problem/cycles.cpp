// The work of the field on a species, J·E, follows from the species' own balance:
//   J·E = d(kinetic energy)/dt + the losses − the energy of the new particles.
// This is exactly the work of the pushes, and the mover need not sum anything. The balance of the field,
//   residual = the power of the circuits + the power of the sources − d(field energy)/dt − Σ J·E,
// then compares the field solve with the particles. Its residual is the numerical cooling of the plasma.
#include "core/problem/cycles.hpp"

#include <cmath>

namespace tonks {
namespace {

using Totals = const CycleTotals&;
using Total = std::function<double(Totals)>;
using Kind = CycleColumn::Kind;

constexpr const char* kUneven = "a conductor's potential varies with position";

bool is_uneven(const Surface& surface) { return surface.is_conductor() && surface.drive.varies_in_space(); }

/// The reason why the balance of the field lacks a term, or null.
const char* open_balance(const Problem& problem) {
  if (!problem.fields.self_consistent) return "the particles are test particles";
  if (!problem.fluids.empty()) return "a Boltzmann fluid exchanges energy with the field";
  if (!problem.fields.electric.is_zero()) return "an external electric field does work";
  if (std::ranges::any_of(problem.surfaces, is_uneven)) return kUneven;
  for (const Surface& surface : problem.surfaces) {
    if (surface.material == Material::open || surface.material == Material::ambient)
      return "the field reaches beyond the box";
    for (std::size_t i = 0; i < problem.species.size() && surface.material == Material::symmetry; ++i) {
      if (absorbs(surface.particle_boundaries[i]) && problem.species[i].charge != 0)
        return "a symmetry plane absorbs charge";
    }
  }
  return nullptr;
}

Total flow_of(int species, int flow) {
  return [=](Totals at) { return at.flows[species][flow]; };
}

double work_on(Totals at, std::size_t species) {
  const std::vector<double>& flows = at.flows[species];
  double work = at.row.species[species].kinetic_energy - flows[kBirthFlow];
  for (std::size_t k = kCoulombFlow; k < flows.size(); ++k) work += flows[k];
  for (const HistoryRow::AtSurface& surface : at.row.species[species].at_surfaces) work += surface.energy;
  return work;
}

double charge_energy(Totals at) {
  double sum = 0;
  for (const std::vector<double>& flows : at.flows) sum += flows[kChargeFlow];
  return sum;
}

double residual_energy(Totals at) {
  double sum = charge_energy(at) - at.row.field_energy;
  for (const ElectrodeIntegrals& one : at.electrodes) sum += one.work;
  for (std::size_t i = 0; i < at.flows.size(); ++i) sum -= work_on(at, i);
  return sum;
}

void add_conductors(const Problem& problem, std::vector<CycleColumn>& columns) {
  int conductors = 0;
  for (const Surface& surface : problem.surfaces) {
    if (!surface.is_conductor()) continue;
    const int i = conductors++;
    const auto add = [&](const char* what, Kind kind, double ElectrodeIntegrals::*member) -> CycleColumn& {
      return columns.emplace_back(CycleColumn{surface.name + what, surface.key(), kind,
                                              [=](Totals at) { return at.electrodes[i].*member; }});
    };
    add("_bias", Kind::rate, &ElectrodeIntegrals::potential).scale = surface.name + "_rms_potential";
    add("_power", Kind::rate, &ElectrodeIntegrals::work).undefined = is_uneven(surface) ? kUneven : nullptr;
    if (surface.circuit.drive_type == DriveType::series)
      add("_source_power", Kind::rate, &ElectrodeIntegrals::source_work);
    columns.push_back({surface.name + "_current", surface.key(), Kind::rate,
                       [=](Totals at) { return at.row.electrodes[i].charge; }});
    add("_rms_potential", Kind::root, &ElectrodeIntegrals::potential_square).scale =
        surface.name + "_rms_potential";
    add("_rms_current", Kind::root, &ElectrodeIntegrals::current_square);
  }
}

void add_species(const Problem& problem, int i, std::vector<CycleColumn>& columns) {
  const Species& species = problem.species[i];
  const auto add = [&](const std::string& what, Kind kind, const Total& total) -> CycleColumn& {
    return columns.emplace_back(CycleColumn{species.name + what, species.key(), kind, total});
  };
  add("_power", Kind::rate, [=](Totals at) { return work_on(at, i); });
  add("_number", Kind::last, [=](Totals at) { return at.row.species[i].number; }).scale =
      species.name + "_number";
  add("_kinetic_energy", Kind::last, [=](Totals at) { return at.row.species[i].kinetic_energy; });
  if (species.gains) add("_birth_power", Kind::rate, flow_of(i, kBirthFlow));
  if (exchanges_coulomb_energy(problem, i)) add("_coulomb_loss", Kind::rate, flow_of(i, kCoulombFlow));
  if (species.is_resampled()) add("_merging_loss", Kind::rate, flow_of(i, kMergingFlow));
  for (int k = 0; k < std::ssize(problem.surfaces); ++k) {
    const Surface& surface = problem.surfaces[k];
    if (!surface.absorbs_or_thermalizes()) continue;
    add("_flux_" + surface.name, Kind::rate,
        [=](Totals at) { return at.row.species[i].at_surfaces[k].particles; });
    add("_loss_" + surface.name, Kind::rate,
        [=](Totals at) { return at.row.species[i].at_surfaces[k].energy; });
  }
}

void add_fluid(const Problem& problem, int i, std::vector<CycleColumn>& columns) {
  const Fluid& fluid = problem.fluids[i];
  columns.push_back(
      {fluid.name + "_number", fluid.key(), Kind::last, [=](Totals at) { return at.row.fluids[i].number; }});
  for (int k = 0; k < std::ssize(problem.surfaces); ++k) {
    const Surface& surface = problem.surfaces[k];
    if (!surface.takes_fluid(i)) continue;
    columns.push_back({fluid.name + "_flux_" + surface.name, fluid.key(), Kind::rate,
                       [=](Totals at) { return at.row.fluids[i].at_surfaces[k].particles; }});
    columns.push_back({fluid.name + "_loss_" + surface.name, fluid.key(), Kind::rate,
                       [=](Totals at) { return at.row.fluids[i].at_surfaces[k].energy; }});
  }
}

void add_chemistry(const Problem& problem, std::vector<CycleColumn>& columns) {
  for (int set = 0; set < std::ssize(problem.collisions); ++set) {
    const Collisions& one = problem.collisions[set];
    for (int k = 0; k < std::ssize(one.processes); ++k)
      columns.push_back({one.stem(one.processes[k]) + "_loss", one.key(), Kind::rate,
                         flow_of(one.species, process_flow(problem, set, k))});
  }
  for (int k = 0; k < std::ssize(problem.reactions); ++k) {
    const Reaction& reaction = problem.reactions[k];
    if (reaction.is_of_gases()) continue;
    columns.push_back(
        {reaction.name + "_loss", reaction.key(), Kind::rate, [flow = reaction_flow(problem, k)](Totals at) {
           double sum = 0;
           for (const std::vector<double>& flows : at.flows) sum += flows[flow];
           return sum;
         }});
  }
  for (int i = 0; i < std::ssize(problem.gases); ++i) {
    const std::string name = problem.gases[i].name + "_number";
    if (problem.gases[i].evolution)
      columns.push_back(
          {name, problem.gases[i].key(), Kind::last, [=](Totals at) { return at.row.gas_numbers[i]; }, name});
  }
}

/// The power that passes through the field. A reactive circuit passes none, so a small part of its apparent
/// power counts too.
double power_through_field(const Problem& problem, const std::function<double(const std::string&)>& column) {
  double sum = std::abs(column("field_power")) + std::abs(column("charge_power"));
  for (const Species& species : problem.species) sum += std::abs(column(species.name + "_power"));
  double apparent = 0;
  for (const Surface& surface : problem.surfaces) {
    if (!surface.is_conductor()) continue;
    sum += std::abs(column(surface.name + "_power"));
    apparent += column(surface.name + "_rms_potential") * column(surface.name + "_rms_current");
  }
  return std::max(sum / 2, 1e-3 * apparent);
}

}  // namespace

int process_flow(const Problem& problem, int set, int process) {
  for (int k = 0; k < set; ++k) process += static_cast<int>(problem.collisions[k].processes.size());
  return kFirstProcessFlow + process;
}

int reaction_flow(const Problem& problem, int reaction) {
  return process_flow(problem, static_cast<int>(problem.collisions.size()), reaction);
}

int energy_flow_count(const Problem& problem) {
  return problem.output.cycle > 0 ? reaction_flow(problem, static_cast<int>(problem.reactions.size())) : 0;
}

bool exchanges_coulomb_energy(const Problem& problem, int species) {
  return std::ranges::any_of(problem.coulomb, [=](const CoulombCollisions& one) {
    return std::ranges::count(one.species, species) == 1;
  });
}

std::vector<CycleColumn> cycle_columns(const Problem& problem) {
  std::vector<CycleColumn> columns{{"cycle", "", Kind::last,
                                    [period = problem.output.cycle](Totals at) {
                                      return static_cast<double>(divide_up(at.row.step, period));
                                    }},
                                   {"time", "", Kind::last, [](Totals at) { return at.row.time; }}};
  for (const Control& control : problem.controls)
    columns.push_back({control.constant, control.key() + ".vary", Kind::last,
                       [value = control.value](Totals /*at*/) { return *value; }});
  add_conductors(problem, columns);
  for (int i = 0; i < std::ssize(problem.species); ++i) add_species(problem, i, columns);
  for (int i = 0; i < std::ssize(problem.fluids); ++i) add_fluid(problem, i, columns);
  add_chemistry(problem, columns);
  columns.push_back({"charge_power", "", Kind::rate, charge_energy});
  columns.push_back({"field_power", "", Kind::rate, [](Totals at) { return at.row.field_energy; }});
  for (const char* name : {"residual_power", "energy_residual"})
    columns.push_back({name, "", Kind::rate, residual_energy, "", open_balance(problem)});
  return columns;
}

std::size_t find_column(std::span<const CycleColumn> columns, std::string_view name) {
  return std::ranges::find(columns, name, &CycleColumn::name) - columns.begin();
}

std::vector<double> cycle_row(const Problem& problem, std::span<const CycleColumn> columns,
                              std::span<const double> before, std::span<const double> after) {
  std::vector<double> row;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const double rate = (after[k] - before[k]) / problem.time_at(problem.output.cycle);
    row.push_back(columns[k].undefined != nullptr ? std::nan("")
                  : columns[k].kind == Kind::last ? after[k]
                  : columns[k].kind == Kind::rate ? rate
                                                  : std::sqrt(rate));
  }
  const double power =
      power_through_field(problem, [&](const std::string& name) { return row[find_column(columns, name)]; });
  if (power > 0) row.back() /= power;
  return row;
}

}  // namespace tonks
