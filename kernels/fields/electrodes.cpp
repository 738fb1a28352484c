#include "kernels/fields/electrodes.hpp"

#include <utility>

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/reduce.hpp"

namespace tonks {
namespace {

using ElectrodeState = Electrodes::ElectrodeState;

struct SetPotential {
  PotentialView view;
  const int* nodes;
  const ElectrodeState* electrode;
  Electrodes::Voltages voltages;
  bool is_alone;
  double volts;  ///< the unit of potential, in V
  int side;      ///< the wall whose potential is added to the source, or −1 to write the potential itself

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const Index3 node = view.nodes.point(nodes[k]);
    double value = is_alone ? 1 : 0;
    if (voltages.alone < 0) {
      value = electrode->circuit.drive_type == DriveType::voltage
                  ? electrode->drive(spacetime_point(view.grid, point_of(node), voltages.time))
                  : electrode->potential;
    }
    if (side < 0) return view.values.set(nodes[k], value / volts);
    const int axis = side / 2;
    const Index3 inner = view.beside(node, axis, side % 2 == 0 ? 1 : -1);
    if (view.on_conductor(inner)) return;
    const int i = view.nodes.index(inner);
    view.source.set(i,
                    view.source[i] + value / volts * view.inverse_spacing[axis] * view.inverse_spacing[axis]);
  }
};

struct TabulateEnds {
  Grid grid;
  std::array<FormulaView, 2> drives;  ///< an empty formula gives 0
  i64 first;
  double time_step;
  double volts;
  double* potentials;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const auto side = static_cast<int>(k % 2);
    const i64 step = first + k / 2;
    potentials[k] = drives[side](spacetime_point(grid, point_of({side * grid.cells[0], 0, 0}),
                                                 static_cast<double>(step) * time_step)) /
                    volts;
  }
};

struct ChargeAndPotential {
  PotentialView view;
  const int* nodes;

  TONKS_HOST_DEVICE Vec<double, 2> operator()(i64 k) const {
    return {{view.gauss_residual(view.nodes.point(nodes[k])), view.values[nodes[k]]}};
  }
};

/// Solves the circuit equations for ΔV; see Electrodes. There are few circuits, so one thread solves them
/// all.
struct CloseCircuits {
  int conductors;
  int circuits;
  int species;
  i64 step;
  double dt;
  double coulombs;
  double volts;
  const Vec<double, 2>* sums;
  const Electrodes::SpeciesTallies* species_tallies;
  const int* in_circuit;
  const double* capacitances;
  const double* inverse;
  ElectrodeState* electrodes;
  double* changes;
  HistoryRow::OfElectrode* readings;

  [[nodiscard]] TONKS_HOST_DEVICE double residual(ElectrodeState& electrode, double charge) const {
    const double time = static_cast<double>(step) * dt;
    if (electrode.circuit.drive_type == DriveType::current && step > 0)
      electrode.delivered_charge += dt * electrode.drive({0, 0, 0, time - dt / 2});
    if (sets_charge(electrode.circuit, step)) return electrode.delivered_charge - charge;
    return electrode.drive({0, 0, 0, time}) - electrode.potential -
           impedance(electrode.circuit, step, dt) * charge +
           history_voltage(electrode.circuit, electrode.charge, electrode.current, step, dt);
  }

  TONKS_HOST_DEVICE void operator()(i64 /*once*/) const {
    for (int e = 0; e < conductors; ++e) {
      readings[e] = {volts * sums[e][1] / std::max(electrodes[e].nodes, 1.0), 0, coulombs * sums[e][0]};
      for (int s = 0; s < species; ++s) {
        const SurfaceTally& surface_tally = species_tallies[s].surface_tallies[electrodes[e].surface];
        readings[e].charge -=
            species_tallies[s].charge *
            static_cast<double>(static_cast<i64>(surface_tally.absorbed - surface_tally.emitted));
      }
    }
    double* residuals = changes + circuits;
    for (int k = 0; k < circuits; ++k)
      residuals[k] = residual(electrodes[in_circuit[k]], readings[in_circuit[k]].charge);
    for (int k = 0; k < circuits; ++k) {
      changes[k] = 0;
      for (int j = 0; j < circuits; ++j) changes[k] += inverse[k * circuits + j] * residuals[j];
      readings[in_circuit[k]].potential = electrodes[in_circuit[k]].potential += changes[k];
      for (int e = 0; e < conductors; ++e)
        readings[e].charge += capacitances[k * conductors + e] * changes[k];
    }
    for (int e = 0; e < conductors; ++e) {
      readings[e].current =
          Bdf2History::gain(step, dt) * readings[e].charge - electrodes[e].charge.offset(step, dt);
      electrodes[e].charge.push(readings[e].charge);
      electrodes[e].current.push(readings[e].current);
    }
  }
};

