// The capacitance matrix method (Buzbee, Dorr, George and Golub, SIAM J. Numer. Anal. 8, 722). With the
// notation of modified_rows.hpp, Woodbury's formula solves A·φ = b in three parts:
//   y = A₀⁻¹·b,
//   w = C⁻¹·D·y, with C = I + D·A₀⁻¹·E,
//   φ = A₀⁻¹·(b − E·w).
// D·y and E·w are taken in the spectrum, so a step needs only one pair of transforms. A 1D problem stores the
// columns Z = A₀⁻¹·E, and replaces the last part by φ = y − Z·w. All arithmetic is in double precision.
#include "kernels/backend/reduce.hpp"
#include "kernels/fields/poisson/lines.hpp"
#include "kernels/fields/poisson/modified_rows.hpp"

namespace tonks {
namespace {

struct SparseView {
  const int* starts;
  const SparseEntry* entries;

  template <class Read>
  [[nodiscard]] TONKS_HOST_DEVICE double times(i64 row, const Read& read) const {
    double sum = 0;
    for (int e = starts[row], end = starts[row + 1]; e < end; ++e)
      sum += entries[e].value * read(entries[e].column);
    return sum;
  }
};

class DeviceRows {
 public:
  DeviceRows(Device& device, const SparseRows& rows)
      : starts_(device, rows.starts), entries_(device, rows.entries) {}
  [[nodiscard]] SparseView view() const { return {starts_.data(), entries_.data()}; }

 private:
  Buffer<int> starts_;
  Buffer<SparseEntry> entries_;
};

struct TakeRightSide {
  const double* scale;
  SparseView known;
  const double* source;
  const double* potential;
  double* right_side;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    right_side[i] = scale[i] * source[i] +
                    known.times(i, [this](int j) { return j < 0 ? source[-j - 1] : potential[j]; });
  }
};

/// A term of D·y.
struct RowTerm {
  const double* row_modes;
  const int* row_planes;
  const double* solution;
  const int* line_starts;
  i64 modes;
  int stride;

  TONKS_HOST_DEVICE double operator()(int row, i64 k) const {
    const double* line = solution + line_starts[k];
    double sum = 0;
    TONKS_UNROLL
    for (int e = 0; e < CapacitanceMatrix::kPlanes; ++e) {
      const i64 entry = i64{CapacitanceMatrix::kPlanes} * row + e;
      sum += row_modes[entry * modes + k] * line[i64{row_planes[entry]} * stride];
    }
    return sum;
  }
};

struct MatrixTerm {
  const double* matrix;
  const double* vector;
  i64 size;

  TONKS_HOST_DEVICE double operator()(int row, i64 k) const { return matrix[row * size + k] * vector[k]; }
};

/// Subtracts E·w from the spectrum of b.
struct SubtractWeights {
  const double* column_modes;
  const int* planes;
  const int* starts;
  const int* line_starts;
  i64 modes;
  int stride;
  const double* weights;
  double* spectrum;

  /// `at` has the mode and the number of the plane.
  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 /*index*/) const {
    double& target = spectrum[line_starts[at[0]] + i64{planes[at[1]]} * stride];
    double value = target;
    const int end = starts[at[1] + 1];
#ifdef __CUDA_ARCH__
#pragma unroll 8
#endif
    for (int q = starts[at[1]]; q < end; ++q) value -= column_modes[q * modes + at[0]] * weights[q];
    target = value;
  }
};

/// Sets φ = y − Z·w on the free nodes. Z has `columns` columns, which may be 0.
struct SetFreeNodes {
  const double* scale;
  const double* solution;
  const double* responses;
  const double* weights;
  int columns;
  i64 nodes;
  double* potential;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    double value = solution[i];
    for (int k = 0; k < columns; ++k) value -= responses[k * nodes + i] * weights[k];
    if (scale[i] != 0) potential[i] = value;
  }
};

