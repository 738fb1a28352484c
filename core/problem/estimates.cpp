#include "core/problem/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "core/base/constants.hpp"
#include "core/base/hash.hpp"
#include "core/base/vec.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "core/grid/lattice.hpp"
#include "core/grid/metric.hpp"
#include "core/physics/coulomb.hpp"
#include "core/problem/velocity_tables.hpp"

namespace tonks {
namespace {

constexpr i64 kEstimatePoints = i64{1} << 18;

/// Returns whether a value is valid. Records the first invalid value of each key.
bool admit(SpeciesEstimate& result, const BadValue& sample, bool may_be_negative) {
  if (std::isfinite(sample.value) && (may_be_negative || sample.value >= 0)) return true;
  const auto same_key = [&](const BadValue& fault) { return std::string_view(fault.key) == sample.key; };
  if (std::none_of(result.faults.begin(), result.faults.end(), same_key)) result.faults.push_back(sample);
  return false;
}

void note_thermal_speed(const Grid& grid, const Species& species, int axis, double speed, double density,
                        InitialEstimates& estimates) {
  estimates.thermal_speed[axis] = std::max(estimates.thermal_speed[axis], speed);
  if (axis >= grid.dimensions || species.charge == 0 || speed == 0) return;
  const double debye_length = speed / plasma_frequency(species, density);
  if (estimates.debye_length == 0 || debye_length < estimates.debye_length)
    estimates.debye_length = debye_length;
}

void estimate_density(const Grid& grid, const Species& species, SpeciesEstimate& result) {
  const Extent lattice = density_lattice(grid, species.density);
  const Metric metric(grid);
  long double sum = 0;
  long double flat_sum = 0;  // without the Jacobian
  double fullest = 0;
  RowSampler sample(grid, lattice, species.density);
  for (int i = 0; i < lattice.count(); ++i) {
    const double density = sample(i);
    if (!std::isfinite(density) || density < 0)
      return result.faults.push_back({"density", midpoint(grid, lattice, i), density});
    const double mass =
        density * metric.part_jacobian(grid.is_round() ? i % lattice.points[0] : 0, lattice.points[0]);
    sum += mass;
    flat_sum += density;
    fullest = std::max(fullest, mass);
    result.estimates.peak_density = std::max(result.estimates.peak_density, density);
  }
  InitialEstimates& estimates = result.estimates;
  estimates.real_particles = static_cast<double>(sum / lattice.count()) * metric.reference_volume();
  if (sum == 0) return;
  if (species.weighting == Weighting::radial) {
    estimates.mean_weight = static_cast<double>(sum / flat_sum) / metric.mean_jacobian();
    estimates.largest_weight = 1 / metric.mean_jacobian();
  } else if (species.weighting == Weighting::density) {
    i64 filled = 0;
    double faintest = estimates.peak_density;
    for (int i = 0; i < lattice.count(); ++i) {
      const double density = sample(i);
      if (density <= kFaintestDensity * estimates.peak_density) continue;
      ++filled;
      faintest = std::min(faintest, density);
    }
    estimates.filled = static_cast<double>(filled) / static_cast<double>(lattice.count());
    // On a round grid, J varies within a part too.
    estimates.largest_weight = (grid.is_round() ? 3 : 1) * fullest * static_cast<double>(filled / sum);
    estimates.smallest_weight = faintest * estimates.largest_weight / estimates.peak_density;
  }
}

void estimate_velocities(const Grid& grid, const Species& species, SpeciesEstimate& result) {
  std::vector<const Formula*> formulas{&species.density};
  for (int axis = 0; axis < 3; ++axis) {
    formulas.push_back(&species.temperature[axis]);
    formulas.push_back(&species.drift[axis]);
  }
  InitialEstimates& estimates = result.estimates;
  const Extent lattice = refine(grid, formulas, kEstimatePoints);
  const bool uniform = std::all_of(formulas.begin() + 1, formulas.end(), std::mem_fn(&Formula::is_constant));
  RowSampler sample(grid, lattice, species.density);
  const VelocityTables none;
  const VelocityTables& tables = species.distribution.tables ? *species.distribution.tables : none;
  double densest = 0;
  for (int i = 0; i < lattice.count(); ++i) {
    const double density = sample(i);
    // If only the density varies, a lower density changes no estimate.
    if (density == 0 || (uniform && density <= densest)) continue;
    densest = std::max(densest, density);
    const SpacetimePoint where = midpoint(grid, lattice, i);
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double drift = species.drift[axis](where) + tables.mean[axis];
      if (admit(result, {"drift", where, drift}, true)) {
        estimates.drift[axis] = std::max(estimates.drift[axis], std::abs(drift));
        square += drift * drift;
        estimates.fastest_drift = std::max(estimates.fastest_drift, std::sqrt(square));
      }
      const double temperature =
          species.temperature[axis](where) + species.mass * std::pow(tables.deviation[axis], 2);
      if (!admit(result, {"temperature", where, temperature}, false) || temperature == 0) continue;
      note_thermal_speed(grid, species, axis, std::sqrt(temperature / species.mass), density, estimates);
    }
  }
}

}  // namespace

