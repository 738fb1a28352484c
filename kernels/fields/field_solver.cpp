#include "kernels/fields/field_solver.hpp"

#include <utility>

#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/fields/gradient.hpp"
#include "kernels/sources/injector.hpp"

namespace tonks {
namespace {

/// E·dx is a difference of potentials, and the potentials are up to cells/2π times larger than this
/// difference. With more than 4096 cells, single precision would leave fewer than four digits of E. Edges
/// that objects cut also need double precision. In a bounded 1D grid, its cost is negligible.
Precision solver_precision(const Problem& problem) {
  const Grid& grid = problem.grid;
  const bool is_long = *std::max_element(grid.cells.begin(), grid.cells.end()) > 4096;
  const bool small = grid.dimensions == 1 && !grid.is_periodic();
  return is_long || small || problem.embedded_boundary ? Precision::float64 : problem.numerics.precision;
}

i64 source_size(const Problem& problem) {
  return problem.surfaces.empty() ? 0 : problem.grid.nodes().count();
}

/// The surfaces at which all species feel the surface layer. The edges of the energy-conserving scheme
/// already give the right work at an object.
int common_layers(const Problem& problem) {
  return problem.embedded_boundary && problem.numerics.scheme != Scheme::energy_conserving ? kObjectsBit : 0;
}

i64 emitted_field_size(const Problem& problem, int species) {
  const bool needed = std::ranges::any_of(problem.sources, [&](const Source& source) {
    return (emitter_bit(problem, source) & ~common_layers(problem)) != 0 &&
           std::ranges::count(source.products, species, &Source::Product::species) > 0;
  });
  return needed ? problem.mesh().count() * problem.grid.dimensions : 0;
}

i64 carried_size(const Problem& problem) {
  return problem.has(Material::dielectric) ? problem.grid.nodes().count() : 0;
}

bool is_steady(const Problem& problem) {
  const auto varies = [](const Surface& surface) {
    return surface.drive.uses(kTime) || surface.has_circuit();
  };
  return !problem.fields.self_consistent &&
         std::none_of(problem.surfaces.begin(), problem.surfaces.end(), varies);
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
  return view;
}

/// The reason why a GPU cannot use `poisson_1d`, or nothing if it can.
std::optional<std::string> line_solver_obstacle(const Problem& problem) {
  if (problem.grid.dimensions != 1) return "the grid is not 1D";
  if (problem.grid.cells[0] > kMaxCells1d)
    return "the grid has more than " + std::to_string(kMaxCells1d) + " cells";
  if (problem.embedded_boundary) return "the deck has an object";
  if (!problem.has(Material::conductor)) return "no wall is a conductor";
  return std::nullopt;
}

std::unique_ptr<Poisson> poisson_for(Device& device, const Problem& problem, const PotentialView& view) {
  if (!problem.fields.self_consistent && !problem.has(Material::conductor)) return nullptr;
#ifdef TONKS_HAS_CUDA
  if (device.is_gpu() && !line_solver_obstacle(problem)) return cuda::poisson_1d(device, view);
#endif
  if (problem.embedded_boundary) return iterative_poisson(device, problem, view);
  if (problem.has(Material::open)) return open_poisson(device, view);
  return problem.grid.is_periodic() ? periodic_poisson(device, problem, view) : box_poisson(device, view);
}

/// A higher-order shape deposits charge on the ghost nodes behind a wall. This kernel moves that charge to
/// the mirror nodes inside the box, so that a uniform plasma has a uniform density.
///
/// On a wall that emits a species, the mirror image would move the slow particles of this species away from
/// the wall. So their ghost charge is moved in the way that keeps its dipole moment: the wall node gains it
/// twice, and the mirror node loses it.
struct FoldCharge {
  ChargeView charge;
  int first;   ///< the kernel folds the species from this one to `charge.count` − 1
  int walls;   ///< the sides that emit these species
  int across;  ///< the kernel runs over the ghost nodes along this axis

  TONKS_HOST_DEVICE void operator()(Index3 point, i64 /*index*/) const {
    point[across] += charge.grid.cells[across] + 1;
    const int index = charge.mesh.index(point);
    Index3 node = make_vec<3>([&](int axis) { return charge.grid.mirror(axis, point[axis]); }).component;
    const int image = charge.mesh.index(node);
    const int high = point[across] == charge.grid.cells[across] + 1 ? 1 : 0;
    const bool emits = (walls >> (2 * across + high) & 1) != 0;
    node[across] = high * charge.grid.cells[across];
    for (int i = first; image != index && i < charge.count; ++i) {
      u64* charges = charge.sources[i].charges;
      atomic_add(charges[image], emits ? -charges[index] : charges[index]);
      if (emits) atomic_add(charges[charge.mesh.index(node)], 2 * charges[index]);
      charges[index] = 0;
    }
  }
};

struct TakeCharge {
  static constexpr i64 kCarryFrom = i64{1} << 61;

