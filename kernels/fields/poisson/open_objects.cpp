// Objects in open space, by an iteration on the boundary condition.
// 1. All charges together are q = −∇²φ. Next to the objects, q includes the induced and the bound charge.
// 2. Hockney's method gives their potential ψ in open space.
// 3. The box with its objects is solved with the Robin condition ∂φ/∂n + α·φ = ∂ψ/∂n + α·ψ.
// α is right for the net charge. So only the higher multipoles need the iteration, and each round reduces
// their error by about (size of the objects / size of the box)³.
#include "core/base/error.hpp"
#include "core/problem/boundary_nodes.hpp"
#include "kernels/backend/reduce.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks {
namespace {

struct TakeAllCharge {
  PotentialView plain;  ///< without the objects
  const float* level_set;
  double near;
  double* charge;
  double* before;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    charge[i] =
        plain.source[i] + (level_set[i] < near && !plain.grid.on_wall(node) ? plain.gauss_residual(node) : 0);
    before[i] = plain.values[i];
  }
};

struct AddRobinData {
  PotentialView open;  ///< ψ, and the free charge
  const double* robin;
  double* source;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    source[i] = open.source[i];
    if (robin[i] > 0)
      source[i] += (open.gauss_residual(node) + robin[i] * open.values[i]) *
                   Metric(open.grid).inverse_volume_fraction(node);
  }
};

struct ChangeAndSize {
  RealView potential;
  const double* before;

  TONKS_HOST_DEVICE Vec<double, 2> operator()(int /*row*/, i64 i) const {
    return {{(potential[i] - before[i]) * (potential[i] - before[i]), potential[i] * potential[i]}};
  }
};

class OpenPoissonWithObjects final : public Poisson {
 public:
  OpenPoissonWithObjects(Device& device, const Problem& problem, const PotentialView& view,
                         const std::function<std::unique_ptr<Poisson>(const PotentialView&)>& inner_solver)
      : device_(device),
        view_(view),
        tolerance_(problem.numerics.precision == Precision::float32 ? 1e-10 : 1e-18),
        robin_(device, robin_diagonal(problem)),
        source_(device, view.nodes.count()),
        open_potential_(device, view.nodes.count()),
        before_(device, view.nodes.count()),
        sums_(device, 1),
        sum_(device, view.nodes.count()) {
    PotentialView other = view;
    other.source = {source_.data()};
    inner_ = inner_solver(other);
    other.values = {open_potential_.data()};
    open_ = open_poisson(device, other);
  }

  void solve() override {
    double first_size = 0;
    for (int round = 0; round < kMaxRounds; ++round) {
      const Vec<double, 2> sums = iterate();
      if (round == 0) first_size = sums[0];
      // The second term lets a field return to 0.
      if (sums[0] <= tolerance_ * (sums[1] + tolerance_ * first_size)) return;
      if (!std::isfinite(sums[0])) throw SharedFailure(kFieldNotFinite);
    }
    throw SharedFailure(
        "the field of the objects in open space has not converged. Leave more room between the "
        "objects and the sides.");
  }

 private:
  static constexpr int kMaxRounds = 300;

  /// Returns the sums of the squares of the change of φ, and of φ. Waits for the device.
  Vec<double, 2> iterate() {
    PotentialView plain = view_;
    plain.materials = {};
    const Grid& grid = view_.grid;
    for_each_point(device_, view_.nodes,
                   TakeAllCharge{plain, view_.materials.shapes.level_set,
                                 1.99 * grid.largest_spacing() / grid.smallest_spacing(), source_.data(),
                                 before_.data()});
    open_->solve();
    plain.values = {open_potential_.data()};
    for_each_point(device_, view_.nodes, AddRobinData{plain, robin_.data(), source_.data()});
    inner_->solve();
    sum_(ChangeAndSize{view_.values, before_.data()}, sums_.data());
    return sums_.download()[0];
  }

  Device& device_;
  PotentialView view_;
  double tolerance_;
  Buffer<double> robin_;
  Buffer<double> source_;  ///< first that of Hockney's method, and then that of the inner solver
  Buffer<double> open_potential_;
  Buffer<double> before_;
  Buffer<Vec<double, 2>> sums_;
  Summation<Vec<double, 2>> sum_;
  std::unique_ptr<Poisson> inner_;
  std::unique_ptr<Poisson> open_;
};

}  // namespace

std::unique_ptr<Poisson> open_poisson_with_objects(
    Device& device, const Problem& problem, const PotentialView& view,
    const std::function<std::unique_ptr<Poisson>(const PotentialView&)>& inner_solver) {
  return std::make_unique<OpenPoissonWithObjects>(device, problem, view, inner_solver);
}

}  // namespace tonks
