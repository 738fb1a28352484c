// Samples the velocity distributions other than the Maxwellian, in a volume and as a flux through a surface.
//
// The kappa and the Maxwell–Jüttner distribution are both mixtures of Maxwellians. With three normal
// deviates g, the thermal speed σ = √(T/m) and a random scale s, the momentum per mass is
//   kappa:     u = u_d + s·σ·g,      p(s²) ∝ (s²)^(−κ − ½)·exp(−(κ − 3/2)/s²),
//   Jüttner:   u = s²·u_d + s·σ·g,   p(s²) ∝ s²·exp(−(s² + 1/s²)/(2θ)),   θ = T/(m·c²).
// u_d is γv of the drift. The second line is exact for any drift, because the drifting Jüttner distribution
// is a hyperbolic distribution (Barndorff-Nielsen, Proc. R. Soc. A 353, 401). Each deviate comes from one
// uniform number, so a quiet start stays quiet.
//
// In a volume, the kappa distribution is sampled without s, because three uniform numbers are quieter than
// four. Each component then has Student's t distribution, given the components before it.
#pragma once

#include "core/base/formula.hpp"
#include "core/base/random.hpp"
#include "core/grid/density_map.hpp"
#include "core/physics/emission.hpp"
#include "core/physics/relativity.hpp"

namespace tonks {

/// The quantiles of y = ln s², for the distributions p(s²)·sᵏ with k = 0, 1 and 2. The table holds
/// (y − peak)/width against the normal deviate of the quantile, which is a nearly straight line. Each line
/// ends with (ln⟨sᵏ⟩ − k·peak/2)/width². Jüttner's distribution has one row of three lines for each θ.
/// The kappa distribution has one row, and then three lines with the quantiles of p(y) ∝ cosh(y)^(1 − 2κ −
/// k).
struct ScaleTable {
  static constexpr int kPowers = 3;
  static constexpr int kIntervals = 256;
  static constexpr int kLine = kIntervals + 2;
  static constexpr double kLargestDeviate = 8;
  static constexpr int kJuttnerRows = 89;
  static constexpr double kFirstLogTheta = -14;
  static constexpr double kLogThetaStep = 0.25;
  /// The tail of a kappa distribution ends here, because the sums of the history have a finite range.
  static constexpr double kLargestKappaScale = 300;

  const double* values = nullptr;  ///< null for a Maxwellian
  bool is_juttner = false;
  double kappa = 0;

  [[nodiscard]] TONKS_HOST_DEVICE double peak(double theta) const {
    return is_juttner ? std::asinh(2 * theta) : 0;
  }
  [[nodiscard]] TONKS_HOST_DEVICE double width(double theta) const {
    return is_juttner ? std::sqrt(theta / std::sqrt(1 + 4 * theta * theta)) : 1;
  }

  [[nodiscard]] TONKS_HOST_DEVICE double scale(double theta, int power, double uniform) const {
    const double y = peak(theta) + width(theta) * quantile(theta, power, uniform);
    return is_juttner ? std::exp(y / 2) : std::min(std::exp(y / 2), double{kLargestKappaScale});
  }

  /// s·g of the kappa distribution.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> kappa_deviates(const std::array<double, 4>& uniform) const {
    Vec3<double> deviates{};
    double square = 2 * kappa - 3;
    for (int axis = 0; axis < 3; ++axis) {
      const double own = std::sqrt(square) * std::sinh(quantile(0, kPowers + axis, uniform[axis]));
      deviates[axis] = std::copysign(std::min(std::abs(own), 3 * kLargestKappaScale), own);
      square += deviates[axis] * deviates[axis];
    }
    return deviates;
  }

  /// ⟨sᵏ⟩.
  [[nodiscard]] TONKS_HOST_DEVICE double moment(double theta, int power) const {
    return std::exp(power * peak(theta) / 2 + width(theta) * width(theta) * entry(theta, power, kLine - 1));
  }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE double quantile(double theta, int line, double uniform) const {
    const double at = (maxwellian_quantile(uniform) / kLargestDeviate + 1) * (kIntervals / 2.0);
    const int column = std::min(std::max(static_cast<int>(at), 0), kIntervals - 1);
    const double low = entry(theta, line, column);
    return low + (at - column) * (entry(theta, line, column + 1) - low);
  }

