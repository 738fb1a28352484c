#include <cufft.h>

#include "kernels/cuda/cuda_device.cuh"

namespace tonks::cuda {
namespace {

void check_fft(cufftResult status, const char* doing) {
  if (status == CUFFT_SUCCESS) return;
  const std::string cause =
      status == CUFFT_ALLOC_FAILED ? "out of memory" : "error " + std::to_string(status);
  throw std::runtime_error(std::string("cuFFT failed while ") + doing + ": " + cause);
}

class Plan {
 public:
  Plan() { check_fft(cufftCreate(&handle_), "starting"); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { cufftDestroy(handle_); }

  /// Returns the bytes of work space that the plan must be given.
  std::size_t make(const Grid& grid, cufftType type, cudaStream_t stream) {
    std::array<long long, 3> sizes{};  // slowest axis first
    for (int axis = 0; axis < grid.dimensions; ++axis) sizes[grid.dimensions - 1 - axis] = grid.cells[axis];
    std::size_t bytes = 0;
    check_fft(cufftSetAutoAllocation(handle_, 0), "planning");
    check_fft(cufftMakePlanMany64(handle_, grid.dimensions, sizes.data(), nullptr, 1, 0, nullptr, 1, 0, type,
                                  1, &bytes),
              "planning");
    check_fft(cufftSetStream(handle_, stream), "planning");
    return bytes;
  }

  [[nodiscard]] cufftHandle handle() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

class CudaFourier final : public Fourier {
 public:
  CudaFourier(CudaDevice& device, const Grid& grid, Precision precision, void* values)
      : single_(precision == Precision::float32),
        modes_{{grid.cells[0] / 2 + 1, grid.cells[1], grid.cells[2]}},
        values_(values),
        spectrum_(device, 2 * modes_.count(), precision) {
    const std::size_t bytes =
        std::max(forward_.make(grid, single_ ? CUFFT_R2C : CUFFT_D2Z, device.stream()),
                 backward_.make(grid, single_ ? CUFFT_C2R : CUFFT_Z2D, device.stream()));
    work_space_ = Buffer<char>(device, std::max<i64>(static_cast<i64>(bytes), 1));
    for (const Plan* plan : {&forward_, &backward_}) {
      check_fft(cufftSetWorkArea(plan->handle(), work_space_.data()), "planning");
    }
  }

  [[nodiscard]] Extent modes() const override { return modes_; }
  [[nodiscard]] void* spectrum() override { return spectrum_.data(); }

  void forward() override {
    const cufftHandle plan = forward_.handle();
    check_fft(single_ ? cufftExecR2C(plan, static_cast<float*>(values_), static_cast<float2*>(spectrum()))
                      : cufftExecD2Z(plan, static_cast<double*>(values_), static_cast<double2*>(spectrum())),
              "transforming");
  }

  void backward() override {
    const cufftHandle plan = backward_.handle();
    check_fft(single_ ? cufftExecC2R(plan, static_cast<float2*>(spectrum()), static_cast<float*>(values_))
                      : cufftExecZ2D(plan, static_cast<double2*>(spectrum()), static_cast<double*>(values_)),
              "transforming back");
  }

 private:
  bool single_;
  Extent modes_;
  void* values_;
  RealBuffer spectrum_;
  Buffer<char> work_space_;
  Plan forward_;
  Plan backward_;
};

}  // namespace

std::unique_ptr<Fourier> CudaDevice::make_fourier(const Grid& grid, Precision precision, void* values) {
  return std::make_unique<CudaFourier>(*this, grid, precision, values);
}

}  // namespace tonks::cuda
