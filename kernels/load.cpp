#include "kernels/load.hpp"

#include <stdexcept>

#include "core/density_map.hpp"
#include "core/lattice.hpp"
#include "core/physics/maxwellian.hpp"
#include "core/physics/quiet_start.hpp"
#include "core/physics/relativity.hpp"
#include "core/random.hpp"
#include "core/scales.hpp"
#include "kernels/for_each.hpp"
#include "kernels/formulas.hpp"

namespace tonks {
namespace {

/// Writes a particle, given its drift and its thermal momentum per mass in the frame of that drift.
struct Store {
  ParticleView particles;
  Share share;
  std::array<bool, 3> bounded;
  double velocity_unit;
  double inverse_light_square;
  u32* fault;

  TONKS_HOST_DEVICE void operator()(i64 i, const std::array<double, 3>& fraction, const Vec3<double>& drift,
                                    const Vec3<double>& thermal) const {
    // Ids that are 2³² apart often share a rank, and must not all be candidates for a collision together.
    particles.set_id(i, share[i] ^ mix32(static_cast<u32>(share[i] >> 32)));
    const Vec3<double> u = lorentz_boost(thermal, drift, inverse_light_square);
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < particles.dimensions) particles.set_fraction(axis, i, fraction[axis], bounded[axis]);
      if (!std::isfinite(u[axis])) *fault = 1;
      particles.velocity(axis).set(i, u[axis] / velocity_unit);
    }
  }
};

struct CopyParticle {
  Store store;
  Grid grid;
  const Phase* listed;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const Phase& phase = listed[i];
    const auto fraction = [&](int axis) {
      return std::min(std::max((phase[axis] - grid.lower[axis]) / grid.size[axis], 0.0), 1.0);
    };
    store(i, make_vec<3>(fraction).component, {{phase[3], phase[4], phase[5]}}, {});
  }
};

struct MarkTrack {
  RealView marks;
  Share share;
  const i64* tracked;

  TONKS_HOST_DEVICE void operator()(i64 track) const {
    const i64 i = share.place_of(tracked[track]);
    if (i >= 0) marks.set(i, static_cast<double>(track + 1));
  }
};

struct CreateParticle {
  Store store;
  Grid grid;
  Loading loading;
  RandomStream random;
  QuietStart quiet;
  DensityMap density;
  std::array<FormulaView, 3> temperature;
  std::array<FormulaView, 3> drift;
  double mass;

  [[nodiscard]] TONKS_HOST_DEVICE std::array<double, 6> draw(i64 i) const {
    if (loading == Loading::quiet) return quiet(i);
    const std::array<u64, 6> words = random.words(i);
    std::array<double, 6> uniform{};
    for (int k = 0; k < 6; ++k) uniform[k] = to_uniform(words[k]);
    return uniform;
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const std::array<double, 6> uniform = draw(store.share[i]);
    const std::array<double, 3> fraction = density(uniform);
    Event where{};
    for (int axis = 0; axis < grid.dimensions; ++axis) where[axis] = grid.coordinate(axis, fraction[axis]);
    Vec3<double> mean{};
    Vec3<double> thermal{};
    for (int axis = 0; axis < 3; ++axis) {
      mean[axis] = drift[axis](where);
      const double energy = temperature[axis](where);
      if (energy != 0) thermal[axis] = std::sqrt(energy / mass) * maxwellian_quantile(uniform[3 + axis]);
    }
    store(i, fraction, mean, thermal);
  }
};

void create(Device& device, const Problem& problem, const Species& species, const Store& store) {
  const Extent lattice = density_lattice(problem.grid, species.density);
  std::vector<Buffer<double>> sums;
  for (const auto& along_axis : tabulate_density(problem.grid, species.density, lattice)) {
    sums.emplace_back(device, along_axis);
  }
  DeviceFormulas formulas(device);
  const u64 seed = problem.numerics.seed;
  for_each(device, store.share.count,
           CreateParticle{store,
                          problem.grid,
                          species.loading,
                          RandomStream(seed, species.name, Purpose::load),
                          QuietStart(problem.grid, species.count, {seed, species.name, Purpose::quiet_shift}),
                          {lattice, {sums[0].data(), sums[1].data(), sums[2].data()}},
                          formulas.add(species.temperature),
                          formulas.add(species.drift),
                          species.mass});
}

void copy_listed(Device& device, const Problem& problem, const Species& species, const Store& store) {
  constexpr i64 kAtOnce = 1 << 16;  // so that the host holds no second copy of the list
  const Buffer<Phase> listed(device, store.share.count);
  for (i64 first = 0; first < listed.size(); first += kAtOnce) {
    std::vector<Phase> part(std::min(kAtOnce, listed.size() - first));
    for (i64 i = 0; i < std::ssize(part); ++i) part[i] = species.listed[store.share[first + i]];
    device.transfer(listed.data() + first, part.data(), part.size() * sizeof(Phase));
  }
  for_each(device, listed.size(), CopyParticle{store, problem.grid, listed.data()});
}

}  // namespace

i64 load_bytes(const Device& device, const Problem& problem) {
  i64 most = 0;
  for (const Species& species : problem.species) {
    const Extent lattice = density_lattice(problem.grid, species.density);
    most = std::max({most, 8 * (lattice.count() + 2 * lattice.count() / lattice.points[0]),
                     i64{sizeof(Phase)} * device.ranks().largest_share(std::ssize(species.listed))});
  }
  return most;
}

void load(const Problem& problem, Population& population) {
  const Species& species = population.species;
  Device& device = population.device;
  const Share share = device.ranks().share(species.count);
  if (share.count == 0) return;
  const ParticleView particles = population.particles.view();
  const Buffer<u32> fault(device, std::vector<u32>{0});
  const Store store{particles,
                    share,
                    problem.grid.bounded,
                    scales_of(problem).velocity,
                    problem.numerics.inverse_light_square(),
                    fault.data()};
  if (species.listed.empty()) {
    create(device, problem, species, store);
  } else {
    copy_listed(device, problem, species, store);
  }
  if (fault.download()[0] != 0) {
    throw std::runtime_error("at the place of a particle of '" + species.name +
                             "', the temperature is negative, or it or the drift is not a finite number" +
                             (problem.numerics.relativistic ? ", or the drift is not below c" : ""));
  }
  if (species.tracked.empty()) return;
  const Buffer<i64> tracked(device, species.tracked);

  const i64 loaded = std::lower_bound(species.tracked.begin(), species.tracked.end(), species.count) -
                     species.tracked.begin();
  for_each(device, loaded, MarkTrack{{particles.marks, particles.precision}, share, tracked.data()});
}

}  // namespace tonks
