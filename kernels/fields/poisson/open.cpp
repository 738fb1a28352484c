// Hockney's method for open boundaries (Hockney and Eastwood, Computer Simulation Using Particles). The
// potential is the convolution of the charge density with the Green's function G of free space:
//   φ(i) = Σ G(i − j)·ρ(j), summed over the nodes j.
// FFTs compute the convolution on a grid of twice the size along each axis, where ρ is padded with zeros. On
// this grid, the periodic images of the charge do not contribute inside the box. All quantities are in the
// units of Scales.
#include "core/grid/metric.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks {
namespace {

/// The integrated Green's function: the potential of one cell with unit charge density. It integrates
/// 1/(4π·r) in 3D, or −ln(r/D)/2π in 2D, over the cell. D is the diagonal of the box. The integration keeps G
/// accurate for cells of any aspect ratio. In 1D, G = −|x|·dx/2. So the potential is 0 at infinity in 3D, at
/// the distance D in 2D, and at the cell in 1D.
struct Green {
  Extent doubled;
  int dimensions;
  Vec3<double> spacing;
  double diagonal;
  RealView values;

  [[nodiscard]] TONKS_HOST_DEVICE double antiderivative(double x, double y, double z) const {
    if (dimensions == 2) {
      return -(x * y * (std::log((x * x + y * y) / (diagonal * diagonal)) - 3) + x * x * std::atan(y / x) +
               y * y * std::atan(x / y));
    }
    const double r = std::sqrt(x * x + y * y + z * z);
    const auto part = [r](double a, double b, double c) {
      return a * b * std::log(c + r) - 0.5 * c * c * std::atan(a * b / (c * r));
    };
    return part(x, y, z) + part(y, z, x) + part(z, x, y);
  }

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    const auto distance = make_vec<3>(
        [&](int axis) { return spacing[axis] * std::min(node[axis], doubled.points[axis] - node[axis]); });
    if (dimensions == 1) return values.set(index, -0.5 * distance[0] * spacing[0]);
    double sum = 0;
    for (int corner = 0; corner < 1 << dimensions; ++corner) {
      const auto sign = make_vec<3>([&](int axis) { return (corner >> axis & 1) == 0 ? 1.0 : -1.0; });
      const Vec3<double> at = multiply_add(0.5, sign * spacing, distance);
      sum += sign[0] * sign[1] * sign[2] * antiderivative(at[0], at[1], at[2]);
    }
    values.set(index, sum / (4 * kPi));
  }
};

/// G is even, so its spectrum is real. The stored spectrum includes the normalisation of the FFT.
struct StoreGreenSpectrum {
  RealView spectrum;
  double points;
  RealView green;

  TONKS_HOST_DEVICE void operator()(i64 mode) const { green.set(mode, spectrum[2 * mode] / points); }
};

struct Convolve {
  RealView spectrum;
  RealView green;

  TONKS_HOST_DEVICE void operator()(i64 i) const { spectrum.set(i, spectrum[i] * green[i / 2]); }
};

struct CopyDoubled {
  PotentialView view;
  Extent doubled;
  RealView values;
  bool back;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    if (back) return view.values.set(index, values[doubled.index(node)]);
    values.set(doubled.index(node), view.source[index] * Metric(view.grid).volume_fraction(node));
  }
};

Grid doubled_grid(const Grid& grid) {
  Grid doubled{grid.dimensions};
  for (int axis = 0; axis < grid.dimensions; ++axis) doubled.cells[axis] = 2 * grid.cells[axis];
  return doubled;
}

class OpenPoisson final : public Poisson {
 public:
  OpenPoisson(Device& device, const PotentialView& view)
      : device_(device),
        view_(view),
        doubled_(doubled_grid(view.grid).nodes()),
        values_(device, doubled_.count(), view.values.precision),
        fourier_(device.make_fourier(doubled_grid(view.grid), view.values.precision, values_.data())),
        green_(device, fourier_->modes().count(), view.values.precision) {
    const auto spacing = make_vec<3>([&](int axis) { return 1 / view.inverse_spacing[axis]; });
    const double diagonal = std::hypot(spacing[0] * view.grid.cells[0], spacing[1] * view.grid.cells[1]);
    for_each_point(device, doubled_,
                   Green{doubled_, view.grid.dimensions, spacing, diagonal, values_.view()});
    fourier_->forward();
    for_each(device, fourier_->modes().count(),
             StoreGreenSpectrum{spectrum(), static_cast<double>(doubled_.count()), green_.view()});
  }

  void solve() override {
    values_.clear();
    for_each_point(device_, view_.nodes, CopyDoubled{view_, doubled_, values_.view(), false});
    fourier_->forward();
    for_each(device_, 2 * fourier_->modes().count(), Convolve{spectrum(), green_.view()});
    fourier_->backward();
    for_each_point(device_, view_.nodes, CopyDoubled{view_, doubled_, values_.view(), true});
  }

 private:
  [[nodiscard]] RealView spectrum() const { return {fourier_->spectrum(), view_.values.precision}; }

  Device& device_;
  PotentialView view_;
  Extent doubled_;
  RealBuffer values_;
  std::unique_ptr<Fourier> fourier_;
  RealBuffer green_;
};

}  // namespace

std::unique_ptr<Poisson> open_poisson(Device& device, const PotentialView& view) {
  return std::make_unique<OpenPoisson>(device, view);
}

}  // namespace tonks
