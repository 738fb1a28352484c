// Frequencies and rates from time series, by least squares.
#pragma once

#include <complex>
#include <vector>

namespace tonks {

struct Signal {
  std::vector<double> time;
  std::vector<std::complex<double>> value;

  [[nodiscard]] Signal between(double start, double end) const;
};

/// A wave goes as exp(−i·frequency·t + rate·t).
struct Wave {
  double frequency;
  double rate;
};

/// The standing wave, with any amplitude and phase, that fits best with a frequency from `low` to `high`.
Wave fit_standing_wave(const Signal& signal, double low, double high);

/// The one growing wave, from straight lines through the phase and the logarithm of the amplitude.
Wave fit_growth(const Signal& signal);

/// The slope of the straight line that fits best.
double slope(const std::vector<double>& x, const std::vector<double>& y);

}  // namespace tonks
