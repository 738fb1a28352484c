// Reads and changes a simulation between two steps.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <utility>

#include "kernels/backend/serialize.hpp"
#include "kernels/engine/simulation.hpp"
#include "kernels/push/add_particles.hpp"
#include "kernels/push/deposit.hpp"

namespace tonks {
namespace {

/// The field output with only the moment that an array needs.
FieldOutput output_with(const Problem& problem, const std::string& name) {
  FieldOutput output;
  output.schedule.last = problem.steps;
  for (const auto& [moment, moment_name] : kMomentNames) {
    if (moment != Moment::ionization_rate) output.moments.push_back(moment);
  }
  std::vector<std::string> names;
  for (const FieldEntry& entry : field_entries(problem, output)) {
    names.push_back(entry.name);
    if (entry.name != name) continue;
    output.moments.assign(entry.quantity == FieldQuantity::moment ? 1 : 0, entry.moment);
    return output;
  }
  throw std::invalid_argument(
      fmt::format("there is no field '{}'. The fields are: {}.", name, fmt::join(names, ", ")));
}

}  // namespace

void Simulation::solve_present_step() {
  if (solver_.solved_step() == step_) return;
  // A solve advances the circuits, and a checkpoint needs their state before it.
  solver_.fold_charge(step_);
  unsolved_ = {};
  solver_.serialize(unsolved_, step_);
  solver_.solve(step_);
}

NodeField Simulation::field(const std::string& name) {
  const FieldOutput output = output_with(run_.problem, name);
  FieldDiagnostic diagnostic(run_, output);
  solve_present_step();
  for (const SampledPart part : kSampledParts) diagnostic.add(step_, state(), part);
  const std::vector<FieldArray> arrays = diagnostic.take(step_, state());
  const FieldArray& array = *std::ranges::find(arrays, name, &FieldArray::name);
  NodeField found{run_.problem.grid.closed_nodes(), array.components, {}};
  found.values.resize(found.nodes.count() * array.components);
  for (i64 i = 0; i < std::ssize(found.values); ++i) found.values[i] = array.values[i];
  return found;
}

std::vector<ParticleRecord> Simulation::particles(int species) {
  solve_present_step();
  const Population& population = populations().at(species);
  const i64 alive = boundaries_.counts(species).alive;
  return ParticleSampler(population, alive, alive, Synchronizer(run_)).own_records();
}

HistoryRow Simulation::present_row() {
  struct : Observer {
    HistoryRow last;
    void history(const HistoryRow& row) override { last = row; }
  } own;
  solve_present_step();
  const i64 last_row = last_row_;
  write_last_row(own, true);
  last_row_ = last_row;
  return own.last;
}

void Simulation::add_particles(int species, std::span<const PhasePoint> phases,
                               std::span<const double> weights) {
  if (run_.ranks.size() > 1) throw std::logic_error("only a simulation on one rank can take more particles");
  solve_present_step();
  Population& population = push_.populations().at(species);
  if (std::exchange(added_at_, step_) != step_) solved_charges_.clear();
  if (!solved_charges_.contains(species)) solved_charges_[species] = population.charge.download();
  tonks::add_particles(population, phases, weights);
  solver_.refold_charge();
  monitor_.forget_energy();
}

/// A restore puts these charges in the place of the deposited ones, until `count_added_charges`.
void Simulation::serialize_solved_charges(Archive& archive) {
  for (int i = 0; i < std::ssize(populations()); ++i) {
    const std::string name = populations()[i].species.key() + "/solved_charge";
    if (archive.restores()) {
      if (tonks::serialize(archive, name, run_.device, populations()[i].charge, false))
        solved_charges_[i] = populations()[i].charge.download();
    } else if (added_at_ == step_ && solved_charges_.contains(i)) {
      archive.serialize(name, solved_charges_[i].data(), std::ssize(solved_charges_[i]));
    }
  }
}

void Simulation::count_added_charges() {
  if (solved_charges_.empty()) return;
  added_at_ = step_;
  solve_present_step();
  for (const auto& entry : solved_charges_) deposit(push_.populations()[entry.first]);
  solver_.refold_charge();
}

void Simulation::set_parameter(double& parameter, double value) {
  solve_present_step();
  DeviceFormulas::update(run_.device, parameter = value);
  // The push of the present step keeps its external fields. A later push of this sub-cycle gets the new ones,
  // as it would after a restore.
  for (Population& population : push_.populations()) {
    const i64 cycle = population.species.subcycle;
    if (population.species.mobile && (step_ + 1) % cycle != 0)
      population.fields.update_external(step_ - step_ % cycle);
  }
  monitor_.forget_energy();
}

}  // namespace tonks