  ChargeView charge;
  RealView values;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    // The surface charge of each species grows for ever. Move it to `carried` long before it can overflow.
    for (int i = 0; charge.carried != nullptr && i < charge.count; ++i) {
      const auto own = static_cast<i64>(charge.sources[i].surface_charge[index]);
      if (own > -kCarryFrom && own < kCarryFrom) continue;
      charge.carried[index] += charge.sources[i].per_count * static_cast<double>(own);
      charge.sources[i].surface_charge[index] = 0;
    }
    values.set(index, charge(node, index));
  }
};

/// One pass of the binomial filter (¼, ½, ¼) along an axis. Walls mirror the charge, so the filter conserves
/// it. The charge within one cell of an object stays where it is, because it must not cross the surface.
struct Smooth {
  PotentialView view;
  int axis;
  RealView from;
  RealView to;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    const auto side = [&](int shift) {
      const int other =
          view.nodes.index(view.beside(node, axis, view.has_edge(node, axis, shift) ? shift : -shift));
      const float* level_set = view.materials.shapes.level_set;
      const bool blocked = level_set != nullptr &&
                           std::min(level_set[index], level_set[other]) * view.inverse_spacing[axis] < 1.001;
      return from[blocked ? index : other];
    };
    to.set(index, 0.5 * from[index] + 0.25 * (side(-1) + side(1)));
  }
};

}  // namespace

double charge_per_count(const Problem& problem, const Population& population) {
  return population.species.charge * population.density_per_count / scales_of(problem).charge_density;
}

FieldSolver::FieldSolver(const RunContext& run)
    : device_(run.device),
      problem_(run.problem),
      materials_(device_, problem_),
      potential_(device_, problem_.grid.nodes().count(), solver_precision(problem_)),
      source_(device_, source_size(problem_), solver_precision(problem_)),
      smoothed_(device_, problem_.numerics.smoothing > 0 ? source_size(problem_) : 0,
                solver_precision(problem_)),
      field_(device_, problem_.mesh().count() * problem_.grid.dimensions, problem_.numerics.precision),
      carried_(device_, carried_size(problem_)),
      view_(view_of(problem_, potential_.view(), source_.view(), materials_.view())),
      layer_(device_, problem_, view_),
      electrodes_(device_, problem_, view_),
      poisson_(poisson_for(device_, problem_, view_)),
      steady_(is_steady(problem_)),
      history_(device_, electrodes_.readings().size()) {
  electrodes_.compute_capacitances([&](const Electrodes::Voltages& voltages) {
    source_.clear();
    potential_.clear();
    solve_potential(voltages);
  });
  source_.clear();
  potential_.clear();
  field_.clear();
  carried_.clear();
  for (int i = 0; i < std::ssize(problem_.species); ++i)
    emitted_fields_.emplace_back(device_, emitted_field_size(problem_, i), problem_.numerics.precision);
}

std::vector<const void*> FieldSolver::fields() const {
  std::vector<const void*> all;
  for (const RealBuffer& own : emitted_fields_) all.push_back(own.data() != nullptr ? own.data() : field());
  return all;
}

i64 FieldSolver::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  const int dimensions = problem.grid.dimensions;
  // Counts the arrays of the size of the potential. Every solver needs three: the potential, a spectrum and
  // the FFT work space.
  double arrays = 3;
  if (!problem.surfaces.empty()) arrays += problem.numerics.smoothing > 0 ? 2 : 1;
  if (problem.has(Material::open)) arrays += 3.5 * (1 << dimensions) - 2;
  if (problem.embedded_boundary) arrays += 6.25 + 1.6 * dimensions;
  if (problem.has(Material::dielectric)) arrays += 1 + 0.5 * dimensions;
  i64 fields = problem.mesh().count() * dimensions;
  for (int i = 0; i < std::ssize(problem.species); ++i) fields += emitted_field_size(problem, i);
  for (const Surface& surface : problem.surfaces) arrays += surface.has_circuit() ? 1 : 0;
  return static_cast<i64>(arrays * static_cast<double>(problem.grid.nodes().count() *
                                                       bytes_of(solver_precision(problem)))) +
         fields * bytes_of(problem.numerics.precision) + SurfaceLayer::bytes(problem);
}