struct AddUnitFields {
  RealView unit_fields;
  i64 nodes;
  int circuits;
  const double* changes;
  RealView potential;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    double value = potential[i];
    for (int k = 0; k < circuits; ++k) value += changes[k] * unit_fields[k * nodes + i];
    potential.set(i, value);
  }
};

/// Gauss–Jordan elimination. In the matrix of the circuits, the diagonal element is the largest element of
/// its row. So no pivoting is needed.
std::vector<double> inverse_of(std::vector<double> matrix, int size) {
  for (int k = 0; k < size; ++k) {
    const double pivot = std::exchange(matrix[k * size + k], 1);
    for (int j = 0; j < size; ++j) matrix[k * size + j] /= pivot;
    for (int i = 0; i < size; ++i) {
      if (i == k) continue;
      const double factor = std::exchange(matrix[i * size + k], 0);
      for (int j = 0; j < size; ++j) matrix[i * size + j] -= factor * matrix[k * size + j];
    }
  }
  return matrix;
}

double coulombs_per_unit(const Problem& problem) {
  return scales_of(problem).charge_density * Metric(problem.grid).cell_volume();
}

}  // namespace

Electrodes::Electrodes(Device& device, const Problem& problem, const PotentialView& view)
    : device_(device), problem_(problem), view_(view), formulas_(device) {
  for (int i = 0; i < std::ssize(problem.surfaces); ++i) {
    const Surface& surface = problem.surfaces[i];
    if (!surface.is_conductor()) continue;
    if (surface.has_circuit()) circuits_.push_back(static_cast<int>(electrodes_.size()));
    const Buffer<int>& nodes = nodes_.emplace_back(
        device, nodes_of(problem.grid, problem.surfaces, problem.embedded_boundary.get(), i));
    electrodes_.push_back(
        {i, surface.circuit, formulas_.add(surface.drive), static_cast<double>(nodes.size())});
  }
  state_ = Buffer<ElectrodeState>(device, electrodes_);
  sums_ = Buffer<Vec<double, 2>>(device, state_.size());
  readings_ = Buffer<HistoryRow::OfElectrode>(device, state_.size());
  circuits_on_device_ = Buffer<int>(device, circuits_);
  unit_potentials_ = RealBuffer(device, std::ssize(circuits_) * view.nodes.count(), view.values.precision);
  changes_ = Buffer<double>(device, 2 * std::ssize(circuits_));
}

void Electrodes::impose(const Voltages& voltages) const { apply(voltages, false); }
void Electrodes::add_to_source(const Voltages& voltages) const { apply(voltages, true); }

void Electrodes::apply(const Voltages& voltages, bool to_source) const {
  for (int e = 0; e < std::ssize(electrodes_); ++e) {
    const Surface& surface = problem_.surfaces[electrodes_[e].surface];
    if (to_source && !surface.has_circuit() && surface.drive.is_zero()) continue;
    for_each(device_, nodes_[e].size(),
             SetPotential{view_, nodes_[e].data(), state_.data() + e, voltages, voltages.alone == e,
                          scales_of(problem_).potential, to_source ? surface.side : -1});
  }
}

void Electrodes::tabulate(i64 first, i64 steps, double* potentials) const {
  std::array<FormulaView, 2> drives{};
  for (const ElectrodeState& electrode : electrodes_) drives.at(electrode.surface) = electrode.drive;
  for_each(device_, 2 * steps,
           TabulateEnds{problem_.grid, drives, first, problem_.time_step, scales_of(problem_).potential,
                        potentials});
}

