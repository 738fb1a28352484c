#include "kernels/load.hpp"

#include <stdexcept>

#include "core/density_map.hpp"
#include "core/lattice.hpp"
#include "core/physics/maxwellian.hpp"
#include "core/physics/quiet_start.hpp"
#include "core/random.hpp"
#include "core/scales.hpp"
#include "kernels/for_each.hpp"
#include "kernels/formulas.hpp"

namespace tonks {
namespace {

struct CreateParticle {
  ParticleView particles;
  Grid grid;
  Loading loading;
  RandomStream random;
  QuietStart quiet;
  DensityMap density;
  std::array<FormulaView, 3> temperature;
  std::array<FormulaView, 3> drift;
  double mass;
  double velocity_unit;
  u32* fault;

  [[nodiscard]] TONKS_HOST_DEVICE std::array<double, 6> draw(i64 i) const {
    if (loading == Loading::quiet) return quiet(i);
    const std::array<u64, 6> words = random.words(i);
    std::array<double, 6> uniform{};
    for (int k = 0; k < 6; ++k) uniform[k] = to_uniform(words[k]);
    return uniform;
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const std::array<double, 6> uniform = draw(i);
    const std::array<double, 3> fraction = density(uniform);
    Event where{};
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      particles.set_fraction(axis, i, fraction[axis]);
      where[axis] = grid.coordinate(axis, fraction[axis]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      double velocity = drift[axis](where);
      const double energy = temperature[axis](where);
      if (energy != 0) velocity += std::sqrt(energy / mass) * maxwellian_quantile(uniform[3 + axis]);
      if (!std::isfinite(velocity)) *fault = 1;
      particles.velocity(axis).set(i, velocity / velocity_unit);
    }
  }
};

}  // namespace

i64 load_bytes(const Problem& problem) {
  i64 most = 0;
  for (const Species& species : problem.species) {
    const Extent lattice = density_lattice(problem.grid, species.density);
    most = std::max(most, 8 * (lattice.count() + 2 * lattice.count() / lattice.points[0]));
  }
  return most;
}

void load(const Problem& problem, Population& population) {
  const Species& species = population.species;
  if (species.count == 0) return;
  Device& device = population.device;

  const Extent lattice = density_lattice(problem.grid, species.density);
  std::vector<Buffer<double>> sums;
  for (const auto& along_axis : tabulate_density(problem.grid, species.density, lattice)) {
    sums.emplace_back(device, along_axis);
  }
  DeviceFormulas formulas(device);
  const Buffer<u32> fault(device, std::vector<u32>{0});
  const u64 seed = problem.numerics.seed;
  for_each(device, species.count,
           CreateParticle{population.particles.view(),
                          problem.grid,
                          species.loading,
                          RandomStream(seed, species.name, Purpose::load),
                          QuietStart(problem.grid, species.count, {seed, species.name, Purpose::quiet_shift}),
                          {lattice, {sums[0].data(), sums[1].data(), sums[2].data()}},
                          formulas.add(species.temperature),
                          formulas.add(species.drift),
                          species.mass,
                          scales_of(problem).velocity,
                          fault.data()});
  if (fault.download()[0] != 0) {
    throw std::runtime_error("at the place of a particle of '" + species.name +
                             "', the temperature is negative, or it or the drift is not a finite number");
  }
}

}  // namespace tonks