void FieldSolver::connect(const std::vector<Population>& populations, const ParticleBoundaries& boundaries) {
  std::vector<ChargeSource> sources(populations.size());
  for (int i = 0; i < std::ssize(populations); ++i)
    sources[i] = {populations[i].charge.data(), boundaries.surface_charge(i),
                  charge_per_count(problem_, populations[i])};
  sources_ = Buffer<ChargeSource>(device_, sources);
  populations_ = &populations;
  electrodes_.connect(boundaries);
}

void FieldSolver::fold_charge() {
  const auto emitters = [&](int species) { return (*populations_)[species].dynamics.emitters; };
  // One launch serves neighbouring species that have the same emitters.
  ChargeView some = charge();
  for (int first = 0; first < sources_.size(); first = some.count) {
    for (some.count = first; some.count < sources_.size() && emitters(some.count) == emitters(first);)
      ++some.count;
    for (int axis = 0; axis < 3; ++axis) {
      Extent ghosts = problem_.mesh();
      ghosts.points[axis] -= view_.nodes.points[axis];
      if (ghosts.points[axis] > 0)
        for_each_point(device_, ghosts, FoldCharge{some, first, emitters(first), axis});
    }
  }
}

void FieldSolver::take_fields() {
  take_gradient(device_, problem_, view_, field_.view());
  layer_.apply(common_layers(problem_), field_.view());
  for (std::size_t i = 0; i < emitted_fields_.size(); ++i) {
    const RealBuffer& own = emitted_fields_[i];
    if (own.data() == nullptr) continue;
    device_.copy(own.data(), field_.data(), own.bytes());
    layer_.apply((*populations_)[i].dynamics.emitters & ~common_layers(problem_), own.view());
  }
}

void FieldSolver::take_charge() {
  if (!problem_.fields.self_consistent) return source_.clear();
  const int passes = smoothed_.data() != nullptr ? problem_.numerics.smoothing * problem_.grid.dimensions : 0;
  RealView from = view_.source;
  RealView to = smoothed_.view();
  if (passes % 2 == 1) std::swap(from, to);
  for_each_point(device_, view_.nodes, TakeCharge{charge(), from});
  for (int pass = 0; pass < passes; ++pass, std::swap(from, to)) {
    for_each_point(device_, view_.nodes, Smooth{view_, pass % problem_.grid.dimensions, from, to});
  }
}

void FieldSolver::solve_potential(const Electrodes::Voltages& voltages) {
  problem_.embedded_boundary ? electrodes_.impose(voltages) : electrodes_.add_to_source(voltages);
  poisson_->solve();
  if (!problem_.embedded_boundary) electrodes_.impose(voltages);
}

void FieldSolver::solve(i64 step, bool measure_currents) {
  if (std::exchange(solved_, step) == step) return;
  fold_charge();
  if (!poisson_) return;
  if (steady_ && step > 0) return electrodes_.solve_circuits(step, measure_currents);
  take_charge();
  solve_potential({problem_.time_at(step)});
  electrodes_.solve_circuits(step, measure_currents);
  take_fields();
}

ChargeView FieldSolver::charge() const {
  return {problem_.grid,
          problem_.mesh(),
          sources_.data(),
          static_cast<int>(sources_.size()),
          problem_.fields.background_charge_density / scales_of(problem_).charge_density,
          view_.materials.shapes.level_set,
          carried_.data()};
}

std::optional<std::string> FieldSolver::persistent_obstacle(const Problem& problem) {
  if (std::optional<std::string> obstacle = line_solver_obstacle(problem)) return obstacle;
  if (!problem.fields.self_consistent) return "fields.self_consistent is false";
  if (problem.numerics.smoothing > 0) return "numerics.smoothing is not 0";
  for (const Surface& surface : problem.surfaces) {
    if (surface.has_circuit()) return surface.name + " floats, or has a circuit or a current source";
  }
  return std::nullopt;
}

void FieldSolver::serialize(Archive& archive, i64 /*step*/) {
  electrodes_.serialize(archive);
  tonks::serialize(archive, "fields/carried_surface_charge", device_, carried_, false);
  // The iterative solve starts from the last potential.
  if (problem_.embedded_boundary) tonks::serialize(archive, "fields/potential", device_, potential_);
}

void FieldSolver::read_history(std::span<HistoryRow> rows) {
  const std::vector<HistoryRow::OfElectrode> readings = history_.download(std::ssize(rows));
  const i64 count = electrodes_.readings().size();
  for (i64 i = 0; i < std::ssize(rows); ++i)
    rows[i].electrodes.assign(readings.begin() + i * count, readings.begin() + (i + 1) * count);
}

}  // namespace tonks