class CapacitancePoisson final : public Poisson {
 public:
  CapacitancePoisson(Device& device, const PotentialView& view, const BoxOperator& box,
                     const ModifiedRows& rows, const CapacitanceMatrix& matrix)
      : device_(device),
        view_(view),
        count_(view.nodes.count()),
        size_(std::ssize(rows.nodes)),
        stride_(view.nodes.stride(box.lines.axis)),
        box_(device, view, box),
        scale_(device, rows.scale),
        known_(device, rows.known),
        line_starts_(device, line_starts(view.nodes, box.lines.axis)),
        row_planes_(device, matrix.row_planes),
        row_modes_(device, matrix.row_modes),
        planes_(device, matrix.planes),
        starts_(device, matrix.starts),
        column_modes_(device, matrix.column_modes),
        inverse_(device, matrix.inverse),
        right_side_(device, count_),
        solution_(device, count_),
        residuals_(device, size_),
        weights_(device, size_),
        sum_rows_(device, line_starts_.size(), static_cast<int>(size_)),
        sum_weights_(device, size_, static_cast<int>(size_)) {
    if (view.grid.dimensions > 1 || size_ > 8) return;
    responses_ = Buffer<double>(device, size_ * count_);
    responses_.clear();
    for (i64 k = 0; k < size_; ++k) {
      double* column = responses_.data() + k * count_;
      device.fill(reinterpret_cast<u64*>(column + matrix.planes[k]), 1, std::bit_cast<u64>(1.0));
      box_.solve_lines({column}, {column});
    }
  }

  void solve() override {
    auto* potential = static_cast<double*>(view_.values.data);
    // The right side and its spectrum use one array, and y the other.
    const RealView work{right_side_.data()};
    for_each(device_, count_,
             TakeRightSide{scale_.data(), known_.view(), static_cast<const double*>(view_.source.data),
                           potential, right_side_.data()});
    const RealView spectrum = box_.forward(work, work);
    box_.solve_lines(spectrum, {solution_.data()});
    const i64 modes = line_starts_.size();
    sum_rows_(
        RowTerm{row_modes_.data(), row_planes_.data(), solution_.data(), line_starts_.data(), modes, stride_},
        residuals_.data());
    sum_weights_(MatrixTerm{inverse_.data(), residuals_.data(), size_}, weights_.data());
    const bool has_responses = responses_.size() > 0;
    if (!has_responses) {
      for_each_point(
          device_, Extent{{static_cast<int>(modes), static_cast<int>(planes_.size()), 1}},
          SubtractWeights{column_modes_.data(), planes_.data(), starts_.data(), line_starts_.data(), modes,
                          stride_, weights_.data(), static_cast<double*>(spectrum.data)});
      box_.solve_lines(spectrum, spectrum);
      box_.backward(spectrum, work);
    }
    for_each(
        device_, count_,
        SetFreeNodes{scale_.data(), has_responses ? solution_.data() : right_side_.data(), responses_.data(),
                     weights_.data(), has_responses ? static_cast<int>(size_) : 0, count_, potential});
  }

 private:
  Device& device_;
  PotentialView view_;
  i64 count_;
  i64 size_;
  int stride_;
  BoxSolver box_;
  Buffer<double> scale_;
  DeviceRows known_;
  Buffer<int> line_starts_;
  Buffer<int> row_planes_;
  Buffer<double> row_modes_;
  Buffer<int> planes_;
  Buffer<int> starts_;
  Buffer<double> column_modes_;
  Buffer<double> inverse_;
  Buffer<double> right_side_;
  Buffer<double> solution_;
  Buffer<double> residuals_;
  Buffer<double> weights_;
  Buffer<double> responses_;  ///< Z, column by column; only for a 1D grid with few surfaces
  Summation<double> sum_rows_;
  Summation<double> sum_weights_;
};

}  // namespace

std::unique_ptr<Poisson> capacitance_poisson(Device& device, const Problem& problem,
                                             const PotentialView& view) {
  const BoxOperator box(view);
  const std::optional<ModifiedRows> rows = find_modified_rows(problem, view, box);
  return rows ? std::make_unique<CapacitancePoisson>(device, view, box, *rows,
                                                     CapacitanceMatrix(*rows, view.nodes, box))
              : nullptr;
}

}  // namespace tonks
