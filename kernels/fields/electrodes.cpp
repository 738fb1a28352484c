#include "kernels/fields/electrodes.hpp"

#include <stdexcept>
#include <utility>

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/reduce.hpp"
#include "kernels/fields/dense.hpp"
#include "kernels/fields/electrode_kernels.hpp"

namespace tonks {
namespace {

/// The interpreter of formulas is slow on a GPU, so the host evaluates a drive that depends only on time. The
/// exception is a box that the persistent kernel could take, because this kernel must give the same bits.
bool is_evaluated_on_host(const Problem& problem, const Formula& drive) {
  const bool simple_line = problem.grid.dimensions == 1 && !problem.grid.is_round() &&
                           problem.is_plain_box() &&
                           std::ranges::none_of(problem.surfaces, &Surface::has_circuit);
  return drive.uses(kTime) && !drive.varies_in_space() && !simple_line;
}

/// `gain` is the change of the wall's potential for 1 V on its plane.
void require_control(const Surface& wall, double gain) {
  if (std::abs(gain) < 1e4) return;
  throw std::runtime_error(
      wall.key() +
      ".potential_at: the wall cannot set the potential of this plane, because a conductor shields "
      "the plane or holds it too. Move the plane towards the wall.");
}

}  // namespace

Electrodes::Electrodes(Device& device, const Problem& problem, const PotentialView& view)
    : device_(device), problem_(problem), view_(view), formulas_(device) {
  std::vector<ConductorNode> nodes;
  std::vector<int> starts{0};
  std::vector<SensedPlane> planes;
  const auto conductors = static_cast<int>(std::ranges::count_if(problem.surfaces, &Surface::is_conductor));
  i64 longest = 0;
  for (int i = 0; i < std::ssize(problem.surfaces); ++i) {
    const Surface& surface = problem.surfaces[i];
    if (!surface.is_conductor()) continue;
    const auto conductor = static_cast<int>(electrodes_.size());
    if (surface.has_circuit()) circuits_.push_back(conductor);
    const std::vector<int> own = nodes_of(problem.grid, problem.surfaces, problem.embedded_boundary.get(), i);
    for (const int node : own) nodes.push_back({node, conductor});
    starts.push_back(static_cast<int>(nodes.size()));
    longest = std::max(longest, std::ssize(own));
    const bool senses = surface.circuit.drive_type == DriveType::sensed;
    if (senses) longest = std::max(longest, planes.emplace_back(problem.grid, surface).nodes.count());
    const bool on_host =
        is_evaluated_on_host(problem, surface.drive) && std::ssize(host_drives_) < kHostDrives;
    electrodes_.push_back({i, on_host ? static_cast<int>(host_drives_.size()) : -1,
                           senses ? conductors + static_cast<int>(planes.size()) - 1 : -1, surface.circuit,
                           formulas_.add(surface.drive), static_cast<double>(own.size())});
    if (on_host) host_drives_.push_back(i);
  }
  nodes_ = Buffer<ConductorNode>(device, nodes);
  starts_ = Buffer<int>(device, starts);
  if (problem.is_plain_box()) wall_edges_ = Buffer<WallEdge>(device, wall_edges_of(nodes));
  planes_ = Buffer<SensedPlane>(device, planes);
  sum_ = Summation<Vec<double, 2>>(device, longest, conductors + static_cast<int>(planes.size()));
  state_ = Buffer<ElectrodeState>(device, electrodes_);
  sums_ = Buffer<Vec<double, 2>>(device, conductors + planes_.size());
  readings_ = Buffer<HistoryRow::OfElectrode>(device, state_.size());
  integrals_ = Buffer<ElectrodeIntegrals>(device, problem.output.cycle > 0 ? state_.size() : 0);
  integrals_.clear();
  circuits_on_device_ = Buffer<int>(device, circuits_);
  unit_potentials_ =
      RealBuffer(device, (problem.fluids.empty() ? std::ssize(circuits_) : 0) * view.nodes.count(),
                 view.values.precision);
  changes_ = Buffer<double>(device, std::ssize(circuits_));
}

std::vector<Electrodes::WallEdge> Electrodes::wall_edges_of(const std::vector<ConductorNode>& nodes) const {
  std::vector<WallEdge> edges;
  for (const ConductorNode& own : nodes) {
    const Surface& wall = problem_.surfaces[electrodes_[own.conductor].surface];
    const int axis = wall.side / 2;
    const Index3 inner = view_.beside(view_.nodes.point(own.node), axis, wall.side % 2 == 0 ? 1 : -1);
    if (view_.on_conductor(inner) || (!wall.has_circuit() && wall.drive.is_zero())) continue;
    const Metric metric(problem_.grid);
    const double face = metric.area_fraction(wall.side % 2 == 0 ? view_.nodes.point(own.node) : inner, axis) /
                        metric.volume_fraction(inner);
    edges.push_back(
        {own, view_.nodes.index(inner), face * view_.inverse_spacing[axis] * view_.inverse_spacing[axis]});
  }
  std::ranges::stable_sort(edges, {}, &WallEdge::inner);
  return edges;
}

std::array<double, kHostDrives> Electrodes::host_drives(double time) const {
  Drives drives{{}, time, problem_.time_step};
  for (std::size_t k = 0; k < host_drives_.size(); ++k) {
    const Surface& surface = problem_.surfaces[host_drives_[k]];
    drives.from_host[k] = surface.drive({0, 0, 0, drives.time_of(surface.circuit)});
  }
  return drives.from_host;
}

bool Electrodes::has_changed(i64 step) const {
  const auto varies_on_device = [](const ElectrodeState& one, const Surface& surface) {
    return (one.host_slot < 0 && surface.drive.uses(kTime)) || surface.drive.has_parameter();
  };
  return !circuits_.empty() ||
         host_drives(problem_.time_at(step)) != host_drives(problem_.time_at(step - 1)) ||
         std::ranges::any_of(electrodes_, [&](const ElectrodeState& one) {
           return varies_on_device(one, problem_.surfaces[one.surface]);
         });
}

ConductorPotential Electrodes::potential_of(const Voltages& voltages) const {
  // A graph needs no update if the arguments of its kernels stay the same.
  const bool uses_time = std::ranges::any_of(electrodes_, [&](const ElectrodeState& one) {
    return one.drive.length > 0 && one.circuit.drive_type == DriveType::voltage;
  });
  const Drives drives =
      uses_time ? Drives{host_drives(voltages.time), voltages.time, problem_.time_step} : Drives{};
  return {view_, state_.data(), drives, voltages.alone, scales_of(problem_).potential};
}

void Electrodes::apply(const Voltages& voltages, bool to_source) const {
  const ConductorPotential potential = potential_of(voltages);
  if (to_source)
    return for_each(device_, wall_edges_.size(),
                    AddWallsToSource{potential, wall_edges_.data(), wall_edges_.size()});
  for_each(device_, nodes_.size(), SetPotential{potential, nodes_.data()});
}

void Electrodes::tabulate(i64 first, i64 steps, double* potentials) const {
  std::array<FormulaView, 2> drives{};
  for (const ElectrodeState& electrode : electrodes_) drives.at(electrode.surface) = electrode.drive;
  for_each(device_, 2 * steps,
           TabulateEnds{problem_.grid, drives, first, problem_.time_step, scales_of(problem_).potential,
                        potentials});
}

void Electrodes::measure() const {
  sum_(ChargeAndPotential{view_, nodes_.data(), starts_.data(), static_cast<int>(electrodes_.size()),
                          planes_.data()},
       sums_.data());
}

void Electrodes::compute_capacitances(const std::function<void(const Voltages&)>& solve) {
  const std::size_t bytes = view_.nodes.count() * bytes_of(view_.values.precision);
  std::vector<double> capacitances;
  std::vector<std::vector<Vec<double, 2>>> unit_sums;
  for (std::size_t k = 0; k < circuits_.size(); ++k) {
    solve({.alone = circuits_[k]});
    device_.copy(static_cast<char*>(unit_potentials_.data()) + k * bytes, view_.values.data, bytes);
    measure();
    unit_sums.push_back(sums_.download());
    for (std::size_t e = 0; e < electrodes_.size(); ++e)
      capacitances.push_back(coulombs_per_unit(problem_) * unit_sums[k][e][0]);
  }
  capacitances_ = Buffer<double>(device_, capacitances);
  invert_circuits(unit_sums);
}

void Electrodes::invert_circuits(const std::vector<std::vector<Vec<double, 2>>>& unit_sums) {
  const auto size = static_cast<int>(circuits_.size());
  const auto element = [&](int step, int k, int j) {
    const ElectrodeState& own = electrodes_[circuits_[k]];
    if (own.plane_row >= 0) return scales_of(problem_).potential * unit_sums[j][own.plane_row][1];
    const double capacitance = coulombs_per_unit(problem_) * unit_sums[j][circuits_[k]][0];
    if (sets_charge(own.circuit, step)) return capacitance;
    return (j == k ? 1 : 0) + impedance(own.circuit, step, problem_.time_step) * capacitance;
  };
  std::vector<double> inverses;
  for (int step = 0; step < 3; ++step) {
    std::vector<double> matrix(i64{size} * size);
    for (int k = 0; k < size * size; ++k) matrix[k] = element(step, k / size, k % size);
    const std::vector<double> inverse = inverse_of(matrix, size);
    for (int k = 0; k < size; ++k) {
      const ElectrodeState& own = electrodes_[circuits_[k]];
      if (own.plane_row >= 0) require_control(problem_.surfaces[own.surface], inverse[k * size + k]);
    }
    inverses.insert(inverses.end(), inverse.begin(), inverse.end());
  }
  inverses_ = Buffer<double>(device_, inverses);
}

void Electrodes::connect(const ParticleBoundaries& boundaries) {
  for (int i = 0; problem_.fields.self_consistent && i < std::ssize(problem_.species); ++i)
    host_tallies_.push_back(
        {boundaries.net_absorption(i), problem_.species[i].charge * problem_.species[i].weight});
  species_tallies_ = Buffer<SpeciesTallies>(device_, host_tallies_);
}

CircuitTask Electrodes::circuit_task(i64 step) const {
  const auto circuits = static_cast<int>(circuits_.size());
  const double time = problem_.time_at(step);
  return {static_cast<int>(electrodes_.size()),
          circuits,
          static_cast<int>(species_tallies_.size()),
          step,
          {host_drives(time), time, problem_.time_step},
          coulombs_per_unit(problem_),
          scales_of(problem_).potential,
          sums_.data(),
          species_tallies_.data(),
          circuits_on_device_.data(),
          capacitances_.data(),
          inverses_.data() + std::min<i64>(step, 2) * circuits * circuits,
          state_.data(),
          changes_.data(),
          readings_.data(),
          integrals_.data(),
          fluid_charges_};
}

void Electrodes::solve_circuits(i64 step) {
  measured_ = !circuits_.empty();
  if (circuits_.empty()) return;
  measure();
  for_each(device_, std::ssize(circuits_), SolveCircuit{circuit_task(step)});
  for_each(device_, view_.nodes.count(),
           AddUnitFields{unit_potentials_.view(), view_.nodes.count(), static_cast<int>(circuits_.size()),
                         changes_.data(), view_.values});
}

void Electrodes::prepare_loads(const double* fluid_charges) {
  fluid_charges_ = fluid_charges;
  loads_ = Buffer<CircuitLoad>(device_, std::ssize(circuits_));
  // The measured charges already include the effect of ΔV.
  capacitances_ = Buffer<double>(device_, std::vector<double>(circuits_.size() * electrodes_.size()));
  inverses_ = Buffer<double>(device_, std::vector<double>(3 * circuits_.size() * circuits_.size()));
}

const CircuitLoad* Electrodes::loads(i64 step) const {
  for_each(device_, loads_.size(), FormLoad{circuit_task(step), loads_.data()});
  return loads_.data();
}

void Electrodes::accept_potentials(i64 step) {
  measured_ = !circuits_.empty();
  if (circuits_.empty()) return;
  measure();
  for_each(device_, std::ssize(circuits_), ReadChange{circuit_task(step)});
}

bool Electrodes::needs_readings(i64 step, bool measure_currents) const {
  return !circuits_.empty() || measure_currents || integrals_.size() > 0 ||
         problem_.output.history.schedule.next(step) - step <= kLookBack;
}

LineElectrodes Electrodes::line_task(i64 step, bool measure_currents) const {
  LineElectrodes task{potential_of({problem_.time_at(step)}),
                      {circuit_task(step)},
                      {circuit_task(step)},
                      needs_readings(step, measure_currents),
                      {-1, -1},
                      static_cast<const double*>(unit_potentials_.data())};
  for (int e = 0; e < std::ssize(electrodes_); ++e)
    task.conductors.at(problem_.surfaces[electrodes_[e].surface].side) = e;
  return task;
}

void Electrodes::advance(i64 step, bool measure_currents) {
  if (!needs_readings(step, measure_currents)) return;
  if (!std::exchange(measured_, true)) measure();
  for_each(device_, std::ssize(electrodes_), AdvanceElectrode{circuit_task(step)});
}

std::vector<HistoryRow::OfElectrode> Electrodes::advance_frames(i64 first, i64 steps,
                                                                const PotentialView& frames,
                                                                const std::vector<SurfaceTally>& tallies) {
  const i64 conductors = state_.size();
  grown(device_, frame_sums_, steps * conductors);
  for_each(device_, steps * conductors, MeasureFrames{frames, nodes_.data(), conductors, frame_sums_.data()});
  std::vector<Vec<double, 2>> sums = frame_sums_.download(steps * conductors);
  std::vector<ElectrodeState> states = state_.download();
  std::vector<SpeciesTallies> species = host_tallies_;
  std::vector<HistoryRow::OfElectrode> readings(conductors);
  std::vector<HistoryRow::OfElectrode> rows;
  std::vector<ElectrodeIntegrals> integrals = integrals_.download();
  // Without circuits, no drive is evaluated here.
  AdvanceElectrode on_host{circuit_task(first)};
  on_host.species_tallies = species.data();
  on_host.electrodes = states.data();
  on_host.readings = readings.data();
  on_host.integrals = integrals.empty() ? nullptr : integrals.data();
  for (i64 k = 0; k < steps; ++k) {
    if (!needs_readings(first + k, false)) continue;
    for (i64 s = 0; s < std::ssize(species); ++s)
      species[s].absorbed.tallies = &tallies[2 * (k * std::ssize(species) + s)];
    on_host.step = first + k;
    on_host.sums = &sums[k * conductors];
    for (i64 e = 0; e < conductors; ++e) on_host(e);
    if (problem_.output.history.schedule.due(first + k))
      rows.insert(rows.end(), readings.begin(), readings.end());
  }
  device_.upload(state_.data(), states.data(), states.size() * sizeof(ElectrodeState));
  if (!integrals.empty())
    device_.upload(integrals_.data(), integrals.data(), integrals.size() * sizeof(ElectrodeIntegrals));
  return rows;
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
  tonks::serialize(archive, "output.cycles/electrodes", device_, integrals_, false);
}

}  // namespace tonks
