#include "kernels/fields/field_solver.hpp"

#include <utility>

#include "core/problem/scales.hpp"
#include "kernels/fields/poisson/modified_rows.hpp"
#include "kernels/sources/injector.hpp"

namespace tonks {
namespace {

/// E·dx is a difference of potentials, and the potentials are up to cells/2π times larger than this
/// difference. With more than 4096 cells, single precision would leave fewer than four digits of E. Edges
/// that objects cut, and the iterative solvers, also need double precision. In a bounded 1D grid, its cost is
/// negligible.
Precision solver_precision(const Problem& problem) {
  const Grid& grid = problem.grid;
  const bool is_long = *std::max_element(grid.cells.begin(), grid.cells.end()) > 4096;
  const bool small = grid.dimensions == 1 && !grid.is_periodic();
  return is_long || small || !problem.is_plain_box() ? Precision::float64 : problem.numerics.precision;
}

i64 source_size(const Problem& problem) {
  return problem.surfaces.empty() && problem.fluids.empty() ? 0 : problem.grid.nodes().count();
}

/// The surfaces at which all species feel the surface layer. The edges of the energy-conserving scheme
/// already give the right work at an object.
int common_layers(const Problem& problem) {
  return problem.embedded_boundary && problem.numerics.scheme != Scheme::energy_conserving ? kObjectsBit : 0;
}

i64 emitted_field_size(const Problem& problem, int species) {
  const bool needed = std::ranges::any_of(problem.sources, [&](const Source& source) {
    return (emitter_bit(problem, source) & ~common_layers(problem)) != 0 && source.makes(species);
  });
  return needed ? problem.mesh().count() * problem.grid.dimensions : 0;
}

bool is_steady(const Problem& problem) {
  const auto varies = [](const Surface& surface) {
    return surface.drive.uses(kTime) || surface.has_circuit();
  };
  return !problem.fields.self_consistent &&
         std::none_of(problem.surfaces.begin(), problem.surfaces.end(), varies);
}

/// A single solve does not repay the capacitance matrix.
bool tries_direct_solver(const Device& device, const Problem& problem) {
  return !problem.is_plain_box() && problem.fluids.empty() && device.tuning().direct_solvers &&
         !is_steady(problem);
}

PotentialView view_of(const Problem& problem, RealView values, RealView source,
                      const MaterialView& materials) {
  const Grid& grid = problem.grid;
  PotentialView view{values, source.data != nullptr ? source : values, grid, grid.nodes(), {}, {}, materials};
  for (int axis = 0; axis < 3; ++axis)
    view.inverse_spacing[axis] = grid.smallest_spacing() / grid.spacing(axis);
  for (const Surface& surface : problem.surfaces) {
    if (!surface.is_object()) view.sides[surface.side] = surface.material;
  }
  double square = 0;  // (dx/2λ)²
  for (const Fluid& fluid : problem.fluids)
    square += fluid.screening() * std::pow(problem.grid.smallest_spacing() / 2, 2);
  view.screened_part = square / (1 + square);
  return view;
}

/// The reason why a GPU cannot use `poisson_1d`, or nothing if it can.
std::optional<std::string> line_solver_obstacle(const Problem& problem) {
  if (problem.grid.dimensions != 1) return "the grid is not 1D";
  if (problem.grid.is_round()) return "the grid is round";
  if (problem.grid.cells[0] > kMaxCells1d)
    return "the grid has more than " + std::to_string(kMaxCells1d) + " cells";
  if (problem.embedded_boundary) return "the deck has an object";
  if (!problem.fluids.empty()) return "the deck has a Boltzmann fluid";
  if (problem.has(Material::ambient)) return "the field of a side is ambient";
  if (!problem.has(Material::conductor)) return "no wall is a conductor";
  return std::nullopt;
}

std::unique_ptr<Poisson> poisson_for(Device& device, const Problem& problem, const PotentialView& view) {
  if (!problem.fluids.empty() || (!problem.fields.self_consistent && !problem.has(Material::conductor)))
    return nullptr;
#ifdef TONKS_HAS_CUDA
  if (device.is_gpu() && !line_solver_obstacle(problem)) return cuda::poisson_1d(device, view);
#endif
  const auto general = [&](const PotentialView& own) {
    std::unique_ptr<Poisson> direct =
        tries_direct_solver(device, problem) ? capacitance_poisson(device, problem, own) : nullptr;
    return direct ? std::move(direct) : iterative_poisson(device, problem, own);
  };
  if (!problem.is_plain_box())
    return problem.has(Material::open) ? open_poisson_with_objects(device, problem, view, general)
                                       : general(view);
  if (problem.has(Material::open)) return open_poisson(device, view);
  return problem.grid.is_periodic() ? periodic_poisson(device, problem, view) : box_poisson(device, view);
}

}  // namespace

FieldSolver::FieldSolver(const RunContext& run)
    : device_(run.device),
      problem_(run.problem),
      materials_(device_, problem_),
      potential_(device_, problem_.grid.nodes().count(), solver_precision(problem_)),
      source_(device_, source_size(problem_), solver_precision(problem_)),
      field_(device_, problem_.mesh().count() * problem_.grid.dimensions, problem_.numerics.precision),
      view_(view_of(problem_, potential_.view(), source_.view(), materials_.view())),
      charge_(device_, problem_, view_),
      gradient_(device_, problem_, view_),
      layer_(device_, problem_, view_, gradient_.node_fields()),
      electrodes_(device_, problem_, view_),
      poisson_(poisson_for(device_, problem_, view_)),
      history_(device_, electrodes_.readings().size()) {
  if (problem_.fluids.empty()) {
    electrodes_.compute_capacitances([&](const Electrodes::Voltages& voltages) {
      source_.clear();
      potential_.clear();
      solve_potential(voltages);
    });
  } else {
    electrodes_.prepare_loads(fluids_.emplace(device_, problem_, view_).absorbed_charge());
    boltzmann_.emplace(device_, problem_, view_);
  }
  source_.clear();
  potential_.clear();
  field_.clear();
  for (int i = 0; i < std::ssize(problem_.species); ++i)
    emitted_fields_.emplace_back(device_, emitted_field_size(problem_, i), problem_.numerics.precision);
}

std::vector<const void*> FieldSolver::fields() const {
  std::vector<const void*> all;
  for (const RealBuffer& own : emitted_fields_)
    all.push_back(own.data() != nullptr ? own.data() : field_.data());
  return all;
}

i64 FieldSolver::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  const int dimensions = problem.grid.dimensions;
  // Counts the arrays of the size of the potential. Every solver needs three: the potential, a spectrum and
  // the FFT work space.
  double arrays = 3;
  if (source_size(problem) > 0) arrays += 1 + ChargeDensity::arrays(problem);
  if (problem.has(Material::open)) arrays += 3.5 * (1 << dimensions) - 2;
  const std::optional<i64> matrices =
      tries_direct_solver(run.device, problem) ? estimate_capacitance_bytes(problem) : std::nullopt;
  if (!problem.is_plain_box() && problem.fluids.empty())
    arrays += matrices ? 4.75 + dimensions : 6.25 + 1.6 * dimensions;
  if (problem.has(Material::open) && problem.embedded_boundary) arrays += 5;
  const i64 of_fluids =
      problem.fluids.empty() ? 0 : Fluids::bytes(problem) + BoltzmannPoisson::bytes(problem);
  if (problem.grid.is_round()) arrays += 8.0 / bytes_of(solver_precision(problem));  // the pivots
  if (problem.has(Material::dielectric)) arrays += 0.5 * dimensions;
  i64 fields = problem.mesh().count() * dimensions;
  for (int i = 0; i < std::ssize(problem.species); ++i) fields += emitted_field_size(problem, i);
  for (const Surface& surface : problem.surfaces) arrays += surface.has_circuit() ? 1 : 0;
  return static_cast<i64>(arrays * static_cast<double>(problem.grid.nodes().count() *
                                                       bytes_of(solver_precision(problem)))) +
         fields * bytes_of(problem.numerics.precision) + matrices.value_or(0) + of_fluids +
         Gradient::bytes(problem) + SurfaceLayer::bytes(problem);
}

