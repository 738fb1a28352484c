// FFTs on the CPU, by FFTW. Measured plans and FFTW's own threads would both change the rounding from run to
// run. So all plans use FFTW_ESTIMATE. Each plan transforms a fixed batch of lines along one axis, and OpenMP
// distributes the batches among the threads.
#include <fftw3.h>

#include <functional>
#include <mutex>
#include <stdexcept>

#include "kernels/backend/buffer.hpp"
#include "kernels/backend/cpu/cpu_device.hpp"

namespace tonks::cpu {
namespace {

/// All batches of this many lines have the same alignment. FFTW requires this of arrays that use the same
/// plan.
constexpr int kRows = 16;

template <class Real>
struct Fftw;

template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  using Plan = fftwf_plan_s;
  static constexpr auto kPlanForward = fftwf_plan_many_dft_r2c;
  static constexpr auto kPlanBackward = fftwf_plan_many_dft_c2r;
  static constexpr auto kPlanComplex = fftwf_plan_many_dft;
  static constexpr auto kForward = fftwf_execute_dft_r2c;
  static constexpr auto kBackward = fftwf_execute_dft_c2r;
  static constexpr auto kComplex = fftwf_execute_dft;
  static constexpr auto kDestroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  using Plan = fftw_plan_s;
  static constexpr auto kPlanForward = fftw_plan_many_dft_r2c;
  static constexpr auto kPlanBackward = fftw_plan_many_dft_c2r;
  static constexpr auto kPlanComplex = fftw_plan_many_dft;
  static constexpr auto kForward = fftw_execute_dft_r2c;
  static constexpr auto kBackward = fftw_execute_dft_c2r;
  static constexpr auto kComplex = fftw_execute_dft;
  static constexpr auto kDestroy = fftw_destroy_plan;
};

template <class Real>
using Plan = std::unique_ptr<typename Fftw<Real>::Plan, void (*)(typename Fftw<Real>::Plan*)>;

/// FFTW may make or destroy only one plan at a time.
std::recursive_mutex planner;

template <class Real>
Plan<Real> own(typename Fftw<Real>::Plan* plan) {
  if (plan == nullptr) throw std::runtime_error("FFTW cannot transform this grid");
  return {plan, [](typename Fftw<Real>::Plan* unused) {
            const std::scoped_lock lock(planner);
            Fftw<Real>::kDestroy(unused);
          }};
}

/// For a small grid, the transform takes less time than starting the threads.
int threads_for(const CpuDevice& device, i64 points) { return points >= 16384 ? device.threads() : 1; }

template <class Real>
class BatchedLines final : public LineFourier {
  using Api = Fftw<Real>;

 public:
  BatchedLines(const CpuDevice& device, const LineLayout& layout, void* values)
      : threads_(threads_for(device, i64{layout.length} * layout.lines)),
        layout_(layout),
        values_(static_cast<typename Api::Complex*>(values)),
        plan_(own<Real>(Api::kPlanComplex(1, &layout.length, kBatch, values_, nullptr, layout.stride(),
                                          layout.distance(), values_, nullptr, layout.stride(),
                                          layout.distance(), FFTW_FORWARD, FFTW_ESTIMATE))) {}

  void run() override {
#pragma omp parallel for num_threads(threads_)
    for (i64 line = 0; line < layout_.lines; line += kBatch) {
      Api::kComplex(plan_.get(), values_ + line * layout_.distance(), values_ + line * layout_.distance());
    }
  }

 private:
  int threads_;
  LineLayout layout_;
  typename Api::Complex* values_;
  Plan<Real> plan_;
};

template <class Real>
class BatchedFourier final : public Fourier {
  using Api = Fftw<Real>;
  using Complex = typename Api::Complex;

  /// An FFTW plan, and the batches that it transforms.
  struct Pass {
    Plan<Real> plan;
    i64 batches;
    std::function<void(typename Api::Plan*, i64 batch)> run;
  };

