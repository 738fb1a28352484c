#include "kernels/backend/cuda/cuda_device.cuh"
#include "kernels/backend/cuda/cufft_library.cuh"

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
  Plan() { check_fft(TONKS_CUFFT(cufftCreate)(&handle_), "starting"); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { TONKS_CUFFT(cufftDestroy)(handle_); }

  /// Returns the size, in bytes, of the work space that the plan needs.
  std::size_t make(const Grid& grid, cufftType type, cudaStream_t stream) {
    std::array<long long, 3> sizes{};  // slowest axis first
    for (int axis = 0; axis < grid.dimensions; ++axis) sizes[grid.dimensions - 1 - axis] = grid.cells[axis];
    return make(grid.dimensions, sizes.data(), nullptr, 1, 0, 1, type, stream);
  }

  std::size_t make(const LineLayout& layout, cufftType type, cudaStream_t stream) {
    long long length = layout.length;
    return make(1, &length, &length, layout.stride(), layout.distance(), layout.lines, type, stream);
  }

  void give(const Buffer<char>& work_space) const {
    check_fft(TONKS_CUFFT(cufftSetWorkArea)(handle_, work_space.data()), "planning");
  }

  [[nodiscard]] cufftHandle handle() const { return handle_; }

 private:
  std::size_t make(int rank, long long* sizes, long long* stored, int stride, int distance, int batch,
                   cufftType type, cudaStream_t stream) {
    std::size_t bytes = 0;
    check_fft(TONKS_CUFFT(cufftSetAutoAllocation)(handle_, 0), "planning");
    check_fft(TONKS_CUFFT(cufftMakePlanMany64)(handle_, rank, sizes, stored, stride, distance, stored, stride,
                                               distance, type, batch, &bytes),
              "planning");
    check_fft(TONKS_CUFFT(cufftSetStream)(handle_, stream), "planning");
    return std::max<std::size_t>(bytes, 1);
  }

  cufftHandle handle_ = 0;
};

/// A transform that goes through the queue of the device.
class QueuedTransform {
 public:
  QueuedTransform(CudaDevice& device, std::function<void()> run) : device_(device), call_{std::move(run)} {}
  QueuedTransform(const QueuedTransform&) = delete;
  QueuedTransform& operator=(const QueuedTransform&) = delete;
  ~QueuedTransform() {
    try {
      device_.wait();
    } catch (const std::exception&) {  // an earlier call has reported the error
    }
  }

  void operator()() { device_.queue().add(call_); }

 private:
  CudaDevice& device_;
  LibraryCall call_;
};

class CudaLines final : public LineFourier {
 public:
  CudaLines(CudaDevice& device, const LineLayout& layout, Precision precision, void* values)
      : single_(precision == Precision::float32),
        values_(values),
        work_space_(device, plan_.make(layout, single_ ? CUFFT_C2C : CUFFT_Z2Z, device.stream())),
        run_(device, [this] { execute(); }) {
    plan_.give(work_space_);
  }

  void run() override { run_(); }

 private:
  void execute() {
    auto* narrow = static_cast<float2*>(values_);
    auto* wide = static_cast<double2*>(values_);
    check_fft(single_ ? TONKS_CUFFT(cufftExecC2C)(plan_.handle(), narrow, narrow, CUFFT_FORWARD)
                      : TONKS_CUFFT(cufftExecZ2Z)(plan_.handle(), wide, wide, CUFFT_FORWARD),
              "transforming");
  }

  bool single_;
  void* values_;
  Plan plan_;
  Buffer<char> work_space_;
  QueuedTransform run_;
};

class CudaFourier final : public Fourier {
 public:
  CudaFourier(CudaDevice& device, const Grid& grid, Precision precision, void* values)
      : single_(precision == Precision::float32),
        modes_{{grid.cells[0] / 2 + 1, grid.cells[1], grid.cells[2]}},
        values_(values),
        spectrum_(device, 2 * modes_.count(), precision),
        run_forward_(device, [this] { execute_forward(); }),
        run_backward_(device, [this] { execute_backward(); }) {
    const std::size_t bytes =
        std::max(forward_.make(grid, single_ ? CUFFT_R2C : CUFFT_D2Z, device.stream()),
                 backward_.make(grid, single_ ? CUFFT_C2R : CUFFT_Z2D, device.stream()));
    work_space_ = Buffer<char>(device, static_cast<i64>(bytes));
    forward_.give(work_space_);
    backward_.give(work_space_);
  }

  [[nodiscard]] Extent modes() const override { return modes_; }
  [[nodiscard]] void* spectrum() override { return spectrum_.data(); }

  void forward() override { run_forward_(); }
  void backward() override { run_backward_(); }

 private:
  void execute_forward() {
    const cufftHandle plan = forward_.handle();
    check_fft(single_ ? TONKS_CUFFT(cufftExecR2C)(plan, static_cast<float*>(values_),
                                                  static_cast<float2*>(spectrum()))
                      : TONKS_CUFFT(cufftExecD2Z)(plan, static_cast<double*>(values_),
                                                  static_cast<double2*>(spectrum())),
              "transforming");
  }

  void execute_backward() {
    const cufftHandle plan = backward_.handle();
    check_fft(single_ ? TONKS_CUFFT(cufftExecC2R)(plan, static_cast<float2*>(spectrum()),
                                                  static_cast<float*>(values_))
                      : TONKS_CUFFT(cufftExecZ2D)(plan, static_cast<double2*>(spectrum()),
                                                  static_cast<double*>(values_)),
              "transforming back");
  }

  bool single_;
  Extent modes_;
  void* values_;
  RealBuffer spectrum_;
  Buffer<char> work_space_;
  Plan forward_;
  Plan backward_;
  QueuedTransform run_forward_;
  QueuedTransform run_backward_;
};

}  // namespace

std::unique_ptr<Fourier> CudaDevice::make_fourier(const Grid& grid, Precision precision, void* values) {
  return std::make_unique<CudaFourier>(*this, grid, precision, values);
}

std::unique_ptr<LineFourier> CudaDevice::make_line_fourier(const LineLayout& layout, Precision precision,
                                                           void* values) {
  return std::make_unique<CudaLines>(*this, layout, precision, values);
}

}  // namespace tonks::cuda
