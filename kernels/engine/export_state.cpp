// The state of a simulation in SI units, for a run that starts from it.
#include <span>
#include <stdexcept>

#include "core/grid/embedded_boundary.hpp"
#include "kernels/diagnostics/kinematics.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {
namespace {

StartState::OfSpecies particles_of(const Population& population, const Synchronizer& synchronizer) {
  const Species& species = population.species;
  const Kinematics kinematics(population.run.problem);
  std::vector<std::pair<PhasePoint, double>> all;
  synchronizer.visit(population, [&](const ParticleView& particles) {
    for (i64 i = 0; i < particles.count; ++i) {
      if (!particles.alive(i)) continue;
      const Vec3<double> v = kinematics.velocity(particles, i);
      const auto x = [&](int axis) { return kinematics.position(particles, axis, i); };
      all.push_back({{x(0), x(1), x(2), v[0], v[1], v[2]}, kinematics.record(particles, i).weight});
    }
  });
  // The order in a checkpoint depends on the ranks and on the sorts.
  std::ranges::sort(all);
  StartState::OfSpecies own{species.name, species.charge, species.mass, species.weight};
  own.particles.reserve(all.size());
  for (const auto& [phase, weight] : all) {
    own.particles.push_back(phase);
    if (species.weighted) own.weights.push_back(weight);
  }
  return own;
}

Circuit circuit_state(const Problem& problem, int surface, const HistoryRow::OfElectrode& reading,
                      const ParticleBoundaries& boundaries, const Fluids* fluids) {
  Circuit circuit = problem.surfaces[surface].circuit;
  circuit.capacitor_voltage -= circuit.elastance * reading.charge;
  circuit.current = reading.current;
  circuit.charge += reading.charge;
  for (int i = 0; problem.fields.self_consistent && i < std::ssize(problem.species); ++i)
    circuit.charge +=
        problem.species[i].charge * problem.species[i].weight * boundaries.net_absorption(i)(surface);
  if (fluids != nullptr) circuit.charge += fluids->absorbed_charge()[surface];
  return circuit;
}

StartState::OfDielectric charge_on(const Problem& problem, int surface, const ChargeView& charge,
                                   const Fluids* fluids) {
  StartState::OfDielectric own{problem.surfaces[surface].name};
  const double coulombs = coulombs_per_unit(problem);
  const EmbeddedBoundary& boundary = *problem.embedded_boundary;
  for (int node = 0; node < problem.grid.nodes().count(); ++node) {
    if ((boundary.skin[node] != 0 ? boundary.skin[node] : boundary.owner[node]) != surface + 1) continue;
    double sum = charge.carried[node] + (fluids != nullptr ? fluids->surface_charge()[node] : 0);
    for (const ChargeSource& source : std::span(charge.sources, charge.count))
      sum += source.per_count * static_cast<double>(static_cast<i64>(source.surface_charge[node]));
    if (sum != 0) own.surface_charge.emplace_back(node, coulombs * sum);
  }
  return own;
}

}  // namespace

StartState Simulation::export_state() {
  if (run_.device.is_gpu() || run_.ranks.size() > 1)
    throw std::logic_error("only a simulation on one CPU can export its state");
  const Problem& problem = run_.problem;
  solve_present_step();
  read_counts();
  StartState state{problem.grid, problem.time_origin + problem.time_at(step_),
                   problem.fields.neutralizing_background, problem.fields.background_charge_density,
                   problem.given_values};
  const Synchronizer synchronizer(run_);
  for (const Population& population : populations())
    state.species.push_back(particles_of(population, synchronizer));
  const HistoryRow::OfElectrode* reading = solver_.electrodes().readings().data();
  for (int k = 0; k < std::ssize(problem.surfaces); ++k) {
    const Surface& surface = problem.surfaces[k];
    if (surface.is_conductor())
      state.conductors.push_back(
          {surface.name, circuit_state(problem, k, *reading++, boundaries_, solver_.fluids())});
    if (surface.material == Material::dielectric)
      state.dielectrics.push_back(charge_on(problem, k, solver_.charge(), solver_.fluids()));
  }
  for (int i = 0; i < std::ssize(problem.gases); ++i) {
    if (const double* density = gases_.density(i))
      state.gases.push_back({problem.gases[i].name, {density, density + problem.grid.nodes().count()}});
  }
  state.controls = problem.controls;
  for (std::size_t k = 0; k < state.controls.size(); ++k) {
    state.controls[k].first = cycles_.controllers()[k].centre();
    state.controls[k].response = cycles_.controllers()[k].response();
  }
  return state;
}

}  // namespace tonks
