// Least-squares fits of frequencies and growth rates to time series.
#pragma once

#include <complex>
#include <vector>

namespace tonks {

struct Signal {
  std::vector<double> time;
  std::vector<std::complex<double>> value;

  [[nodiscard]] Signal between(double start, double end) const;
  /// The means of all runs of `rows` consecutive points.
  [[nodiscard]] Signal running_mean(std::size_t rows) const;
};

/// A wave proportional to exp(−iωt + γt), where ω is `frequency` and γ is `rate`.
struct Wave {
  double frequency;
  double rate;
};

/// Nonlinear least squares for a standing wave, with ω from `low` to `high`:
///   y(t) = exp(γt)·(a·cos ωt + b·sin ωt).
/// The complex amplitudes a and b are eliminated by a linear fit (variable projection).
Wave fit_standing_wave(const Signal& signal, double low, double high);

/// Fits a single wave y(t) = A·exp(−iωt + γt). γ is the slope of ln|y|, and −ω is the slope of the unwrapped
/// phase.
Wave fit_growth(const Signal& signal);

/// The slope of the least-squares line: Σ(x − ⟨x⟩)·y / Σ(x − ⟨x⟩)².
double slope(const std::vector<double>& x, const std::vector<double>& y);

}  // namespace tonks
