#include "kernels/backend/cuda/launch.cuh"
#include "kernels/fields/poisson/cuda/solve_1d.cuh"

namespace tonks::cuda {
namespace {

__global__ void __launch_bounds__(kLineThreads, 1)
    solve_one_line(const double* source, double* potential, int cells, std::array<bool, 2> grounded) {
  await_predecessor(cells);
  solve_1d(source, potential, cells, grounded, {});
}

class LinePoisson final : public Poisson {
 public:
  LinePoisson(CudaDevice& device, const PotentialView& view) : device_(device), view_(view) {}

  void solve() override {
    launch(device_, solve_one_line, awaiting(1, static_cast<int>(round_up(view_.grid.cells[0] / 2 + 1, 32))),
           static_cast<const double*>(view_.source.data), static_cast<double*>(view_.values.data),
           view_.grid.cells[0],
           std::array{view_.sides[0] == Material::conductor, view_.sides[1] == Material::conductor});
  }

 private:
  CudaDevice& device_;
  PotentialView view_;
};

}  // namespace

std::unique_ptr<Poisson> poisson_1d(Device& device, const PotentialView& view) {
  return std::make_unique<LinePoisson>(static_cast<CudaDevice&>(device), view);
}

}  // namespace tonks::cuda
