// Conjugate gradients, with a multigrid cycle as the preconditioner. All of it is in double precision.
#include <stdexcept>
#include <utility>

#include "kernels/backend/reduce.hpp"
#include "kernels/fields/poisson/multigrid.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks {
namespace {

/// The places of the numbers that stay on the device. `kError` is about the energy of the error.
enum Scalar { kError, kLastError, kCurvature, kEnergy, kScalars };

/// Also gives the energy that the error is held against. Rounding sets a floor to that.
struct TakeResidual {
  PotentialView view;
  const double* diagonal;
  double floor;
  double* residual;

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 i) const {
    residual[i] = diagonal[i] > 0 ? -view.gauss_residual(node) : 0;
    return view.field_square(node) + floor * diagonal[i] * view.values[i] * view.values[i];
  }
};

struct Product {
  const double* a;
  const double* b;

  TONKS_HOST_DEVICE double operator()(i64 i) const { return a[i] * b[i]; }
};

struct TurnDirection {
  const double* scalars;
  bool first;
  const double* correction;
  double* direction;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    direction[i] = correction[i] + (first ? 0 : scalars[kError] / scalars[kLastError] * direction[i]);
  }
};

struct Curvature {
  Stencil stencil;
  const double* direction;
  double* image;

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 i) const {
    image[i] = stencil.times(direction, node, i);
    return image[i] * direction[i];
  }
};

struct Descend {
  double* scalars;
  const double* direction;
  const double* image;
  double* potential;
  double* residual;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const double length = scalars[kError] / scalars[kCurvature];
    potential[i] += length * direction[i];
    residual[i] -= length * image[i];
    if (i == 0) scalars[kLastError] = scalars[kError];
  }
};

class IterativePoisson final : public Poisson {
 public:
  IterativePoisson(Device& device, const Problem& problem, const PotentialView& view)
      : device_(device),
        view_(view),
        count_(view.nodes.count()),
        tolerance_(problem.numerics.precision == Precision::float32 ? 1e-12 : 1e-22),
        multigrid_(device, problem),
        residual_(device, count_),
        direction_(device, count_),
        work_(device, count_),
        scalars_(device, kScalars) {
    scalars_.clear();
  }

  void solve() override {
    // The residual that the iteration carries drifts from the true one, and the energy from its guess,
    // so both are taken anew until they agree.
    for (int iterations = 0;;) {
      sum(device_, count_,
          AtPoint<TakeResidual>{view_.nodes,
                                {view_, multigrid_.stencil().diagonal, 1e-28 / tolerance_, residual_.data()}},
          scalars_.data() + kEnergy);
      const std::vector<double> start = precondition();
      if (start[kError] <= tolerance_ * start[kEnergy]) return;
      const double goal = 0.25 * tolerance_ * std::max(start[kEnergy], start[kError]);
      bool first = true;
      for (double error = start[kError]; !(error <= goal); error = precondition()[kError]) {
        if (++iterations > kMostIterations || !std::isfinite(error))
          give_up(error / std::max(start[kEnergy], start[kError]));
        iterate(std::exchange(first, false));
      }
    }
  }

 private:
  static constexpr int kMostIterations = 2000;

  /// Waits for the device.
  std::vector<double> precondition() {
    multigrid_.apply(residual_.data(), work_.data());
    sum(device_, count_, Product{residual_.data(), work_.data()}, scalars_.data() + kError);
    return scalars_.download();
  }

  void iterate(bool first) {
    for_each(device_, count_, TurnDirection{scalars_.data(), first, work_.data(), direction_.data()});
    sum(device_, count_,
        AtPoint<Curvature>{view_.nodes, {multigrid_.stencil(), direction_.data(), work_.data()}},
        scalars_.data() + kCurvature);
    for_each(device_, count_,
             Descend{scalars_.data(), direction_.data(), work_.data(),
                     static_cast<double*>(view_.values.data), residual_.data()});
  }

  [[noreturn]] static void give_up(double error) {
    if (!std::isfinite(error))
      throw std::runtime_error(
          "the field is not a finite number. Check the formulas of the potentials and currents.");
    throw std::runtime_error("the field around the objects has not converged in " +
                             std::to_string(kMostIterations) +
                             " iterations. Lower the largest permittivity, or give thin objects more cells.");
  }

  Device& device_;
  PotentialView view_;
  i64 count_;
  double tolerance_;  ///< of the error's energy, as a share of the field's
  Multigrid multigrid_;
  Buffer<double> residual_;
  Buffer<double> direction_;
  Buffer<double> work_;
  Buffer<double> scalars_;
};

}  // namespace

std::unique_ptr<Poisson> iterative_poisson(Device& device, const Problem& problem,
                                           const PotentialView& view) {
  return std::make_unique<IterativePoisson>(device, problem, view);
}

}  // namespace tonks
