// Tabulates the ScaleTable of the kappa and of the Maxwell–Jüttner distribution.
#include "core/problem/velocity_tables.hpp"

namespace tonks {
namespace {

/// The distribution of y = ln s² whose logarithm is a·y − b·(eʸ − 1) − c·(e⁻ʸ − 1).
struct ScaleDensity {
  double a, b, c;

  [[nodiscard]] double logarithm(double y) const { return a * y - b * std::expm1(y) - c * std::expm1(-y); }
  [[nodiscard]] double peak() const {
    const double root = std::sqrt(a * a + 4 * b * c);
    return std::log(a > 0 ? (a + root) / (2 * b) : 2 * c / (root - a));
  }
};

/// The distribution of y = asinh(t/√ν), where t has Student's distribution with ν degrees of freedom.
struct StudentDensity {
  double degrees;

  [[nodiscard]] double logarithm(double y) const { return -degrees * std::log(std::cosh(y)); }
  [[nodiscard]] static double peak() { return 0; }
};

/// The point beyond which a density is negligible. `way` is −1 or 1.
template <class Density>
double end_of(const Density& density, int way) {
  double distance = 1e-9;
  while (density.logarithm(density.peak() + way * distance) > density.logarithm(density.peak()) - 45)
    distance *= 1.1;
  return density.peak() + way * distance;
}

/// Writes the quantiles of one line of a ScaleTable, and returns the logarithm of the integral of the
/// density.
template <class Density>
double tabulate_scale(const Density& density, double peak, double width, double* line) {
  constexpr int kSteps = 4096;
  const double low = end_of(density, -1);
  const double step = (end_of(density, 1) - low) / kSteps;
  const double top = density.logarithm(density.peak());
  std::vector<double> masses(kSteps);
  double total = 0;
  for (int k = 0; k < kSteps; ++k)
    total += masses[k] = std::exp(density.logarithm(low + (k + 0.5) * step) - top);
  // Each half is summed from its own end, so that both tails keep their digits.
  for (const bool upper : {false, true}) {
    const auto mass = [&](int k) { return masses[upper ? kSteps - 1 - k : k] / total; };
    int k = 0;
    double before = 0;
    for (int column = 0; column <= ScaleTable::kIntervals / 2; ++column) {
      const double deviate = ScaleTable::kLargestDeviate * (1 - 2.0 * column / ScaleTable::kIntervals);
      const double tail = 0.5 * std::erfc(deviate / std::numbers::sqrt2);
      while (before + mass(k) < tail) before += mass(k++);
      const double steps = k + (tail - before) / mass(k);
      line[upper ? ScaleTable::kIntervals - column : column] =
          (low + step * (upper ? kSteps - steps : steps) - peak) / width;
    }
  }
  return top + std::log(total * step);
}

}  // namespace

VelocityTables tabulate_scales(double kappa) {
  const ScaleTable table{.is_juttner = kappa == 0, .kappa = kappa};
  const int rows = table.is_juttner ? ScaleTable::kJuttnerRows : 1;
  VelocityTables tables{std::vector<double>(i64{rows} * ScaleTable::kPowers * ScaleTable::kLine), {table}};
  for (int row = 0; row < rows; ++row) {
    const double theta = std::exp(ScaleTable::kFirstLogTheta + row * ScaleTable::kLogThetaStep);
    double unweighted = 0;
    for (int power = 0; power < (table.is_juttner ? 3 : 2); ++power) {
      const ScaleDensity density = table.is_juttner ? ScaleDensity{2 + power / 2.0, 0.5 / theta, 0.5 / theta}
                                                    : ScaleDensity{0.5 - kappa + power / 2.0, 0, kappa - 1.5};
      double* line = &tables.values[(i64{row} * ScaleTable::kPowers + power) * ScaleTable::kLine];
      const double integral = tabulate_scale(density, table.peak(theta), table.width(theta), line);
      if (power == 0) unweighted = integral;
      line[ScaleTable::kLine - 1] =
          (integral - unweighted - power * table.peak(theta) / 2) / std::pow(table.width(theta), 2);
    }
  }
  for (int axis = 0; !table.is_juttner && axis < 3; ++axis) {
    tables.values.resize(tables.values.size() + ScaleTable::kLine);
    tabulate_scale(StudentDensity{2 * kappa - 1 + axis}, 0, 1, &tables.values.back() + 1 - ScaleTable::kLine);
  }
  return tables;
}

}  // namespace tonks
