#include "kernels/sources/injector.hpp"

#include <stdexcept>

#include "core/base/error.hpp"
#include "core/grid/density_map.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/push/deposit.hpp"

namespace tonks {
namespace {

/// Samples the starting positions of the particles of a source.
struct Birthplace {
  LevelSetView shapes;
  DensityMap map;
  int surface;
  int side;             ///< −1 unless the source is on a wall
  const Facet* facets;  ///< null unless the source is on an object

  TONKS_HOST_DEVICE Hit operator()(const std::array<u64, 6>& words) const {
    const Grid& grid = shapes.grid;
    const std::array<double, 3> fraction =
        map({to_uniform(words[0]), to_uniform(words[1]), to_uniform(words[2])});
    Hit hit{surface};
    if (facets != nullptr) {
      hit.point =
          facets[std::min(static_cast<int>(fraction[0] * map.lattice.points[0]), map.lattice.points[0] - 1)]
              .middle;
      for (int axis = 0; axis < grid.dimensions; ++axis) hit.point[axis] += to_uniform(words[3 + axis]) - 0.5;
      project_to_surface(hit);
      return hit;
    }
    for (int axis = 0; axis < grid.dimensions; ++axis) hit.point[axis] = fraction[axis] * grid.cells[axis];
    if (side < 0) return hit;
    hit.point[side / 2] = side % 2 * grid.cells[side / 2];
    hit.normal[side / 2] = 1 - 2 * (side % 2);
    return hit;
  }

  /// Moves a point along the normal until it is just outside the object (Newton's method on the level set).
  TONKS_HOST_DEVICE void project_to_surface(Hit& hit) const {
    const Grid& grid = shapes.grid;
    for (int round = 0; round < 6; ++round) {
      hit.normal = shapes.normal(hit.point);
      const Vec3<double> way = make_vec<3>([&](int axis) { return hit.normal[axis] / grid.spacing(axis); });
      double slope = 0;
      for (int axis = 0; axis < grid.dimensions; ++axis) slope += way[axis] * shapes.at(hit.point, axis);
      if (slope > 0)
        hit.point = into_box(grid, multiply_add((1e-4 - shapes.at(hit.point)) / slope, way, hit.point));
    }
  }
};

struct Inject {
  BoundaryPush boundary_push;
  Birthplace birthplace;
  RandomStream places;  ///< the same for all products, so that a pair is created at one position
  RandomStream velocities;
  std::array<FormulaView, 3> temperature;
  std::array<FormulaView, 3> drift;
  Partition partition;
  i64 first;     ///< the index of the first new particle in the arrays
  i64 born;      ///< the number of particles that the source has created before
  i64 numbered;  ///< the number of particles of the species that were loaded or injected before
  const i64* tracked;
  i64 tracks;
  double owed;
  double expected;
  double start;
  double duration;

  [[nodiscard]] TONKS_HOST_DEVICE int track_of(i64 number) const {
    i64 low = 0;
    for (i64 high = tracks; low < high;) {
      const i64 middle = (low + high) / 2;
      tracked[middle] < number ? low = middle + 1 : high = middle;
    }
    return low < tracks && tracked[low] == number ? static_cast<int>(low) + 1 : 0;
  }

