// The direct Poisson solver for a box with walls, by Fourier analysis and tridiagonal solves. Real transforms
// along all axes except one bounded axis x turn ∇²φ = −ρ into
//   −d²φ_k/dx² + λ_k·φ_k = ρ_k
// for each mode k. λ_k is the sum of the eigenvalues of the transformed axes. Each mode gives one tridiagonal
// system.
#include <utility>

#include "kernels/fields/poisson/lines.hpp"

namespace tonks {
namespace {

class BoxPoisson final : public Poisson {
 public:
  BoxPoisson(Device& device, const PotentialView& view) : view_(view) {
    const Grid& grid = view.grid;
    int direct = 0;
    for (int axis = 0; axis < grid.dimensions; ++axis) direct = grid.bounded[axis] ? axis : direct;
    i64 work = 0;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      if (axis != direct) work = std::max(work, AxisTransform::work_size(grid, axis));
    }
    work_ = RealBuffer(device, work, view.values.precision);

    std::vector<double> eigenvalues{0};
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      if (axis == direct) continue;
      std::vector<double> sums;
      for (const double own : transforms_.emplace_back(device, view, axis, work_.view()).eigenvalues()) {
        for (const double others : eigenvalues) sums.push_back(own + others);
      }
      eigenvalues = std::move(sums);
    }
    tridiagonal_ = std::make_unique<Tridiagonal>(device, view, direct, eigenvalues);
  }

  void solve() override {
    RealView from = view_.source;
    for (const AxisTransform& transform : transforms_)
      transform.forward(std::exchange(from, view_.values), view_.values);
    tridiagonal_->solve(from, view_.values);
    for (const AxisTransform& transform : transforms_) transform.backward(view_.values, view_.values);
  }

 private:
  PotentialView view_;
  RealBuffer work_;
  std::vector<AxisTransform> transforms_;
  std::unique_ptr<Tridiagonal> tridiagonal_;
};

}  // namespace

std::unique_ptr<Poisson> box_poisson(Device& device, const PotentialView& view) {
  return std::make_unique<BoxPoisson>(device, view);
}

}  // namespace tonks
