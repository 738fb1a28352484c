#include "kernels/solve.hpp"

#include "core/scales.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

/// E is a difference of potentials that are up to cells/2π times larger. Past 4096 cells that would
/// leave fewer than four digits of a float.
Precision solver_precision(const Problem& problem) {
  const double length = *std::max_element(problem.grid.cells.begin(), problem.grid.cells.end());
  return length > 4096 ? Precision::float64 : problem.numerics.precision;
}

struct TakeCharge {
  ChargeView charge;
  RealView values;

  TONKS_HOST_DEVICE void operator()(i64 node) const { values.set(node, charge[node]); }
};

struct InvertLaplacian {
  RealView spectrum;
  std::array<const FieldSolver::ModeFactors*, 3> factors;
  double nodes;

  TONKS_HOST_DEVICE void operator()(const Index3& mode, i64 index) const {
    const FieldSolver::ModeFactors x = factors[0][mode[0]];
    const FieldSolver::ModeFactors y = factors[1][mode[1]];
    const FieldSolver::ModeFactors z = factors[2][mode[2]];
    const double eigenvalue = x.eigenvalue + y.eigenvalue + z.eigenvalue;
    const double factor = eigenvalue > 0 ? x.filter * y.filter * z.filter / (eigenvalue * nodes) : 0;
    spectrum.set(2 * index, factor * spectrum[2 * index]);
    spectrum.set(2 * index + 1, factor * spectrum[2 * index + 1]);
  }
};

struct TakeGradient {
  PotentialView potential;
  RealView field;
  bool staggered;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < potential.dimensions) {
        field.set(index * potential.dimensions + axis,
                  staggered ? potential.edge_field(node, axis) : potential.node_field(node, axis));
      }
    }
  }
};

}  // namespace

FieldSolver::FieldSolver(Device& device, const Problem& problem)
    : device_(device),
      problem_(problem),
      potential_(device, problem.grid.nodes().count(), solver_precision(problem)),
      field_(device, problem.grid.nodes().count() * problem.grid.dimensions, problem.numerics.precision),
      fourier_(device.make_fourier(problem.grid, solver_precision(problem), potential_.data())) {
  const Grid& grid = problem.grid;
  const double length = scales_of(problem).length;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<ModeFactors> factors(fourier_->modes().points[axis]);
    for (int mode = 0; mode < std::ssize(factors); ++mode) {
      factors[mode] = {laplacian_eigenvalue(mode, grid.cells[axis], grid.spacing(axis) / length),
                       binomial_filter(mode, grid.cells[axis], problem.numerics.smoothing)};
    }
    factors_[axis] = Buffer<ModeFactors>(device, factors);
  }
  potential_.clear();
  field_.clear();
}

i64 FieldSolver::bytes(const Problem& problem) {
  // The potential, its spectrum and as much work space for the transform.
  return problem.grid.nodes().count() * (3 * bytes_of(solver_precision(problem)) +
                                         problem.grid.dimensions * bytes_of(problem.numerics.precision));
}

void FieldSolver::connect(const std::vector<Population>& populations) {
  const double unit = scales_of(problem_).charge_density;
  std::vector<ChargeSource> sources;
  sources.reserve(populations.size());
  for (const Population& population : populations) {
    sources.push_back(
        {population.charge.data(), population.species.charge * population.density_per_share / unit});
  }
  sources_ = Buffer<ChargeSource>(device_, sources);
}

void FieldSolver::solve() {
  if (!problem_.fields.self_consistent) return;
  const Extent nodes = problem_.grid.nodes();
  for_each(device_, nodes.count(), TakeCharge{charge(), potential_.view()});
  fourier_->forward();
  for_each_point(device_, fourier_->modes(),
                 InvertLaplacian{{fourier_->spectrum(), potential_.view().precision},
                                 {factors_[0].data(), factors_[1].data(), factors_[2].data()},
                                 static_cast<double>(nodes.count())});
  fourier_->backward();
  for_each_point(
      device_, nodes,
      TakeGradient{potential(), field_.view(), problem_.numerics.scheme == Scheme::energy_conserving});
}

ChargeView FieldSolver::charge() const {
  return {sources_.data(), static_cast<int>(sources_.size()),
          problem_.fields.background_charge_density / scales_of(problem_).charge_density};
}

PotentialView FieldSolver::potential() const {
  const Grid& grid = problem_.grid;
  const double length = grid.smallest_spacing();
  return {potential_.view(),
          grid.nodes(),
          grid.dimensions,
          {length / grid.spacing(0), length / grid.spacing(1), length / grid.spacing(2)}};
}

}  // namespace tonks