void FieldSolver::connect(const std::vector<Population>& populations, const ParticleBoundaries& boundaries) {
  charge_.connect(populations, boundaries);
  populations_ = &populations;
  electrodes_.connect(boundaries);
}

void FieldSolver::take_fields() {
  gradient_.take(field_.view());
  layer_.apply(common_layers(problem_), field_.view());
  Branches branches(device_);
  for (std::size_t i = 0; i < emitted_fields_.size(); ++i, branches.next()) {
    const RealBuffer& own = emitted_fields_[i];
    if (own.data() == nullptr) continue;
    device_.copy(own.data(), field_.data(), own.bytes());
    layer_.apply((*populations_)[i].dynamics.emitters & ~common_layers(problem_), own.view());
  }
}

void FieldSolver::solve_potential(const Electrodes::Voltages& voltages) {
  problem_.is_plain_box() ? electrodes_.add_to_source(voltages) : electrodes_.impose(voltages);
  poisson_->solve();
  if (problem_.is_plain_box()) electrodes_.impose(voltages);
}

void FieldSolver::solve_with_fluids(i64 step) {
  fluids_->add_surface_charge();
  electrodes_.impose({problem_.time_at(step)});
  boltzmann_->solve(fluids_->charge(step), electrodes_.loads(step));
  fluids_->settle(step);
  electrodes_.accept_potentials(step);
}

