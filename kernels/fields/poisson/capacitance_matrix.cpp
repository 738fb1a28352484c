// The capacitance matrix needs the Green's function G = A₀⁻¹ between the nodes near the surfaces. With the
// forward transform F and the backward transform B across the direct axis z,
//   G(p, q) = Σ_k B(p, k)·t_k(z_p, z_q)·F(k, q),
// where t_k is the inverse of the tridiagonal matrix of mode k. This sum is far cheaper than one solve for
// each q.
#include <algorithm>
#include <numeric>

#include "kernels/fields/dense.hpp"
#include "kernels/fields/poisson/modified_rows.hpp"

namespace tonks {
namespace {

/// F(k, node) or B(node, k), for all modes k.
class Basis {
 public:
  Basis(const BoxOperator& box, bool backward) : box_(box), backward_(backward) {
    for (const AxisModes& modes : box.transforms)
      matrices_.push_back(modes.matrix(backward ? modes.backward : modes.forward));
  }

  /// Adds `factor` times the basis at a node to `sums`.
  void add(const Index3& node, double factor, double* sums) const {
    std::array<std::vector<double>, 2> along{{{1}, {1}}};
    for (std::size_t t = 0; t < matrices_.size(); ++t) {
      const i64 size = box_.transforms[t].nodes;
      const i64 j = node[box_.transforms[t].axis];
      along[t].resize(size);
      for (i64 mode = 0; mode < size; ++mode)
        along[t][mode] = matrices_[t][backward_ ? mode * size + j : j * size + mode];
    }
    for (const double outer : along[1]) {
      for (const double inner : along[0]) *sums++ += factor * outer * inner;
    }
  }

 private:
  const BoxOperator& box_;
  bool backward_;
  std::vector<std::vector<double>> matrices_;
};

/// t_k for a block of modes that fits the cache.
class LineResponses {
 public:
  static constexpr i64 kModes = 128;

  LineResponses(const BoxOperator& box, i64 first)
      : lines_(box.lines),
        size_(std::min(kModes, std::ssize(box.eigenvalues) - first)),
        pivots_(size_ * (lines_.last + 1)),
        response_(pivots_.size()) {
    for (i64 k = 0; k < size_; ++k) {
      const std::vector<double> own = lines_.inverse_pivots(box.eigenvalues[first + k]);
      for (i64 j = 0; j < std::ssize(own); ++j) pivots_[j * size_ + k] = own[j];
    }
  }

  [[nodiscard]] i64 size() const { return size_; }

  /// Solves the lines for a unit charge density on one plane.
  void solve_for(int plane) {
    const i64 start = plane * size_;
    std::fill_n(response_.begin(), start, 0);
    for (i64 i = start; i < start + size_; ++i)
      response_[i] = pivots_[i] * lines_.at(plane).volume * lines_.spacing_square;
    // High modes decay fast, and arithmetic on subnormal numbers is slow.
    const auto kept = [](double value) { return value < 1e-100 ? 0 : value; };
    for (int j = plane + 1; j <= lines_.last; ++j) {
      const double area = lines_.area_before(j);
      for (i64 i = j * size_; i < (j + 1) * size_; ++i)
        response_[i] = kept(pivots_[i] * area * response_[i - size_]);
    }
    for (int j = lines_.last - 1; j >= 0; --j) {
      const double area = lines_.area_before(j + 1);
      for (i64 i = j * size_; i < (j + 1) * size_; ++i)
        response_[i] = kept(response_[i] + pivots_[i] * area * response_[i + size_]);
    }
  }
  [[nodiscard]] const double* on(int plane) const { return &response_[plane * size_]; }

 private:
  const LineSystem& lines_;
  i64 size_;
  std::vector<double> pivots_;
  std::vector<double> response_;
};

std::vector<double> assemble(const CapacitanceMatrix& parts, const BoxOperator& box) {
  const i64 size = parts.starts.back();
  const i64 modes = std::ssize(box.eigenvalues);
  std::vector<double> matrix(size * size);
  for (i64 q = 0; q < size; ++q) matrix[q * size + q] = 1;
  for (i64 first = 0; first < modes; first += LineResponses::kModes) {
    LineResponses responses(box, first);
    const i64 block = responses.size();
    std::vector<double> left(size * block);
    for (std::size_t p = 0; p < parts.planes.size(); ++p) {
      responses.solve_for(parts.planes[p]);
      std::ranges::fill(left, 0);
      for (i64 e = 0; e < std::ssize(parts.row_planes); ++e) {
        const double* response = responses.on(parts.row_planes[e]);
        double* sums = &left[e / CapacitanceMatrix::kPlanes * block];
        for (i64 k = 0; k < block; ++k) sums[k] += parts.row_modes[e * modes + first + k] * response[k];
      }
      const i64 columns = parts.starts[p + 1] - parts.starts[p];
      std::vector<double> right(columns * block);
      for (i64 q = 0; q < columns; ++q)
        std::copy_n(&parts.column_modes[(parts.starts[p] + q) * modes + first], block, &right[q * block]);
      const std::vector<double> product = times_transposed(left, right, block);
      for (i64 k = 0; k < std::ssize(product); ++k)
        matrix[k / columns * size + parts.starts[p] + k % columns] += product[k];
    }
  }
  return matrix;
}

}  // namespace

CapacitanceMatrix::CapacitanceMatrix(const ModifiedRows& rows, const Extent& nodes, const BoxOperator& box) {
  const i64 size = std::ssize(rows.nodes);
  const i64 modes = std::ssize(box.eigenvalues);
  const auto plane_of = [&](int node) { return nodes.point(node)[box.lines.axis]; };
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int row) { return plane_of(rows.nodes[row]); });

  const Basis forward(box, false);
  const Basis backward(box, true);
  const int period = box.lines.last + 1;
  row_modes.resize(kPlanes * size * modes);
  column_modes.resize(size * modes);
  for (int q = 0; q < size; ++q) {
    const int row = order[q];
    const int plane = plane_of(rows.nodes[row]);
    if (planes.empty() || planes.back() != plane) {
      planes.push_back(plane);
      starts.push_back(q);
    }
    forward.add(nodes.point(rows.nodes[row]), 1, &column_modes[q * modes]);
    for (int shift = -1; shift <= 1; ++shift) row_planes.push_back(wrap(plane + shift, period));
    for (int e = rows.differences.starts[row]; e < rows.differences.starts[row + 1]; ++e) {
      const auto [column, value] = rows.differences.entries[e];
      backward.add(nodes.point(column), value,
                   &row_modes[(kPlanes * q + wrap(plane_of(column) - plane + 1, period)) * modes]);
    }
  }
  starts.push_back(static_cast<int>(size));
  inverse = inverse_of(assemble(*this, box), size);
}

}  // namespace tonks
