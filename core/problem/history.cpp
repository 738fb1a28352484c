#include "core/problem/history.hpp"

namespace tonks {
namespace {

using Columns = std::vector<HistoryColumn>;
using Row = const HistoryRow&;

void add_species_columns(const Problem& problem, Columns& columns) {
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    const std::string& name = problem.species[i].name;
    const std::string key = problem.species[i].key();
    columns.push_back(
        {name + "_count", key, [=](Row row) { return static_cast<double>(row.species[i].count); }});
    columns.push_back(
        {name + "_kinetic_energy", key, [=](Row row) { return row.species[i].kinetic_energy; }});
    for (int k = 0; k < 3; ++k) {
      const int axis = problem.grid.file_component(k);
      columns.push_back({name + "_momentum_" + axis_name(problem.grid, axis), key,
                         [=](Row row) { return row.species[i].momentum[axis]; }});
    }
  }
}

void add_field_columns(const Problem& problem, Columns& columns) {
  const HistoryOutput& history = problem.output.history;
  for (int i = 0; i < std::ssize(history.modes); ++i) {
    std::string stem = "phi";
    for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
      const int periods = history.modes[i][axis];
      stem += (periods < 0 ? "_m" : "_") + std::to_string(std::abs(periods));
    }
    columns.push_back({stem + "_re", "output.history.modes", [=](Row row) { return row.modes[i].real(); }});
    columns.push_back({stem + "_im", "output.history.modes", [=](Row row) { return row.modes[i].imag(); }});
  }
  for (int i = 0; i < std::ssize(history.probes); ++i) {
    const Probe& probe = history.probes[i];
    columns.push_back(
        {probe.name + "_potential", probe.key(), [=](Row row) { return row.probes[i].potential; }});
    for (int k = 0; k < 3; ++k) {
      const int axis = problem.grid.file_component(k);
      columns.push_back({probe.name + "_E_" + axis_name(problem.grid, axis), probe.key(),
                         [=](Row row) { return row.probes[i].field[axis]; }});
    }
  }
}

void add_balance_columns(const Problem& problem, int i, Columns& columns) {
  const Species& species = problem.species[i];
  if (species.gains)
    columns.push_back(
        {species.name + "_created", species.key(), [=](Row row) { return row.species[i].created; }});
  for (int k = 0; k < std::ssize(problem.surfaces); ++k) {
    const Surface& surface = problem.surfaces[k];
    const auto add = [&](const char* what, double HistoryRow::AtSurface::*member) {
      columns.push_back({species.name + what + surface.name, surface.key(),
                         [=](Row row) { return row.species[i].at_surfaces[k].*member; }});
    };
    if (problem.emits(k, i)) add("_emitted_", &HistoryRow::AtSurface::emitted);
    if (!surface.absorbs_or_thermalizes()) continue;
    add("_absorbed_", &HistoryRow::AtSurface::particles);
    add("_absorbed_charge_", &HistoryRow::AtSurface::charge);
    add("_absorbed_energy_", &HistoryRow::AtSurface::energy);
  }
}

void add_electrode_columns(const Problem& problem, Columns& columns) {
  int conductors = 0;
  for (const Surface& surface : problem.surfaces) {
    if (!surface.is_conductor()) continue;
    const int i = conductors++;
    columns.push_back(
        {surface.name + "_potential", surface.key(), [=](Row row) { return row.electrodes[i].potential; }});
    columns.push_back(
        {surface.name + "_current", surface.key(), [=](Row row) { return row.electrodes[i].current; }});
    columns.push_back(
        {surface.name + "_charge", surface.key(), [=](Row row) { return row.electrodes[i].charge; }});
  }
}

void add_collision_columns(const Problem& problem, Columns& columns) {
  for (int i = 0; i < std::ssize(problem.collisions); ++i) {
    const Collisions& collisions = problem.collisions[i];
    for (const Named<CollisionKind>& kind : kCollisionKindNames) {
      const bool is_usual =
          is_of_electrons(kind.value) == collisions.of_electrons && kind.value != CollisionKind::detachment;
      if (!is_usual && !collisions.has(kind.value)) continue;
      columns.push_back({collisions.name + "_" + kind.name, collisions.key(),
                         [=](Row row) { return row.events[i][static_cast<int>(kind.value)]; }});
    }
  }
}

