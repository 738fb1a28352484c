// The spectral Poisson solver for a periodic box. For each Fourier mode k,
//   φ_k = F_k·ρ_k/λ_k, with λ_k = Σ (2/dx)²·sin²(k·dx/2), summed over the axes.
// λ_k is the eigenvalue of the finite-difference −∇², and F_k is the smoothing filter. The mode k = 0 is
// set to 0. All quantities are in the units of Scales.
#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks {
namespace {

/// The eigenvalue of −d²/dx² and the factor of the smoothing filter, for one mode along one axis.
struct ModeFactors {
  double eigenvalue;
  double filter;
};

struct InvertLaplacian {
  RealView spectrum;
  std::array<const ModeFactors*, 3> factors;
  double nodes;

  TONKS_HOST_DEVICE void operator()(const Index3& mode, i64 index) const {
    const ModeFactors x = factors[0][mode[0]];
    const ModeFactors y = factors[1][mode[1]];
    const ModeFactors z = factors[2][mode[2]];
    const double eigenvalue = x.eigenvalue + y.eigenvalue + z.eigenvalue;
    const double factor = eigenvalue > 0 ? x.filter * y.filter * z.filter / (eigenvalue * nodes) : 0;
    spectrum.set(2 * index, factor * spectrum[2 * index]);
    spectrum.set(2 * index + 1, factor * spectrum[2 * index + 1]);
  }
};

class PeriodicPoisson final : public Poisson {
 public:
  PeriodicPoisson(Device& device, const Problem& problem, const PotentialView& view)
      : device_(device),
        view_(view),
        fourier_(device.make_fourier(view.grid, view.values.precision, view.values.data)) {
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = view.grid.cells[axis];
      std::vector<ModeFactors> factors(fourier_->modes().points[axis]);
      for (int mode = 0; mode < std::ssize(factors); ++mode) {
        factors[mode] = {laplacian_eigenvalue(mode, cells, 1 / view.inverse_spacing[axis]),
                         binomial_filter(mode, cells, problem.numerics.smoothing)};
      }
      factors_[axis] = Buffer<ModeFactors>(device, factors);
    }
  }

  void solve() override {
    fourier_->forward();
    for_each_point(device_, fourier_->modes(),
                   InvertLaplacian{{fourier_->spectrum(), view_.values.precision},
                                   {factors_[0].data(), factors_[1].data(), factors_[2].data()},
                                   static_cast<double>(view_.nodes.count())});
    fourier_->backward();
  }

 private:
  Device& device_;
  PotentialView view_;
  std::unique_ptr<Fourier> fourier_;
  std::array<Buffer<ModeFactors>, 3> factors_;
};

}  // namespace

std::unique_ptr<Poisson> periodic_poisson(Device& device, const Problem& problem, const PotentialView& view) {
  return std::make_unique<PeriodicPoisson>(device, problem, view);
}

}  // namespace tonks
