// Turns a Beam into the formulas of a source. In each transverse plane, with the RMS size σ, the emittance ε
// and the Twiss parameters α and β = σ²/ε, the angle at the distance x from the centre is
//   x′ = −α·x/β + a normal deviate of the variance ε/β.
// The first term is a drift, and the second is a temperature.
#include "core/base/formula_algebra.hpp"
#include "core/physics/relativity.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// The current density divided by the current. `square` is the sum of (x/σ)² over `planes` planes.
Formula profile_of(BeamProfile profile, const Formula& square, int planes, double sizes) {
  if (planes == 0) return Formula(1);
  if (profile == BeamProfile::gaussian)
    return combine(Operation::exp, square * -0.5) * (std::pow(2 * kPi, -0.5 * planes) / sizes);
  // The edge of a uniform sheet is at √3·σ, and that of a uniform ellipse at 2·σ.
  return combine(Operation::less, square, Formula(planes + 2)) *
         (1 / (sizes * (planes == 1 ? std::sqrt(12) : 4 * kPi)));
}

}  // namespace

void prepare_beam(const Problem& problem, Source& source, Findings& findings) {
  const Grid& grid = problem.grid;
  const int side = problem.side_of(source);
  Source::Product& product = source.products.front();
  const Species& species = problem.species[product.species];
  findings.require(side >= 0 && (!grid.is_round() || side >= 2), source.key() + ".wall",
                   "a beam enters through a flat side of the box. Name one, or give 'flux' and 'drift'.");
  findings.require(source.products.size() == 1 && species.charge != 0, source.key() + ".species",
                   "a beam has one species, which has a charge.");
  if (!findings.is_valid(source.key())) return;

  const Beam& beam = *source.beam;
  const double inverse_c_squared = problem.numerics.inverse_c_squared();
  const double momentum = momentum_of(2 * beam.energy / species.mass, inverse_c_squared);
  const double speed = momentum / lorentz_factor({{momentum, 0, 0}}, inverse_c_squared);
  product.temperature[side / 2] = Formula(std::pow(beam.energy_spread / speed, 2) / species.mass);
  VectorFormula angles;
  angles[side / 2] = Formula(side % 2 == 0 ? 1 : -1);
  Formula square;
  int planes = 0;
  double sizes = 1;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (axis == side / 2) continue;
    const Beam::Plane& plane = beam.planes.at(planes++);
    const Formula offset = variable_formula(axis) + Formula(-plane.center);
    square = square + squared(offset * (1 / plane.size));
    sizes *= plane.size;
    if (plane.alpha != 0)
      angles[axis] = offset * (-plane.alpha * plane.emittance / (plane.size * plane.size));
    product.temperature[axis] = Formula(species.mass * std::pow(momentum * plane.emittance / plane.size, 2));
  }
  if (grid.is_round()) {
    planes = 2;
    sizes *= sizes;
    product.temperature[2] = product.temperature[0];
  }
  const Formula length =
      combine(Operation::sqrt, squared(angles[0]) + squared(angles[1]) + squared(angles[2]));
  for (int axis = 0; axis < 3; ++axis) {
    if (!angles[axis].is_zero()) product.drift[axis] = angles[axis] * speed / length;
  }
  source.rate =
      beam.current * (profile_of(beam.profile, square, planes, sizes) * (1 / std::abs(species.charge)));
}

}  // namespace tonks
