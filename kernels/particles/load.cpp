#include "kernels/particles/load.hpp"

#include <stdexcept>

#include "core/base/random.hpp"
#include "core/grid/density_map.hpp"
#include "core/grid/lattice.hpp"
#include "core/physics/maxwellian.hpp"
#include "core/physics/quiet_start.hpp"
#include "core/physics/relativity.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/backend/formulas.hpp"
#include "kernels/particles/device_sampler.hpp"

namespace tonks {
namespace {

/// Writes one particle. `drift` is the drift velocity. `thermal` is the thermal momentum per mass, in the
/// frame that moves with the drift. Both are in m/s.
struct Store {
  ParticleView particles;
  Partition partition;
  std::array<bool, 3> bounded;
  double velocity_unit;
  double inverse_c_squared;
  u32* fault;
  double reference;  ///< the stored value of Species::weight

  TONKS_HOST_DEVICE void operator()(i64 i, const std::array<double, 3>& fraction, const Vec3<double>& drift,
                                    const Vec3<double>& thermal, double weight) const {
    if (particles.has_weights()) particles.set_weight(i, stored_weight(reference * weight));
    // NullCollisionTest reads only the low 32 bits of an id. Particles whose numbers differ by 2³² are often
    // on the same rank. The hash of the high bits prevents them from all being collision candidates in the
    // same step.
    particles.initialize(i, partition[i] ^ mix32(static_cast<u32>(partition[i] >> 32)));
    const Vec3<double> u = lorentz_boost(thermal, drift, inverse_c_squared);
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
  const PhasePoint* listed;
  const double* weights;  ///< may be null

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const PhasePoint& phase = listed[i];
    const auto fraction = [&](int axis) {
      return std::min(std::max(grid.fraction(axis, phase[axis]), 0.0), 1.0);
    };
    store(i, make_vec<3>(fraction).component, {{phase[3], phase[4], phase[5]}}, {},
          weights != nullptr ? weights[i] : 1);
  }
};

struct MarkTrack {
  RealView tracks;
  Partition partition;
  const i64* tracked;