void Electrodes::measure() const {
  for (std::size_t e = 0; e < nodes_.size(); ++e)
    sum(device_, nodes_[e].size(), ChargeAndPotential{view_, nodes_[e].data()}, sums_.data() + e);
}

void Electrodes::compute_capacitances(const std::function<void(const Voltages&)>& solve) {
  const std::size_t bytes = view_.nodes.count() * bytes_of(view_.values.precision);
  std::vector<double> capacitances;
  for (std::size_t k = 0; k < circuits_.size(); ++k) {
    solve({.alone = circuits_[k]});
    device_.copy(static_cast<char*>(unit_potentials_.data()) + k * bytes, view_.values.data, bytes);
    measure();
    for (const Vec<double, 2>& sums : sums_.download())
      capacitances.push_back(coulombs_per_unit(problem_) * sums[0]);
  }
  capacitances_ = Buffer<double>(device_, capacitances);
  invert_circuits(capacitances);
}

void Electrodes::invert_circuits(const std::vector<double>& capacitances) {
  const auto size = static_cast<int>(circuits_.size());
  std::vector<double> inverses;
  for (int step = 0; step < 3; ++step) {
    std::vector<double> matrix;
    for (int k = 0; k < size; ++k) {
      const Circuit& circuit = electrodes_[circuits_[k]].circuit;
      for (int j = 0; j < size; ++j) {
        const double capacitance = capacitances[j * electrodes_.size() + circuits_[k]];
        matrix.push_back(sets_charge(circuit, step)
                             ? capacitance
                             : (j == k ? 1 : 0) + impedance(circuit, step, problem_.time_step) * capacitance);
      }
    }
    for (const double element : inverse_of(matrix, size)) inverses.push_back(element);
  }
  inverses_ = Buffer<double>(device_, inverses);
}

void Electrodes::connect(const ParticleBoundaries& boundaries) {
  std::vector<SpeciesTallies> species_tallies;
  for (int i = 0; problem_.fields.self_consistent && i < std::ssize(problem_.species); ++i)
    species_tallies.push_back(
        {boundaries.tallies(i), problem_.species[i].charge * problem_.species[i].weight});
  species_tallies_ = Buffer<SpeciesTallies>(device_, species_tallies);
}

void Electrodes::solve_circuits(i64 step, bool measure_currents) {
  if (electrodes_.empty() || (circuits_.empty() && !measure_currents &&
                              problem_.output.history.schedule.next(step) - step > kLookBack))
    return;
  measure();
  const auto circuits = static_cast<int>(circuits_.size());
  for_each(
      device_, 1,
      CloseCircuits{static_cast<int>(electrodes_.size()), circuits, static_cast<int>(species_tallies_.size()),
                    step, problem_.time_step, coulombs_per_unit(problem_), scales_of(problem_).potential,
                    sums_.data(), species_tallies_.data(), circuits_on_device_.data(), capacitances_.data(),
                    inverses_.data() + std::min<i64>(step, 2) * circuits * circuits, state_.data(),
                    changes_.data(), readings_.data()});
  if (circuits == 0) return;
  for_each(
      device_, view_.nodes.count(),
      AddUnitFields{unit_potentials_.view(), view_.nodes.count(), circuits, changes_.data(), view_.values});
}

void Electrodes::serialize(Archive& archive) {
  std::vector<ElectrodeState> electrodes = state_.download();
  for (ElectrodeState& one : electrodes) {
    const std::array members{&one.potential,     &one.delivered_charge, &one.charge.last,
                             &one.charge.before, &one.current.last,     &one.current.before};
    std::array<double, members.size()> values{};
    for (std::size_t k = 0; k < members.size(); ++k) values[k] = *members[k];
    archive.serialize(problem_.surfaces[one.surface].key() + "/circuit", values.data(), values.size());
    for (std::size_t k = 0; k < members.size(); ++k) *members[k] = values[k];
  }
  if (!electrodes.empty())
    device_.transfer(state_.data(), electrodes.data(), electrodes.size() * sizeof(ElectrodeState));
}

}  // namespace tonks