  [[nodiscard]] TONKS_HOST_DEVICE double entry(double theta, int power, int column) const {
    if (!is_juttner) return values[power * kLine + column];
    const double at =
        std::min(std::max((std::log(theta) - kFirstLogTheta) / kLogThetaStep, 0.0), kJuttnerRows - 1.0);
    const int row = std::min(static_cast<int>(at), kJuttnerRows - 2);
    const double* first = values + (row * kPowers + power) * kLine + column;
    return *first + (at - row) * (first[i64{kPowers} * kLine] - *first);
  }
};

/// The formula of a distribution, as one DensityMap in velocity for each point of a lattice in space.
struct VelocityMaps {
  Extent places;  ///< it includes both ends of an axis along which the formula varies
  Extent parts;
  std::array<double, 3> lowest{};  ///< the box in velocity, in m/s
  std::array<double, 3> width{};
  const double* tables = nullptr;  ///< null without a formula

  /// Where the table of an axis begins within one map. Axis 3 gives the size of a map.
  [[nodiscard]] TONKS_HOST_DEVICE i64 start_of(int axis) const {
    i64 start = 0;
    i64 lines = parts.count();
    for (int k = 0; k < axis; ++k) start += (lines /= parts.points[k]) * (parts.points[k] + 1);
    return start;
  }

  /// The velocity in m/s, at a position in fractions of the box. The quantiles are interpolated between the
  /// places. The result is NaN if the formula is 0 at all surrounding places.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> operator()(const std::array<double, 3>& fraction,
                                                          const std::array<double, 4>& uniform) const {
    Vec3<double> sum{};
    double total = 0;
    TONKS_NO_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      Index3 place{};
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const double at = fraction[axis] * (places.points[axis] - 1);
        const int low = std::max(std::min(static_cast<int>(at), places.points[axis] - 2), 0);
        place[axis] = low + (corner >> axis & 1);
        weight *= place[axis] == places.points[axis] ? 0 : std::max(1 - std::abs(at - place[axis]), 1e-12);
      }
      if (weight == 0) continue;
      const double* own = tables + places.index(place) * start_of(3);
      if (own[start_of(2) + parts.points[2] - 1] == 0) continue;
      const DensityMap map{parts, {own, own + start_of(1), own + start_of(2)}};
      sum = multiply_add(weight, Vec3<double>{map({uniform[0], uniform[1], uniform[2]})}, sum);
      total += weight;
    }
    return make_vec<3>([&](int axis) { return lowest[axis] + width[axis] * sum[axis] / total; });
  }
};

/// The local parameters of a distribution.
struct LocalDistribution {
  std::array<double, 3> fraction;  ///< the position, in fractions of the box
  Vec3<double> spread;             ///< √(T/m) in m/s
  Vec3<double> drift;              ///< a velocity in m/s

  /// `temperature` and `drift` are three formulas each.
  template <class Formulas>
  TONKS_HOST_DEVICE static LocalDistribution at(const std::array<double, 3>& fraction,
                                                const SpacetimePoint& where, const Formulas& temperature,
                                                const Formulas& drift, double mass) {
    return {fraction, make_vec<3>([&](int axis) { return std::sqrt(temperature[axis](where) / mass); }),
            make_vec<3>([&](int axis) { return drift[axis](where); })};
  }
};

/// For any distribution but the Maxwellian. All results are γv in m/s.
struct VelocitySampler {
  /// The limit of the trials of a rejection method. It matters only if almost no particle crosses the
  /// surface.
  static constexpr int kMaxTrials = 20000;

  ScaleTable scales;
  VelocityMaps maps;
  double inverse_c_squared = 0;

  [[nodiscard]] TONKS_HOST_DEVICE bool is_maxwellian() const {
    return scales.values == nullptr && maps.tables == nullptr;
  }

  [[nodiscard]] TONKS_OUT_OF_LINE Vec3<double> in_volume(LocalDistribution local,
                                                         std::array<double, 4> uniform) const {
    if (scales.kappa > 0) return local.spread * scales.kappa_deviates(uniform) + momentum(local.drift);
    const auto thermal = make_vec<3>([&](int axis) {
      return local.spread[axis] == 0 ? 0 : local.spread[axis] * maxwellian_quantile(uniform[axis]);
    });
    if (maps.tables != nullptr) return momentum(maps(local.fraction, uniform) + local.drift + thermal);
    const double scale = scales.scale(theta(local), 0, uniform[3]);
    return multiply_add(scale, thermal, scale * scale * momentum(local.drift));
  }

