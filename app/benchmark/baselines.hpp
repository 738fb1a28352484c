// What the rates are held against.
#pragma once

#include "app/benchmark/bench.hpp"

namespace tonks {

/// The bytes read and written per second in a copy within a device's memory.
double copy_bandwidth(const std::string& device, int threads);

/// Particle-steps per second without any sort, so that particles read and add to the whole grid, with
/// atomics.
double plain_rate(const std::string& device, const Workload& workload, int steps);

/// The seconds of one of WarpX's steps on one core, as the mean of all but the first. None if it is not
/// installed.
std::optional<double> warpx_step_seconds(const std::filesystem::path& decks, const std::string& deck,
                                         int dimensions, const std::vector<std::string>& settings);

}  // namespace tonks
