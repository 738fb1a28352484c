// The preconditioned conjugate gradient method, for Poisson's equation with objects. It solves A·φ = b on the
// free nodes. A is the symmetric positive definite matrix of Gauss's law (see Stencil). The preconditioner
// M⁻¹ is one multigrid V-cycle. With the residual r = b − A·φ, one iteration is
//   z = M⁻¹·r,
//   p ← z + p·(r·z)/(r·z)_previous,
//   α = (r·z)/(p·A·p),
//   φ ← φ + α·p, and r ← r − α·A·p.
// The first guess is φ(n − 1). The iteration stops when r·z is small compared with the field energy. All
// arithmetic is in double precision, in the units of Scales.
#include <utility>

#include "core/base/error.hpp"
#include "core/problem/boundary_nodes.hpp"
#include "kernels/backend/reduce.hpp"
#include "kernels/fields/poisson/multigrid.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks {
namespace {

/// The indices of the scalars in device memory. kError is r·z, which estimates the energy of the error.
/// kCurvature is p·A·p.
enum Scalar { kError, kLastError, kCurvature, kEnergy, kScalars };

/// Computes r = b − A·φ. Returns the contribution of the node to the field energy, with which the error is
/// compared. The term with `floor` keeps the tolerance above the rounding error of φ.
struct TakeResidual {
  PotentialView view;
  const double* diagonal;
  const double* robin;  ///< may be null
  double floor;
  double* residual;

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 i) const {
    const double beyond = robin != nullptr ? robin[i] * view.values[i] : 0;
    residual[i] = diagonal[i] > 0 ? -view.gauss_residual(node) - beyond : 0;
    return view.field_square(node) + beyond * view.values[i] +
           floor * diagonal[i] * view.values[i] * view.values[i];
  }
};

struct ClearFreeNodes {
  const double* diagonal;
  double* potential;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (diagonal[i] > 0) potential[i] = 0;
  }
};

struct Product {
  const double* a;
  const double* b;

  TONKS_HOST_DEVICE double operator()(int /*row*/, i64 i) const { return a[i] * b[i]; }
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
        robin_(device, robin_diagonal(problem)),
        residual_(device, count_),
        direction_(device, count_),
        work_(device, count_),
        scalars_(device, kScalars),
        sum_(device, count_) {
    scalars_.clear();
  }

  void solve() override {
    // Rounding makes the updated residual differ from the true residual. The field energy also changes during
    // the iteration. So recompute both, and restart until the true residual meets the tolerance.
    double first_energy = -1;
    for (int iterations = 0;;) {
      sum_(TermAtPoint<TakeResidual>{view_.nodes,
                                     {view_, multigrid_.stencil().diagonal, robin_.data(), 1e-28 / tolerance_,
                                      residual_.data()}},
           scalars_.data() + kEnergy);
      const std::vector<double> start = precondition();
      if (first_energy < 0) first_energy = std::max(start[kEnergy], start[kError]);
      if (start[kError] <= std::max(tolerance_ * start[kEnergy], kSmallestError)) return;
      // The field has collapsed, and only the error of the first guess is left. Iterations would approach a
      // field of 0 for ever, so start again from 0.
      if (start[kEnergy] < 100 * tolerance_ * first_energy && iterations > 0) {
        for_each(device_, count_,
                 ClearFreeNodes{multigrid_.stencil().diagonal, static_cast<double*>(view_.values.data)});
        first_energy = 0;
        continue;
      }
      const double goal =
          std::max(0.25 * tolerance_ * std::max(start[kEnergy], start[kError]), kSmallestError);
      bool first = true;
      for (double error = start[kError]; !(error <= goal); error = precondition()[kError]) {
        if (++iterations > kMaxIterations || !std::isfinite(error))
          give_up(error / std::max(start[kEnergy], start[kError]));
        iterate(std::exchange(first, false));
      }
    }
  }

 private:
  static constexpr int kMaxIterations = 2000;
  /// An error below this value counts as 0. The products of the iteration would underflow.
  static constexpr double kSmallestError = 1e-250;

  /// Computes z and r·z, and returns all scalars. Waits for the device.
  std::vector<double> precondition() {
    multigrid_.apply(residual_.data(), work_.data());
    sum_(Product{residual_.data(), work_.data()}, scalars_.data() + kError);
    return scalars_.download();
  }

  void iterate(bool first) {
    for_each(device_, count_, TurnDirection{scalars_.data(), first, work_.data(), direction_.data()});
    sum_(TermAtPoint<Curvature>{view_.nodes, {multigrid_.stencil(), direction_.data(), work_.data()}},
         scalars_.data() + kCurvature);
    for_each(device_, count_,
             Descend{scalars_.data(), direction_.data(), work_.data(),
                     static_cast<double*>(view_.values.data), residual_.data()});
  }

  [[noreturn]] static void give_up(double error) {
    if (!std::isfinite(error)) throw SharedFailure(kFieldNotFinite);
    throw SharedFailure("the field around the objects has not converged in " +
                        std::to_string(kMaxIterations) +
                        " iterations. Lower the largest permittivity, or give thin objects more cells.");
  }

  Device& device_;
  PotentialView view_;
  i64 count_;
  double tolerance_;  ///< the largest allowed ratio of the energy of the error to the field energy
  Multigrid multigrid_;
  Buffer<double> robin_;
  Buffer<double> residual_;
  Buffer<double> direction_;
  Buffer<double> work_;
  Buffer<double> scalars_;
  Summation<double> sum_;
};

}  // namespace

std::unique_ptr<Poisson> iterative_poisson(Device& device, const Problem& problem,
                                           const PotentialView& view) {
  return std::make_unique<IterativePoisson>(device, problem, view);
}

}  // namespace tonks
