#include "app/verify/fit.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace tonks {
namespace {

void require_points(const Signal& signal) {
  if (signal.time.size() < 8)
    throw std::runtime_error("too few rows of the history lie in the window of a fit");
}

/// The squared norm of the projection of the signal onto exp(γt)·cos ωt and exp(γt)·sin ωt. Maximising it
/// minimises the residual of the fit.
double explained(const Signal& signal, Wave wave) {
  double cc = 0;
  double cs = 0;
  double ss = 0;
  std::complex<double> cy;
  std::complex<double> sy;
  for (std::size_t i = 0; i < signal.time.size(); ++i) {
    const double t = signal.time[i] - signal.time.front();
    const std::complex<double> basis = std::exp(std::complex(wave.rate * t, wave.frequency * t));
    cc += basis.real() * basis.real();
    cs += basis.real() * basis.imag();
    ss += basis.imag() * basis.imag();
    cy += basis.real() * signal.value[i];
    sy += basis.imag() * signal.value[i];
  }
  return (ss * std::norm(cy) - 2 * cs * (cy * std::conj(sy)).real() + cc * std::norm(sy)) /
         (cc * ss - cs * cs);
}

}  // namespace

Signal Signal::running_mean(std::size_t rows) const {
  Signal means;
  for (std::size_t end = rows; end <= time.size(); ++end) {
    means.time.push_back((time[end - rows] + time[end - 1]) / 2);
    means.value.push_back(std::accumulate(&value[end - rows], value.data() + end, std::complex<double>()) /
                          static_cast<double>(rows));
  }
  return means;
}

Signal Signal::between(double start, double end) const {
  Signal part;
  for (std::size_t i = 0; i < time.size(); ++i) {
    if (time[i] < start || time[i] > end) continue;
    part.time.push_back(time[i]);
    part.value.push_back(value[i]);
  }
  return part;
}

Wave fit_standing_wave(const Signal& signal, double low, double high) {
  require_points(signal);
  Wave best{low, 0};
  double most = -1;
  const auto improves = [&](Wave wave) {
    const double part = wave.frequency < low || wave.frequency > high ? -1 : explained(signal, wave);
    if (part > most) best = wave;
    return part > std::exchange(most, std::max(most, part));
  };
  // A scan in ω, finer than the width of a spectral line, finds the highest peak. A compass search in (ω, γ)
  // then finds the maximum of this peak.
  const double width = 1 / (signal.time.back() - signal.time.front());
  for (int i = 0; low + i * width <= high; ++i) improves({low + i * width, 0});
  for (double step = width; step > 1e-8 * width;) {
    const bool moved =
        improves({best.frequency + step, best.rate}) || improves({best.frequency - step, best.rate}) ||
        improves({best.frequency, best.rate + step}) || improves({best.frequency, best.rate - step});
    if (!moved) step /= 2;
  }
  return best;
}

Wave fit_growth(const Signal& signal) {
  require_points(signal);
  std::vector<double> logarithm;
  std::vector<double> phase;
  for (std::size_t i = 0; i < signal.value.size(); ++i) {
    logarithm.push_back(std::log(std::abs(signal.value[i])));
    phase.push_back(i == 0 ? 0 : phase.back() + std::arg(signal.value[i] / signal.value[i - 1]));
  }
  return {-slope(signal.time, phase), slope(signal.time, logarithm)};
}

double slope(const std::vector<double>& x, const std::vector<double>& y) {
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
  double xy = 0;
  double xx = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xy += (x[i] - mean) * (y[i] - y.front());
    xx += (x[i] - mean) * (x[i] - mean);
  }
  return xy / xx;
}

}  // namespace tonks