  /// A particle that crosses a surface along its unit `normal`. Its distribution is (v·n)·f(v).
  [[nodiscard]] TONKS_OUT_OF_LINE Vec3<double> through(Vec3<double> normal, LocalDistribution local,
                                                       RandomStream random, u64 id) const {
    const double spread = std::sqrt(dot(normal * local.spread, normal * local.spread));
    Vec3<double> u{};
    bool is_accepted = false;
    TONKS_NO_UNROLL
    for (int trial = 1; trial <= kMaxTrials && !is_accepted; ++trial) {
      const std::array<double, 4> choice = random.uniforms(id, trial, 0);
      const std::array<double, 4> uniform = random.uniforms(id, trial, 1);
      if (maps.tables != nullptr) {
        u = in_volume(local, uniform);
        const double fastest = fastest_along(normal) + dot(normal, local.drift) + 6 * spread;
        is_accepted =
            fastest <= 0 || !(dot(u, normal) / lorentz_factor(u, inverse_c_squared) < choice[0] * fastest);
        continue;
      }
      const double scale = flux_scale(local, spread, dot(normal, momentum(local.drift)), choice);
      if (scale == 0) continue;
      u = emitted_velocity(normal, scale * local.spread,
                           (scales.is_juttner ? scale * scale : 1) * momentum(local.drift), uniform);
      // So far the weight is u·n, and not v·n.
      is_accepted = choice[3] * lorentz_factor(u, inverse_c_squared) <= lowest_lorentz_factor(local);
    }
    return multiply_add(std::max(-2 * dot(u, normal), 0.0), normal, u);
  }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE double theta(const LocalDistribution& local) const {
    return local.spread[0] * local.spread[0] * inverse_c_squared;
  }

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> momentum(const Vec3<double>& velocity) const {
    return lorentz_boost({}, velocity, inverse_c_squared);
  }

  [[nodiscard]] TONKS_HOST_DEVICE double fastest_along(const Vec3<double>& normal) const {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      sum += normal[axis] * (maps.lowest[axis] + (normal[axis] > 0 ? maps.width[axis] : 0));
    return sum;
  }

  /// Only a fraction e⁻³⁰ of a Jüttner distribution has a lower γ.
  [[nodiscard]] TONKS_HOST_DEVICE double lowest_lorentz_factor(const LocalDistribution& local) const {
    if (!scales.is_juttner) return 1;
    const double rapidity = std::acosh(lorentz_factor(momentum(local.drift), inverse_c_squared));
    return std::cosh(std::max(rapidity - std::acosh(1 + 30 * theta(local)), 0.0));
  }

  /// One trial for the scale of a particle of the flux; 0 if it is rejected. The Maxwellian with the spread σ
  /// and the drift d along the normal has a flux of at most σ/√(2π) + max(d, 0). Each of these two terms is a
  /// power of the scale.
  [[nodiscard]] TONKS_HOST_DEVICE double flux_scale(const LocalDistribution& local, double spread,
                                                    double drift, const std::array<double, 4>& choice) const {
    if (spread == 0) return scales.scale(theta(local), 0, choice[1]);
    constexpr double kPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    const int drift_power = scales.is_juttner ? 2 : 0;
    const double by_spread = kPeak * spread * scales.moment(theta(local), 1);
    const double by_drift = std::max(drift, 0.0) * scales.moment(theta(local), drift_power);
    const double scale = scales.scale(
        theta(local), choice[0] * (by_spread + by_drift) < by_spread ? 1 : drift_power, choice[1]);
    const double mach = (scales.is_juttner ? scale : 1 / scale) * drift / spread;
    const double flux =
        kPeak * std::exp(-0.5 * mach * mach) + 0.5 * mach * std::erfc(-mach / std::numbers::sqrt2);
    return choice[2] * (kPeak + std::max(mach, 0.0)) < flux ? scale : 0;
  }
};

}  // namespace tonks