  TONKS_HOST_DEVICE void operator()(i64 track) const {
    const i64 i = partition.local_index(tracked[track]);
    if (i >= 0) tracks.set(i, static_cast<double>(track + 1));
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
  Weighting weighting;
  FormulaView number_density;
  double mean_mass;  ///< the mean of n·J over the parts of the lattice in which n is not 0
  i64 stratified;    ///< this many particles are dealt to the cells in turn
  VelocitySampler sampler;

  [[nodiscard]] TONKS_HOST_DEVICE std::array<double, 6> draw(i64 i) const {
    if (loading == Loading::quiet) return quiet(i);
    const std::array<u64, 6> words = random.words(i);
    std::array<double, 6> uniform{};
    for (int k = 0; k < 6; ++k) uniform[k] = to_uniform(words[k]);
    const Index3 cell = Extent{grid.cells}.point(static_cast<int>(i % Extent{grid.cells}.count()));
    for_axes(i < stratified ? grid.dimensions : 0,
             [&](int axis) { uniform[axis] = (cell[axis] + uniform[axis]) / grid.cells[axis]; });
    return uniform;
  }

  /// The weight at a position, relative to Species::weight.
  [[nodiscard]] TONKS_HOST_DEVICE double weight_at(const std::array<double, 3>& fraction) const {
    const Metric metric(grid);
    const double jacobian = metric.jacobian(fraction[0] * grid.cells[0]);
    if (weighting != Weighting::density)
      return weighting == Weighting::radial ? jacobian / metric.mean_jacobian() : 1;
    // The density is constant in each part of the lattice.
    SpacetimePoint middle{0, 0, 0, 0};
    for_axes(grid.dimensions, [&](int axis) {
      const int parts = density.lattice.points[axis];
      middle[axis] = grid.coordinate(
          axis, (std::min(static_cast<int>(fraction[axis] * parts), parts - 1) + 0.5) / parts);
    });
    return number_density(middle) * jacobian / mean_mass;
  }

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> sample(i64 number, const std::array<double, 3>& fraction,
                                                      const SpacetimePoint& where,
                                                      const std::array<double, 6>& uniform) const {
    const double extra = loading == Loading::quiet ? quiet.extra(number) : random.uniforms(number, 1, 0)[0];
    return sampler.in_volume(LocalDistribution::at(fraction, where, temperature, drift, mass),
                             {uniform[3], uniform[4], uniform[5], extra});
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const std::array<double, 6> uniform = draw(store.partition[i]);
    std::array<double, 3> fraction = density(uniform);
    if (grid.is_round() && weighting == Weighting::equal)
      fraction[0] = density.even_in_volume(grid, fraction[0]);
    SpacetimePoint where{};
    for (int axis = 0; axis < grid.dimensions; ++axis) where[axis] = grid.coordinate(axis, fraction[axis]);
    if (!sampler.is_maxwellian())
      return store(i, fraction, {}, sample(store.partition[i], fraction, where, uniform),
                   weight_at(fraction));
    Vec3<double> mean{};
    Vec3<double> thermal{};
    for (int axis = 0; axis < 3; ++axis) {
      mean[axis] = drift[axis](where);
      const double energy = temperature[axis](where);
      if (energy != 0) thermal[axis] = std::sqrt(energy / mass) * maxwellian_quantile(uniform[3 + axis]);
    }
    store(i, fraction, mean, thermal, weight_at(fraction));
  }
};

/// The axes along which a quiet start must be symmetric; see QuietStart. These are all axes with walls, if
/// the species has particles where two walls meet. Otherwise there are none, because the plain lattice is
/// finer.
std::array<bool, 3> mirrored_axes(const Grid& grid, const Species& species, const Extent& lattice) {
  for (int i = 0; species.loading == Loading::quiet && !grid.is_periodic() && i < lattice.count(); ++i) {
    const Index3 part = lattice.point(i);
    int walls = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // The distance of the part from the nearer end of the axis, in cells.
      const i64 distance = i64{std::min(part[axis], lattice.points[axis] - 1 - part[axis])} *
                           grid.cells[axis] / lattice.points[axis];
      walls += grid.bounded[axis] && distance < 2 ? 1 : 0;
    }
    if (walls >= 2 && species.density(midpoint(grid, lattice, i)) > 0) return grid.bounded;
  }
  return {};
}

void create(Device& device, const Problem& problem, const Species& species, const Store& store) {
  const Extent lattice = density_lattice(problem.grid, species.density);
  std::vector<Buffer<double>> sums;
  for (const auto& along_axis : tabulate_density(problem.grid, species.density, lattice, species.weighting)) {
    sums.emplace_back(device, along_axis);
  }
  DeviceFormulas formulas(device);
  const DeviceSampler sampler(device, species.distribution);
  const u64 seed = problem.numerics.seed;
  const bool by_density = species.weighting == Weighting::density;
  for_each(device, store.partition.count,
           CreateParticle{store,
                          problem.grid,
                          species.loading,
                          RandomStream(seed, species.name, Purpose::load),
                          QuietStart(problem.grid, species.count, {seed, species.name, Purpose::quiet_shift},
                                     mirrored_axes(problem.grid, species, lattice)),
                          {lattice, {sums[0].data(), sums[1].data(), sums[2].data()}},
                          formulas.add(species.temperature),
                          formulas.add(species.drift),
                          species.mass,
                          species.weighting,
                          by_density ? formulas.add(species.density) : FormulaView{},
                          species.estimates.real_particles /
                              (Metric(problem.grid).reference_volume() * species.estimates.filled),
                          by_density ? species.count - species.count % problem.grid.cell_count() : 0,
                          sampler.view()});
}

void copy_listed(Device& device, const Problem& problem, const Species& species, const Store& store) {
  constexpr i64 kAtOnce = 1 << 16;  // so that the host holds no second copy of the list
  const Buffer<PhasePoint> listed(device, store.partition.count);
  for (i64 first = 0; first < listed.size(); first += kAtOnce) {
    std::vector<PhasePoint> part(std::min(kAtOnce, listed.size() - first));
    for (i64 i = 0; i < std::ssize(part); ++i) part[i] = species.listed[store.partition[first + i]];
    device.transfer(listed.data() + first, part.data(), part.size() * sizeof(PhasePoint));
  }
  std::vector<double> own(species.listed_weights.empty() ? 0 : listed.size());
  for (i64 i = 0; i < std::ssize(own); ++i) own[i] = species.listed_weights[store.partition[i]];
  const Buffer<double> weights(device, own);
  for_each(device, listed.size(), CopyParticle{store, problem.grid, listed.data(), weights.data()});
}

}  // namespace

i64 load_bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  i64 most = 0;
  for (const Species& species : problem.species) {
    const Extent lattice = density_lattice(problem.grid, species.density);
    most = std::max({most, density_map_bytes(lattice) + DeviceSampler::bytes(species.distribution),
                     i64{sizeof(PhasePoint)} * run.ranks.largest_partition(std::ssize(species.listed))});
  }
  return most;
}

void load(const RunContext& run, const Species& species, const Particles& storage) {
  const Problem& problem = run.problem;
  Device& device = run.device;
  const Partition partition = run.ranks.partition(species.count);
  if (partition.count == 0) return;
  const ParticleView particles = storage.view();
  const Buffer<u32> fault(device, std::vector<u32>{0});
  const Store store{particles,
                    partition,
                    problem.grid.bounded,
                    scales_of(problem).velocity,
                    problem.numerics.inverse_c_squared(),
                    fault.data(),
                    std::ldexp(1, species.weight_bits)};
  if (species.listed.empty()) {
    create(device, problem, species, store);
  } else {
    copy_listed(device, problem, species, store);
  }
  if (fault.download()[0] != 0) {
    throw std::runtime_error(
        "at the place of a particle of '" + species.name +
        "', the temperature is negative, or it, the drift or the distribution is not a finite number" +
        (problem.numerics.relativistic ? ", or the drift is not below c" : ""));
  }
  if (species.tracked.empty()) return;
  const Buffer<i64> tracked(device, species.tracked);

  const i64 loaded = std::lower_bound(species.tracked.begin(), species.tracked.end(), species.count) -
                     species.tracked.begin();
  for_each(device, loaded, MarkTrack{particles.real(Attribute::track), partition, tracked.data()});
}

}  // namespace tonks