SpeciesEstimate estimate_species(const Grid& grid, const Species& species) {
  SpeciesEstimate result;
  estimate_density(grid, species, result);
  estimate_velocities(grid, species, result);
  return result;
}

InitialEstimates estimate_listed(const Grid& grid, const Species& species) {
  const std::vector<PhasePoint>& listed = species.listed;
  const auto count = static_cast<double>(listed.size());
  InitialEstimates estimates{.real_particles = count * species.weight};
  const std::vector<double>& weights = species.listed_weights;
  if (!weights.empty()) {
    estimates.mean_weight = std::accumulate(weights.begin(), weights.end(), 0.0) / count;
    estimates.smallest_weight = std::ranges::min(weights);
    estimates.largest_weight = std::ranges::max(weights);
    estimates.real_particles *= estimates.mean_weight;
  }
  std::unordered_map<int, double> in_cell;
  std::array<double, 3> mean{};
  for (const PhasePoint& phase : listed) {
    Index3 cell{};
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = std::min(static_cast<int>(grid.in_cells(axis, phase[axis])), grid.cells[axis] - 1);
      mean[axis] += (phase[3 + axis] - listed.front()[3 + axis]) / count;
    }
    double& held = in_cell[Extent{grid.cells}.index(cell)];
    held += weights.empty() ? 1 : weights[&phase - listed.data()];
    const double density = held * species.weight /
                           (Metric(grid).cell_volume() * Metric(grid).mean_jacobian(cell[0], cell[0] + 1));
    estimates.peak_density = std::max(estimates.peak_density, density);
    estimates.fastest_drift = std::max(estimates.fastest_drift, std::hypot(phase[3], phase[4], phase[5]));
  }
  for (int axis = 0; axis < 3 && count > 0; ++axis) {
    const double drift = listed.front()[3 + axis] + mean[axis];
    double variance = 0;
    for (const PhasePoint& phase : listed) variance += std::pow(phase[3 + axis] - drift, 2) / count;
    estimates.drift[axis] = std::abs(drift);
    note_thermal_speed(grid, species, axis, std::sqrt(variance), estimates.peak_density, estimates);
  }
  return estimates;
}

FieldEstimate estimate_field(const Problem& problem, const ExternalField& field) {
  const Extent lattice = field_lattice(problem.grid, field);
  FieldEstimate estimate;
  const auto size = [](const Vec3<double>& v) { return std::hypot(v[0], v[1], v[2]); };
  // The field at a lattice point and a step, shifted by `shift` lattice intervals along `axis`, or by `shift`
  // steps if `axis` is kTime.
  const auto value = [&](const Index3& node, i64 step, int axis, double shift) {
    const auto at = make_vec<3>([&](int k) { return node[k] + (k == axis ? shift : 0); });
    const SpacetimePoint where =
        lattice_point(problem.grid, lattice, at.component,
                      problem.time_at(step) + (axis == kTime ? shift * problem.time_step : 0));
    const auto found = make_vec<3>([&](int k) { return field.formulas[k](where); });
    if (std::isfinite(found[0] + found[1] + found[2])) {
      estimate.peak = std::max(estimate.peak, size(found));
    } else if (shift != 0.5 && !estimate.fault) {
      estimate.fault = where;
    }
    return found;
  };
  for (int i = 0; i < lattice.count(); ++i) value(lattice.point(i), 0, 0, 0);
  std::array<double, 2> errors{};
  std::array<double, 2> totals{};
  for (u64 sample = 0; sample < 4096; ++sample) {
    const Index3 node = lattice.point(static_cast<int>(mix(sample) % lattice.count()));
    const auto step = static_cast<i64>(mix(~sample) % (problem.steps + 1));
    const Vec3<double> here = value(node, step, 0, 0);
    for (int axis = 0; axis <= kTime; ++axis) {
      if (axis == kTime ? step == problem.steps : node[axis] + 1 == lattice.points[axis]) continue;
      const Vec3<double> middle = value(node, step, axis, 0.5);
      errors[axis / kTime] += size(middle + -0.5 * (here + value(node, step, axis, 1)));
      totals[axis / kTime] += size(middle);
    }
  }
  estimate.space_error = totals[0] > 0 ? errors[0] / totals[0] : 0;
  estimate.time_error = totals[1] > 0 ? errors[1] / totals[1] : 0;
  return estimate;
}

double initial_particle_charge(const Problem& problem) {
  double net = 0;
  for (const Species& species : problem.species)
    net += species.loading == Loading::empty && !species.is_carried
               ? species.charge * species.estimates.real_particles
               : species.charge * species.weight * static_cast<double>(species.count) *
                     species.estimates.mean_weight;
  return net;
}

