#pragma once

#include <vector>

#include "kernels/synchronize.hpp"

namespace tonks {

/// The real particles in each bin at the present step, with the first axis running fastest. A bin holds
/// its lower edge, and the last bin its upper edge too. One of impacts has those since the call before.
/// Waits for the device.
std::vector<double> take_histogram(const Problem& problem, const HistogramOutput& histogram,
                                   const std::vector<Population>& populations,
                                   const Synchronizer& synchronizer);

}  // namespace tonks
