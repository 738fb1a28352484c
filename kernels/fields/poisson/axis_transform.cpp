#include <complex>

#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/lines.hpp"

namespace tonks {
namespace {

using Term = AxisTransform::Term;

Term term_of(int index, std::complex<double> factor) { return {index, factor.real(), factor.imag()}; }

struct TransformTerms {
  std::vector<Term> before;
  std::vector<Term> after;
};

/// The discrete Hartley transform, for a periodic axis of N cells. With the FFT F of the line, it is
/// H(k) = ((1 + i)·F(k) + (1 − i)·F(N − k))/2. It is its own inverse, except for the factor 1/N.
TransformTerms hartley(int cells, bool backward) {
  TransformTerms terms;
  const double half = backward ? 0.5 / cells : 0.5;
  for (int j = 0; j < cells; ++j) {
    terms.before.push_back({j, 1});
    terms.after.insert(terms.after.end(), {{j, half, half}, {(cells - j) % cells, half, -half}});
  }
  return terms;
}

/// The DST-I, with the basis sin(π·k·j/N), between two conductors. Or the DCT-I, with the basis cos(π·k·j/N),
/// between two symmetry planes. N is the number of cells. The line is extended to 2N points, with odd or even
/// symmetry. Each transform is its own inverse, except for the factor 1/2N.
TransformTerms dst1_or_dct1(int cells, bool sines, bool backward) {
  TransformTerms terms;
  const auto counts = [&](int j) { return sines && j % cells == 0 ? 0.0 : 1.0; };
  for (int m = 0; m < 2 * cells; ++m)
    terms.before.push_back({std::min(m, 2 * cells - m), sines && m > cells ? -1 : counts(m)});
  const std::complex<double> factor =
      std::complex<double>(sines ? 0 : 1, sines ? 1 : 0) / (backward ? 2.0 * cells : 1.0);
  for (int k = 0; k <= cells; ++k)
    terms.after.insert(terms.after.end(), {term_of(k, counts(k) * factor), {}});
  return terms;
}

/// The DCT-III, with the basis cos(π·(k + ½)·j/N), between a symmetry plane (j = 0) and a conductor (j = N).
/// Its inverse is the DCT-II, times 1/2N. `flipped` means that the conductor is at the lower end of the axis.
TransformTerms dct3(int cells, bool flipped, bool backward) {
  TransformTerms terms;
  const auto turn = [&](int m) { return std::polar(1.0, -kPi * m / (2 * cells)); };
  const auto flip = [&](int j) { return flipped ? cells - j : j; };
  for (int m = 0; m < 2 * cells; ++m) {
    const double sign = m < cells ? 1 : m == cells ? 0 : -1;
    terms.before.push_back(backward ? Term{std::min(m, 2 * cells - 1 - m), 1}
                                    : term_of(flip(std::min(m, 2 * cells - m)), sign * turn(m)));
  }
  for (int node = 0; node <= cells; ++node) {
    const int j = backward ? flip(node) : node;
    const Term term = j == cells ? Term{} : backward ? term_of(j, turn(j) / (2.0 * cells)) : Term{j, 1};
    terms.after.insert(terms.after.end(), {term, {}});
  }
  return terms;
}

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

}  // namespace

i64 AxisTransform::work_size(const Grid& grid, int axis) {
  return 2 * i64{layout_of(grid, axis).length} * layout_of(grid, axis).lines;
}

AxisTransform::AxisTransform(Device& device, const PotentialView& view, int axis, RealView work)
    : device_(device),
      nodes_(view.nodes.points[axis]),
      stride_(view.nodes.stride(axis)),
      layout_(layout_of(view.grid, axis)),
      work_(work),
      fourier_(device.make_line_fourier(layout_, work.precision, work.data)) {
  std::vector<int> starts = line_starts(view.nodes, axis);
  starts.resize(2 * static_cast<std::size_t>(layout_.lines), -1);
  starts_ = Buffer<int>(device, starts);

  const int cells = view.grid.cells[axis];
  const bool bounded = view.grid.bounded[axis];
  const bool low = view.sides[2 * axis] == Material::conductor;
  const bool mixed = bounded && low != (view.sides[2 * axis + 1] == Material::conductor);
  for (const bool backward : {false, true}) {
    const TransformTerms terms = !bounded ? hartley(cells, backward)
                                 : mixed  ? dct3(cells, low, backward)
                                          : dst1_or_dct1(cells, low, backward);
    Tables& tables = backward ? backward_ : forward_;
    tables.before = Buffer<Term>(device, terms.before);
    tables.after = Buffer<Term>(device, terms.after);
  }
  // The sine mode k = 0 has the amplitude 0. It gets the eigenvalue of k = 1, because any nonzero eigenvalue
  // keeps this amplitude 0.
  for (int k = 0; k < nodes_; ++k) {
    const double mode = mixed ? k + 0.5 : bounded && low ? std::max(k, 1) : k;
    eigenvalues_.push_back(laplacian_eigenvalue(mode, layout_.length, 1 / view.inverse_spacing[axis]));
  }
}

void AxisTransform::run(const Tables& tables, RealView from, RealView to) const {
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
