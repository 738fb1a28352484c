#include "kernels/diagnostics/stability.hpp"

#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

/// The mean size of a sample. The buffer has room for twice as many particles.
i64 sample_size(const Grid& grid) { return std::clamp<i64>(grid.cell_count() / 4, 4096, 32768); }

struct FindFastest {
  ParticleView particles;
  Vec3<double> cells_per_velocity;
  double inverse_c_squared;
  SpeedExtremes* fastest;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (!particles.alive(i)) return;
    fastest->include(particles.velocity_of(i), cells_per_velocity, inverse_c_squared);
  }
};

/// Starts the counts of a species from what the steps have recorded.
struct ReadRecords {
  const SpeedExtremes* impacts;
  const SurfaceTally* tallies;
  i64 surfaces;
  u64* unstable;  ///< may be null
  bool clears;
  StabilityCounts* stability;

  TONKS_HOST_DEVICE void operator()(i64 row) const {
    if (row == 0) stability->fastest = *impacts;
    for (i64 k = 0; row == 0 && k < surfaces; ++k) stability->absorbed += tallies[k].absorbed;
    if (unstable == nullptr) return;
    atomic_max(stability->most_unstable, unstable[row]);
    if (clears) unstable[row] = 0;
  }
};

struct CountDenseNodes {
  const u64* charges;
  u64 unit;
  i64 unresolved_from;
  i64 unstable_from;
  StabilityCounts* stability;
  Grid grid;
  int row;  ///< the points of the mesh along x

  TONKS_HOST_DEVICE void operator()(i64 node) const {
    auto charge = static_cast<i64>(charges[node]);
    if (grid.is_round()) {
      const double volume = Metric(grid).node_jacobian(grid.mirror(0, static_cast<int>(node % row)));
      charge = static_cast<i64>(std::min(static_cast<double>(charge) / volume, 0x1p62));
    }
    if (charge >= unresolved_from) atomic_add(stability->unresolved, charges[node] / unit);
    if (charge >= unstable_from) atomic_add(stability->unstable, charges[node] / unit);
  }
};

/// Chooses particles by a hash of their position, so the sample does not depend on their order or their rank.
struct TakeSample {
  ParticleView particles;
  Dynamics dynamics;
  Grid grid;
  Vec3<double> cells_per_velocity;
  u64 largest_key;
  SampledParticle* sample;
  u64 room;
  u64* size;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    u64 key = 0;
    for (int axis = 0; axis < particles.dimensions; ++axis) key = mix(key ^ particles.position(axis, i));
    if (key > largest_key || !particles.alive(i)) return;
    const Point point = point_of(particles, grid, i);
    const auto u = particles.velocity_of(i);
    SampledParticle own{};
    Index3 node{};
    for (int axis = 0; axis < particles.dimensions; ++axis) {
      own.cell[axis] = std::min(static_cast<int>(point[axis]), grid.cells[axis] - 1);
      node[axis] = wrap(own.cell[axis] + (point[axis] - own.cell[axis] < 0.5 ? 0 : 1), dynamics.period[axis]);
      own.velocity[axis] = static_cast<float>(u[axis] * cells_per_velocity[axis] /
                                              lorentz_factor(u, dynamics.inverse_c_squared));
    }
    own.per_cell = static_cast<float>(
        std::max(static_cast<double>(static_cast<i64>(dynamics.charge[Extent{dynamics.period}.index(node)])),
                 0.0) /
        (static_cast<double>(dynamics.unit) * (grid.is_round() ? Metric(grid).node_jacobian(node[0]) : 1)));
    if (const u64 place = atomic_add(*size, 1); place < room) sample[place] = own;
  }
};

}  // namespace

StabilityDiagnostic::StabilityDiagnostic(const RunContext& run, const std::vector<Population>& populations,
                                         const ParticleBoundaries& boundaries)
    : run_(run),
      populations_(populations),
      boundaries_(boundaries),
      counts_(run.device, std::ssize(run.problem.species)),
      sample_(run.device, run.problem.fields.self_consistent ? 2 * sample_size(run.problem.grid) : 0),
      sample_size_(run.device, 1) {}

i64 StabilityDiagnostic::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  return std::ssize(problem.species) * i64{sizeof(StabilityCounts)} +
         (problem.fields.self_consistent ? 2 * sample_size(problem.grid) * i64{sizeof(SampledParticle)} : 0);
}

std::vector<StabilityCounts> StabilityDiagnostic::count(Part part) {
  const bool speeds = part != Part::density;
  const bool density = part != Part::speeds && run_.problem.fields.self_consistent;
  counts_.clear();
  for (std::size_t i = 0; i < populations_.size(); ++i) {
    const Population& population = populations_[i];
    if (!population.species.mobile) continue;
    StabilityCounts* own = counts_.data() + i;
    for_each(run_.device, kUnstableSteps,
             ReadRecords{population.extremes.data(), boundaries_.tallies(static_cast<int>(i)),
                         std::ssize(run_.problem.surfaces), population.unstable.data(), density, own});
    if (speeds) {
      for_each(run_.device, population.particles.count(),
               FindFastest{population.particles.view(), population.cells_per_velocity(),
                           population.dynamics.inverse_c_squared, &own->fastest});
    }
    if (density)
      for_each(run_.device, population.charge.size(),
               CountDenseNodes{population.charge.data(), population.dynamics.unit,
                               population.charge_at_phase(1), population.charge_at_phase(2), own,
                               run_.problem.grid, run_.problem.mesh().points[0]});
  }
  // Every rank has the whole charge, but only its own particles.
  std::vector<StabilityCounts> all = counts_.download();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!populations_[i].species.weighted) continue;
    for (u64* count : {&all[i].unresolved, &all[i].unstable, &all[i].most_unstable})
      *count = static_cast<u64>(static_cast<double>(*count) / populations_[i].mean_weight);
  }
  for (StabilityCounts& counts : all) {
    if (!speeds) break;
    for (const SpeedExtremes& of_rank : run_.ranks.all(counts.fastest)) counts.fastest.include(of_rank);
  }
  return all;
}

LocalPlasma StabilityDiagnostic::local_plasma(int species, i64 alive) {
  const Population& population = populations_[species];
  const Grid& grid = run_.problem.grid;
  const double part = static_cast<double>(sample_size(grid)) / static_cast<double>(std::max(alive, i64{1}));
  sample_size_.clear();
  for_each(run_.device, population.particles.count(),
           TakeSample{population.particles.view(), population.dynamics, grid, population.cells_per_velocity(),
                      part < 1 ? static_cast<u64>(std::ldexp(part, 64)) : ~u64{0}, sample_.data(),
                      static_cast<u64>(sample_.size()), sample_size_.data()});
  const auto own = static_cast<i64>(sample_size_.download()[0]);
  // The buffer overflows only if very many particles have the same position.
  if (run_.ranks.total(own) > sample_.size()) return {};
  const std::vector<SampledParticle> sample = run_.ranks.gather<SampledParticle>(sample_.download(own));
  LocalPlasma plasma = estimate_local_plasma(grid, population.phase_per_particle(), sample);
  run_.ranks.broadcast(plasma);
  // The sample has the density, in particles of Species::weight per reference cell.
  plasma.per_cell /= population.mean_weight;
  if (population.species.weighting == Weighting::radial) plasma.per_cell *= Metric(grid).mean_jacobian();
  return plasma;
}

}  // namespace tonks
