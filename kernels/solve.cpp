#include "kernels/solve.hpp"

#include <utility>

#include "core/scales.hpp"
#include "kernels/fields/gradient.hpp"
#include "kernels/for_each.hpp"
#include "kernels/sprint/sprinter.hpp"

namespace tonks {
namespace {

/// E is a difference of potentials that are up to cells/2π times larger. Past 4096 cells that would
/// leave fewer than four digits of a float. Edges that objects cut short need the digits too, and on a
/// bounded line they cost nothing.
Precision solver_precision(const Problem& problem) {
  const Grid& grid = problem.grid;
  const bool is_long = *std::max_element(grid.cells.begin(), grid.cells.end()) > 4096;
  const bool small = grid.dimensions == 1 && !grid.is_periodic();
  return is_long || small || problem.geometry ? Precision::float64 : problem.numerics.precision;
}

i64 source_size(const Problem& problem) {
  return problem.surfaces.empty() ? 0 : problem.grid.nodes().count();
}

bool is_steady(const Problem& problem) {
  const auto varies = [](const Surface& surface) {
    return surface.drive.uses(kTime) || surface.circuit.feed != Feed::voltage;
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

class LinePoisson final : public Poisson {
 public:
  LinePoisson(Sprinter& sprinter, const PotentialView& view) : sprinter_(sprinter), view_(view) {}
  void solve() override { sprinter_.solve(view_); }

 private:
  Sprinter& sprinter_;
  PotentialView view_;
};

std::unique_ptr<Poisson> poisson_for(Device& device, const Problem& problem, const PotentialView& view) {
  if (!problem.fields.self_consistent && !problem.has(Material::conductor)) return nullptr;
  if (is_short_line(problem) && device.sprinter() != nullptr)
    return std::make_unique<LinePoisson>(*device.sprinter(), view);
  if (problem.geometry) return iterative_poisson(device, problem, view);
  if (problem.has(Material::open)) return open_poisson(device, view);
  return problem.grid.is_periodic() ? periodic_poisson(device, problem, view) : box_poisson(device, view);
}

/// What a wide shape has put behind a wall goes to its mirror image, so that a uniform plasma stays uniform.
struct FoldCharge {
  ChargeView charge;
  int across;  ///< the points are the ghosts along this axis

  TONKS_HOST_DEVICE void operator()(Index3 point, i64 /*index*/) const {
    point[across] += charge.grid.cells[across] + 1;
    const int index = charge.mesh.index(point);
    const int image = charge.mesh.index(
        make_vec<3>([&](int axis) { return charge.grid.mirror(axis, point[axis]); }).component);
    for (int i = 0; image != index && i < charge.count; ++i) {
      u64* shares = charge.sources[i].shares;
      atomic_add(shares[image], shares[index]);
      shares[index] = 0;
    }
  }
};

struct TakeCharge {
  ChargeView charge;
  RealView values;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    values.set(index, charge(node, index));
  }
};

/// Walls mirror the charge, so none is lost.
struct Smooth {
  PotentialView view;
  int axis;
  RealView from;
  RealView to;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    const auto side = [&](int shift) {
      return from[view.nodes.index(
          view.beside(node, axis, view.has_edge(node, axis, shift) ? shift : -shift))];
    };
    to.set(index, 0.5 * from[index] + 0.25 * (side(-1) + side(1)));
  }
};

}  // namespace

double charge_per_share(const Problem& problem, const Population& population) {
  return population.species.charge * population.density_per_share / scales_of(problem).charge_density;
}

bool is_short_line(const Problem& problem) {
  return problem.grid.dimensions == 1 && problem.grid.cells[0] <= Sprinter::kMostCells &&
         problem.has(Material::conductor) && !problem.geometry;
}

FieldSolver::FieldSolver(Device& device, const Problem& problem, const MaterialView& materials)
    : device_(device),
      problem_(problem),
      potential_(device, problem.grid.nodes().count(), solver_precision(problem)),
      source_(device, source_size(problem), solver_precision(problem)),
      smoothed_(device, problem.numerics.smoothing > 0 ? source_size(problem) : 0, solver_precision(problem)),
      field_(device, problem.mesh().count() * problem.grid.dimensions, problem.numerics.precision),
      view_(view_of(problem, potential_.view(), source_.view(), materials)),
      electrodes_(device, problem, view_),
      poisson_(poisson_for(device, problem, view_)),
      steady_(is_steady(problem)) {
  electrodes_.calibrate([&](const Electrodes::Setting& setting) {
    source_.clear();
    potential_.clear();
    solve_potential(setting);
  });
  source_.clear();
  potential_.clear();
  field_.clear();
}

i64 FieldSolver::bytes(const Problem& problem) {
  const int dimensions = problem.grid.dimensions;
  // Arrays of the potential's size: itself, a spectrum and as much work space, and what else a solver needs.
  double arrays = 3;
  if (!problem.surfaces.empty()) arrays += problem.numerics.smoothing > 0 ? 2 : 1;
  if (problem.has(Material::open)) arrays += 3.5 * (1 << dimensions) - 2;
  if (problem.geometry) arrays += 6 + 1.6 * dimensions;
  for (const Surface& surface : problem.surfaces) arrays += surface.circuit.feed != Feed::voltage ? 1 : 0;
  return static_cast<i64>(arrays * static_cast<double>(problem.grid.nodes().count() *
                                                       bytes_of(solver_precision(problem)))) +
         problem.mesh().count() * dimensions * bytes_of(problem.numerics.precision);
}

void FieldSolver::connect(const std::vector<Population>& populations) {
  std::vector<ChargeSource> sources;
  sources.reserve(populations.size());
  for (const Population& population : populations) {
    sources.push_back(
        {population.charge.data(), population.stuck.data(), charge_per_share(problem_, population)});
  }
  sources_ = Buffer<ChargeSource>(device_, sources);
  electrodes_.connect(populations);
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

void FieldSolver::solve_potential(const Electrodes::Setting& setting) {
  problem_.geometry ? electrodes_.impose(setting) : electrodes_.add_to_source(setting);
  poisson_->solve();
  if (!problem_.geometry) electrodes_.impose(setting);
}

void FieldSolver::solve(i64 step, bool watched) {
  if (std::exchange(solved_, step) == step) return;
  for (int axis = 0; axis < 3; ++axis) {
    Extent ghosts = problem_.mesh();
    ghosts.points[axis] -= view_.nodes.points[axis];
    if (ghosts.points[axis] > 0) for_each_point(device_, ghosts, FoldCharge{charge(), axis});
  }
  if (!poisson_) return;
  if (steady_ && step > 0) return electrodes_.settle(step, watched);
  take_charge();
  solve_potential({problem_.time_at(step)});
  electrodes_.settle(step, watched);
  take_gradient(device_, problem_, view_, field_.view());
}

ChargeView FieldSolver::charge() const {
  return {problem_.grid,
          problem_.mesh(),
          sources_.data(),
          static_cast<int>(sources_.size()),
          problem_.fields.background_charge_density / scales_of(problem_).charge_density,
          view_.materials.shapes.level};
}

}  // namespace tonks
