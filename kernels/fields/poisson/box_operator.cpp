#include "kernels/fields/poisson/box_operator.hpp"

#include <algorithm>
#include <complex>

namespace tonks {
namespace {

Term term_of(int index, std::complex<double> factor) { return {index, factor.real(), factor.imag()}; }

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

void add_radial_metric(Grid grid, LineSystem& lines) {
  grid.bounded[1] = false;  // the transform along z accounts for the half cells at its walls
  lines.areas = {0};
  for (int j = 0; j <= lines.last; ++j) {
    lines.volumes.push_back(Metric(grid).volume_fraction({j, 0, 0}));
    lines.areas.push_back(j < lines.last ? Metric(grid).area_fraction({j, 0, 0}, 0) : 0);
  }
  lines.ends[0].volume = lines.volumes.front();
  lines.ends[1].volume = lines.volumes.back();
  // A leak on the axis would hardly act on the box.
  std::swap(lines.ends[0].leak, lines.ends[1].leak);
}

}  // namespace

AxisModes::AxisModes(const PotentialView& view, int along) : axis(along), nodes(view.nodes.points[axis]) {
  const int cells = view.grid.cells[axis];
  const bool bounded = view.grid.bounded[axis];
  const bool low = view.sides[2 * axis] == Material::conductor;
  const bool mixed = bounded && low != (view.sides[2 * axis + 1] == Material::conductor);
  for (const bool back : {false, true})
    (back ? backward : forward) = !bounded ? hartley(cells, back)
                                  : mixed  ? dct3(cells, low, back)
                                           : dst1_or_dct1(cells, low, back);
  // The sine mode k = 0 has the amplitude 0. It gets the eigenvalue of k = 1, because any nonzero eigenvalue
  // keeps this amplitude 0.
  for (int k = 0; k < nodes; ++k) {
    const double mode = mixed ? k + 0.5 : bounded && low ? std::max(k, 1) : k;
    eigenvalues.push_back(
        laplacian_eigenvalue(mode, static_cast<int>(forward.before.size()), 1 / view.inverse_spacing[axis]));
  }
}

std::vector<double> AxisModes::matrix(const TransformTerms& terms) const {
  const i64 length = std::ssize(terms.before);
  std::vector<std::complex<double>> roots(length);
  for (i64 m = 0; m < length; ++m)
    roots[m] = std::polar(1.0, -2 * kPi * static_cast<double>(m) / static_cast<double>(length));
  std::vector<double> elements(i64{nodes} * nodes);
  for (i64 m = 0; m < length; ++m) {
    const Term& in = terms.before[m];
    for (i64 k = 0; k < std::ssize(terms.after); ++k) {
      const Term& out = terms.after[k];
      const std::complex<double> root = roots[m * out.index % length];
      elements[i64{in.index} * nodes + k / 2] +=
          (in.re * out.re - in.im * out.im) * root.real() - (in.re * out.im + in.im * out.re) * root.imag();
    }
  }
  return elements;
}

std::vector<double> LineSystem::inverse_pivots(double eigenvalue) const {
  std::vector<double> pivots(last + 1);
  double before = 0;
  for (int j = 0; j <= last; ++j) {
    const End own = at(j);
    const double area = area_before(j);
    const double diagonal = is_round() ? area + areas[j + 1] + own.volume * eigenvalue * spacing_square
                                       : own.volume * (2 + eigenvalue * spacing_square);
    pivots[j] = before = own.grounded ? 0 : 1 / (diagonal + own.leak - area * area * before);
  }
  return pivots;
}

int direct_axis(const Grid& grid) {
  if (grid.is_round()) return 0;
  int direct = static_cast<int>(std::ranges::max_element(grid.cells) - grid.cells.begin());
  for (int axis = 0; axis < grid.dimensions; ++axis) direct = grid.bounded[axis] ? axis : direct;
  return direct;
}

BoxOperator::BoxOperator(const PotentialView& view) : eigenvalues{0} {
  const Grid& grid = view.grid;
  const auto is_grounded = [&](int side) {
    return grid.bounded[side / 2] && view.sides[side] == Material::conductor;
  };
  bool singular = true;
  for (int side = 0; side < 2 * grid.dimensions; ++side) singular = singular && !is_grounded(side);
  const int direct = direct_axis(grid);
  lines = {direct, view.nodes.points[direct] - 1, std::pow(view.inverse_spacing[direct], -2)};
  if (grid.bounded[direct])
    lines.ends = {
        {{is_grounded(2 * direct), 0.5, singular ? 1.0 : 0.0}, {is_grounded(2 * direct + 1), 0.5, 0}}};
  if (grid.is_round()) add_radial_metric(grid, lines);

  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (axis == direct) continue;
    std::vector<double> sums;
    for (const double own : transforms.emplace_back(view, axis).eigenvalues) {
      for (const double others : eigenvalues) sums.push_back(own + others);
    }
    eigenvalues = std::move(sums);
  }
}

}  // namespace tonks