bool FieldSolver::solve_in_one_kernel([[maybe_unused]] i64 step, [[maybe_unused]] bool measure_currents) {
#ifdef TONKS_HAS_CUDA
  const Numerics& numerics = problem_.numerics;
  if (!device_.is_gpu() || !device_.tuning().graphs || !problem_.fields.self_consistent ||
      numerics.shape != 1 || numerics.smoothing > 0 || numerics.scheme != Scheme::momentum_conserving ||
      std::ssize(emitted_fields_) >= LineStep::kMaxFields || electrodes_.senses() ||
      line_solver_obstacle(problem_))
    return false;
  LineStep task{
      charge_.counting_view(step), electrodes_.line_task(step, measure_currents), {{{field_.view(), 0}}}, 1};
  for (std::size_t i = 0; i < emitted_fields_.size(); ++i) {
    if (emitted_fields_[i].data() != nullptr)
      task.fields[task.field_count++] = {emitted_fields_[i].view(), (*populations_)[i].dynamics.emitters};
  }
  cuda::solve_line(device_, task);
  return true;
#else
  return false;
#endif
}

void FieldSolver::fold_charge(i64 step) {
  if (std::exchange(folded_, step) != step) charge_.fold(step);
}

void FieldSolver::solve(i64 step, bool measure_currents) {
  const i64 last = std::exchange(solved_, step);
  if (last == step) return;
  fold_charge(step);
  if (!poisson_ && !fluids_) return;
  // Without space charge, the field stays the same until a voltage changes.
  const bool known = solves_ > 0 && !problem_.fields.self_consistent &&
                     (is_steady(problem_) || (last == step - 1 && !electrodes_.has_changed(step)));
  if (known) return electrodes_.advance(step, measure_currents);
  ++solves_;
  if (solve_in_one_kernel(step, measure_currents)) return;
  problem_.fields.self_consistent ? charge_.take(step) : source_.clear();
  if (fluids_) {
    solve_with_fluids(step);
  } else {
    solve_potential({problem_.time_at(step)});
    electrodes_.solve_circuits(step);
  }
  Branches branches(device_);
  take_fields();
  branches.next();
  electrodes_.advance(step, measure_currents);
}

std::optional<std::string> FieldSolver::persistent_obstacle(const Problem& problem) {
  if (std::optional<std::string> obstacle = line_solver_obstacle(problem)) return obstacle;
  if (!problem.fields.self_consistent) return "fields.self_consistent is false";
  if (problem.numerics.smoothing > 0) return "numerics.smoothing is not 0";
  for (const Surface& surface : problem.surfaces) {
    if (surface.circuit.drive_type == DriveType::sensed) return surface.name + " has potential_at";
    if (surface.has_circuit()) return surface.name + " floats, or has a circuit or a current source";
  }
  return std::nullopt;
}

void FieldSolver::serialize(Archive& archive, i64 /*step*/) {
  electrodes_.serialize(archive);
  charge_.serialize(archive);
  // The iterative solve starts from the last potential.
  if (!problem_.is_plain_box()) tonks::serialize(archive, "fields/potential", device_, potential_);
  if (fluids_) fluids_->serialize(archive);
}

void FieldSolver::record_history(i64 row) {
  history_.store(row, electrodes_.readings());
  if (fluids_) fluids_->record_history(row);
}

void FieldSolver::read_history(std::span<HistoryRow> rows) {
  const std::vector<HistoryRow::OfElectrode> readings = history_.download(std::ssize(rows));
  const i64 count = electrodes_.readings().size();
  for (i64 i = 0; i < std::ssize(rows); ++i)
    rows[i].electrodes.assign(readings.begin() + i * count, readings.begin() + (i + 1) * count);
  if (fluids_) fluids_->read_history(rows);
}

}  // namespace tonks
