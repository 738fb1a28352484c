#include "kernels/measure.hpp"

#include <span>
#include <stdexcept>

#include "core/scales.hpp"
#include "kernels/ranks/pool.hpp"
#include "kernels/reduce.hpp"

namespace tonks {

using Complex = HistoryMeter::Complex;

// Outside the unnamed namespace, where the reductions would not find it.
TONKS_HOST_DEVICE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }

namespace {

struct FieldSquare {
  PotentialView potential;

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 /*index*/) const {
    return potential.field_square(node);
  }
};

struct ModeTerm {
  RealView potential;
  std::array<const Complex*, 3> phases;

  TONKS_HOST_DEVICE Complex operator()(const Index3& node, i64 index) const {
    Complex term{potential[index], 0};
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Complex phase = phases[axis][node[axis]];
      term = {term.re * phase.re - term.im * phase.im, term.re * phase.im + term.im * phase.re};
    }
    return term;
  }
};

/// Linear interpolation between the nodes around a probe.
struct ReadProbe {
  PotentialView potential;
  const Point* places;
  HistoryRow::AtProbe* readings;

  TONKS_HOST_DEVICE void operator()(i64 probe) const {
    HistoryRow::AtProbe reading;
    const Corners corners(potential.grid, places[probe]);
    for (int k = 0; k < corners.count(); ++k) {
      reading.potential += corners.weight(k) * potential.at(corners.node(k));
      for (int axis = 0; axis < potential.grid.dimensions; ++axis) {
        reading.field[axis] += corners.weight(k) * potential.node_field(corners.node(k), axis);
      }
    }
    readings[probe] = reading;
  }
};

struct ParticleHash {
  ParticleView particles;

  TONKS_HOST_DEVICE u64 operator()(i64 i) const { return particles.alive(i) ? particles.hash(i) : 0; }
};

struct IsAlive {
  ParticleView particles;

  TONKS_HOST_DEVICE u64 operator()(i64 i) const { return particles.alive(i) ? 1 : 0; }
};

template <class Term>
u64 sum_over_particles(const Population& population, const Term& term) {
  const Buffer<u64> total(population.device, 1);
  sum(population.device, population.particles.count(), term, total.data());
  return total.download()[0];
}

std::vector<Complex> phases_along(int mode, int cells) {
  std::vector<Complex> phases(cells + 1);
  for (int node = 0; node <= cells; ++node) {
    const double angle = -2 * kPi * static_cast<double>(i64{mode} * node % cells) / cells;
    phases[node] = {std::cos(angle), std::sin(angle)};
  }
  return phases;
}

HistoryRow::OfSpecies read_tally(const Tally& tally, std::span<const Account> accounts, i64 created,
                                 const Population& population, double velocity_unit, i64 step) {
  const Species& species = population.species;
  if (tally.faults != 0) {
    throw std::runtime_error("at step " + std::to_string(step) + " a particle of '" + species.name +
                             "' has a runaway speed, of over a thousand cells a step or no number at all. "
                             "Use a smaller time.step, and check the formulas of fields and potentials.");
  }
  const auto total = [&](int sum) { return tally.sums[sum].value(population.tally_range.of(sum)); };
  const double momentum_unit = species.mass * species.weight * velocity_unit;
  const double energy_unit = 0.5 * momentum_unit * velocity_unit;
  HistoryRow::OfSpecies row{static_cast<i64>(tally.count),
                            energy_unit * total(3),
                            {momentum_unit * total(0), momentum_unit * total(1), momentum_unit * total(2)},
                            species.weight * static_cast<double>(created)};
  for (const Account& account : accounts) {
    const double particles = species.weight * static_cast<double>(account.absorbed);
    row.taken.push_back({particles, particles * species.charge,
                         energy_unit * account.square.value(population.tally_range.of(3)),
                         species.weight * static_cast<double>(account.emitted)});
  }
  return row;
}

}  // namespace

HistoryMeter::HistoryMeter(Device& device, const Problem& problem)
    : device_(device),
      problem_(problem),
      tallies_(device, kBatch * std::ssize(problem.species)),
      field_squares_(device, kBatch),
      modes_(device, kBatch * std::ssize(problem.output.history.modes)),
      probes_(device, kBatch * std::ssize(problem.output.history.probes)),
      accounts_(device, tallies_.size() * std::ssize(problem.surfaces)),
      electrodes_(device, kBatch * std::count_if(problem.surfaces.begin(), problem.surfaces.end(),
                                                 std::mem_fn(&Surface::is_conductor))),
      collisions_(device, kBatch * std::ssize(problem.collisions)) {
  const Grid& grid = problem.grid;
  for (const Index3& mode : problem.output.history.modes) {
    for (int axis = 0; axis < 3; ++axis)
      phases_.emplace_back(device, phases_along(mode[axis], grid.cells[axis]));
  }
  std::vector<Point> places;
  for (const Probe& probe : problem.output.history.probes) {
    Point& place = places.emplace_back();
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double cells = (probe.position[axis] - grid.lower[axis]) / grid.spacing(axis);
      place[axis] = std::clamp<double>(cells, 0, grid.cells[axis]);
    }
  }
  probe_cells_ = Buffer<Point>(device, places);
  tallies_.clear();
}