void add_chemistry_columns(const Problem& problem, Columns& columns) {
  const bool details = problem.output.history.processes;
  const auto add = [&](const std::string& stem, const std::string& owner, auto list, int i, bool has_energy) {
    columns.push_back({stem + "_events", owner, [=](Row row) { return (row.*list)[i].events; }});
    if (has_energy)
      columns.push_back({stem + "_energy_loss", owner, [=](Row row) { return (row.*list)[i].energy_loss; }});
  };
  for (int i = 0; i < std::ssize(problem.gases); ++i) {
    const Gas& gas = problem.gases[i];
    if (gas.evolution)
      columns.push_back({gas.name + "_number", gas.key(), [=](Row row) { return row.gas_numbers[i]; }});
  }
  for (int i = 0; i < std::ssize(problem.reactions); ++i) {
    const Reaction& reaction = problem.reactions[i];
    add(reaction.name, reaction.key(), &HistoryRow::reactions, i, details && !reaction.is_of_gases());
  }
  if (!details) return;
  int next = 0;
  for (const Collisions& collisions : problem.collisions) {
    for (const Process& process : collisions.processes)
      add(collisions.stem(process), collisions.key(), &HistoryRow::processes, next++, true);
  }
}

void add_fluid_columns(const Problem& problem, int i, Columns& columns) {
  const Fluid& fluid = problem.fluids[i];
  columns.push_back({fluid.name + "_number", fluid.key(), [=](Row row) { return row.fluids[i].number; }});
  for (int k = 0; k < std::ssize(problem.surfaces); ++k) {
    const Surface& surface = problem.surfaces[k];
    const auto add = [&](const char* what, double HistoryRow::AtSurface::*member) {
      columns.push_back({fluid.name + what + surface.name, surface.key(),
                         [=](Row row) { return row.fluids[i].at_surfaces[k].*member; }});
    };
    if (!surface.takes_fluid(i)) continue;
    add("_absorbed_", &HistoryRow::AtSurface::particles);
    add("_absorbed_charge_", &HistoryRow::AtSurface::charge);
    add("_absorbed_energy_", &HistoryRow::AtSurface::energy);
  }
}

void add_beam_columns(const Problem& problem, Columns& columns) {
  for (int i = 0; i < std::ssize(problem.output.history.beams); ++i) {
    const BeamOutput& beam = problem.output.history.beams[i];
    const std::string& name = problem.species[beam.species].name;
    for (const BeamQuantity& quantity : beam_quantities(problem.grid, beam.axis))
      columns.push_back({name + "_" + quantity.name, "output.history.beams." + name,
                         [i, value = quantity.value](Row row) { return value(row.beams[i]); }});
  }
}

}  // namespace

double HistoryRow::kinetic_energy() const {
  double sum = 0;
  for (const OfSpecies& one : species) sum += one.kinetic_energy;
  return sum;
}

std::vector<HistoryColumn> history_columns(const Problem& problem) {
  Columns columns{{"step", "", [](Row row) { return static_cast<double>(row.step); }},
                  {"time", "", [](Row row) { return row.time; }},
                  {"field_energy", "", [](Row row) { return row.field_energy; }},
                  {"kinetic_energy", "", [](Row row) { return row.kinetic_energy(); }},
                  {"total_energy", "", [](Row row) { return row.field_energy + row.kinetic_energy(); }}};
  add_species_columns(problem, columns);
  add_field_columns(problem, columns);
  for (int i = 0; i < std::ssize(problem.species); ++i) add_balance_columns(problem, i, columns);
  add_electrode_columns(problem, columns);
  add_collision_columns(problem, columns);
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    const Species& species = problem.species[i];
    columns.push_back(
        {species.name + "_number", species.key(), [=](Row row) { return row.species[i].number; }});
    if (!species.is_resampled()) continue;
    columns.push_back({species.name + "_merged", species.key(),
                       [=](Row row) { return static_cast<double>(row.species[i].merged); }});
    columns.push_back({species.name + "_split", species.key(),
                       [=](Row row) { return static_cast<double>(row.species[i].split); }});
  }
  add_chemistry_columns(problem, columns);
  for (int i = 0; i < std::ssize(problem.fluids); ++i) add_fluid_columns(problem, i, columns);
  add_beam_columns(problem, columns);
  for (std::size_t k = 2; k < columns.size(); ++k)
    columns[k].value = [value = columns[k].value](Row row) {
      return row.measured ? value(row) : std::nan("");
    };
  return columns;
}

}  // namespace tonks
