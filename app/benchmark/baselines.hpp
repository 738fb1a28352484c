// The reference values with which the measured rates are compared.
#pragma once

#include "app/benchmark/bench.hpp"

namespace tonks {

/// The bytes read plus the bytes written per second, for a copy within the memory of a device.
double copy_bandwidth(const std::string& device, int threads);

/// Particle-steps per second without the sort. The particles then gather from the whole grid, and deposit
/// into it with atomic additions.
double plain_rate(const std::string& device, const Workload& workload, int steps);

/// The seconds of one WarpX step on one core, averaged over all steps except the first. Returns nothing if
/// WarpX is not installed.
std::optional<double> warpx_step_seconds(const std::filesystem::path& decks, const std::string& deck,
                                         const std::string& geometry,
                                         const std::vector<std::string>& settings);

}  // namespace tonks