double initial_net_charge(const Problem& problem) {
  double net = initial_particle_charge(problem);
  for (const Fluid& fluid : problem.fluids)
    net += fluid.charge * fluid.density * open_volume(problem.grid, problem.embedded_boundary.get());
  return net;
}

double screened_frequency_limit(const Problem& problem) {
  const Grid& grid = problem.grid;
  double limit = 0;
  for (const Species& species : problem.species) {
    if (!species.mobile || species.charge == 0) continue;
    double square = 0;  // of the speed of sound
    for (const Fluid& fluid : problem.fluids) {
      const double charge_ratio = -species.charge / fluid.charge;
      const double compression = std::max(1.0, charge_ratio * species.estimates.peak_density / fluid.density);
      square = std::max(square, charge_ratio * fluid.polytropic_index * fluid.temperature *
                                    std::pow(compression, fluid.polytropic_index - 1) / species.mass);
    }
    if (square == 0) return std::numeric_limits<double>::infinity();
    limit = std::max(limit, 2 * std::sqrt(grid.dimensions * square) / grid.smallest_spacing());
  }
  return limit;
}

double plasma_frequency(const Species& species, double density) {
  if (!species.mobile) return 0;
  return std::abs(species.charge) * std::sqrt(density / (kEpsilon0 * species.mass));
}

double peak_plasma_frequency(const Grid& grid, const std::vector<Species>& species, int subcycle) {
  double peak = 0;
  double listed = 0;  // Σ ωp² of the listed species, with their peak density assumed everywhere
  std::vector<const Formula*> densities;
  for (const Species& one : species) {
    if (one.subcycle < subcycle) continue;
    const double own = plasma_frequency(one, one.estimates.peak_density);
    peak = std::max(peak, own);
    listed += one.listed.empty() ? 0 : own * own;
    densities.push_back(&one.density);
  }
  if (densities.size() < 2) return peak;
  const Extent lattice = refine(grid, densities, kEstimatePoints);
  std::vector<RowSampler> samples;
  samples.reserve(species.size());
  for (const Species& one : species) samples.emplace_back(grid, lattice, one.density);
  for (int i = 0; i < lattice.count(); ++i) {
    double square = listed;
    for (std::size_t k = 0; k < species.size(); ++k)
      square += species[k].subcycle < subcycle ? 0 : std::pow(plasma_frequency(species[k], samples[k](i)), 2);
    peak = std::max(peak, std::sqrt(square));
  }
  return peak;
}

double cells_per_push(const Problem& problem, const Species& species) {
  double most = 0;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    double speed = species.estimates.speed(axis, 1);
    if (problem.numerics.relativistic) speed = std::min(speed, kSpeedOfLight);
    most = std::max(most, speed * problem.push_interval(species) / problem.grid.spacing(axis));
  }
  return most;
}

double gyration_per_push(const Problem& problem, const Species& species) {
  if (!species.mobile) return 0;
  // The slowest particles gyrate fastest. γ is taken from the drift alone, because the thermal velocity of a
  // particle may be 0.
  const std::array<double, 3>& drift = species.estimates.drift;
  const double square =
      std::pow(std::hypot(drift[0], drift[1], drift[2]), 2) * problem.numerics.inverse_c_squared();
  return std::abs(species.charge) / species.mass * problem.fields.magnetic.estimate.peak *
         problem.push_interval(species) * (square < 1 ? std::sqrt(1 - square) : 1);
}

double coulomb_deflection(const Problem& problem, const CoulombCollisions& collisions) {
  const Species& first = problem.species[collisions.species[0]];
  const Species& second = problem.species[collisions.species[1]];
  double square = 0;
  for (int axis = 0; axis < 3; ++axis) {
    square += std::pow(first.estimates.thermal_speed[axis], 2) +
              std::pow(second.estimates.thermal_speed[axis], 2) +
              std::pow(first.estimates.drift[axis] - second.estimates.drift[axis], 2);
  }
  if (square == 0 || first.count == 0 || second.count == 0) return 0;
  const auto screening = [](const Species& one) {
    return std::pow(plasma_frequency(one, one.estimates.peak_density), 2);
  };
  const double coupling = coulomb_coupling(first.charge, second.charge);
  const double mass = problem.reduced_mass(collisions.species[0], collisions.species[1]);
  const double logarithm = collisions.logarithm > 0 ? collisions.logarithm
                                                    : coulomb_logarithm(coupling, mass, square,
                                                                        screening(first) + screening(second));
  return 4 * kPi * std::pow(coupling / mass, 2) * logarithm *
         std::max(first.estimates.peak_density, second.estimates.peak_density) *
         problem.time_at(collisions.every) / std::pow(square, 1.5);
}

bool has_electron_mass(const Species& species) {
  return species.charge != 0 && species.mass < 2 * kElectronMass;
}

bool is_electron_like(const Species& species) { return species.mobile && has_electron_mass(species); }

}  // namespace tonks
