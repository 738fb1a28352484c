// Small decks for the tests of cycles.csv, the steady stop, controls, warm starts and sweeps.
#pragma once

#include "tests/support/busy_run.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {

/// An empty gap of the capacitance C0, on a source of the amplitude V behind a resistor. ω·R·C0 = 1.
inline constexpr const char* kGapDeck = R"toml([constants]
V = 100
f = 1e7
C0 = 'epsilon_0 / 0.01'
R = '1 / (2 * pi * f * C0)'
[grid]
cells = [4]
size = [0.01]
[time]
step = '1 / (100 * f)'
end = '6 / f'
[boundary]
x_low = {field = 'conductor', potential = 'V * sin(2 * pi * f * t)', resistance = 'R'}
x_high.field = 'conductor'
[output]
cycles.period = '1 / f'
)toml";

/// Neutral particles that a source creates at the rate S, and that fly to a wall within 100 periods. Their
/// number is N(t) = N∞·(1 − (1 − t/τ)²) until τ = 100 periods, with N∞ = S·L·τ/2.
inline constexpr const char* kFillingDeck = R"toml([constants]
S = 4e10
[grid]
cells = [8]
size = [1]
[time]
step = 2e-6
steps = 5000
[fields]
self_consistent = false
[boundary]
x_low.field = 'conductor'
x_high.field = 'conductor'
[species.atoms]
charge = 0
mass = '1 amu'
weight = 1e4
[source.oven]
species = 'atoms'
rate = 'S'
drift = [1000, 0, 0]
[output]
cycles.period = 1e-5
)toml";

inline std::string warnings_of(const std::filesystem::path& folder) {
  return record_of(folder)["warnings"].dump();
}
inline double mean_in(const std::filesystem::path& folder, const std::string& column) {
  return record_of(folder).at("cycles").at("means").at(column);
}

}  // namespace tonks