  TONKS_HOST_DEVICE void operator()(i64 own) const {
    const i64 k = partition[own];
    const Hit from = birthplace(places.words(born + k));
    const double passed = std::min((static_cast<double>(k + 1) - owed) / expected, 1.0);
    const SpacetimePoint where =
        spacetime_point(boundary_push.shapes.grid, from.point, start + passed * duration);
    const std::array<u64, 6> words = velocities.words(born + k);
    const std::array<double, 4> uniform{to_uniform(words[0]), to_uniform(words[1]), to_uniform(words[2]),
                                        to_uniform(words[3])};
    const auto mean = make_vec<3>([&](int axis) { return drift[axis](where) / boundary_push.velocity_unit; });
    const auto spread = make_vec<3>([&](int axis) {
      return std::sqrt(temperature[axis](where) / boundary_push.mass) / boundary_push.velocity_unit;
    });
    const double inverse_c_squared = boundary_push.dynamics.inverse_c_squared;
    const auto thermal = [&](int axis) { return spread[axis] * maxwellian_quantile(uniform[axis]); };
    const bool in_volume = from.surface < 0;
    const Vec3<double> u = in_volume ? lorentz_boost(make_vec<3>(thermal), mean, inverse_c_squared)
                                     : emitted_velocity(from.normal, spread,
                                                        lorentz_boost({}, mean, inverse_c_squared), uniform);
    boundary_push.start_particle(first + own, words[4], track_of(numbered + k), from, u,
                                 in_volume ? 0 : 1 - passed);
  }
};

}  // namespace

int emitter_bit(const Problem& problem, const Source& source) {
  if (source.surface < 0 || !problem.fields.self_consistent) return 0;
  const Surface& surface = problem.surfaces[source.surface];
  if (surface.is_object()) return kObjectsBit;
  return surface.material != Material::symmetry ? 1 << surface.side : 0;
}

Injector::Injector(const RunContext& run, const Source& source)
    : run_(run),
      source_(source),
      steps_(source.surface >= 0 ? run.problem.species[source.products.front().species].subcycle : 1),
      map_(run.problem, source),
      facets_(run.device, map_.facets()),
      formulas_(run.device) {
  for (const Source::Product& product : source.products) {
    products_.push_back({formulas_.add(product.temperature),
                         formulas_.add(product.drift),
                         {run.device, run.problem.species[product.species].tracked}});
  }
}

i64 Injector::bytes(const Problem& problem, const Source& source) {
  const SourceMap map(problem, source);
  return density_map_bytes(map.lattice()) + std::ssize(map.facets()) * i64{sizeof(Facet)};
}

void Injector::serialize(Archive& archive) {
  archive.serialize(source_.key() + "/born", born_);
  archive.serialize(source_.key() + "/owed", owed_);
}

void Injector::set_time(double time) {
  try {
    if (!map_.set_time(time)) return;
  } catch (const std::runtime_error& fault) {
    throw SharedFailure("the formula of source." + source_.name + " " + fault.what() +
                        ". Cut it off with max(0, …).");
  }
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& table = map_.tables()[axis];
    if (tables_[axis].size() == 0) tables_[axis] = Buffer<double>(run_.device, std::ssize(table));
    run_.device.transfer(tables_[axis].data(), table.data(), table.size() * sizeof(double));
  }
}

void Injector::inject(std::vector<Population>& populations, const ParticleBoundaries& boundaries, i64 step,
                      std::vector<i64>& numbered) {
  if ((step + 1) % steps_ != 0) return;
  const double start = run_.problem.time_at(step + 1 - steps_);
  const double duration = run_.problem.time_at(steps_);
  double expected = 0;
  double last_active_time = 0;  // the last time at which the rate was positive
  for (int part = 0; part < steps_; ++part) {
    const double time = start + (part + 0.5) * run_.problem.time_step;
    set_time(time);
    expected += map_.rate() * run_.problem.time_step;
    if (map_.rate() > 0) last_active_time = time;
  }
  if (expected > 0 && map_.rate() == 0) set_time(last_active_time);
  const double owed = owed_;
  const auto count = static_cast<i64>(std::min(owed + expected, 1e18));
  owed_ = owed + expected - static_cast<double>(count);
  const Partition partition = run_.ranks.partition(count, born_);
  for (std::size_t i = 0; count > 0 && i < products_.size(); ++i) {
    const int species = source_.products[i].species;
    Population& population = populations[species];
    const i64 first = population.add(partition.count);
    const BoundaryPush boundary_push = boundaries.boundary_push(species, step);
    const u64 seed = run_.problem.numerics.seed;
    const Birthplace birthplace{boundary_push.shapes,
                                {map_.lattice(), {tables_[0].data(), tables_[1].data(), tables_[2].data()}},
                                source_.surface,
                                source_.surface >= 0 ? run_.problem.surfaces[source_.surface].side : -1,
                                facets_.data()};
    const Product& product = products_[i];
    for_each(run_.device, partition.count,
             Inject{boundary_push,
                    birthplace,
                    {seed, source_.key(), Purpose::birth},
                    {seed, source_.key() + "." + population.species.name, Purpose::birth},
                    product.temperature,
                    product.drift,
                    partition,
                    first,
                    born_,
                    numbered[species],
                    product.tracked.data(),
                    product.tracked.size(),
                    owed,
                    expected,
                    start,
                    duration});
    deposit_from(population, first);
    numbered[species] += count;
    population.dynamics.emitters |= emitter_bit(run_.problem, source_);
  }
  born_ += count;
}

}  // namespace tonks
