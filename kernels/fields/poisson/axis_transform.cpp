#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/lines.hpp"

namespace tonks {
namespace {

LineLayout layout_of(const Grid& grid, int axis) {
  const i64 lines = grid.nodes().count() / grid.nodes().points[axis];
  return {grid.cells[axis] * (grid.bounded[axis] ? 2 : 1),
          static_cast<int>(round_up(divide_up(lines, 2), LineFourier::kBatch)), axis > 0};
}

/// The data of the kernels before and after the FFT. Two real lines form the real and the imaginary part of
/// one complex line. Both kernels order their points so that consecutive points are adjacent in memory.
template <class Real>
struct PairOfLines {
  bool interleaved;
  int stride;
  int work_stride;
  int work_distance;
  const int* starts;
  const Term* terms;
  Real* nodes;
  Real* work;
};

template <class Real>
struct ExtendLines : PairOfLines<Real> {
  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 index) const {
    const int pair = at[this->interleaved ? 0 : 1];
    const Term term = this->terms[at[this->interleaved ? 1 : 0]];
    const auto read = [&](int line) {
      const int start = this->starts[2 * pair + line];
      return start < 0 ? Real{0} : this->nodes[start + term.index * this->stride];
    };
    const Real re = read(0);
    const Real im = read(1);
    this->work[2 * index] = static_cast<Real>(term.re) * re - static_cast<Real>(term.im) * im;
    this->work[2 * index + 1] = static_cast<Real>(term.re) * im + static_cast<Real>(term.im) * re;
  }
};

template <class Real>
struct SeparateLines : PairOfLines<Real> {
  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 /*index*/) const {
    const int pair = at[this->interleaved ? 0 : 1];
    const int node = at[this->interleaved ? 1 : 0];
    std::array<Real, 2> sum{};
    TONKS_UNROLL
    for (int k = 0; k < 2; ++k) {
      const Term term = this->terms[2 * node + k];
      const Real* value =
          this->work + 2 * (i64{term.index} * this->work_stride + i64{pair} * this->work_distance);
      sum[0] += static_cast<Real>(term.re) * value[0] - static_cast<Real>(term.im) * value[1];
      sum[1] += static_cast<Real>(term.re) * value[1] + static_cast<Real>(term.im) * value[0];
    }
    TONKS_UNROLL
    for (int line = 0; line < 2; ++line) {
      const int start = this->starts[2 * pair + line];
      if (start >= 0) this->nodes[start + node * this->stride] = sum[line];
    }
  }
};

RealBuffer upload_reals(Device& device, const std::vector<double>& values, Precision precision) {
  RealBuffer buffer(device, std::ssize(values), precision);
  const std::vector<float> narrow(values.begin(), values.end());
  device.transfer(buffer.data(),
                  precision == Precision::float32 ? static_cast<const void*>(narrow.data()) : values.data(),
                  buffer.bytes());
  return buffer;
}

}  // namespace

bool AxisTransform::uses_matrices(const Device& device, const Extent& nodes, int axis) {
  // Measured on an H100: one launch of a small product takes less time than the three launches around an FFT.
  return device.is_gpu() && nodes.points[axis] <= 130 && nodes.count() * nodes.points[axis] <= 20'000'000;
}

i64 AxisTransform::work_size(const Grid& grid, int axis) {
  return 2 * i64{layout_of(grid, axis).length} * layout_of(grid, axis).lines;
}

AxisTransform::AxisTransform(Device& device, const PotentialView& view, const AxisModes& modes, RealView work)
    : device_(device),
      extent_(view.nodes),
      nodes_(modes.nodes),
      stride_(view.nodes.stride(modes.axis)),
      layout_(layout_of(view.grid, modes.axis)),
      work_(work) {
  if (uses_matrices(device, view.nodes, modes.axis)) {
    forward_.matrix = upload_reals(device, modes.matrix(modes.forward), work.precision);
    backward_.matrix = upload_reals(device, modes.matrix(modes.backward), work.precision);
    return;
  }
  fourier_ = device.make_line_fourier(layout_, work.precision, work.data);
  std::vector<int> starts = line_starts(view.nodes, modes.axis);
  starts.resize(2 * static_cast<std::size_t>(layout_.lines), -1);
  starts_ = Buffer<int>(device, starts);
  forward_ = {{device, modes.forward.before}, {device, modes.forward.after}};
  backward_ = {{device, modes.backward.before}, {device, modes.backward.after}};
}

void AxisTransform::run(const Tables& tables, RealView from, RealView to) const {
#ifdef TONKS_HAS_CUDA
  if (is_product())
    return cuda::multiply_lines(device_, {tables.matrix.data(), nodes_,
                                          static_cast<int>(extent_.count() / nodes_), stride_, from, to});
#endif
  const auto extent = [&](int along) {
    return layout_.interleaved ? Extent{{layout_.lines, along, 1}} : Extent{{along, layout_.lines, 1}};
  };
  const auto in = [&]<class Real>(Real /*precision*/) {
    const auto pair = [&](const Buffer<Term>& terms, RealView nodes) {
      return PairOfLines<Real>{layout_.interleaved,
                               stride_,
                               layout_.stride(),
                               layout_.distance(),
                               starts_.data(),
                               terms.data(),
                               static_cast<Real*>(nodes.data),
                               static_cast<Real*>(work_.data)};
    };
    for_each_point(device_, extent(layout_.length), ExtendLines<Real>{pair(tables.before, from)});
    fourier_->run();
    for_each_point(device_, extent(nodes_), SeparateLines<Real>{pair(tables.after, to)});
  };
  work_.precision == Precision::float32 ? in(0.0F) : in(0.0);
}

}  // namespace tonks
