// The direct Poisson solver for a box with walls, by Fourier analysis and tridiagonal solves; see
// box_operator.hpp.
#include "kernels/fields/poisson/lines.hpp"

namespace tonks {
namespace {

class BoxPoisson final : public Poisson {
 public:
  BoxPoisson(Device& device, const PotentialView& view)
      : view_(view), solver_(device, view, BoxOperator(view)) {}

  void solve() override {
    const RealView spectrum = solver_.forward(view_.source, view_.values);
    solver_.solve_lines(spectrum, view_.grid.dimensions == 1 ? view_.values : spectrum);
    solver_.backward(spectrum, view_.values);
  }

 private:
  PotentialView view_;
  BoxSolver solver_;
};

}  // namespace

BoxSolver::BoxSolver(Device& device, const PotentialView& view, const BoxOperator& box) {
  i64 work = 0;
  bool products = false;
  for (const AxisModes& modes : box.transforms) {
    const bool product = AxisTransform::uses_matrices(device, view.nodes, modes.axis);
    products = products || product;
    if (!product) work = std::max(work, AxisTransform::work_size(view.grid, modes.axis));
  }
  work_ = RealBuffer(device, work, view.values.precision);
  other_ = RealBuffer(device, products ? view.nodes.count() : 0, view.values.precision);
  for (const AxisModes& modes : box.transforms) transforms_.emplace_back(device, view, modes, work_.view());
#ifdef TONKS_HAS_CUDA
  if (device.is_gpu()) lines_ = cuda::warp_lines(device, view, box);
#endif
  if (lines_ == nullptr && box.lines.is_round()) lines_ = radial_lines(device, box);
  if (lines_ == nullptr) lines_ = std::make_unique<PartitionedLines>(device, view, box);
}

/// An FFT writes to `place`. A product cannot work in place, so it changes between `to` and `other_`.
RealView BoxSolver::transform(bool is_forward, RealView from, RealView place, RealView to) const {
  for (const AxisTransform& one : transforms_) {
    if (one.is_product()) place = place.data == to.data ? other_.view() : to;
    is_forward ? one.forward(from, place) : one.backward(from, place);
    from = place;
  }
  return from;
}

RealView BoxSolver::forward(RealView from, RealView to) const { return transform(true, from, to, to); }

// The number of products in both directions is even, so the result is in `to`.
void BoxSolver::backward(RealView spectrum, RealView to) const {
  (void)transform(false, spectrum, spectrum, to);
}

std::unique_ptr<Poisson> box_poisson(Device& device, const PotentialView& view) {
  return std::make_unique<BoxPoisson>(device, view);
}

}  // namespace tonks