Tally* HistoryMeter::begin_row(i64 step, const FieldSolver& solver,
                               const std::vector<Population>& populations,
                               const Buffer<CollisionCounts>& collisions) {
  const PotentialView& potential = solver.potential();
  const i64 row = std::ssize(steps_);
  const auto keep = [&]<class T>(const Buffer<T>& batch, i64 place, const Buffer<T>& values) {
    if (values.size() > 0)
      device_.copy(batch.data() + place * values.size(), values.data(), values.size() * sizeof(T));
  };
  keep(collisions_, row, collisions);
  keep(electrodes_, row, solver.electrodes().readings());
  for (const Population& population : populations) {
    keep(accounts_, std::ssize(created_), population.accounts);
    created_.push_back(population.created);
  }
  steps_.push_back(step);
  const Extent& nodes = potential.nodes;
  sum(device_, nodes.count(), AtPoint<FieldSquare>{nodes, {potential}}, field_squares_.data() + row);
  const i64 modes = std::ssize(problem_.output.history.modes);
  for (i64 mode = 0; mode < modes; ++mode) {
    const auto along = [&](int axis) { return phases_[3 * mode + axis].data(); };
    sum(device_, nodes.count(), AtPoint<ModeTerm>{nodes, {potential.values, {along(0), along(1), along(2)}}},
        modes_.data() + row * modes + mode);
  }
  for_each(device_, probe_cells_.size(),
           ReadProbe{potential, probe_cells_.data(), probes_.data() + row * probe_cells_.size()});
  return tallies_.data() + row * std::ssize(problem_.species);
}

void HistoryMeter::collect(const std::vector<Population>& populations,
                           const std::function<void(const HistoryRow&)>& use) {
  const i64 count = std::ssize(steps_);
  if (count == 0) return;
  const auto download = [&](const auto& buffer) { return buffer.download(buffer.size() / kBatch * count); };
  auto tallies = download(tallies_);
  const auto squares = download(field_squares_);
  const auto modes = download(modes_);
  const auto probes = download(probes_);
  const auto accounts = download(accounts_);
  const auto electrodes = download(electrodes_);
  auto collisions = download(collisions_);
  tallies_.clear();
  sum_over_ranks(device_.ranks(), tallies);
  device_.ranks().sum(collisions);

  const Scales scales = scales_of(problem_);
  const double per_node = scales.potential / static_cast<double>(problem_.grid.nodes().count());
  const std::size_t surfaces = problem_.surfaces.size();
  const i64 conductors = electrodes_.size() / kBatch;
  const i64 sets = std::ssize(problem_.collisions);
  std::size_t tally = 0;
  auto mode = modes.begin();
  auto probe = probes.begin();
  for (i64 i = 0; i < count; ++i) {
    HistoryRow row;
    row.step = steps_[i];
    row.time = problem_.time_at(row.step);
    row.field_energy =
        0.5 * kEpsilon0 * scales.field * scales.field * problem_.grid.cell_volume() * squares[i];
    for (const Population& population : populations) {
      row.species.push_back(read_tally(tallies[tally],
                                       std::span(accounts).subspan(tally * surfaces, surfaces),
                                       created_[tally], population, scales.velocity, row.step));
      ++tally;
    }
    row.collisions.assign(collisions.begin() + i * sets, collisions.begin() + (i + 1) * sets);
    row.electrodes.assign(electrodes.begin() + i * conductors, electrodes.begin() + (i + 1) * conductors);
    for (std::size_t k = 0; k < problem_.output.history.modes.size(); ++k, ++mode) {
      row.modes.emplace_back(per_node * mode->re, per_node * mode->im);
    }
    for (i64 k = 0; k < probe_cells_.size(); ++k) {
      HistoryRow::AtProbe& reading = row.probes.emplace_back(*probe++);
      reading.potential *= scales.potential;
      for (double& component : reading.field) component *= scales.field;
    }
    use(row);
  }
  steps_.clear();
  created_.clear();
}

i64 count_held(const Population& population) {
  if (!population.dynamics.surfaces) return population.particles.count();
  return static_cast<i64>(sum_over_particles(population, IsAlive{population.particles.view()}));
}

u64 state_hash(const std::vector<Population>& populations) {
  u64 hash = 0;
  for (const Population& population : populations) {
    const u64 own = sum_over_particles(population, ParticleHash{population.particles.view()});
    hash = mix(hash ^ population.device.ranks().total(own));
  }
  return hash;
}

}  // namespace tonks
