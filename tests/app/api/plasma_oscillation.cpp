// A whole program that uses the engine without a deck. Cold electrons are displaced by ξ·sin(kx), so
//   E(x, t) = (n·e·ξ / ε0) · sin(kx) · cos(ωp·t).
// The program fails if the field after half a period is more than 1 % from that.
#include <cmath>
#include <cstdio>

#include "app/api/tonks.hpp"

int main() try {
  using namespace tonks;
  constexpr double kDensity = 1e15;
  constexpr double kLength = 0.1;
  constexpr double kDisplacement = 1e-4;
  constexpr int kParticles = 6400;
  const double omega_p = kElementaryCharge * std::sqrt(kDensity / (kEpsilon0 * kElectronMass));

  Problem problem;
  problem.grid = {.dimensions = 1, .cells = {64, 1, 1}, .size = {kLength, 1, 1}};
  problem.steps = 50;
  problem.time_step = kPi / omega_p / 50;
  problem.fields.neutralizing_background = true;
  Species electrons{.name = "electrons",
                    .charge = -kElementaryCharge,
                    .mass = kElectronMass,
                    .weight = kDensity * kLength / kParticles};
  for (int i = 0; i < kParticles; ++i) {
    const double x = (i + 0.5) / kParticles * kLength;
    electrons.listed.push_back({x + kDisplacement * std::sin(2 * kPi * x / kLength), 0, 0, 0, 0, 0});
  }
  problem.species.push_back(electrons);
  for (const Finding& warning : prepare_and_validate(problem)) std::puts(warning.text().c_str());

  const auto device = open_cpu(1);
  Simulation simulation(*device, problem);
  simulation.advance(50);

  const NodeField field = simulation.field("E");
  const double found = field.values[16 * field.components];  // Ex at a quarter of the box
  const double expected = -kDensity * kElementaryCharge * kDisplacement / kEpsilon0;
  std::printf("Ex = %g V/m, and the theory has %g V/m.\n", found, expected);
  return std::abs(found / expected - 1) < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 2;
}