 public:
  BatchedFourier(CpuDevice& device, const Grid& grid, Real* values)
      : threads_(threads_for(device, grid.cell_count())),
        cells_(grid.cells),
        modes_{{static_cast<int>(round_up(cells_[0] / 2 + 1, kRows / 2)), cells_[1], cells_[2]}},
        values_(values),
        spectrum_(device, 2 * modes_.count()) {
    spectrum_.clear();
    const i64 rows = i64{cells_[1]} * cells_[2];
    plan_rows(0, kRows, rows / kRows);
    plan_rows(rows - rows % kRows, static_cast<int>(rows % kRows), 1);
    for (int axis = 1; axis < grid.dimensions; ++axis) plan_columns(axis);
  }

  [[nodiscard]] Extent modes() const override { return modes_; }
  [[nodiscard]] void* spectrum() override { return spectrum_.data(); }

  void forward() override {
    for (const Pass& pass : forward_) execute(pass);
  }

  void backward() override {
    for (auto pass = backward_.rbegin(); pass != backward_.rend(); ++pass) execute(*pass);
  }

 private:
  [[nodiscard]] Complex* complex_at(i64 index) const {
    return reinterpret_cast<Complex*>(spectrum_.data()) + index;
  }

  void plan_rows(i64 first, int lines, i64 batches) {
    if (lines == 0 || batches == 0) return;
    const int pitch = modes_.points[0];
    const auto real = [=, this](i64 batch) { return values_ + (first + batch * kRows) * cells_[0]; };
    const auto complex = [=, this](i64 batch) { return complex_at((first + batch * kRows) * pitch); };
    forward_.push_back({own<Real>(Api::kPlanForward(1, cells_.data(), lines, real(0), nullptr, 1, cells_[0],
                                                    complex(0), nullptr, 1, pitch, FFTW_ESTIMATE)),
                        batches,
                        [=](auto plan, i64 batch) { Api::kForward(plan, real(batch), complex(batch)); }});
    backward_.push_back({own<Real>(Api::kPlanBackward(1, cells_.data(), lines, complex(0), nullptr, 1, pitch,
                                                      real(0), nullptr, 1, cells_[0], FFTW_ESTIMATE)),
                         batches,
                         [=](auto plan, i64 batch) { Api::kBackward(plan, complex(batch), real(batch)); }});
  }

  /// The lines of a batch are adjacent in memory, so that a batch uses whole cache lines.
  void plan_columns(int axis) {
    constexpr int kLines = kRows / 2;
    const int stride = modes_.points[0] * (axis == 2 ? cells_[1] : 1);
    const auto run = [=, this](auto plan, i64 batch) {
      const i64 line = batch * kLines;
      Complex* start = complex_at(line / stride * stride * cells_[axis] + line % stride);
      Api::kComplex(plan, start, start);
    };
    for (const int sign : {FFTW_FORWARD, FFTW_BACKWARD}) {
      (sign == FFTW_FORWARD ? forward_ : backward_)
          .push_back({own<Real>(Api::kPlanComplex(1, &cells_[axis], kLines, complex_at(0), nullptr, stride, 1,
                                                  complex_at(0), nullptr, stride, 1, sign, FFTW_ESTIMATE)),
                      modes_.count() / cells_[axis] / kLines, run});
    }
  }

  void execute(const Pass& pass) const {
#pragma omp parallel for num_threads(threads_) if (pass.batches > 1)
    for (i64 batch = 0; batch < pass.batches; ++batch) pass.run(pass.plan.get(), batch);
  }

  int threads_;
  Index3 cells_;
  Extent modes_;
  Real* values_;
  Buffer<Real> spectrum_;
  std::vector<Pass> forward_;
  std::vector<Pass> backward_;  ///< executed in reverse order
};

}  // namespace

std::unique_ptr<Fourier> CpuDevice::make_fourier(const Grid& grid, Precision precision, void* values) {
  const std::scoped_lock lock(planner);
  if (precision == Precision::float32) {
    return std::make_unique<BatchedFourier<float>>(*this, grid, static_cast<float*>(values));
  }
  return std::make_unique<BatchedFourier<double>>(*this, grid, static_cast<double*>(values));
}

std::unique_ptr<LineFourier> CpuDevice::make_line_fourier(const LineLayout& layout, Precision precision,
                                                          void* values) {
  const std::scoped_lock lock(planner);
  if (precision == Precision::float32) return std::make_unique<BatchedLines<float>>(*this, layout, values);
  return std::make_unique<BatchedLines<double>>(*this, layout, values);
}

}  // namespace tonks::cpu
